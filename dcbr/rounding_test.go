package dcbr_test

import (
	"math"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func rounded(f field, step float64) field {
	return func(x []float64) float64 { return step * math.Round(f(x)/step) }
}

func TestRoundingIsFoundWhereTheFieldIsLevel(t *testing.T) {
	front := func(x []float64) float64 { return math.Pow(1+math.Exp((60*x[0]-30)/math.Sqrt(6)-5*x[1]), -2) }
	sys := must(pde.Parse(rodVars, "u_t/6 = u_xx/3600 + u*(1 - u)"))
	eachMethod(t, func(t *testing.T, build builder) {
		model := build(sys, measure(scattered(300, 2, 1), rounded(front, 0.01)))
		g := gradeOf(t, model, 0, front, scattered(200, 2, 99))
		expectBelow(t, "the error", g.rms, 0.002)
		expectBelow(t, "the share outside 2 Std", 1-g.covered, 0.02)
		expectNear(t, "the noise", model.Stats().Noise[0], 0.01/math.Sqrt(12), 0.002)
	})
}

func TestExactValuesOnStepsAreNotRounded(t *testing.T) {
	product := func(x []float64) float64 { return x[0] * x[1] }
	model := modelOf(t, laplaceSystem, measure(lattice(6, 6), product))
	expectNear(t, "the noise", model.Stats().Noise[0], 0, 0)
	expectBelow(t, "the error", rmsError(t, model, product), 1e-5)
}

func TestACoefficientFromReadingsThatMostlyRoundToZero(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	vars := rodVars
	vars.Unknown = map[string]float64{"k": 8}
	fading := func(x []float64) float64 { return math.Exp(-3*math.Pi*math.Pi*x[1]) * math.Sin(math.Pi*x[0]) }
	model := modelOf(t, must(pde.Parse(vars, "u_t = k*u_xx")), measure(scattered(420, 2, 1), rounded(fading, 0.01)))
	k := must(model.Refine(t.Context())).Params["k"]
	expectNear(t, "k", k.Value, 3, min(0.1, 3*k.Std))
}

func TestReadingsDeclaredExactAreNotRounded(t *testing.T) {
	ramp := func(x []float64) float64 { return max(x[0]-0.5, 0) }
	model := modelWith(t, must(pde.Parse(lineVars, "u_x = heaviside(x - 0.5)")), dcbr.Options{Noise: []float64{dcbr.Exact}}, measure(evenly(41), ramp))
	expectBelow(t, "the Std far from the kink", answerAt(t, model, 0.1).Std[0], 1e-3)
}
