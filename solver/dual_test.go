package solver_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/solver"
)

// innerProducts returns ABᵀ, both for gonum and for the solver.
func innerProducts(a, b mat.Matrix) (*mat.Dense, solver.Matrix) {
	var product mat.Dense
	product.Mul(a, b.T())
	raw := mat.DenseCopyOf(&product).RawMatrix()
	return &product, solver.Matrix{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

func normalDense(rng *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

func TestDualAgainstGonum(t *testing.T) {
	// Each gives the range of unknowns that a row has.
	t.Run("dense", func(t *testing.T) { checkDual(t, func(int) (int, int) { return 0, 80 }) })
	t.Run("a band", func(t *testing.T) { checkDual(t, func(row int) (int, int) { return row, row + 2 }) })
	t.Run("orthogonal runs", func(t *testing.T) {
		checkDual(t, func(row int) (int, int) { return (row + 17) / 20 * 20, (row+17)/20*20 + 20 }, 3, 23, 43)
	})
}

func checkDual(t *testing.T, span func(row int) (from, to int), ends ...int) {
	const n, unknowns, variance = 60, 80, 0.3
	rng := rand.New(rand.NewPCG(1, 1))
	a, b := normalDense(rng, n, unknowns), normalDense(rng, 1, n).RawRowView(0)
	for i := range n {
		from, to := span(i)
		clear(a.RawRowView(i)[:from])
		clear(a.RawRowView(i)[to:])
	}
	covariance, gram := innerProducts(a, a)
	covariance.Add(covariance, mat.NewDiagDense(n, slices.Repeat([]float64{variance}, n)))
	var inverse mat.Dense
	var want mat.VecDense

	var d solver.Dual
	var ours solver.Matrix
	multipliers, precisions := slices.Clone(b), make([]float64, 50)
	if err := errors.Join(inverse.Inverse(covariance), want.SolveVec(covariance, mat.NewVecDense(n, b)),
		d.Factor(gram, slices.Repeat([]float64{variance}, n), ends...), d.Solve(multipliers), d.Precisions(5, precisions)); err != nil {
		t.Fatal(err)
	}
	d.Inverse(&ours)
	misfit, logDet := d.Evidence()
	wantLogDet, _ := mat.LogDet(covariance)
	got := slices.Concat(multipliers, []float64{misfit, logDet, precisions[0], precisions[49], ours.Row(3)[40], ours.Row(25)[40]})
	if !floats.EqualApprox(got, append(want.RawVector().Data, floats.Dot(b, multipliers), wantLogDet, inverse.At(5, 5), inverse.At(54, 54), inverse.At(3, 40), inverse.At(25, 40)), 1e-10) {
		t.Errorf("got %v", got)
	}

	further := normalDense(rng, 1, unknowns)
	own, posterior := innerProducts(further, further)
	shared, cross := innerProducts(a, further)
	if err := d.Explain(posterior, cross); err != nil {
		t.Fatal(err)
	}
	if want := own.At(0, 0) - mat.Inner(shared.ColView(0), &inverse, shared.ColView(0)); math.Abs(posterior.Data[0]-want) > 1e-10 {
		t.Errorf("the posterior variance is %v, want %v", posterior.Data[0], want)
	}
}

// The nearest point to the origin with z₀ + z₁ + z₂ = 3, z₀ ≤ 0 and z₁ ≤ 5.
func TestDualWithInequalities(t *testing.T) {
	a, g := mat.NewDense(1, 3, []float64{1, 1, 1}), mat.NewDense(2, 3, []float64{1, 0, 0, 0, 1, 0})
	_, own := innerProducts(a, a)
	_, gram := innerProducts(g, g)
	_, cross := innerProducts(a, g)
	var d solver.Dual
	lambda, mu := []float64{3}, []float64{0, 5}
	if err := errors.Join(d.Factor(own, []float64{0}), d.Solve(lambda), d.Restrict(t.Context(), gram, cross, mu, lambda)); err != nil {
		t.Fatal(err)
	}
	if z := []float64{lambda[0] + mu[0], lambda[0] + mu[1], lambda[0]}; !floats.EqualApprox(z, []float64{0, 1.5, 1.5}, 1e-7) {
		t.Errorf("got %v", z)
	}
}

func TestDualRefusals(t *testing.T) {
	var d solver.Dual
	ones := solver.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 1, 1, 1}}
	for i, err := range []error{
		d.Solve([]float64{1}), d.Precisions(0, []float64{0}), d.Factor(ones, []float64{0}),
		d.Factor(ones, []float64{1, 1}, 3), d.Factor(ones, []float64{1, 1}, 2, 1),
	} {
		if !errors.Is(err, solver.ErrInvalid) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	if err := d.Factor(ones, []float64{0, math.NaN()}); !errors.Is(err, solver.ErrInfeasible) {
		t.Errorf("a variance of NaN gave %v", err)
	}
}
