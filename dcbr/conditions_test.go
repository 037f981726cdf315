package dcbr_test

import (
	"errors"
	"math"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// posed returns a scene with no samples, whose domain is its box.
func posed(axes, equation string, box pde.Box, u func(x []float64) float64, conditions ...pde.Condition) scene {
	return scene{vars: overAxes(axes), equations: []string{equation}, box: box, domain: box, conditions: conditions, truth: oneField(u)}
}

// endless returns a posed scene with no end to its time, which is the last axis.
func (s scene) endless() scene {
	hi := append([]float64(nil), s.box.Hi...)
	hi[len(hi)-1] = math.Inf(1)
	s.domain = pde.Box{Lo: s.box.Lo, Hi: hi}
	return s
}

func onWalls(text string) pde.Condition { return pde.On(pde.Walls(), text) }
func atStart(text string) pde.Condition { return pde.On(pde.Initial(), text) }

// coleHopf is the solution of Burgers' equation from −sin πx, by the trapezoidal rule.
func coleHopf(x []float64) float64 {
	const viscosity = 0.01 / math.Pi
	var above, below float64
	for z := -12.0; z <= 12; z += 0.02 {
		y := math.Pi * (x[0] - math.Sqrt(4*viscosity*x[1])*z)
		weight := math.Exp(-z*z - math.Cos(y)/(2*math.Pi*viscosity))
		above, below = above-math.Sin(y)*weight, below+weight
	}
	return above / below
}

func TestConditionsAloneGiveTheClosedForm(t *testing.T) {
	t.Parallel()
	const pi = math.Pi
	line, square := spanning(0, 1), spanning(0, 1, 0, 1)
	oscillator := posed("t", "u_tt + 0.4*pi*u_t + 4*pi^2*u = 0", spanning(0, 2), func(x []float64) float64 {
		w := 2 * pi * math.Sqrt(0.99)
		return math.Exp(-0.2*pi*x[0]) * (math.Cos(w*x[0]) + 0.2*pi/w*math.Sin(w*x[0]))
	}, atStart("u = 1"), atStart("u_t = 0"))
	heat := posed("xt", "u_t = u_xx", square, func(x []float64) float64 { return math.Sin(pi*x[0]) * math.Exp(-pi*pi*x[1]) },
		onWalls("u = 0"), atStart("u = sin(pi*x)"))
	advection := posed("xt", "u_t + u_x = 0", square, func(x []float64) float64 { return math.Sin(2 * pi * (x[0] - x[1])) },
		pde.Periodic(0), atStart("u = sin(2*pi*x)"))
	disc := scene{
		vars: overAxes("xy"), equations: []string{"lap(u) = -4"}, box: spanning(-1, 1, -1, 1),
		domain: pde.Ball{Center: []float64{0, 0}, Radius: 1}, conditions: []pde.Condition{onWalls("u = 0")},
		truth: func(x []float64) []float64 {
			if u := 1 - x[0]*x[0] - x[1]*x[1]; u > 0 {
				return []float64{u}
			}
			return nil
		},
	}
	plate, hole := spanning(-0.5, 0.5, -0.5, 0.5), pde.Ball{Center: []float64{0.2, 0.1}, Radius: 0.1}
	pierced := scene{
		vars: overAxes("xy"), equations: []string{"lap(u) = 0"}, box: plate, domain: pde.Without(plate, hole),
		conditions: []pde.Condition{pde.On(plate.Surface(), "u = log(100*((x-0.2)^2 + (y-0.1)^2))/2"), pde.On(hole.Surface(), "u = 0")},
		truth: func(x []float64) []float64 {
			if u := math.Log(10 * math.Hypot(x[0]-0.2, x[1]-0.1)); u > 0 {
				return []float64{u}
			}
			return nil
		},
	}
	for _, c := range []struct {
		name string
		scene
		bound float64
		long  bool
	}{
		{"sine", posed("x", "u_xx = -pi^2*sin(pi*x)", line, func(x []float64) float64 { return math.Sin(pi * x[0]) }, onWalls("u = 0")), 1e-10, false},
		{"oscillator", oscillator, 1e-9, false},
		{"endless oscillator", oscillator.endless(), 1e-9, false},
		{"insulated end", posed("x", "u_xx = -2", line, func(x []float64) float64 { return x[0] * (2 - x[0]) },
			pde.On(line.Lower(0), "u = 0"), pde.On(line.Upper(0), "u_x = 0")), 1e-8, false},
		{"outward normal", posed("x", "u_xx = 0", line, func(x []float64) float64 { return 2 - 2*x[0] },
			pde.On(line.Lower(0), "u_n = 2"), pde.On(line.Upper(0), "u = 0")), 1e-10, false},
		{"Robin", posed("x", "u_xx = u", line, func(x []float64) float64 { return math.Exp(x[0]) },
			pde.On(line.Lower(0), "u_n + 3*u = 2"), pde.On(line.Upper(0), "u_n - u = 0")), 1e-10, false},
		{"logistic growth", posed("t", "u_t = u*(1 - u)", spanning(0, 20), func(x []float64) float64 { return 1 / (1 + 99*math.Exp(-x[0])) },
			atStart("u = 0.01")), 1e-9, false},
		{"pendulum", posed("t", "u_tt = -sin(u)", spanning(0, 6), func(x []float64) float64 { return 2 * math.Asin(math.Tanh(x[0])) },
			atStart("u = 0"), atStart("u_t = 2")), 1e-9, false},
		{"heat", heat, 1e-8, false},
		{"endless heat", heat.endless(), 1e-8, false},
		{"periodic", advection, 1e-8, false},
		{"endless periodic", advection.endless(), 1e-8, false},
		{"disc", disc, 1e-8, false},
		{"hole", pierced, 1e-7, true},
		{"wave", posed("xt", "u_tt = 4*u_xx", square, func(x []float64) float64 {
			return math.Sin(pi*x[0])*math.Cos(2*pi*x[1]) + 0.5*math.Sin(4*pi*x[0])*math.Cos(8*pi*x[1])
		}, onWalls("u = 0"), atStart("u = sin(pi*x) + 0.5*sin(4*pi*x)"), atStart("u_t = 0")), 1e-6, true},
		{"shock", posed("xt", "u_t + u*u_x = 0.01/pi*u_xx", spanning(-1, 1, 0, 1), coleHopf, onWalls("u = 0"), atStart("u = -sin(pi*x)")), 1e-6, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.long {
				skipIfShort(t)
			}
			c.expect(t, c.model(t, dcbr.Options{}), c.bound)
		})
	}
}

func TestConditionsThatDisagreeAtACorner(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	rod := spanning(0, 1, 0, 1)
	s := posed("xt", "u_t = u_xx", rod, nil, pde.On(rod.Lower(0), "u = 100"), pde.On(rod.Upper(0), "u = 0"), atStart("u = 0"))
	expectAt(t, s.model(t, dcbr.Options{}), 26.275627, 1e-5, 0.5, 0.1)
}

func TestConditionsAroundAReentrantCorner(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const rounding = 1e-9
	u := func(x []float64) float64 {
		if x[0] > -rounding && x[1] < rounding {
			return 0
		}
		return math.Cbrt(x[0]*x[0]+x[1]*x[1]) * math.Sin(2.0/3*(math.Pi+math.Atan2(-x[1], -x[0])))
	}
	s := posed("xy", "lap(u) = 0", spanning(-1, 1, 0, 1), u, pde.Dirichlet(pde.Walls(), "u", u))
	s.domain = pde.Polygon{Vertices: [][]float64{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}}
	m := s.model(t, dcbr.Options{Tolerance: 2e-3})
	if relative, covered := s.score(t, m); relative > 2e-3 || covered < 0.7 {
		t.Errorf("error %.2g, %.2f within two Std", relative, covered)
	}
	expectAt(t, m, 0, 1e-3, 0.65, 1e-4)
}

func TestUnderdeterminedConditionsAreOutOfReach(t *testing.T) {
	t.Parallel()
	square := spanning(0, 1, 0, 1)
	for name, s := range map[string]scene{
		"none":             posed("xy", "lap(u) = 0", square, nil),
		"only slopes":      posed("xy", "lap(u) = 0", square, nil, onWalls("u_n = n_x")),
		"only one side":    posed("xy", "lap(u) = 0", square, nil, pde.On(square.Lower(0), "u = sin(y)")),
		"no initial value": posed("xt", "u_t = 0.01*u_xx", square, nil, onWalls("u = 1")),
		"nor an end":       posed("xt", "u_tt = 100*u_xx", square, nil, onWalls("u = 0")).endless(),
		"no initial rate":  posed("xt", "u_tt = u_xx", square, nil, onWalls("u = 0"), atStart("u = sin(pi*x)")),
	} {
		if p, err := s.model(t, dcbr.Options{}).Predict([]float64{0.5, 0.4}); !errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[0]) {
			t.Errorf("%s: got %v ± %v, %v", name, p.Values, p.Std, err)
		}
	}
}

func TestConditionsOnSlopesGiveTheGradient(t *testing.T) {
	s := posed("xy", "lap(u) = 0", spanning(0, 1, 0, 1), nil, onWalls("u_n = 3*n_x"))
	p, _ := s.model(t, dcbr.Options{}).Predict([]float64{0.3, 0.6})
	if slope, err := p.Derivative("u", "x"); err != nil || math.Abs(slope-3) > 1e-6 {
		t.Errorf("got u_x = %v, %v, want 3", slope, err)
	}
}

func TestConditionsMarchUpToAHorizon(t *testing.T) {
	m := posed("t", "u_tt = -u", spanning(0, 1), nil, atStart("u = 1"), atStart("u_t = 0")).endless().model(t, dcbr.Options{})
	expectAt(t, m, math.Cos(300), 1e-8, 300)
	if _, err := m.Predict([]float64{1e12}); !errors.Is(err, dcbr.ErrLimit) || !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("far ahead: got %v", err)
	}
}

func TestConditionsMarchUpToABlowUp(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, s := range []scene{
		posed("t", "u_t = u^2", spanning(0, 2), nil, atStart("u = 1")),
		posed("xt", "u_t = u_xx + u^2", spanning(0, 1, 0, 2), nil, onWalls("u_n = 0"), atStart("u = 1")),
	} {
		m, x := s.model(t, dcbr.Options{RefineBytes: 4 << 20}), make([]float64, len(s.vars.Axes)-1)
		expectAt(t, m, 10, 1e-5, append(x, 0.9)...)
		if p, err := m.Predict(append(x, 1.5)); !errors.Is(err, dcbr.ErrOutOfReach) || !errors.Is(err, dcbr.ErrLimit) {
			t.Errorf("after the blow-up: got %v and %v", p.Values, err)
		}
	}
}

func TestConditionsFollowFramesAsTheyArrive(t *testing.T) {
	s := posed("xt", "u_t = u_xx + q", spanning(0, 1, 0, 1), nil, onWalls("u_n = 0"), atStart("u = 0")).endless()
	frame := func(time float64) pde.Frame { return pde.Frame{Time: time, Values: []float64{2 * time}} }
	source, err := pde.Gridded(s.vars, pde.Grid{Lo: []float64{0}, Hi: []float64{1}, Count: []int{1}}, frame(0), frame(0.7))
	if err != nil {
		t.Fatal(err)
	}
	s.vars.Funcs = map[string]func([]float64) float64{"q": source.At}
	m := s.model(t, dcbr.Options{})
	expectAt(t, m, 0.49, 1e-7, 0.5, 0.7)
	if _, err := m.Predict([]float64{0.5, 1.5}); !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("past the last frame: got %v", err)
	}
	if err := source.Append(frame(2)); err != nil {
		t.Fatal(err)
	}
	expectAt(t, m, 2.25, 1e-7, 0.5, 1.5)
}

func TestConditionsKeepTheirAccuracyWhenAFewSamplesArrive(t *testing.T) {
	s := coolingScene("0.1")
	s.domain, s.conditions = s.box, []pde.Condition{onWalls("u = 0"), atStart("u = sin(pi*x)")}
	m := s.model(t, dcbr.Options{})
	s.expect(t, m, 1e-8)
	samples := s.scatter(4, 0.01, 1)
	for i := range samples {
		samples[i].Std = []float64{0.001}
	}
	if err := m.Add(samples...); err != nil {
		t.Fatal(err)
	}
	s.expect(t, m, 1e-3)
}

// A loose solve damps such waves away, and then splitting only spreads the residual.
func TestConditionsCarryManyWaves(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	standing := posed("x", "u_xx + 200^2*u = 0", spanning(0, 1), nil, onWalls("u = sin(200*x)"))
	expectAt(t, standing.model(t, dcbr.Options{}), math.Sin(68), 1e-9, 0.34)
	long := posed("xt", "u_tt = u_xx", spanning(0, 1, 0, 60), nil, onWalls("u = 0"), atStart("u = sin(pi*x)"), atStart("u_t = 0"))
	expectAt(t, long.model(t, dcbr.Options{}), math.Cos(59.2*math.Pi), 1e-8, 0.5, 59.2)
}

func TestConditionsGrowAnEpidemicFromAFew(t *testing.T) {
	s := posed("t", "", spanning(0, 160), nil, atStart("u = 999990"), atStart("i = 10"))
	s.vars.Fields, s.equations = []string{"u", "i"}, []string{"u_t = -0.35*u*i/1e6", "i_t = 0.35*u*i/1e6 - 0.1*i"}
	v := answerAt(t, s.model(t, dcbr.Options{}), 100).Values
	expectBelow(t, "those who are spared", v[0], 1e5)
	expectNear(t, "the first integral", v[0]+v[1]-1e6/3.5*math.Log(v[0]/999990), 1e6, 1e-3)
}

// From the usual start, the solve sticks on a branch that is no solution.
// A pendulum that is thrown just hard enough creeps up to the top for ever. Any error topples it.
func TestConditionsOwnUpToAnInstability(t *testing.T) {
	pendulum := posed("t", "u_tt = -sin(u)", spanning(0, 60), nil, atStart("u = 0"), atStart("u_t = 2")).model(t, dcbr.Options{})
	for time := 1.0; time < 45; time += 2 {
		p := answerAt(t, pendulum, time)
		if miss := math.Abs(p.Values[0] - 2*math.Asin(math.Tanh(time))); miss > 2*p.Std[0] || p.Std[0] > 1e-10*math.Exp(time) {
			t.Errorf("at %g: the error is %g, and Std %g", time, miss, p.Std[0])
		}
	}
	if report := must(pendulum.Refine(t.Context())); report.Stop == dcbr.Converged || report.Estimate < 0.1 {
		t.Errorf("got %+v", report)
	}
}

// In a slit 2 mm wide, water flows straight along the walls. That v is zero must not make it seem free.
func TestConditionsDetermineAFieldThatIsZero(t *testing.T) {
	slit := spanning(0, 0.1, 0, 0.002)
	s := posed("xy", "", slit, nil, pde.On(slit.Lower(0), "p = 10"), pde.On(slit.Upper(0), "p = 0"),
		onWalls("v = 0"), pde.On(slit.Lower(1), "u = 0"), pde.On(slit.Upper(1), "u = 0"))
	s.vars.Fields, s.equations = []string{"u", "v", "p"}, []string{"1e-3*lap(u) = p_x", "1e-3*lap(v) = p_y", "u_x + v_y = 0"}
	p := answerAt(t, s.model(t, dcbr.Options{}), 0.03, 0.001)
	for f, want := range []float64{0.05, 0, 7} {
		expectNear(t, s.vars.Fields[f], p.Values[f], want, 1e-9)
	}
}

// Pure bending is quadratic, but a beam ten times as long as it is deep resists it only weakly.
func TestConditionsBendASlenderBeam(t *testing.T) {
	beam := spanning(0, 1, -0.05, 0.05)
	conditions := []pde.Condition{
		pde.On(beam.Lower(0), "u = 0"), pde.On(beam.Lower(0), "v = y^2/4"),
		pde.On(beam.Upper(0), "4*u_x + 2*v_y = -3*y"), pde.On(beam.Upper(0), "u_y + v_x = 0"),
	}
	for _, side := range []pde.Piece{beam.Lower(1), beam.Upper(1)} {
		conditions = append(conditions, pde.On(side, "2*u_x + 4*v_y = 0"), pde.On(side, "u_y + v_x = 0"))
	}
	s := posed("xy", "", beam, nil, conditions...)
	s.vars.Fields, s.equations = []string{"u", "v"}, []string{"4*u_xx + u_yy + 3*v_xy = 0", "v_xx + 4*v_yy + 3*u_xy = 0"}
	expectNear(t, "the tip's deflection", answerAt(t, s.model(t, dcbr.Options{}), 1, 0).Values[1], 0.5, 1e-8)
}

// What these leave free oscillates, and so has little in common with any smooth field.
func TestWavesThatLackAConditionAreOutOfReach(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	line := spanning(0, 1)
	noRate := posed("xt", "u_tt = u_xx", spanning(0, 1, 0, 3), nil, onWalls("u = 0"), atStart("u = sin(pi*x)"))
	oneEnd := posed("x", "u_xx + 900*u = 0", line, nil, pde.On(line.Lower(0), "u = 1"))
	if p, err := noRate.model(t, dcbr.Options{}).Predict([]float64{0.5, 1.5}); !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("a string with no first velocity: got %v, %v", p.Values, err)
	}
	if p, err := oneEnd.model(t, dcbr.Options{}).Predict([]float64{0.47}); !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("a wave held at one end: got %v, %v", p.Values, err)
	}
}

// A rate that saturates has a pole at u = −K, and negative values beyond it fit at every node.
func TestSaturatingRatesStayClearOfTheirPole(t *testing.T) {
	const k = 0.001
	batch := posed("t", "u_t = -u/(0.001 + u)", spanning(0, 3), nil, atStart("u = 1")).model(t, dcbr.Options{})
	for _, u := range []float64{0.5, k, 1e-6, 1e-300} {
		expectAt(t, batch, u, 1e-9, 1-u-k*math.Log(u))
	}

	// Where u has died out inside, u_x² is twice the integral of the rate.
	slab := spanning(0, 1)
	film := posed("x", "u_xx = 100*u/(0.001 + u)", slab, nil, pde.On(slab.Lower(0), "u_x = 0"), pde.On(slab.Upper(0), "u = 1"))
	model := film.model(t, dcbr.Options{Tolerance: 1e-6})
	expectAt(t, model, 0, 1e-6, 0.5)
	expectNear(t, "the slope at the surface", must(answerAt(t, model, 1).Derivative("u", "x")), math.Sqrt(200*(1-k*math.Log(1+1/k))), 1e-4)

	// This one does cross its pole, where the numerator vanishes too.
	nozzle := posed("x", "u_x = 2*(x - 0.4)/(u + 0.5)", slab, nil, onWalls("u = sqrt(2)*(x - 0.4) - 0.5"))
	expectAt(t, nozzle.model(t, dcbr.Options{}), -0.5-0.3*math.Sqrt2, 1e-9, 0.1)
}

// Sixty samples of eighty periods look like noise.
func TestSparseSamplesDoNotSpoilTheConditions(t *testing.T) {
	model := posed("t", "u_tt + u = 0", spanning(0, 500), nil, atStart("u = 0"), atStart("u_t = 1")).model(t, dcbr.Options{})
	for _, x := range scattered(60, 1, 3) {
		if err := model.Add(dcbr.Sample{At: []float64{500 * x[0]}, Values: []float64{math.Sin(500 * x[0])}}); err != nil {
			t.Fatal(err)
		}
	}
	if report := must(model.Refine(t.Context())); report.Kept != 1 || report.HeldOut > 1e-9 {
		t.Errorf("got %+v", report)
	}
	expectAt(t, model, math.Sin(333), 1e-9, 333)
}

func TestConditionsGiveBlasiusLayer(t *testing.T) {
	line := spanning(0, 10)
	s := posed("x", "u_xxx + 0.5*u*u_xx = 0", line, nil, pde.On(line.Lower(0), "u = 0"), pde.On(line.Lower(0), "u_x = 0"), pde.On(line.Upper(0), "u_x = 1"))
	expectNear(t, "the shear at the wall", must(answerAt(t, s.model(t, dcbr.Options{}), 0).Derivative("u", "x", "x")), 0.332057336, 1e-7)
}

func TestConditionsWithNoSolutionGiveNoAnswer(t *testing.T) {
	for _, equation := range []string{"u_x = 1", "u_xx + pi^2*u = 1", "u_xx + 4*exp(u) = 0"} { // the last is past Bratu's fold
		m := posed("x", equation, spanning(0, 1), nil, onWalls("u = 0")).model(t, dcbr.Options{})
		if p, err := m.Predict([]float64{0.3}); !errors.Is(err, dcbr.ErrOutOfReach) {
			t.Errorf("%s: got %v and %v", equation, p.Values, err)
		}
	}
}
