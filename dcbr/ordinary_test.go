package dcbr_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

var (
	clockVars  = overAxes("t")
	oscillator = must(pde.Parse(clockVars, "u_tt = 3*(1 - u^2)*u_t - u"))
)

// vanDerPol integrates u″ = 3(1 − u²)u′ − u from u = 2 at rest, by the classical Runge-Kutta method.
func vanDerPol(x []float64) float64 {
	rate := func(y complex128) complex128 { return complex(imag(y), 3*(1-real(y)*real(y))*imag(y)-real(y)) }
	steps := math.Ceil(500 * x[0])
	y, h := complex(2, 0), complex(x[0]/steps, 0)
	for range int(steps) {
		a := rate(y)
		b := rate(y + h/2*a)
		c := rate(y + h/2*b)
		y += h / 6 * (a + 2*b + 2*c + rate(y+h*c))
	}
	return real(y)
}

// instants returns random times between two.
func instants(n int, from, to float64, seed uint64) [][]float64 {
	points := scattered(n, 1, seed)
	for _, x := range points {
		x[0] = from + (to-from)*x[0]
	}
	return points
}

func TestAForecastFollowsARelaxationOscillatorThroughItsJumps(t *testing.T) {
	var errs []float64
	for seed := range uint64(5) {
		g := gradeOf(t, modelOf(t, oscillator, measure(instants(60, 0, 15, seed), vanDerPol)), 0, vanDerPol, instants(40, 15, 30, 9))
		expectBelow(t, "the share outside 2 Std", 1-g.covered, 0.05)
		errs = append(errs, g.rms)
	}
	slices.Sort(errs) // a few draws miss a jump, and then pass for noisy
	expectBelow(t, "the median error", errs[len(errs)/2], 1e-4)
}

func TestAForecastsStdGrowsAndFadesWithAnOrdinaryEquation(t *testing.T) {
	for _, rate := range []float64{0.5, -0.5} {
		truth := func(x []float64) float64 { return math.Exp(rate * (x[0] - 2)) }
		model := modelOf(t, must(pde.Parse(clockVars, fmt.Sprintf("u_t = %g*u", rate))), measure(instants(40, 0, 4, 1), noisy(truth, 0.02, 1)))
		early, late := answerAt(t, model, 6), answerAt(t, model, 10)
		expectNear(t, "the forecast", late.Values[0], truth([]float64{10}), 2*late.Std[0])
		expectNear(t, "the rate of its Std", math.Log(late.Std[0]/early.Std[0])/4, rate, 0.05)
	}
}

func TestAForecastDoubtsEquationsThatTheSamplesContradict(t *testing.T) {
	truth := func(x []float64) float64 { return math.Exp(-0.6 * x[0]) }
	model := modelOf(t, must(pde.Parse(clockVars, "u_t = -0.8*u")), measure(instants(40, 0, 3, 1), truth))
	expectBelow(t, "the share outside 2 Std", 1-gradeOf(t, model, 0, truth, instants(40, 3, 6, 2)).covered, 0.05)
}

func TestAnOrdinaryEquationIsHonestInAGap(t *testing.T) {
	outside := 0.0
	for seed := range uint64(4) {
		model := modelOf(t, oscillator, measure(append(instants(30, 0, 10, seed), instants(30, 20, 30, seed)...), vanDerPol))
		for _, x := range instants(50, 10, 20, 9) {
			if p, err := model.Predict(x); err == nil && math.Abs(p.Values[0]-vanDerPol(x)) > 10*p.Std[0] {
				outside += 1.0 / 200
			}
		}
	}
	expectBelow(t, "the share outside 10 Std", outside, 0.1)
}
