package kernel

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// upperOf returns the upper triangle of a square matrix.
func upperOf(m mat.Matrix) *mat.TriDense {
	n, _ := m.Dims()
	upper := mat.NewTriDense(n, mat.Upper, nil)
	upper.Copy(m)
	return upper
}

func TestTriangularProducts(t *testing.T) {
	onEveryInstructionSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		for _, n := range append([]int{2*strip + 1}, sizes...) {
			u := random(rng, n, n)
			for i := range n {
				u.Row(i)[i] += float64(n + 4) // well conditioned
			}
			var lower Matrix
			var inverse, want mat.Dense
			if err := inverse.Inverse(upperOf(dense(u))); err != nil {
				t.Fatal(err)
			}
			InvertUT(&lower, u)
			if !mat.EqualApprox(dense(lower), inverse.T(), 1e-12) {
				t.Fatalf("InvertUT is wrong at order %d", n)
			}

			b, c := random(rng, n, 11), random(rng, n, 11)
			LowerTMul(c, lower, b)
			want.Mul(&inverse, dense(b))
			expect(t, "LowerTMul", c, &want)

			square, left, right := NewMatrix(n, n), random(rng, 11, n), random(rng, 11, n)
			SquareLower(square, lower)
			UpperTMulAdd(square, 1, left, right)
			var sum, term mat.Dense
			sum.Mul(&inverse, inverse.T())
			term.Mul(dense(left).T(), dense(right))
			sum.Add(&sum, &term)
			if !mat.EqualApprox(upperOf(dense(square)), upperOf(&sum), 1e-12) {
				t.Fatalf("SquareLower then UpperTMulAdd is wrong at order %d", n)
			}
		}
	})
}
