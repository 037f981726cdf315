package dcbr_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func TestOneToFourAxes(t *testing.T) {
	for space, c := range []struct {
		samples   int
		tolerance float64
	}{{8, 1e-7}, {60, 1e-5}, {300, 1e-4}, {1000, 1e-3}} {
		vars := pde.Vars{Axes: append([]string{"t"}, []string{"x", "y", "z"}[:space]...), Time: "t", Fields: []string{"u"}}
		equation := "u_t = -0.3*u"
		if space > 0 {
			equation += " + 0.1*lap(u)"
		}
		truth := func(x []float64) float64 {
			u := math.Exp(-(0.3 + 0.4*float64(space)) * x[0])
			for _, v := range x[1:] {
				u *= math.Sin(2*v + 0.5)
			}
			return u
		}
		model := modelOf(t, must(pde.Parse(vars, equation)), measure(scattered(c.samples, space+1, 1), truth))
		g := gradeOf(t, model, 0, truth, scattered(40-10*space, space+1, 2))
		expectBelow(t, fmt.Sprint("the error on axes ", vars.Axes), g.rms, c.tolerance)
		expectBelow(t, fmt.Sprint("the share outside 2 Std on axes ", vars.Axes), 1-g.covered, 0.1)
	}
}

func TestDerivativesUpToOrderFour(t *testing.T) {
	x := []float64{0.4, 0.5}
	p := answerAt(t, modelOf(t, heatSystem, measure(scattered(200, 2, 3), decay)), x...)
	for order, tolerance := range []float64{1e-6, 1e-5, 1e-4, 1e-2, 0.3} {
		want := math.Pow(math.Pi, float64(order)) * decay([]float64{x[0] + float64(order)/2, x[1]})
		expectNear(t, fmt.Sprint("derivative ", order), must(p.Derivative("u", slices.Repeat([]string{"x"}, order)...)), want, tolerance)
	}
	gradient, hessian := must(p.Gradient("u")), must(p.Hessian("u"))
	expectNear(t, "the residual", gradient[1], 0.1*hessian[0][0], 1e-5)
	expectNear(t, "u_xt", hessian[0][1], -0.1*math.Pi*math.Pi*gradient[0], 1e-4)
}

func TestAFourthOrderEquation(t *testing.T) {
	beam := func(x []float64) float64 { return math.Sin(3*x[0]) * math.Cos(0.9*x[1]) }
	model := modelOf(t, must(pde.Parse(rodVars, "u_tt + 0.01*u_xxxx = 0")), measure(scattered(50, 2, 4), beam))
	expectBelow(t, "the error", rmsError(t, model, beam), 5e-4)
}

// The Taylor-Green vortex, whose pressure is measured at one point in five.
func TestANonlinearSystemWithGaps(t *testing.T) {
	skipIfShort(t)
	vars := pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u", "v", "p"}}
	fields := []field{
		func(x []float64) float64 { return math.Sin(3*x[0]) * math.Cos(3*x[1]) },
		func(x []float64) float64 { return -math.Cos(3*x[0]) * math.Sin(3*x[1]) },
		func(x []float64) float64 { return (math.Cos(6*x[0]) + math.Cos(6*x[1])) / 4 },
	}
	samples := measure(scattered(60, 2, 5), fields...)
	for i := range samples {
		if i%5 != 0 {
			samples[i].Values[2] = math.NaN()
		}
	}
	model := modelOf(t, must(pde.NavierStokes(0).System(vars)), samples)
	for f, truth := range fields {
		expectBelow(t, "the error of "+vars.Fields[f], gradeOf(t, model, f, truth, scattered(100, 2, 6)).rms, 2e-3)
	}
	if gaps := model.Stats().Gaps; gaps != 48 {
		t.Errorf("%d gaps are counted, want 48", gaps)
	}

	model = modelOf(t, must(pde.NavierStokes(0).System(vars)), measure(scattered(60, 2, 5), fields[0], fields[1], gap))
	p, err := model.Predict([]float64{0.3, 0.6})
	if !errors.Is(err, dcbr.ErrOutOfReach) || !strings.Contains(err.Error(), "determines p ") || !math.IsNaN(p.Values[2]) {
		t.Fatalf("with no pressure sample: got %v and %v", p.Values, err)
	}
	expectNear(t, "u", p.Values[0], fields[0]([]float64{0.3, 0.6}), 1e-3)
	expectNear(t, "p_x", must(p.Derivative("p", "x")), -1.5*math.Sin(1.8), 1e-2)
}

// front is a travelling wave of u_t + u u_x = 0.02 u_xx.
func front(x []float64) float64 { return 0.5 - 0.5*math.Tanh((x[0]-0.25-0.5*x[1])/0.08) }

var frontSystem = must(pde.Parse(rodVars, "u_t + u*u_x = 0.02*u_xx"))

func TestSamplesComeBackAndStdIsHonest(t *testing.T) {
	points := scattered(150, 2, 7)
	model := modelOf(t, frontSystem, measure(points, front))
	between := gradeOf(t, model, 0, front, scattered(400, 2, 8))
	expectBelow(t, "the error between samples", between.rms, 1e-3)
	expectBelow(t, "the error at samples", gradeOf(t, model, 0, front, points).rms, between.rms/10)
	expectBelow(t, "the share outside 2 Std", 1-between.covered, 0.1)
}

// A jump would keep its size as the step shrinks, so bisection would find it.
func TestValueAndGradientAreContinuous(t *testing.T) {
	model := modelOf(t, frontSystem, measure(scattered(150, 2, 7), front))
	for _, axes := range [][]string{nil, {"x"}, {"t"}} {
		miss := func(s float64) float64 { return must(answerAt(t, model, s, 0.1+s).Derivative("u", axes...)) }
		for i := range 400 {
			lo, hi := float64(i)/400, float64(i+1)/400
			for hi-lo > 1e-11 {
				middle, quarter := (lo+hi)/2, (hi-lo)/4
				bend := func(at float64) float64 { return math.Abs(miss(at-quarter) - 2*miss(at) + miss(at+quarter)) }
				if bend(middle-quarter) > bend(middle+quarter) {
					hi = middle
				} else {
					lo = middle
				}
			}
			expectNear(t, fmt.Sprint("derivative ", axes, " just past ", lo), miss(hi), miss(lo), 1e-8)
		}
	}
}

func TestWrongPhysicsFallsBackTowardTheData(t *testing.T) {
	samples := measure(scattered(100, 2, 9), decay)
	right, wrong := modelOf(t, heatSystem, samples), modelOf(t, must(pde.Parse(rodVars, "u_t = 0.13*u_xx")), samples)
	g := gradeOf(t, wrong, 0, decay, scattered(200, 2, 10))
	expectBelow(t, "the error", g.rms, 3e-4)
	expectBelow(t, "the share outside 2 Std", 1-g.covered, 0.1)
	if len(wrong.Stats().Contradicted) == 0 || len(must(wrong.Audit(t.Context())).Contradicted) == 0 {
		t.Error("the wrong equation is not reported")
	}
	if boxes := must(right.Audit(t.Context())).Contradicted; boxes != nil {
		t.Errorf("the right equation is reported in %v", boxes)
	}
}

func TestBatchesAgreeWithPredict(t *testing.T) {
	var reports []dcbr.Progress
	model := modelWith(t, heatSystem, dcbr.Options{Progress: func(p dcbr.Progress) { reports = append(reports, p) }}, measure(lattice(8, 8), decay))
	queries, side := lattice(21, 21), ticks(21, 0, 1)
	flat, grid, std := make([]float64, len(queries)), make([]float64, len(queries)), make([]float64, len(queries))
	if err := errors.Join(model.Fill(t.Context(), slices.Concat(queries...), flat, nil), model.FillGrid(t.Context(), [][]float64{side, side}, grid, std)); err != nil {
		t.Fatal(err)
	}
	if last := reports[len(reports)-1]; last != (dcbr.Progress{Task: "FillGrid", Done: 441, Total: 441}) {
		t.Errorf("the last report is %v", last)
	}

	queries[7] = []float64{50, 0.5}
	all, err := model.PredictAll(t.Context(), queries)
	if batch, ok := errors.AsType[*dcbr.BatchError](err); !ok || !slices.Equal(batch.Indices(), []int{7}) || !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Fatalf("got %v, want query 7 out of reach", err)
	}
	for i, x := range queries {
		if i != 7 {
			p := answerAt(t, model, x...)
			for _, got := range []float64{all[i].Values[0], flat[i], grid[i]} {
				expectNear(t, "a batch's value", got, p.Values[0], 1e-14)
			}
			expectNear(t, "a batch's Std", std[i], p.Std[0], 1e-14)
		}
	}
}

func TestABatchCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model := modelWith(t, frontSystem, dcbr.Options{Progress: func(dcbr.Progress) { cancel() }}, measure(scattered(150, 2, 7), front))
	if _, err := model.PredictAll(ctx, lattice(100, 100)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	expectNear(t, "the next answer", answerAt(t, model, 0.5, 0.5).Values[0], 0.5, 1e-2)
}

func TestACachedQueryAllocatesNothing(t *testing.T) {
	model, query := modelOf(t, heatSystem, measure(lattice(6, 6), decay)), []float64{0.3, 0.4}
	var p dcbr.Prediction
	if n := testing.AllocsPerRun(20, func() { _ = model.PredictInto(&p, query) }); n != 0 {
		t.Errorf("PredictInto allocates %v times", n)
	}
	expectBelow(t, "the allocations of Predict", testing.AllocsPerRun(20, func() { _, _ = model.Predict(query) }), 1)
	side, values := ticks(100, 0, 1), make([]float64, 100*100)
	expectBelow(t, "the allocations of a grid", testing.AllocsPerRun(2, func() { _ = model.FillGrid(t.Context(), [][]float64{side, side}, values, nil) }), 100)
}

func TestTheCacheKeepsToItsBudget(t *testing.T) {
	const budget = 1 << 16
	samples := measure(scattered(1500, 2, 12), ripples)
	small, large := modelWith(t, laplaceSystem, dcbr.Options{CacheBytes: budget}, samples), modelOf(t, laplaceSystem, samples)
	first := answerAt(t, small, 0.5, 0.5)
	slope := must(first.Derivative("u", "x"))
	for _, x := range lattice(12, 12) {
		expectNear(t, "an answer after eviction", answerAt(t, small, x...).Values[0], answerAt(t, large, x...).Values[0], 0)
	}
	expectBelow(t, "the cache", float64(small.Stats().CacheBytes), budget)
	expectBelow(t, "the budget beside what is wanted", budget, float64(large.Stats().CacheBytes))
	expectNear(t, "an old prediction's slope", must(first.Derivative("u", "x")), slope, 0)
}

// The outermost of a few random samples fall short of the edges of their region.
func TestTheEdgeOfTheSampledRegionNeedsNoFurtherTile(t *testing.T) {
	model := modelOf(t, heatSystem, measure(lattice(9, 9), decay))
	must(model.PredictAll(t.Context(), lattice(40, 40)))
	before := model.Stats().Tiles
	for _, x := range [][]float64{{-0.015, 0.5}, {1.015, 0.5}, {0.5, -0.015}, {0.5, 1.001}} {
		expectNear(t, "u", answerAt(t, model, x...).Values[0], decay(x), 1e-4)
	}
	if after := model.Stats().Tiles; after != before {
		t.Errorf("%d tiles became %d", before, after)
	}
}

// Dense samples leave the equations fewer points, which must still hold between them.
func TestTheEquationHoldsAmongDenseSamples(t *testing.T) {
	model := modelOf(t, heatSystem, measure(scattered(3000, 2, 1), decay))
	for _, x := range scattered(50, 2, 2) {
		p := answerAt(t, model, x...)
		expectNear(t, "u", p.Values[0], decay(x), 1e-6)
		expectNear(t, "u_t", must(p.Derivative("u", "t")), 0.1*must(p.Derivative("u", "x", "x")), 1e-4)
	}
}

func TestAddRedoesOnlyTheTilesNearby(t *testing.T) {
	model := modelOf(t, laplaceSystem, measure(scattered(1000, 2, 13), ripples))
	must(model.PredictAll(t.Context(), lattice(20, 20)))
	before := model.Stats().Tiles
	if err := model.Add(measure([][]float64{{0.2, 0.3}}, ripples)...); err != nil {
		t.Fatal(err)
	}
	must(model.PredictAll(t.Context(), lattice(20, 20)))
	if redone := model.Stats().Tiles - before; redone < 1 || redone > before/5 {
		t.Errorf("%d of %d tiles were redone", redone, before)
	}
}

func TestPairwiseExposesItsNeighbors(t *testing.T) {
	p := answerAt(t, modelWith(t, laplaceSystem, dcbr.Options{Method: dcbr.Pairwise}, measure(scattered(200, 2, 14), saddle)), 0.3, 0.7)
	expectNear(t, "the value", p.Values[0], -0.4, 1e-2)
	if len(p.Neighbors()) != 10 || !(p.Std[0] > 0) {
		t.Fatalf("got %d neighbours and a Std of %g", len(p.Neighbors()), p.Std[0])
	}
	expectNear(t, "the slope in y", must(p.Gradient("u"))[1], -1.4, 0.2)
	expectNear(t, "the Laplacian", must(p.Derivative("u", "x", "x"))+must(p.Hessian("u"))[1][1], 0, 1e-6)
	for _, n := range p.Neighbors() {
		expectNear(t, "a neighbour's Laplacian", n.Hessians[0][0][0]+n.Hessians[0][1][1], 0, 1e-6)
		expectNear(t, "a neighbour's slope", n.Gradients[0][0], 2*n.At[0], 0.2)
	}
}
