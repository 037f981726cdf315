package pde_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

func richVars() pde.Vars {
	return pde.Vars{
		Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u", "v", "c_o2"},
		Params:  map[string]float64{"α": 0.25, "μ": 3, "in": 2, "not": 4, "let": 5, "all": 6, "nil": 7, "D": 0.5, "k_1": 8, "viscosity": 9},
		Unknown: map[string]float64{"a": 1},
		Funcs:   funcs{"k": func(x []float64) float64 { return math.Sin(x[0]) * math.Exp(x[1]) }},
	}
}

func TestTextAsPeopleWriteIt(t *testing.T) {
	for text, clean := range map[string]string{
		"u_t == u**2":                           "u_t = u*u",
		"u_t = −2×u·v – 1e−3÷v":                 "u_t = -2*u*v - 0.001/v",
		"u_t = π²·u⁻¹ + 2×10⁻³":                 "u_t = pi*pi/u + 0.002",
		"\ufeffu_t\u00a0=\n\tα*u\r\n+ \u00b5":   "u_t = 0.25*u + 3",
		"u_t = .5*u + 1. + 010":                 "u_t = 0.5*u + 11",
		"u_t = u/100000000000000000000 + 1/2":   "u_t = 1e-20*u + 0.5",
		"u_yx + u_x_y + D(u, y, x)":             "3*u_xy = 0",
		"in*u + not - let*all = nil":            "2*u = 33",
		"u_t = D*lap(u) + k_1*[u + 1]":          "u_t = 0.5*(u_xx + u_yy) + 8*u + 8",
		"-u^2 + 2^-1*u + 2^3^2 = -v":            "-(u*u) + u/2 + 512 + v",
		"u - v = u_x - v_x":                     "u - v - u_x + v_x",
		"c_o2_t = c_o2_xx":                      "D(c_o2, t) = D(D(c_o2, x), x)",
		"D(u*v, x) = D(x^2*t*u, t)":             "u_x*v + u*v_x = x^2*(u + t*u_t)",
		"-(u^2)_xy + [k*(u)_x]_x^2 - sin(u)_t":  "-D(u^2, x, y) + D(k*u_x, x)^2 - cos(u)*u_t",
		"lap(lap(u))":                           "u_xxxx + 2*u_xxyy + u_yyyy",
		"lap(a*u^2)":                            "2*a*(u_x^2 + u_y^2 + u*(u_xx + u_yy))",
		"D(k*u_x, x)":                           "exp(y)*(cos(x)*u_x + sin(x)*u_xx)",
		"k_xy*u":                                "exp(y)*cos(x)*u",
		"D(sqrt(1 + u^2), x) = D(max(u, 0), y)": "u*u_x/sqrt(1 + u^2) = u_y",
	} {
		sameEquation(t, first(richVars(), text), first(richVars(), clean), 3)
	}
}

func TestMultiLetterAxes(t *testing.T) {
	v := pde.Vars{Axes: []string{"lon", "lat", "z_m", "time"}, Time: "time", Fields: []string{"temp"}}
	sameEquation(t, first(v, "temp_time = temp_lonlat + temp_z_m_z_m"), first(v, "D(temp, time) = D(temp, lat, lon) + D(temp, z_m, z_m)"), 4)
	refused(t, failure(pde.Parse(over("x", "xx"), "u_xx")), pde.ErrInvalid, "ambiguous")
}

func TestResidualAndSlots(t *testing.T) {
	sys := must(pde.Parse(richVars(), "u_t = 0.5*x*u_xx - u^3 + a*v_y"))
	e, grad := sys.Equations()[0], make([]float64, 5)
	want := []pde.Slot{{Order: taylor.Along(2), Linear: true}, {Order: taylor.Along(0, 0), Linear: true}, {}, {Field: -1}, {Field: 1, Order: taylor.Along(1)}}
	if !slices.Equal(e.Slots, want) || sys.Order() != (taylor.Index{2, 1, 1}) || e.UsesFuncs() {
		t.Fatalf("slots %v, order %v", e.Slots, sys.Order())
	}
	x, terms := []float64{4, 0, 0}, []float64{1, 2, 3, 4, 5}
	near(t, "residual", must(e.Eval(x, terms, grad)), 1-4+27-20, 0)
	near(t, "residual alone", must(e.Eval(x, terms, nil)), 1-4+27-20, 0)
	if !slices.Equal(grad, []float64{1, -2, 27, -5, -4}) {
		t.Errorf("gradient %v", grad)
	}
}

func TestLinearity(t *testing.T) {
	for text, want := range map[string]bool{
		"u_t = D(k*u_x, x) + sin(x)*u/2 + floor(t)": true, "u = a": true, "u^1": true,
		"a*u": false, "abs(u)": false, "u + floor(u)": false, "u*heaviside(v)": false, "max(u, 0)": false, "1/u": false,
	} {
		if first(richVars(), text).Linear() != want {
			t.Errorf("%s: Linear is not %v", text, want)
		}
	}
}

func TestEveryFunction(t *testing.T) {
	const u, v = 0.4, 0.7
	for text, want := range map[string]float64{
		"pow(u, v)": math.Pow(u, v), "u/v": u / v, "min(u, v)": u, "max(u, v)": v, "atan2(u, v)": math.Atan2(u, v),
		"abs(u - v)": v - u, "sqrt(u*v)": math.Sqrt(u * v), "exp(u*v)": math.Exp(u * v), "log(u) - ln(v)": math.Log(u / v), "log10(u*v)": math.Log10(u * v),
		"sin(u)*cos(v)": math.Sin(u) * math.Cos(v), "tan(u)*atan(v)": math.Tan(u) * math.Atan(v), "asin(u)*acos(v)": math.Asin(u) * math.Acos(v),
		"sinh(u)*cosh(v)": math.Sinh(u) * math.Cosh(v), "tanh(u)*sech(v)": math.Tanh(u) / math.Cosh(v), "erf(u)*erfc(v)": math.Erf(u) * math.Erfc(v),
		"u*sign(-v)": -u, "u*heaviside(v) + floor(v)": u, "u^-2*v^9": math.Pow(v, 9) / (u * u),
	} {
		c := must(pde.Compile(richVars(), text))
		near(t, text, c.Residual(somewhere, []float64{u, v}, make([]float64, 2)), want, 1e-14)
		if err := pde.Check(c, somewhere, []float64{u, v}); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestDragHasNoSlopeAtRest(t *testing.T) {
	grad := []float64{1, 1}
	if _, err := first(richVars(), "u*sqrt(u^2 + v^2)").Eval(somewhere[:3], []float64{0, 0}, grad); err != nil || grad[0] != 0 || grad[1] != 0 {
		t.Errorf("gradient %v, error %v", grad, err)
	}
}

func TestFaultsInText(t *testing.T) {
	for _, c := range []struct {
		text   string
		column int
		says   string
	}{
		{"u_t = viscosty*u", 7, `did you mean "viscosity"`}, {"α·π = uxx", 7, `"u_xx"`}, {"U_t = 0", 1, `"u_t"`},
		{"u = sin(πx)", 9, `"π*x"`}, {"u = sine(x)", 5, `"sin"`}, {"u = e^x", 5, "exp("}, {"Δu = 0", 1, "lap(u)"},
		{"u_t = 2u", 8, "operator is missing"}, {"u_t = 2(u)", 8, "operator is missing"}, {"u_t = α(u)", 7, `"*"`},
		{"u_t = 0,5*u", 8, "decimal"}, {"u = sin(0,5)", 5, "decimal"}, {"u = (1,5)", 7, "decimal"},
		{"u = (1 + v", 5, "not closed"}, {"(u = 1)", 1, "not closed"}, {"u = 1)", 6, "no opening"}, {"u = [1)", 7, "no opening"},
		{"u = v = 1", 7, "second"}, {"u =", 4, "missing after"}, {"= u", 1, "missing before"}, {" ", 2, "empty"},
		{"u = sin²(x)", 5, "is a function"}, {"u²^3", 2, "ambiguous"}, {"u >= 0", 3, "Bounds"}, {"u_{xx}", 3, "LaTeX"}, {"∂u/∂t", 1, "D(u, x)"},
		{"u/(α - 0.25)", 2, "division by zero"}, {"u*log(-1)", 3, "NaN"}, {"u*1e999", 3, "finite"},
		{"u_n = 0", 1, "boundary condition"}, {"D(u)", 1, "then axes"}, {"D(u, x, 2)", 9, "axes"},
		{"(u)_z", 4, "axes"}, {"u _x", 3, "no space"}, {"_x", 1, "brackets"}, {"u)_x", 3, "brackets"}, {"u^(2)_x", 6, "ambiguous"},
		{"v + u_xxxxx", 5, "order"}, {"D(u_xxxx, x)", 1, "order"},
	} {
		_, err := pde.Parse(richVars(), "u", c.text)
		refused(t, err, pde.ErrInvalid, c.says)
		if p, ok := errors.AsType[*pde.ParseError](err); !ok || p.Column != c.column || !strings.HasPrefix(err.Error(), "equation 2") {
			t.Errorf("%s: want column %d of equation 2, got %v", c.text, c.column, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for says, text := range map[string]string{
		"length":     strings.Repeat("u+", pde.MaxLength) + "u",
		"brackets":   strings.Repeat("(", 100) + "u" + strings.Repeat(")", 100),
		"operators":  strings.Repeat("-", 12000) + "u",
		"operations": "u*" + strings.Repeat("lap(", 30) + "tan(x*y)/exp(sin(x + y^2))" + strings.Repeat(")", 30),
		"a name":     "u_" + strings.Repeat("x", 256),
	} {
		refused(t, failure(pde.Parse(richVars(), text)), pde.ErrLimit, says)
	}
}

func TestLongEquation(t *testing.T) {
	text, want := "0", 0.0
	for k := 1; k <= 500; k++ {
		text += fmt.Sprintf(" + sin(%d*u)", k)
		want += float64(k) * math.Cos(float64(k)*0.3)
	}
	e, x, terms, grad := first(over("x"), text), []float64{0}, []float64{0.3}, []float64{0}
	noAllocation(t, "Eval", func() { must(e.Eval(x, terms, grad)) })
	near(t, "gradient", grad[0], want, 1e-12)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"u_t = 0.02*lap(u) + u - 0.008*u^2", "D(k*u_x, x) == −π²·[a + .5e3]", "max(u, v)**in⁻¹", "2u, )(", "(u^2)_xx"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sys, err := pde.Parse(richVars(), text)
		if err != nil {
			refused(t, err, pde.ErrInvalid, "equation 1")
			return
		}
		e := sys.Equations()[0]
		residual, err := e.Eval(somewhere[:3], typical(e.Slots), make([]float64, len(e.Slots)))
		if err != nil {
			refused(t, err, pde.ErrEvaluation, "with gradient") // and so no panic
		} else if math.IsNaN(residual) || math.IsInf(residual, 0) {
			t.Errorf("%q gave %g with no error", text, residual)
		}
	})
}

func BenchmarkEval(b *testing.B) {
	plugIn := pde.Func([]pde.Term{pde.D(0, "t"), pde.Value(0), pde.D(0, "x"), pde.D(0, "x", "x")},
		func(_, u []float64) float64 { return u[0] + u[1]*u[2] - 0.1*u[3] })
	for name, e := range map[string]*pde.Equation{
		"text":            first(richVars(), "u_t = 0.02*lap(u) + u - 0.008*u^2 + 0.1*u_x - 0.06*u_y"),
		"Func derivative": first(richVars(), "u_t = D(k*u_x, x)"),
		"plug-in":         must(pde.NewSystem(richVars(), plugIn)).Equations()[0],
	} {
		b.Run(name, func(b *testing.B) {
			terms, grad := typical(e.Slots), make([]float64, len(e.Slots))
			for b.Loop() {
				must(e.Eval(somewhere[:3], terms, grad))
			}
		})
	}
}
