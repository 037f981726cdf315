package dcbr_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/pde"
)

func TestRefineForecastsWhereSpaceHasNoEdge(t *testing.T) {
	t.Parallel()
	ripple := func(x []float64) float64 { return math.Sin(2*math.Pi*(x[0]-x[1])) + math.Cos(6*math.Pi*(x[0]-x[1]))/3 }
	ring := must(must(pde.Parse(rodVars, "u_t + u_x = 0")).Within(spanning(0, 1, 0, math.Inf(1)), pde.Periodic(0)))
	for _, c := range []struct {
		sys     *pde.System
		truth   field
		samples [][]float64
		later   []float64
	}{
		{oscillator, vanDerPol, instants(60, 0, 15, 2), []float64{30}},
		{must(oscillator.Within(spanning(0, 30))), vanDerPol, instants(60, 0, 15, 2), []float64{30}},
		{ring, ripple, scattered(150, 2, 1), []float64{0.3, 2.5}},
		{ring, ripple, lattice(80, 2)[:79], []float64{0.3, 2.5}},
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
