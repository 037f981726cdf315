package shoot

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// problemOf returns a small problem, with time as its first axis and random data.
func problemOf(t *testing.T, equations ...string) Problem {
	t.Helper()
	sys, err := pde.Parse(pde.Vars{
		Axes: []string{"t", "x", "y"}, Time: "t", Fields: []string{"u", "v"}, Unknown: map[string]float64{"k": 0.01},
	}, equations...)
	if err != nil {
		t.Fatal(err)
	}
	p := Problem{
		System: sys, Box: tile.Box{Hi: tile.Point{1, 4, 3}}, Lengths: tile.Point{1, 1, 1}, Params: []float64{0.01},
		Fields: []Field{{1, 0.5, 0, 2}, {-3, 2, -7, 1}}, MaxBytes: 64 << 20,
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		p.Data = append(p.Data, Datum{At: []float64{rng.Float64(), 4 * rng.Float64(), 3 * rng.Float64()}, Field: i % 2})
	}
	return p
}

func TestJacobianMatchesDifferences(t *testing.T) {
	f, err := newFit(problemOf(t, "2*v_t = 0.02*v_yy + 0.1*u_x - u*v", "u_t + 0.3*sin(y + t)*u_x + 0.1*v*u_y = k*lap(u)"))
	if err != nil {
		t.Fatal(err)
	}
	f.window = f.steps / 4
	f.rows = f.all[:f.rowsBefore(f.window)]
	rng, direction := rand.New(rand.NewPCG(3, 4)), make([]float64, f.weights())
	for j := range direction {
		f.solution[j], direction[j] = 0.1*rng.NormFloat64(), 1e-7*rng.NormFloat64()
	}
	if err := f.differentiate(t.Context()); err != nil || len(f.rows) < 5 {
		t.Fatal(err, len(f.rows))
	}
	for i := range f.rows {
		f.rows[i].weight = 1
	}
	expected := f.misfitsAfter(direction)
	for j, d := range direction {
		f.solution[j] += d
	}
	moved, err := f.runFrom(t.Context(), f.solution, f.window, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, misfit := range f.misfitsOf(moved) {
		if math.Abs(misfit-expected[i]) > 1e-12 {
			t.Errorf("row %d moved by %g, and by %g in the Jacobian", i, misfit-f.misfits[i], expected[i]-f.misfits[i])
		}
	}
}

func TestOtherFormsAreUnsuited(t *testing.T) {
	for _, equation := range []string{"u_tt = k*u_xx", "u_t = k*u_xy", "u*u_t = k", "u_t + v_t = k", "0 = k + u_xx", "u_t = 1e6*k*u_xx"} {
		if _, err := Solve(t.Context(), problemOf(t, equation, "v_t = u")); !errors.Is(err, ErrUnsuited) {
			t.Errorf("%s: got %v", equation, err)
		}
	}
}
