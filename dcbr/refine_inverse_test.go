package dcbr_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func expectParam(t *testing.T, got dcbr.Param, want, relative float64) {
	t.Helper()
	if miss := math.Abs(got.Value - want); miss > relative*want || miss > 4*got.Std+1e-9*want || got.Std > relative*want {
		t.Errorf("got %+v, want %v to %g", got, want, relative)
	}
}

func TestRefineEstimatesAViscosity(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, c := range []struct{ guess, noise, relative float64 }{{0.001, 0, 1e-4}, {10, 0.01, 0.02}} {
		s := frontScene("nu")
		s.vars.Unknown = map[string]float64{"nu": c.guess}
		m := s.model(t, dcbr.Options{Tolerance: 1e-6}, s.scatter(300, c.noise, 1)...)
		expectParam(t, refined(t, m).Params["nu"], 0.05, c.relative)
	}
}

// A tracer is let into a clean column, so the conditions disagree at a corner. The solution is Ogata and Banks's.
func TestSlowACornerDoesNotBiasACoefficient(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	column := spanning(0, 2, 0, 0.8)
	s := posed("xt", "u_t + v*u_x = d*u_xx", column, nil, atStart("u = 0"), pde.On(column.Lower(0), "u = 1"), pde.On(column.Upper(0), "u_x = 0"))
	s.vars.Unknown = map[string]float64{"v": 0.5, "d": 0.1}
	var samples []dcbr.Sample
	for _, z := range scattered(160, 2, 1) {
		x, time := 2*z[0], 0.8*z[1]
		width := 2 * math.Sqrt(0.01*time)
		u := (math.Erfc((x-time)/width) + math.Exp(100*x)*math.Erfc((x+time)/width)) / 2
		samples = append(samples, dcbr.Sample{At: []float64{x, time}, Values: []float64{u}})
	}
	params := refined(t, s.model(t, dcbr.Options{}, samples...)).Params
	expectNear(t, "v", params["v"].Value, 1, 1e-3)
	expectNear(t, "d", params["d"].Value, 0.01, 1e-4)
}

// Temperatures tell the ratio of two conductivities, but not their size: zero for both, and for the flux, fits too.
func TestCoefficientsThatVanishWithAFieldAreNotDetermined(t *testing.T) {
	vars := pde.Vars{Axes: []string{"x"}, Fields: []string{"u", "q"}, Unknown: map[string]float64{"a": 3, "b": 3}}
	var samples []dcbr.Sample
	for _, x := range scattered(40, 1, 1) {
		samples = append(samples, dcbr.Sample{At: x, Values: []float64{min(x[0], 0.36+x[0]/10), math.NaN()}})
	}
	system := must(pde.Parse(vars, "q = (a + (b - a)*heaviside(x - 0.4))*u_x", "q_x = 0"))
	for name, p := range refined(t, modelWith(t, system, dcbr.Options{}, samples)).Params {
		if p.Std < 1 {
			t.Errorf("%s is %+v", name, p)
		}
	}
}

func TestUnknownsChangeOnlyOnRefine(t *testing.T) {
	s := coolingScene("k")
	s.vars.Unknown = map[string]float64{"k": 0}
	m := s.model(t, dcbr.Options{}, s.scatter(60, 1e-3, 1)...)
	if params := m.Params(); len(params) > 0 {
		t.Errorf("before any prediction: got %v", params)
	}
	expectAt(t, m, 0.610498, 2e-3, 0.5, 0.5)
	first := m.Params()["k"]
	expectParam(t, first, 0.1, 0.01)
	if err := m.Add(s.scatter(200, 1e-3, 2)...); err != nil {
		t.Fatal(err)
	}
	expectAt(t, m, 0.610498, 2e-3, 0.5, 0.5)
	if now := m.Params()["k"]; now != first {
		t.Errorf("Add changed %+v to %+v", first, now)
	}
	if second := refined(t, m).Params["k"]; second != m.Params()["k"] || second.Std >= first.Std {
		t.Errorf("more samples took %+v to %+v", first, second)
	}
}

func TestUndeterminedUnknownsGetALargeStd(t *testing.T) {
	linear, product := coolingScene("a"), coolingScene("a*b")
	linear.truth = oneField(func(x []float64) float64 { return 1 + 2*x[0] })
	linear.vars.Unknown, product.vars.Unknown = map[string]float64{"a": 0.3}, map[string]float64{"a": 0.3, "b": 2}
	for _, s := range []scene{linear, product} {
		for _, noise := range []float64{0, 1e-3} {
			m := s.model(t, dcbr.Options{}, s.scatter(80, noise, 1)...)
			if a := refined(t, m).Params["a"]; a.Std < math.Abs(a.Value)/2 {
				t.Errorf("%s, noise %v: got %+v", s.equations, noise, a)
			}
			s.expect(t, m, 1e-6+2*noise)
		}
	}
}

func TestFluxReadingsDetermineAConductivity(t *testing.T) {
	s := scene{
		vars: overAxes("xy"), equations: []string{"k*lap(u) = 0"}, box: spanning(0, 1, 0, 1),
		truth: func(x []float64) []float64 {
			u := math.Exp(x[0]) * math.Cos(x[1])
			return []float64{u, -2.5 * u}
		},
	}
	s.vars.Unknown, s.vars.Outputs = map[string]float64{"k": 1}, []pde.Output{{Name: "flux", Expr: "-k*u_x"}}
	samples := s.scatter(60, 1e-3, 1)
	for i, sample := range samples {
		sample.Values[min(i%4, 1)] = math.NaN() // a quarter read the flux
	}
	m := s.model(t, dcbr.Options{}, samples...)
	s.expect(t, m, 5e-3)
	expectParam(t, m.Params()["k"], 2.5, 0.01)
}

func TestPressureComesFromVelocities(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	// Kovasznay's flow, at a Reynolds number of 20.
	rate := 10 - math.Sqrt(100+4*math.Pi*math.Pi)
	s := scene{
		vars: pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u", "v", "p"}}, box: spanning(0, 1, 0, 0.5),
		equations: []string{"u*u_x + v*u_y + p_x = lap(u)/20", "u*v_x + v*v_y + p_y = lap(v)/20", "u_x + v_y = 0"},
		truth: func(x []float64) []float64 {
			decay, angle := math.Exp(rate*x[0]), 2*math.Pi*x[1]
			return []float64{1 - decay*math.Cos(angle), rate / (2 * math.Pi) * decay * math.Sin(angle), (1 - decay*decay) / 2}
		},
	}
	samples, x := s.scatter(80, 0, 1), []float64{0.4, 0.2}
	for _, sample := range samples[1:] {
		sample.Values[2] = math.NaN()
	}
	m := s.model(t, dcbr.Options{Tolerance: 1e-5}, samples[1:]...)
	refined(t, m)
	p, err := m.Predict(x)
	if !errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[2]) || math.Abs(p.Values[0]-s.truth(x)[0]) > 1e-6 {
		t.Errorf("with no pressure: got %v, %v", p.Values, err)
	}
	if slope, err := p.Derivative("p", "x"); err != nil || math.Abs(slope+rate*math.Exp(2*rate*x[0])) > 1e-5 {
		t.Errorf("with no pressure: got p_x = %v, %v", slope, err)
	}
	if err := m.Add(samples[0]); err != nil {
		t.Fatal(err)
	}
	refined(t, m)
	s.expect(t, m, 1e-5)
}

func TestSlowRefineShootsAcrossTwoSpaceAxes(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	s := scene{
		vars: overAxes("xyt"), equations: []string{"u_t + 0.2*u_x = 0.03*lap(u) + 0.2*u"}, box: spanning(0.3, 5.1, 0.8, 5.6, 0, 2),
		truth: oneField(func(x []float64) (u float64) {
			variance := 0.25 + 0.06*x[2]
			for _, centre := range [][2]float64{{1.5, 2}, {4, 2.5}, {2.8, 4.4}} {
				r := math.Hypot(x[0]-0.2*x[2]-centre[0], x[1]-centre[1])
				u += math.Exp(0.2*x[2]-r*r/(2*variance)) / variance
			}
			return u
		}),
	}
	s.vars.Outputs = []pde.Output{{Name: "slope", Expr: "u_x"}}
	m := s.model(t, dcbr.Options{RefineBytes: 28 << 20}, s.lattice(7, 7, 21)...)
	if report := refined(t, m); report.Kept < 0.9 {
		t.Errorf("got %+v", report)
	}
	s.expect(t, m, 1e-3)
	slope := gradeOf(t, m, 1, func(x []float64) float64 {
		const step = 1e-5
		return (s.truth([]float64{x[0] + step, x[1], x[2]})[0] - s.truth([]float64{x[0] - step, x[1], x[2]})[0]) / (2 * step)
	}, [][]float64{{1, 2, 0.5}, {2, 2, 1}, {3.5, 2.5, 1.5}, {4.5, 3, 1}, {2.5, 4, 0.7}})
	expectBelow(t, "the error of an output", slope.rms, 0.01)
	expectBelow(t, "its share outside 2 Std", 1-slope.covered, 0.3)
	s.box = spanning(0.3, 5.1, 0.8, 5.6, 2, 2.8)
	s.expect(t, m, 1e-3)
}

// A loose fit to these samples has fourth derivatives that are mostly noise, from which
// the stiffness comes out as next to nothing.
func TestSlowNoiseDoesNotShrinkACoefficient(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	s := scene{
		vars: overAxes("xt"), equations: []string{"u_tt + stiffness*u_xxxx = 0"}, box: spanning(0, math.Pi, 0, 2),
		truth: oneField(func(x []float64) float64 {
			return math.Sin(x[0])*math.Cos(x[1]) + 0.3*math.Sin(3*x[0])*math.Cos(9*x[1])
		}),
	}
	for _, guess := range []float64{1, 0.01} {
		s.vars.Unknown = map[string]float64{"stiffness": guess}
		expectParam(t, refined(t, s.model(t, dcbr.Options{}, s.scatter(150, 0.005, 1)...)).Params["stiffness"], 1, 0.05)
	}
}

// Theis's drawdown is singular at the well and at the start, both just outside the samples.
func TestSlowAPumpingTestGivesTheTransmissivity(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	const storativity, transmissivity, faint = 2e-4, 2e-3, 1e-10
	s := scene{
		vars: overAxes("xt"), equations: []string{"2e-4*u_t = k*(u_xx + u_x/x)"}, box: spanning(5, 300, 60, 20_000),
		truth: oneField(func(x []float64) float64 { // the exponential integral, as a limit
			return mathext.GammaIncRegComp(faint, x[0]*x[0]*storativity/(4*transmissivity*x[1])) / faint
		}),
	}
	s.vars.Unknown = map[string]float64{"k": 5e-3}
	expectParam(t, refined(t, s.model(t, dcbr.Options{}, s.scatter(200, 0.01, 1)...)).Params["k"], transmissivity, 0.1)
}

// At a Poisson's ratio of 1 the equations lose an order, and can follow any noise.
func TestSlowAFitThatFailsClaimsNoCoefficient(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	vars := pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u", "v"}, Unknown: map[string]float64{"nu": 0.75}}
	sys := must(pde.Parse(vars, "u_xx + (1-nu)/2*u_yy + (1+nu)/2*v_xy = 0", "v_yy + (1-nu)/2*v_xx + (1+nu)/2*u_xy = 0"))
	points := scattered(60, 2, 2)
	for _, x := range points {
		x[0], x[1] = 8*x[0], 2*x[1]-1
	}
	// Timoshenko's cantilever, at a ratio of 0.3.
	along := func(p []float64) float64 { return p[1] * ((48-3*p[0])*p[0] + 2.3*(p[1]*p[1]-1)) }
	across := func(p []float64) float64 { return -0.9*p[1]*p[1]*(8-p[0]) - 5.5*p[0] - (24-p[0])*p[0]*p[0] }
	nu := refined(t, modelOf(t, sys, measure(points, noisy(along, 2, 2), noisy(across, 7, 3)))).Params["nu"]
	expectNear(t, "the ratio", nu.Value, 0.3, 3*nu.Std)
}

// On a mesh that is too coarse for the shock, a larger viscosity meets the equation well.
func TestAViscosityFromNoisySamplesOfAShock(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := frontScene("nu")
	s.vars.Unknown, s.truth = map[string]float64{"nu": 0.01}, oneField(coleHopf)
	expectParam(t, refined(t, s.model(t, dcbr.Options{}, s.scatter(300, 0.012, 4)...)).Params["nu"], 0.01/math.Pi, 0.15)
}
