package dcbr_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func TestAForecastMarchesWithAGrowingStd(t *testing.T) {
	wave := func(x []float64) float64 { return math.Exp(-0.4*x[1]) * math.Sin(2*(x[0]-0.2*x[1])) }
	points := scattered(400, 2, 11)
	for _, x := range points {
		x[0] = 8*x[0] - 4
	}
	model := modelOf(t, must(pde.Parse(rodVars, "u_t + 0.2*u_x = 0.1*u_xx")), measure(points, wave))
	before := 0.0
	for _, time := range []float64{0.9, 1.5, 2.5, 4} {
		p := answerAt(t, model, 0.3, time)
		expectNear(t, fmt.Sprint("the forecast at ", time), p.Values[0], wave([]float64{0.3, time}), min(2*p.Std[0], 1e-3))
		expectBelow(t, "the earlier Std", before, p.Std[0])
		before = p.Std[0]
	}
	for _, x := range [][]float64{{0, 1e9}, {100, 0.5}, {0, -100}} {
		if p, err := model.Predict(x); !errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[0]) {
			t.Errorf("at %v: got %v and %v", x, p.Values, err)
		}
	}
}

// Nothing tells what comes in at x = 0, so the forecast must own to that wherever it spreads.
func TestAForecastIsHonestAboutAnOpenEdge(t *testing.T) {
	for equation, truth := range map[string]field{
		"u_t + u_x = 0":  func(x []float64) float64 { return math.Sin(9*(x[0]-x[1])) + math.Cos(14*(x[0]-x[1]))/2 },
		"u_tt = u_xx":    func(x []float64) float64 { return math.Sin(9*(x[0]-x[1])) + math.Cos(14*(x[0]+x[1]))/2 },
		"u_t = 0.1*u_xx": func(x []float64) float64 { return math.Exp(-6*x[0]) * math.Sin(7.2*x[1]-6*x[0]) },
	} {
		t.Run(equation, func(t *testing.T) {
			t.Parallel()
			model := modelOf(t, must(pde.Parse(rodVars, equation)), measure(scattered(400, 2, 1), truth))
			queries, outside, refused := scattered(200, 2, 2), 0.0, 0
			for _, x := range queries {
				x[1] = 1 + 1.5*x[1]
				if p, err := model.Predict(x); errors.Is(err, dcbr.ErrOutOfReach) {
					refused++
				} else if !(math.Abs(p.Values[0]-truth(x)) <= 2*p.Std[0]) {
					outside += 1 / float64(len(queries))
				}
			}
			if expectBelow(t, "the share outside 2 Std", outside, 0.05); refused == 0 {
				t.Error("nothing is out of reach")
			}
			expectBelow(t, "the Std where the samples still decide", answerAt(t, model, 0.6, 1.1).Std[0], 1e-3)
		})
	}
}

func TestAForecastWithAConditionAtTheInflowStaysSure(t *testing.T) {
	truth := func(x []float64) float64 { return math.Sin(9 * (x[0] - x[1])) }
	rod := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, math.Inf(1)}}
	sys := must(must(pde.Parse(rodVars, "u_t + u_x = 0")).Within(rod, pde.On(rod.Lower(0), "u = -sin(9*t)")))
	model := modelOf(t, sys, measure(scattered(300, 2, 1), truth))
	for _, x := range [][]float64{{0.1, 4}, {0.99, 4}} {
		p := answerAt(t, model, x...)
		expectNear(t, fmt.Sprint("the forecast at ", x), p.Values[0], truth(x), 2*p.Std[0])
		expectBelow(t, "its Std", p.Std[0], 2e-3)
	}
}

var (
	clockVars  = pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u"}}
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

func TestAForecastsStdGrowsWithAnUnstableReaction(t *testing.T) {
	truth := func(x []float64) float64 { return math.Exp(x[1]*(8-0.2*4*math.Pi*math.Pi)) * math.Sin(2*math.Pi*x[0]) }
	ring := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, math.Inf(1)}}
	sys := must(must(pde.Parse(rodVars, "u_t = 0.2*u_xx + 8*u")).Within(ring, pde.Periodic(0)))
	model := modelOf(t, sys, measure(scattered(300, 2, 1), truth))
	early, late := answerAt(t, model, 0.3, 1.5), answerAt(t, model, 0.3, 2)
	expectNear(t, "the forecast", late.Values[0], truth([]float64{0.3, 2}), 2*late.Std[0])
	expectBelow(t, "the earlier Std", early.Std[0], late.Std[0]/5)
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

func TestRefineForecastsWhereSpaceHasNoEdge(t *testing.T) {
	t.Parallel()
	ripple := func(x []float64) float64 { return math.Sin(2*math.Pi*(x[0]-x[1])) + math.Cos(6*math.Pi*(x[0]-x[1]))/3 }
	ring := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, math.Inf(1)}}
	for _, c := range []struct {
		sys     *pde.System
		truth   field
		samples [][]float64
		later   []float64
	}{
		{oscillator, vanDerPol, instants(60, 0, 15, 2), []float64{30}},
		{must(oscillator.Within(pde.Box{Lo: []float64{0}, Hi: []float64{30}})), vanDerPol, instants(60, 0, 15, 2), []float64{30}},
		{must(must(pde.Parse(rodVars, "u_t + u_x = 0")).Within(ring, pde.Periodic(0))), ripple, scattered(150, 2, 1), []float64{0.3, 2.5}},
		{must(must(pde.Parse(rodVars, "u_t + u_x = 0")).Within(ring, pde.Periodic(0))), ripple, lattice(80, 2)[:79], []float64{0.3, 2.5}},
	} {
		model := modelOf(t, c.sys, measure(c.samples, c.truth))
		must(model.Refine(t.Context()))
		expectNear(t, fmt.Sprint("the forecast at ", c.later), answerAt(t, model, c.later...).Values[0], c.truth(c.later), 1e-7)
	}
}

func TestAForecastGoesOnFromTheRefinedSolution(t *testing.T) {
	t.Parallel()
	front := func(x []float64) float64 { return 1 / (1 + math.Exp((x[0]-0.3-0.2*x[1])/0.04)) }
	model := modelOf(t, must(pde.Parse(rodVars, "u_t + 0.4*u*u_x = 0.008*u_xx")), measure(scattered(80, 2, 1), front))
	queries := scattered(50, 2, 2)
	for _, x := range queries {
		x[0], x[1] = 0.4+0.3*x[0], 1.1+0.3*x[1]
	}
	before := gradeOf(t, model, 0, front, queries)
	must(model.Refine(t.Context()))
	after := gradeOf(t, model, 0, front, queries)
	xs, times, values := make([]float64, 60), []float64{0.9, 1.2}, make([]float64, 120)
	if err := model.FillGrid(t.Context(), [][]float64{floats.Span(xs, 0.3, 0.8), times}, values, nil); err != nil {
		t.Fatal(err)
	}
	for i, v := range values {
		expectNear(t, "a point of a grid", v, answerAt(t, model, xs[i%len(xs)], times[i/len(xs)]).Values[0], 1e-12)
	}
	expectBelow(t, "the error", after.rms, before.rms/4)
	expectBelow(t, "the share outside 2 Std", 1-after.covered, 0.05)
}

func TestInvalidatingTheFutureKeepsTheRefinedPast(t *testing.T) {
	vars, dose := clockVars, 0.0
	vars.Funcs = map[string]func([]float64) float64{"s": func(x []float64) float64 { return dose * math.Pow(max(x[0]-5, 0), 6) }}
	model := modelOf(t, must(pde.Parse(vars, "u_t = cos(t) + s")), measure(instants(30, 0, 4, 1), func(x []float64) float64 { return math.Sin(x[0]) }))
	must(model.Refine(t.Context()))
	past := answerAt(t, model, 2)
	expectNear(t, "the forecast", answerAt(t, model, 6).Values[0], math.Sin(6), 1e-9)
	dose = 7
	if err := model.Invalidate(5); err != nil {
		t.Fatal(err)
	}
	expectNear(t, "the past", answerAt(t, model, 2).Values[0], past.Values[0], 0)
	expectNear(t, "the revised forecast", answerAt(t, model, 6).Values[0], math.Sin(6)+1, 1e-9)
}

func TestAForecastOutputInheritsTheErrorOfItsField(t *testing.T) {
	vars := rodVars
	vars.Outputs = []pde.Output{{Name: "twice", Expr: "2*u"}}
	model := modelOf(t, must(pde.Parse(vars, "u_t = 0.1*u_xx")), measure(scattered(300, 2, 1), noisy(decay, 0.01, 1), gap))
	p := answerAt(t, model, 0.5, 2)
	expectNear(t, "the output's Std over the field's", p.Std[1]/p.Std[0], 2, 0.5)
}
