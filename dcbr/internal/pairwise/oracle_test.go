package pairwise

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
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
	return sample.NewSet(len(readings[0].At), len(readings[0].Values)).With(slices.Values(readings))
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
