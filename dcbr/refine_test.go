package dcbr_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func TestRefineRecoversAHarmonicPolynomial(t *testing.T) {
	s := scene{
		vars: overAxes("xy"), equations: []string{"lap(u) = 0"}, box: spanning(0, 1, 0, 1),
		truth: oneField(func(x []float64) float64 { return x[0]*x[0] - x[1]*x[1] }),
	}
	grid := s.lattice(6, 6)
	for _, samples := range [][]dcbr.Sample{grid, slices.Repeat(grid, 3)} {
		m := s.model(t, dcbr.Options{}, samples...)
		if report := refined(t, m); report.Stop != dcbr.Converged || report.Kept != 1 {
			t.Errorf("got %+v", report)
		}
		s.expect(t, m, 1e-10)
	}
}

func TestRefineResolvesAFront(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := frontScene("0.05")
	for noise, bound := range map[float64]float64{0: 1e-6, 0.01: 4e-3} {
		m := s.model(t, dcbr.Options{}, s.scatter(400, noise, 1)...)
		report := refined(t, m)
		if relative, covered := s.score(t, m); relative > bound || covered < 0.85 || report.HeldOut > 1.05*report.LocalHeldOut {
			t.Errorf("noise %v: error %.2g, %.2f within two Std, %+v", noise, relative, covered, report)
		}
	}
}

func TestRefineKeepsLocalUnderWrongPhysics(t *testing.T) {
	s := coolingScene("0.13")
	for _, samples := range [][]dcbr.Sample{s.lattice(6, 11), s.scatter(50, 1e-3, 2)} {
		m := s.model(t, dcbr.Options{}, samples...)
		before, _ := s.score(t, m)
		if report := refined(t, m); report.Kept > 0.2 {
			t.Errorf("got %+v", report)
		}
		s.expect(t, m, 1.05*before)
	}
}

func TestRefineCopesWithRealSamples(t *testing.T) {
	s := coolingScene("0.1")
	wild := s.scatter(200, 0, 1)
	wild[7].Values[0], wild[8].Values[0] = -9999, math.NaN()
	cluster := s
	cluster.box = spanning(0.3, 0.301, 0.6, 0.601)
	for name, samples := range map[string][]dcbr.Sample{
		"a wild one and a gap": wild,
		"a cluster":            append(s.scatter(60, 0, 2), cluster.scatter(500, 0, 3)...),
		"fast sensors":         s.lattice(6, 501),
	} {
		t.Run(name, func(t *testing.T) {
			m := s.model(t, dcbr.Options{}, samples...)
			refined(t, m)
			s.expect(t, m, 1e-7)
		})
	}
}

func TestRefineLeavesOutValuesThatAreALittleWrong(t *testing.T) {
	t.Parallel()
	s := coolingScene("0.1")
	for seed := range uint64(4) {
		samples := s.scatter(100, 0, seed)
		samples[0].Values[0] += 0.05 // less than neighbours differ by
		samples[1].Values[0] -= 0.002
		m := s.model(t, dcbr.Options{}, samples...)
		refined(t, m)
		s.expect(t, m, 1e-7)
	}
}

func TestRefineKeepsValuesNearASingularity(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := scene{
		vars: overAxes("xy"), equations: []string{"lap(u) = 0"}, box: spanning(0, 1, 0, 1),
		truth: oneField(func(x []float64) float64 { return math.Log(math.Hypot(x[0]+0.01, x[1]-0.4)) }),
	}
	samples := s.scatter(200, 0, 2)
	m := s.model(t, dcbr.Options{}, samples...)
	refined(t, m)
	for _, sample := range samples {
		expectAt(t, m, sample.Values[0], 1e-3, sample.At...)
	}
}

func TestRefineWeighsSamplesByTheirStd(t *testing.T) {
	s := coolingScene("0.1")
	var samples []dcbr.Sample
	for seed, noise := range []float64{1e-4, 0.1} {
		for _, sample := range s.scatter(60, noise, uint64(seed)) {
			sample.Std = []float64{noise}
			samples = append(samples, sample)
		}
	}
	m := s.model(t, dcbr.Options{}, samples...)
	refined(t, m)
	s.expect(t, m, 1e-3)
}

func TestRefineDoesNoHarmWhereSamplesSayLittle(t *testing.T) {
	s := coolingScene("0.1")
	s.domain = s.box
	snapshot := s
	snapshot.box = spanning(0, 1, 0, 0)
	for name, samples := range map[string][]dcbr.Sample{"ten samples": s.scatter(10, 0, 1), "a snapshot": snapshot.scatter(30, 0, 1)} {
		m := s.model(t, dcbr.Options{}, samples...)
		before, _ := s.score(t, m)
		refined(t, m)
		if after, covered := s.score(t, m); after > 1.05*before || covered < 0.85 {
			t.Errorf("%s: the error went from %.2g to %.2g, with %.2f within two Std", name, before, after, covered)
		}
	}
	s.domain = nil
	if report := refined(t, s.model(t, dcbr.Options{}, s.scatter(1, 0, 1)...)); report.Stop != dcbr.Stalled || report.Kept != 0 {
		t.Errorf("one sample: got %+v", report)
	}
}

func TestRefineKeepsConstants(t *testing.T) {
	for _, value := range []float64{0, 7} {
		s := coolingScene("0.1")
		s.truth = oneField(func([]float64) float64 { return value })
		m := s.model(t, dcbr.Options{}, s.scatter(50, 0, 1)...)
		refined(t, m)
		expectAt(t, m, value, 1e-12, 0.4, 0.6)
	}
}

func TestRefineRespectsBounds(t *testing.T) {
	s := scene{
		vars: overAxes("xt"), equations: []string{"u_t = 0.002*u_xx"}, box: spanning(-1, 1, 0, 1),
		truth: oneField(func(x []float64) float64 { return math.Exp(-x[0]*x[0]/(0.008*(x[1]+3))) / math.Sqrt(x[1]/3+1) }),
	}
	samples := s.scatter(200, 0.02, 1)
	free := s.model(t, dcbr.Options{}, samples...)
	refined(t, free)
	bound, _ := s.score(t, free)
	s.vars.Bounds = map[string]pde.Interval{"u": pde.AtLeast(0)}
	m := s.model(t, dcbr.Options{}, samples...)
	refined(t, m)
	s.expect(t, m, bound)
}

func TestRefineIgnoresUnitsOffsetsAndOrder(t *testing.T) {
	const millimetres, epoch, gain, mean = 1e3, 1.7e9, 1e-3, 300
	s, moved := coolingScene("0.1"), coolingScene("1e5")
	moved.box = spanning(0, millimetres, epoch, epoch+1)
	moved.truth = oneField(func(x []float64) float64 { return mean + gain*s.truth([]float64{x[0] / millimetres, x[1] - epoch})[0] })
	samples := s.scatter(80, 0, 1)
	forward := s.model(t, dcbr.Options{}, samples...)
	slices.Reverse(samples)
	backward, far := s.model(t, dcbr.Options{}, samples...), moved.model(t, dcbr.Options{}, moved.scatter(80, 0, 1)...)
	for _, m := range []*dcbr.Model{forward, backward, far} {
		refined(t, m)
	}
	p, err := forward.Predict([]float64{0.5, 0.5})
	if err != nil {
		t.Fatal(err)
	}
	expectAt(t, backward, p.Values[0], 0, 0.5, 0.5)
	expectAt(t, far, mean+gain*p.Values[0], 1e-6*gain, 0.5*millimetres, epoch+0.5)
}

func TestRefineSaysWhyItStopped(t *testing.T) {
	s := coolingScene("0.1")
	samples := s.scatter(100, 0, 1)
	if r := refined(t, s.model(t, dcbr.Options{Tolerance: 1e-2}, samples...)); r.Stop != dcbr.Converged || r.Estimate > 1e-2 {
		t.Errorf("with a loose tolerance: got %+v", r)
	}
	if r := refined(t, s.model(t, dcbr.Options{RefineBytes: 1 << 18, Tolerance: 1e-14}, samples...)); r.Stop.String() != "MemoryBudget" {
		t.Errorf("with little memory: got %+v", r)
	}
	if r := refined(t, s.model(t, dcbr.Options{}, s.scatter(100, 0.01, 1)...)); r.Stop != dcbr.Stalled {
		t.Errorf("with noise: got %+v", r)
	}
}

func TestRefineGivesUpOnARaceThatItsMemoryCannotWin(t *testing.T) {
	s := coolingScene("0.0001")
	s.truth = oneField(func(x []float64) float64 { return math.Exp(-0.36*x[1]) * math.Sin(60*x[0]) })
	m := s.model(t, dcbr.Options{RefineBytes: 5 << 20}, s.scatter(3000, 0, 1)...)
	if r := refined(t, m); r.Stop != dcbr.MemoryBudget || r.Rounds > 1 || r.Kept > 0 {
		t.Errorf("got %+v, want Local kept after one round", r)
	}
	s.expect(t, m, 1e-5)
}

func TestRefineKeepsItsBestWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := coolingScene("0.1")
	var m *dcbr.Model
	var heard []dcbr.Progress
	m = s.model(t, dcbr.Options{Progress: func(p dcbr.Progress) {
		expectAt(t, m, 0.610498, 1e-3, 0.5, 0.5)
		if heard = append(heard, p); p.Done == 2 {
			cancel()
		}
	}}, s.scatter(100, 0, 1)...)
	report, err := m.Refine(ctx)
	if !errors.Is(err, context.Canceled) || report.Stop != dcbr.Cancelled || report.Rounds != 2 || report.Kept < 0.5 {
		t.Errorf("got %+v, %v", report, err)
	}
	if len(heard) != 2 || heard[0].Task != "Refine" || heard[0].Done != 1 {
		t.Errorf("heard %v", heard)
	}
}

func TestRefineRefusals(t *testing.T) {
	s := coolingScene("0.1")
	samples := s.scatter(40, 0, 1)
	for name, c := range map[string]struct {
		model *dcbr.Model
		want  error
	}{
		"no samples":       {s.model(t, dcbr.Options{}), dcbr.ErrEmpty},
		"Pairwise":         {s.model(t, dcbr.Options{Method: dcbr.Pairwise}, samples...), dcbr.ErrUnsupported},
		"no memory":        {s.model(t, dcbr.Options{RefineBytes: 1}, samples...), dcbr.ErrLimit},
		"panicky Progress": {s.model(t, dcbr.Options{Progress: func(dcbr.Progress) { panic("no") }}, samples...), dcbr.ErrPanic},
	} {
		if _, err := c.model.Refine(t.Context()); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestRefineOutlivesAFaultyFunc(t *testing.T) {
	s := coolingScene("k")
	var fault atomic.Int32
	s.vars.Funcs = map[string]func([]float64) float64{"k": func([]float64) float64 {
		if fault.Load() == 0 {
			panic("no")
		}
		return []float64{math.NaN(), 0.1}[fault.Load()-1]
	}}
	m := s.model(t, dcbr.Options{}, s.scatter(60, 0, 1)...)
	for _, want := range []error{pde.ErrPanic, pde.ErrEvaluation} {
		if _, err := m.Refine(t.Context()); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		fault.Add(1)
	}
	refined(t, m)
	s.expect(t, m, 1e-6)
}

func TestRefinedPredictionsAllocateNothing(t *testing.T) {
	s := coolingScene("0.1")
	m := s.model(t, dcbr.Options{}, s.lattice(6, 11)...)
	refined(t, m)
	var p dcbr.Prediction
	x := []float64{0.3, 0.4}
	if allocations := testing.AllocsPerRun(10, func() { _ = m.PredictInto(&p, x) }); allocations > 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

// No polynomial holds the equation across the foot of the front, and the misfit must not pass for noise.
func TestTheRefinedStdAtANoisyKink(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := scene{
		vars: overAxes("xt"), equations: []string{"u_t = D(u^2, x, x)"}, box: spanning(-7, 7, 1, 4),
		truth: oneField(func(x []float64) float64 {
			height := 1 / math.Cbrt(x[1])
			return height * max(0, 1-x[0]*x[0]*height*height/12)
		}),
	}
	m := s.model(t, dcbr.Options{}, s.scatter(300, 0.004, 2)...)
	refined(t, m)
	_, covered := s.score(t, m)
	expectBelow(t, "the share outside 2 Std", 1-covered, 0.12)
}

func TestStdOnAGridThatFollowsTheCharacteristics(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	wave := func(x []float64) float64 { return math.Sin(2 * math.Pi * (x[0] - x[1])) }
	slope := func(x []float64) float64 { return 2 * math.Pi * math.Cos(2*math.Pi*(x[0]-x[1])) }
	vars := rodVars
	vars.Outputs = []pde.Output{{Name: "slope", Expr: "u_x"}}
	model := modelOf(t, must(pde.Parse(vars, "u_t + u_x = 0")), measure(lattice(6, 6), wave))
	report := must(model.Refine(t.Context()))
	expectBelow(t, "the share of slopes outside 2 Std", 1-gradeOf(t, model, 1, slope, scattered(200, 2, 99)).covered, 0.1)
	g := gradeOf(t, model, 0, wave, scattered(200, 2, 99))
	expectBelow(t, "the share outside 2 Std", 1-g.covered, 0.1)
	expectBelow(t, "the estimate", report.Estimate, 30*g.rms)
}
