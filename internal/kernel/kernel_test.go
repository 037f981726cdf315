package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// sizes straddle the widths of the vectors, the tiles and the cache blocks.
var sizes = []int{1, 2, 3, 4, 5, 7, 8, 9, 13, 23, 24, 25, 33, 127, 129, 390}

// random returns a view inside a larger matrix of NaN, which exposes any stray read.
func random(rng *rand.Rand, rows, cols int) Matrix {
	whole := NewMatrix(rows+2, cols+3)
	floats.AddConst(math.NaN(), whole.Data)
	m := whole.View(1, 1, rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = rng.NormFloat64()
		}
	}
	return m
}

func dense(m Matrix) *mat.Dense {
	packed := NewMatrix(m.Rows, m.Cols)
	packed.Copy(m)
	return mat.NewDense(m.Rows, m.Cols, packed.Data)
}

func expect(t *testing.T, what string, got Matrix, want mat.Matrix) {
	t.Helper()
	if !mat.EqualApprox(dense(got), want, 1e-10) {
		t.Fatalf("%s is wrong at %d×%d", what, got.Rows, got.Cols)
	}
	if got.Rows > 1 && got.Stride > got.Cols && !math.IsNaN(got.Data[got.Cols]) {
		t.Fatalf("%s wrote past a row at %d×%d", what, got.Rows, got.Cols)
	}
}

func TestProducts(t *testing.T) {
	onEveryInstructionSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for range 150 {
			m, n, k := sizes[rng.IntN(len(sizes)-1)], sizes[rng.IntN(len(sizes))], sizes[rng.IntN(len(sizes)-1)]
			a, at, b, c := random(rng, m, k), random(rng, k, m), random(rng, k, n), random(rng, m, n)
			var want mat.Dense
			want.Mul(dense(a), dense(b))
			want.Sub(dense(c), &want)
			want.Scale(2, &want)
			MulAdd(c, 2, -2, a, b)
			expect(t, "MulAdd", c, &want)

			want.Mul(dense(at).T(), dense(b))
			c.Data[0] = math.NaN()
			TMulAdd(c, 0, 1, at, b)
			expect(t, "TMulAdd", c, &want)

			x, y := b.Row(0), c.Row(0)
			if got, want := Dot(x, y), floats.Dot(x, y); !(math.Abs(got-want) < 1e-10) {
				t.Fatalf("Dot of %d is %g, want %g", n, got, want)
			}
			floats.AddScaled(want.RawRowView(0), 3, x)
			Axpy(3, x, y)
			expect(t, "Axpy", c, &want)

			floats.Add(want.RawRowView(0), floats.MulTo(make([]float64, n), x, x))
			AddProduct(y, x, x)
			expect(t, "AddProduct", c, &want)
		}
	})
}

// chebyshev returns the recurrence of cos(k·acos z).
func chebyshev() (r *Recurrence) {
	r, one, two := new(Recurrence), [4]float64{1, 1, 1, 1}, [4]float64{2, 2, 2, 2}
	for k := range r {
		r[k].A, r[k].B = two, one
	}
	r[0].C, r[1].A = one, one
	return r
}

func TestStaircaseSums(t *testing.T) {
	onEveryInstructionSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 4))
		for axes := 1; axes <= 4; axes++ {
			for degree := range longestLine {
				var table Table
				r, at := chebyshev(), [4]float64{}
				for a := range table {
					angle := 3 * rng.Float64()
					for k := range table[a] {
						at[a], table[a][k] = math.Cos(angle), math.Cos(float64(k)*angle)
					}
				}
				var filled Table
				r.Fill(&filled, &at, degree+1)
				for a := range table {
					if !floats.EqualApprox(filled[a][:degree+1], table[a][:degree+1], 1e-12) {
						t.Fatalf("row %d of the table is %v, want %v", a, filled[a], table[a])
					}
				}
				s := NewStaircase(axes, degree)
				c, got, want := make([]float64, 2*s.Len()), []float64{1, 2}, []float64{1, 2}
				for term := range int(math.Pow(float64(degree+1), float64(axes))) {
					m, total, product := [4]uint8{}, 0, 1.0
					for a := range m {
						m[a], term = uint8(term%(degree+1)), term/(degree+1)
						total, product = total+int(m[a]), product*table[a][m[a]]
					}
					for i := 0; total <= degree && i < len(want); i++ {
						v := rng.NormFloat64()
						c[i*s.Len()+s.Place(m)], want[i] = v, want[i]+0.5*v*product
					}
				}
				if s.AddSums(got, 0.5, c, &at, r); !floats.EqualApprox(got, want, 1e-10) {
					t.Fatalf("degree %d on %d axes: got %v, want %v", degree, axes, got, want)
				}
			}
		}
	})
}

func TestChebyshevSeries(t *testing.T) {
	onEveryInstructionSet(t, func(t *testing.T) {
		rng, steps := rand.New(rand.NewPCG(5, 5)), append([][2]float64{{1, 0}}, slices.Repeat([][2]float64{{2, 1}}, longestLine-2)...)
		for _, n := range sizes {
			terms := 1 + rng.IntN(longestLine)
			out, at, c, want := random(rng, 2, n), random(rng, 1, n).Data, random(rng, 1, terms).Data, mat.NewDense(2, n, nil)
			want.SetRow(1, out.Row(1))
			for i, angle := range at {
				for k := range c {
					want.Set(0, i, want.At(0, i)+c[k]*math.Cos(float64(k)*angle))
				}
				at[i] = math.Cos(angle)
			}
			Series(out.Row(0), at, c, steps[:terms-1])
			expect(t, "Series", out, want)
		}
	})
}

func TestSharedOperationsAgreeWithThePlainOnes(t *testing.T) {
	const n = 2*blockWidth + 13
	rng := rand.New(rand.NewPCG(1, 5))
	a, b := random(rng, n+5, n), random(rng, n, n)
	results := func(mulAdd, tMulAdd func(c Matrix, beta, alpha float64, a, b Matrix), rankUpdate func(Matrix, float64, Matrix), cholesky func(Matrix) bool) (all []float64) {
		product, square, factor := NewMatrix(n+5, n), NewMatrix(n, n), NewMatrix(n, n)
		mulAdd(product, 0, 2, a, b)
		tMulAdd(square, 0, 3, a, product)
		if rankUpdate(factor, 1, a); !cholesky(factor) || cholesky(NewMatrix(n, n)) {
			t.Fatal("the wrong matrix was found definite")
		}
		factor.Mirror()
		return slices.Concat(product.Data, square.Data, factor.Data)
	}
	one, many := Shared(1), Shared(0)
	got := results(many.MulAdd, many.TMulAdd, many.RankUpdate, many.Cholesky)
	if !slices.Equal(got, results(one.MulAdd, one.TMulAdd, one.RankUpdate, one.Cholesky)) {
		t.Error("the results depend on the number of cores")
	}
	if !floats.EqualApprox(got, results(MulAdd, TMulAdd, RankUpdate, Cholesky), 1e-10) {
		t.Error("the results differ from the plain ones")
	}
}

func TestCholeskyAndSolves(t *testing.T) {
	onEveryInstructionSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for _, n := range sizes {
			rows, u := random(rng, 2*n+3, n), random(rng, n, n)
			var normal mat.SymDense
			normal.SymOuterK(1, dense(rows).T())
			var reference mat.Cholesky
			reference.Factorize(&normal)

			for i := range n {
				clear(u.Row(i)[i:])
			}
			RankUpdate(u, 1, rows)
			if !Cholesky(u) {
				t.Fatalf("refused a positive definite matrix of order %d", n)
			}
			b, x := random(rng, n, 11), random(rng, 1, n)
			var half, full mat.Dense
			if half.Solve(reference.RawU().T(), dense(b)) != nil || reference.SolveTo(&full, dense(x).T()) != nil {
				t.Fatal("the reference failed")
			}
			SolveUT(u, b)
			expect(t, "SolveUT", b, &half)
			SolveVecUT(u, x.Data)
			SolveVecU(u, x.Data)
			expect(t, "SolveVecUT then SolveVecU", x, full.T())
		}
		for _, corner := range []float64{1, math.NaN()} {
			if Cholesky(Matrix{2, 2, 2, []float64{1, 2, 0, corner}}) {
				t.Errorf("factored an indefinite matrix with corner %g", corner)
			}
		}
	})
}

func TestProgram(t *testing.T) {
	onEveryInstructionSet(t, func(t *testing.T) {
		var p Program
		x, y := p.NewRegister(0), p.NewRegister(0)
		p.SumInto(y, []Product{{x, x}}, []Multiple{{p.NewScalar(1), x}, {p.NewScalar(2), x}})
		powers := p.Decay([]Product{{x, x}, {x, y}})
		p.Finish()
		for i := range Lanes {
			p.Lanes(x)[i] = 0.08 * float64(i)
		}
		p.Run(0, Lanes)
		for i, v := range p.Lanes(x) {
			if sum := p.Lanes(y)[i]; !(math.Abs(sum-v*(v+3)) < 1e-13) {
				t.Errorf("lane %d has the sum %g", i, sum)
			}
			for k, r := range powers {
				exponent := math.Pow(3, float64(k)) * v * v * (v + 4) / 6
				if got := p.Lanes(r)[i]; !(math.Abs(got/math.Exp(-exponent)-1) < 1e-15*(3+exponent)) {
					t.Errorf("lane %d has %g as power %d", i, got, k)
				}
			}
		}
	})
}

func BenchmarkCholesky(b *testing.B) {
	for _, n := range []int{48, 122, 350, 1500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a, u := NewMatrix(n, n), NewMatrix(n, n)
			RankUpdate(a, 1, random(rand.New(rand.NewPCG(3, 3)), 2*n, n))
			for b.Loop() {
				u.Copy(a)
				Cholesky(u)
			}
			b.ReportMetric(float64(n*n*n)/3*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
