package solver_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/solver"
)

// gaussianChain returns a problem whose rows tie each group to the next, with its
// AᵀA, its Aᵀb and the inverse of its Hessian.
func gaussianChain(t *testing.T, groups, size int) (p *solver.Problem, gram *mat.Dense, drive *mat.VecDense, inverse *mat.Dense) {
	t.Helper()
	rng, n := rand.New(rand.NewPCG(1, 2)), groups*size
	p = solver.NewProblem(slices.Repeat([]int{size}, groups)...)
	a, b := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for g := range groups - 1 {
		block := p.Residuals.AddBlock(size, g, g+1)
		for i := range size {
			for j := range 2 * size {
				block.Row(i)[j] = rng.NormFloat64()
				a.Set(g*size+i, g*size+j, block.Row(i)[j])
			}
			block.RHS[i] = rng.NormFloat64()
			b.SetVec(g*size+i, block.RHS[i])
		}
	}
	for j := range p.Weights {
		p.Weights[j] = 0.1 + rng.Float64()
	}
	gram, drive, inverse = new(mat.Dense), new(mat.VecDense), new(mat.Dense)
	gram.Mul(a.T(), a)
	drive.MulVec(a.T(), b)
	inverse.Add(gram, mat.NewDiagDense(n, p.Weights))
	if err := inverse.Inverse(inverse); err != nil {
		t.Fatal(err)
	}
	return p, gram, drive, inverse
}

func TestPosteriorMatchesTheDenseInverse(t *testing.T) {
	const size = 21
	for _, groups := range []int{4, 20} { // a dense factor, and a sparse one
		p, _, drive, inverse := gaussianChain(t, groups, size)
		var q solver.Posterior
		var covariance solver.Matrix
		if err := q.Covariance(&covariance, 0); !errors.Is(err, solver.ErrInvalid) {
			t.Errorf("before Invert: got %v", err)
		}
		mean, want := make([]float64, groups*size), new(mat.VecDense)
		if err := q.Factor(t.Context(), p); err != nil {
			t.Fatal(err)
		}
		_, err := q.Mean(mean, make([]float64, len(mean)))
		solved := mat.VecDenseCopyOf(drive)
		if err = errors.Join(err, q.Solve(solved.RawVector().Data), q.Invert(t.Context()), q.Covariance(&covariance, 1, 2)); err != nil {
			t.Fatal(err)
		}
		if want.MulVec(inverse, drive); !mat.EqualApprox(want, mat.NewVecDense(len(mean), mean), 1e-9) || !mat.EqualApprox(want, solved, 1e-9) {
			t.Errorf("%d groups: the mean is wrong", groups)
		}
		if !mat.EqualApprox(inverse.Slice(size, 3*size, size, 3*size), mat.NewDense(2*size, 2*size, covariance.Data[:4*size*size]), 1e-9) {
			t.Errorf("%d groups: the covariance is wrong", groups)
		}
	}
}

func TestRidgeMatchesTheDenseInverse(t *testing.T) {
	p, gram, drive, inverse := gaussianChain(t, 10, 21)
	n, want := len(p.Weights), new(mat.VecDense)
	var r solver.Ridge
	matrix := solver.Matrix{Rows: n, Cols: n, Stride: n, Data: gram.RawMatrix().Data}
	if err := r.Factor(matrix, -1, p.Weights); !errors.Is(err, solver.ErrNotConverged) {
		t.Errorf("an indefinite matrix: got %v", err)
	}
	if err := r.Factor(matrix, 1, p.Weights); err != nil {
		t.Fatal(err)
	}
	want.MulVec(inverse, drive)
	if r.Solve(drive.RawVector().Data); !mat.EqualApprox(want, drive, 1e-9) {
		t.Error("the solution is wrong")
	}
	variances, squares := make([]float64, n), make([]float64, n)
	r.Variances(variances)
	for j := range n {
		unit := make([]float64, n)
		unit[j] = 1
		r.Colour(unit)
		for i, v := range unit {
			squares[i] += v * v
		}
	}
	for j := range n {
		if want := inverse.At(j, j); math.Abs(variances[j]-want) > 1e-9 || math.Abs(squares[j]-want) > 1e-9 {
			t.Fatalf("variance %d is %v, and %v when coloured, want %v", j, variances[j], squares[j], want)
		}
	}
}
