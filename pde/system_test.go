package pde_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

// plugIn is a Constraint put together from parts.
type plugIn struct {
	terms    []pde.Term
	linear   []bool
	residual func(x, terms, grad []float64) float64
}

func (plugIn) Name() string                                { return "mine" }
func (p plugIn) Terms() []pde.Term                         { return p.terms }
func (p plugIn) LinearTerms() []bool                       { return p.linear }
func (p plugIn) Residual(x, terms, grad []float64) float64 { return p.residual(x, terms, grad) }

func burgers() plugIn {
	return plugIn{
		[]pde.Term{pde.D("u", "t"), pde.Value(0), pde.D(0, 0), pde.D("u", 0, 0), pde.Param("nu")},
		[]bool{true, false, false, false, false},
		func(_, u, grad []float64) float64 {
			copy(grad, []float64{1, u[2], u[1], -u[4], -u[3]})
			return u[0] + u[1]*u[2] - u[4]*u[3]
		},
	}
}

func TestPlugInsEqualText(t *testing.T) {
	known, sought, variable := over("x", "t"), over("x", "t"), over("x", "t")
	known.Params, sought.Unknown = map[string]float64{"nu": 0.1}, map[string]float64{"nu": 1}
	variable.Funcs = funcs{"nu": func(x []float64) float64 { return x[0] }}
	differenced := pde.Func(burgers().terms, func(_, u []float64) float64 { return u[0] + u[1]*u[2] - u[4]*u[3] })
	for _, v := range []pde.Vars{known, sought, variable} {
		const text = "u_t + u*u_x = nu*u_xx"
		for _, e := range must(pde.NewSystem(v, burgers(), differenced, must(pde.Compile(v, text)))).Equations() {
			sameEquation(t, e, first(v, text), 2)
			terms, grad := typical(e.Slots), make([]float64, len(e.Slots))
			noAllocation(t, e.Name, func() { must(e.Eval(somewhere[:2], terms, grad)) })
		}
	}
}

func TestRepeatedTermsShareASlot(t *testing.T) {
	c := pde.Func([]pde.Term{pde.D(0, 0, 1), pde.D("u", "y", "x")}, func(_, u []float64) float64 { return u[0] * u[1] })
	sameEquation(t, must(pde.NewSystem(over("x", "y"), c)).Equations()[0], first(over("x", "y"), "u_xy^2"), 2)
}

func TestFailingPlugIn(t *testing.T) {
	for _, residual := range []func(x, terms, grad []float64) float64{
		func(_, _, _ []float64) float64 { panic("no") },
		func(_, _, _ []float64) float64 { return math.NaN() },
		func(_, _, grad []float64) float64 { grad[0] = math.Inf(1); return 0 },
	} {
		e := must(pde.NewSystem(over("x"), plugIn{[]pde.Term{pde.Value(0)}, []bool{false}, residual})).Equations()[0]
		refused(t, failure(e.Eval([]float64{0.25}, []float64{1}, []float64{0})), pde.ErrEvaluation, `"mine" at [0.25]`)
		refused(t, failure(e.Eval(nil, []float64{1}, nil)), pde.ErrInvalid, "coordinates")
	}
}

func TestBadConstraints(t *testing.T) {
	of := func(terms ...pde.Term) pde.Constraint {
		return pde.Func(terms, func(_, _ []float64) float64 { return 0 })
	}
	for says, c := range map[string]pde.Constraint{
		"is nil": pde.Func(nil, nil), "panicked": (*plugIn)(nil), "none of the fields": of(), "must come from": of(pde.Term{}),
		"field 1 is not": of(pde.Value(1)), "axis -1 is not": of(pde.D(0, -1)), `"nu" is not`: of(pde.Param("nu")),
		"order": of(pde.D(0, 0, 0, 0, 0, 0)), "has a normal": of(pde.Normal(0)), "LinearTerms": plugIn{terms: []pde.Term{pde.Value(0)}},
		"compiled for": must(pde.Compile(over("y", "x"), "u = x")),
	} {
		refused(t, failure(pde.NewSystem(over("x", "y"), c)), pde.ErrInvalid, says)
	}
	refused(t, failure(pde.NewSystem(over("x"))), pde.ErrInvalid, "at least one equation")
}

func TestBadVars(t *testing.T) {
	for says, spoil := range map[string]func(v *pde.Vars){
		"Axes is empty":     func(v *pde.Vars) { v.Axes = nil },
		"Fields is empty":   func(v *pde.Vars) { v.Fields = nil },
		"number of axes":    func(v *pde.Vars) { v.Axes = make([]string, 5) },
		"number of fields":  func(v *pde.Vars) { v.Fields = make([]string, 17) },
		"Time is empty":     func(v *pde.Vars) { v.Time = "" },
		"not one of":        func(v *pde.Vars) { v.Time = "z" },
		"twice":             func(v *pde.Vars) { v.Params["x"] = 1 },
		"as a derivative":   func(v *pde.Vars) { v.Params["u_xt"] = 1 },
		"built in":          func(v *pde.Vars) { v.Params["pi"] = 3 },
		"a name is":         func(v *pde.Vars) { v.Params["2 k"] = 3 },
		"must be finite":    func(v *pde.Vars) { v.Unknown["a"] = math.NaN() },
		"is nil":            func(v *pde.Vars) { v.Funcs["k"] = nil },
		"Bounds names":      func(v *pde.Vars) { v.Bounds = map[string]pde.Interval{"w": {0, 1}} },
		"AtLeast":           func(v *pde.Vars) { v.Bounds = map[string]pde.Interval{"u": {Lo: 0}} },
		"exactly one":       func(v *pde.Vars) { v.Outputs = []pde.Output{{Name: "q"}} },
		"is an expression,": func(v *pde.Vars) { v.Outputs = []pde.Output{{Name: "q", Expr: "u = 1"}} },
	} {
		v := richVars()
		spoil(&v)
		refused(t, failure(pde.Parse(v, "u")), pde.ErrInvalid, says)
	}
}

func TestSystemKeepsItsOwnCopy(t *testing.T) {
	v := richVars()
	v.Unknown["Z"] = 2
	v.Bounds = map[string]pde.Interval{"v": pde.AtMost(1)}
	v.Outputs = []pde.Output{{Name: "flux", Expr: "-a*u_x"}}
	sys := must(pde.Parse(v, "u_t = v"))
	v.Axes[0], v.Fields[1], sys.Fields()[0] = "", "", ""
	clear(v.Bounds)
	got := fmt.Sprint(sys.Axes(), sys.Fields(), sys.TimeAxis(), sys.Unknowns(), sys.Bounds(), sys.Outputs()[0].Name, sys.Region() == nil)
	if want := "[x y t] [u v c_o2] 2 [{Z 2} {a 1}] [{-Inf +Inf} {-Inf 1} {-Inf +Inf}]fluxtrue"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	sameEquation(t, sys.Outputs()[0], first(sys.Vars(), "0 = a*u_x"), 3)
}

func TestCheck(t *testing.T) {
	terms := []float64{0.3, 0.5, -0.7, 1.1, 0.2}
	if err := pde.Check(burgers(), nil, terms); err != nil {
		t.Error(err)
	}
	wrong, boastful := burgers(), burgers()
	wrong.residual = func(x, u, grad []float64) float64 { return burgers().residual(x, u, grad) + 1e-4*u[2] }
	boastful.linear[3] = true
	refused(t, pde.Check(wrong, nil, terms), pde.ErrGradient, "term 2, D(0, 0)")
	refused(t, pde.Check(boastful, nil, terms), pde.ErrGradient, "declared linear")
	refused(t, pde.Check(burgers(), nil, terms[1:]), pde.ErrInvalid, "each of the terms")
}

func TestBuiltIns(t *testing.T) {
	v := over("x", "y", "t")
	v.Fields = []string{"u", "v", "p"}
	v.Params = map[string]float64{"alpha": 2, "c": 3, "f": 4, "nu": 5, "vx": 6, "vy": 7, "r": 8, "s": 9}
	for name, want := range map[string][]string{
		"heat": {"u_t = 2*lap(u)"}, "wave": {"u_tt = 9*lap(u)"}, "poisson": {"u_xx + u_yy = 4"}, "incompressible": {"u_x + v_y"},
		"advection-diffusion-reaction": {"u_t + 6*u_x + 7*u_y = 2*lap(u) + 8*u - 9*u^2"},
		"burgers":                      {"u_t + u*u_x + v*u_y = 5*lap(u)", "v_t + u*v_x + v*v_y = 5*lap(v)"},
		"navier-stokes":                {"u_t + u*u_x + v*u_y + p_x = 5*lap(u)", "v_t + u*v_x + v*v_y + p_y = 5*lap(v)", "u_x + v_y"},
	} {
		got := must(must(pde.Lookup(name)).System(v)).Equations()
		if len(got) != len(want) {
			t.Fatalf("%s has %d equations", name, len(got))
		}
		for i, text := range want {
			sameEquation(t, got[i], first(v, text), 3)
		}
	}
	v.Axes, v.Time = v.Axes[:2], ""
	sameEquation(t, must(pde.NavierStokes("x").System(v)).Equations()[0], first(v, "u*u_x + v*u_y + p_x = x*lap(u) + 2*u_x"), 2)
	sameEquation(t, must(pde.Heat("1 + u").System(v)).Equations()[0], first(v, "0 = (1 + u)*lap(u) + u_x^2 + u_y^2"), 2)
	refused(t, failure(pde.Wave(1).System(v)), pde.ErrInvalid, "time axis")
	refused(t, failure(pde.NavierStokes(0.1).System(over("x", "y"))), pde.ErrInvalid, "3 fields")
	refused(t, failure(pde.AdvectionDiffusionReaction([]float64{1}, 1, 0).System(v)), pde.ErrInvalid, "components")
}

func TestRegistry(t *testing.T) {
	name := fmt.Sprint("mine", len(pde.Registered()))
	if err := pde.Register(name, pde.Poisson(1)); err != nil || !slices.Contains(pde.Registered(), name) {
		t.Fatal(err)
	}
	sameEquation(t, must(must(pde.Lookup(name)).System(over("x"))).Equations()[0], first(over("x"), "u_xx = 1"), 1)
	refused(t, pde.Register(name, pde.Poisson(2)), pde.ErrInvalid, "already")
	refused(t, pde.Register("other", nil), pde.ErrInvalid, "factory")
	refused(t, failure(pde.Lookup("burger")), pde.ErrInvalid, `did you mean "burgers"`)
}
