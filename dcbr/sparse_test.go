package dcbr_test

import (
	"math"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// inner returns random points away from the sides of the unit square, where some of what
// the equations would need lies outside the samples.
func inner(n int) [][]float64 {
	points := scattered(n, 2, 99)
	for _, x := range points {
		x[0], x[1] = 0.2+0.6*x[0], 0.2+0.6*x[1]
	}
	return points
}

// Without the equations, each of these looks like noise or like a much rougher field.
func TestWavesThatTheSamplesAloneDoNotResolve(t *testing.T) {
	skipIfShort(t)
	for name, c := range map[string]struct {
		sys     *pde.System
		truth   field
		samples int
	}{
		"Helmholtz":  {must(pde.Parse(planeVars, "lap(u) + 900*u = 0")), func(x []float64) float64 { return math.J0(30 * math.Hypot(x[0]-0.6, x[1]-0.5)) }, 120},
		"convection": {must(pde.Parse(rodVars, "u_t + 5*u_x = 0")), func(x []float64) float64 { return math.Sin(7 * (x[0] - 5*x[1])) }, 70},
		"string": {must(pde.Parse(rodVars, "u_tt = 4*u_xx")), func(x []float64) float64 {
			return math.Sin(3*x[0])*math.Cos(6*x[1]) + math.Sin(12*x[0])*math.Cos(24*x[1])/2
		}, 120},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			points := scattered(c.samples, 2, 1)
			exact := gradeOf(t, modelOf(t, c.sys, measure(points, c.truth)), 0, c.truth, inner(100))
			expectBelow(t, "the error from exact samples", exact.rms, 2e-4)
			expectBelow(t, "the share outside 2 Std", 1-exact.covered, 0.1)

			const noise = 0.01
			model := modelOf(t, c.sys, measure(points, noisy(c.truth, noise, 2)))
			expectNear(t, "the noise", model.Stats().Noise[0], noise, noise/2)
			rough := gradeOf(t, model, 0, c.truth, inner(100))
			expectBelow(t, "the error from noisy samples", rough.rms, 1.5*noise)
			expectBelow(t, "the share outside 2 Std, with noise", 1-rough.covered, 0.1)
		})
	}
}

func TestNoiseAloneIsNotTakenForAWave(t *testing.T) {
	sys := must(pde.Parse(rodVars, "u_tt = 4*u_xx"))
	model := modelOf(t, sys, measure(scattered(200, 2, 1), noisy(func([]float64) float64 { return 0 }, 1, 2)))
	expectNear(t, "the noise", model.Stats().Noise[0], 1, 0.2)
	expectBelow(t, "the error", rmsError(t, model, func([]float64) float64 { return 0 }), 0.3)
}

// One tall peak makes the rest small beside the range, but it is no better known for that.
func TestAWaveTooFineEvenForTheEquationsHasALargeStd(t *testing.T) {
	truth := func(x []float64) float64 { return 4 * math.J0(300*math.Hypot(x[0]-0.6, x[1]-0.5)) }
	points := append(scattered(40, 2, 1), []float64{0.6, 0.504})
	model := modelWith(t, must(pde.Parse(planeVars, "lap(u) + 90000*u = 0")), dcbr.Options{}, measure(points, truth))
	expectBelow(t, "the share outside 2 Std", 1-gradeOf(t, model, 0, truth, inner(100)).covered, 0.1)
}

// The samples alone miss each other by a tenth, which hides the noise until the equation helps.
func TestNoiseBelowWhatTheSamplesResolve(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	sys := must(pde.Parse(rodVars, "u_tt/400 = u_xx/256 - sin(u)"))
	breather := func(x []float64) float64 {
		return 4 * math.Atan(4*math.Sin(12*x[1])/(3*math.Cosh(12.8*(x[0]-0.5))))
	}
	points := scattered(280, 2, 1)
	expectNear(t, "the noise of exact samples", modelOf(t, sys, measure(points, breather)).Stats().Noise[0], 0, 0)
	for _, noise := range []float64{0.003, 0.03} {
		model := modelOf(t, sys, measure(points, noisy(breather, noise, 2)))
		expectNear(t, "the noise", model.Stats().Noise[0], noise, noise/2)
		expectBelow(t, "the error", gradeOf(t, model, 0, breather, inner(100)).rms, 2*noise)
	}
}

// The first lengths that are tried span many waves, and there is no unknown noise to blame.
func TestStatedNoiseAmongManyWaves(t *testing.T) {
	sys := must(pde.Parse(lineVars, "u_xx + 6400*u = 0"))
	wave := func(x []float64) float64 { return math.Sin(80 * x[0]) }
	for _, noise := range []float64{dcbr.Exact, 1e-6} {
		model := modelWith(t, sys, dcbr.Options{Noise: []float64{noise}}, measure(scattered(80, 1, 1), noisy(wave, noise, 2)))
		expectBelow(t, "the error", gradeOf(t, model, 0, wave, scattered(50, 1, 3)).rms, 1e-5)
	}
}

// swing returns the motion from rest under an acceleration, with its time scaled to [0, 1].
func swing(u, end float64, acceleration func(u, slope float64) float64) field {
	const steps, substeps = 25000, 20
	orbit, slope := make([]float64, steps+1), 0.0
	for i := range orbit {
		orbit[i] = u
		for range substeps {
			slope += end / steps / substeps * acceleration(u, slope)
			u += end / steps / substeps * slope
		}
	}
	return func(x []float64) float64 { return orbit[int(math.Round(x[0]*steps))] }
}

func TestTheNoiseOfAPendulumIsFound(t *testing.T) {
	truth := swing(2.8, 15, func(u, slope float64) float64 { return -0.1*slope - 9.81*math.Sin(u) })
	sys := must(pde.Parse(overAxes("t"), "u_tt/225 + 0.1*u_t/15 + 9.81*sin(u) = 0"))
	found := 0
	for seed := range uint64(60) {
		if noise := modelOf(t, sys, measure(scattered(50, 1, seed), noisy(truth, 0.02, seed))).Stats().Noise[0]; noise > 0.01 && noise < 0.04 {
			found++
		}
	}
	expectBelow(t, "the draws in which it is missed", float64(60-found), 4)
}

// The true solution has a transient that is too fast for the series, so the equation alone
// seems to fix it.
func TestTheStdOfANoisyRelaxationOscillator(t *testing.T) {
	truth := swing(2, 25, func(u, slope float64) float64 { return 5*(1-u*u)*slope - u })
	sys := must(pde.Parse(lineVars, "u_xx/625 = (1 - u^2)*u_x/5 - u"))
	model := modelOf(t, sys, measure(scattered(120, 1, 1), noisy(truth, 0.03, 2)))
	expectBelow(t, "the share outside 2 Std", 1-gradeOf(t, model, 0, truth, scattered(200, 1, 3)).covered, 0.15)
}

// Each sensor's readings predict each other to many digits, and the gaps are far less sure.
func TestTheStdBetweenAFewFixedSensors(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	sys := must(pde.Parse(rodVars, "u_tt + 0.04*u_xxxx = 0"))
	beam := func(x []float64) float64 {
		return math.Sin(3*x[0])*math.Cos(1.8*x[1]) + 0.3*math.Sin(9*x[0])*math.Cos(16.2*x[1])
	}
	points, places := lattice(6, 50), scattered(6, 1, 2)
	for i, x := range points {
		x[0] = places[i%6][0]
	}
	expectBelow(t, "the share outside 2 Std", 1-gradeOf(t, modelOf(t, sys, measure(points, beam)), 0, beam, inner(100)).covered, 0.1)
}
