package pairwise

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// oracle holds problems of the paper with their optima, on which Ipopt and
// Clarabel agree to 1e-6.
type oracle struct {
	Equation string
	Problems []struct {
		Query, Values []float64
		Points        [][]float64
		Rho, Optimum  float64
	}
}

func loadOracle(tb testing.TB) (oracle, *pde.System) {
	tb.Helper()
	text, err := os.ReadFile("testdata/paper-oracle.json")
	if err != nil {
		tb.Fatal(err)
	}
	var o oracle
	if err := json.Unmarshal(text, &o); err != nil {
		tb.Fatal(err)
	}
	return o, parse(tb, pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}}, o.Equation)
}

func parse(tb testing.TB, vars pde.Vars, equations ...string) *pde.System {
	tb.Helper()
	sys, err := pde.Parse(vars, equations...)
	if err != nil {
		tb.Fatal(err)
	}
	return sys
}

func newMethod(tb testing.TB, sys *pde.System, o Options) *Method {
	tb.Helper()
	m, err := New(sys, o)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func setOf(readings []sample.Reading) *sample.Set {
	return sample.NewSet(len(readings[0].At), len(readings[0].Values), 1).With(slices.Values(readings))
}

func scalarSet(points [][]float64, values []float64) *sample.Set {
	readings := make([]sample.Reading, len(points))
	for i, at := range points {
		readings[i] = sample.Reading{At: at, Values: values[i : i+1]}
	}
	return setOf(readings)
}

func predict(tb testing.TB, m *Method, samples *sample.Set, query ...float64) *Result {
	tb.Helper()
	r, err := m.Predict(tb.Context(), samples, query)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func TestOptimaOfThePaper(t *testing.T) {
	o, sys := loadOracle(t)
	if len(o.Problems) != 46 {
		t.Fatalf("%d problems, want 46", len(o.Problems))
	}
	worst := 0.0
	for i, p := range o.Problems {
		m := newMethod(t, sys, Options{Neighbors: len(p.Points), Rho: p.Rho})
		r := predict(t, m, scalarSet(p.Points, p.Values), p.Query...)
		miss := math.Abs(r.Query.Fields[0].Value/p.Optimum - 1)
		if !(miss <= 1e-5) {
			t.Errorf("problem %d: %v, want %v", i, r.Query.Fields[0].Value, p.Optimum)
		}
		worst = max(worst, miss)
	}
	t.Logf("largest relative error %.1e", worst)
}

// The reduced problem must have the optimum of the problem as it is published,
// which the general solver finds here from taylor's sparse rows. The case has
// two fields, a bound that holds at the optimum, and a nonlinear term.
func TestAgreesWithThePublishedForm(t *testing.T) {
	const rho, ceiling, samples = 1e-3, 0.3, 7
	vars := pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u", "v"}, Bounds: map[string]pde.Interval{"u": pde.AtMost(ceiling)}}
	m := newMethod(t, parse(t, vars, "u*u_x + v_yy = 1"), Options{Neighbors: samples, Rho: rho})
	readings := scatter(samples, 2, func(x []float64) []float64 { return []float64{math.Sin(3 * x[0]), math.Exp(x[0] * x[1])} })
	query := []float64{0.5, 0.4}
	got := predict(t, m, setOf(readings), query...)

	var points, values [][]float64
	for _, r := range readings {
		points, values = append(points, r.At), append(values, r.Values)
	}
	stencil, err := taylor.NewStencil(query, points, values)
	if err != nil {
		t.Fatal(err)
	}
	p := solver.NewProblem(stencil.Unknowns())
	p.Inequalities.AddCSR(stencil.Matrix())
	p.Weights[0], p.Weights[1], p.Upper[0] = rho, rho, ceiling
	const ux, vyy = 0, 4 // among the terms
	for node := range samples + 1 {
		for field := range 2 {
			first := stencil.Offset(node, field)
			copy(p.Weights[first:], []float64{rho, rho, rho, 2 * rho, rho, 1 + rho, 1 + rho})
			p.Lower[first+5], p.Lower[first+6] = 0, 0
		}
		if node > 0 {
			p.Equalities.AddRow([]int{stencil.Offset(node, 0) + ux, stencil.Offset(node, 1) + vyy}, []float64{values[node-1][0], 1}, 1)
		}
	}
	atQuery := solver.Equality{
		Columns: []int{0, stencil.Offset(0, 0) + ux, stencil.Offset(0, 1) + vyy},
		Residual: func(x, gradient []float64) float64 {
			gradient[0], gradient[1], gradient[2] = x[1], x[0], 1
			return x[0]*x[1] + x[2] - 1
		},
	}
	var want solver.Solution
	if _, err := new(solver.Solver).SolveNonlinear(t.Context(), p, []solver.Equality{atQuery}, &want, solver.OuterOptions{Tolerance: 1e-6}); err != nil {
		t.Fatal(err)
	}
	near(t, "u at its bound", got.Query.Fields[0].Value, ceiling, 1e-6)
	near(t, "v", got.Query.Fields[1].Value, want.X[1], 1e-5)
	for _, node := range append(got.Neighbors, got.Query) {
		index := 1 + slices.IndexFunc(points, func(p []float64) bool { return slices.Equal(p, node.At) })
		for field, jet := range node.Fields {
			theta := slices.Concat(jet.Gradient, []float64{jet.Hessian[0], jet.Hessian[2], jet.Hessian[3], jet.GradientSlack, jet.QuadratureSlack})
			for k, v := range theta {
				near(t, "θ", v, want.X[stencil.Offset(index, field)+k], 1e-4)
			}
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	o, sys := loadOracle(b)
	m := newMethod(b, sys, Options{})
	var sets []*sample.Set
	for _, p := range o.Problems {
		sets = append(sets, scalarSet(p.Points, p.Values))
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i = (i + 1) % len(sets) {
		predict(b, m, sets[i], o.Problems[i].Query...)
	}
}
