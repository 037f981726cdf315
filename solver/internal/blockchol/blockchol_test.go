package blockchol

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

func newMatrix(p *Plan) *Matrix {
	m := new(Matrix)
	m.Reset(p, 3)
	m.Zero()
	return m
}

// add adds b to the block of two different groups.
func add(m *Matrix, i, j int, b kernel.Matrix) {
	if !m.Stored(i, j) {
		transposed := kernel.NewMatrix(b.Cols, b.Rows)
		transpose(transposed, b)
		i, j, b = j, i, transposed
	}
	for r := range b.Rows {
		floats.Add(m.Block(i, j).Row(r), b.Row(r))
	}
}

// flops returns the floating-point operations of one factorisation.
func flops(p *Plan) (sum float64) {
	for _, pan := range p.panels {
		n, m := float64(pan.rows()), float64(pan.width()-pan.rows())
		sum += n*n*n/3 + n*n*m + n*m*m
	}
	return sum
}

// lattice returns the edges of a side×side grid of groups.
func lattice(side int) [][]int {
	var edges [][]int
	for v := range side * side {
		if v%side > 0 {
			edges = append(edges, []int{v, v - 1})
		}
		if v >= side {
			edges = append(edges, []int{v - side, v})
		}
	}
	return edges
}

// assemble fills m with random blocks on the edges and a dominant diagonal, and
// returns the same matrix in dense form with each group's first unknown.
func assemble(rng *rand.Rand, m *Matrix, sizes []int, edges [][]int) (*mat.SymDense, []int) {
	start := []int{0}
	for _, size := range sizes {
		start = append(start, start[len(start)-1]+size)
	}
	n := start[len(sizes)]
	dense, diagonal := mat.NewSymDense(n, nil), slices.Repeat([]float64{1}, n)
	for _, e := range edges {
		b := kernel.NewMatrix(sizes[e[0]], sizes[e[1]])
		for r := range b.Rows {
			for c := range b.Cols {
				i, j, v := start[e[0]]+r, start[e[1]]+c, rng.NormFloat64()
				b.Row(r)[c] = v
				dense.SetSym(i, j, dense.At(i, j)+v)
				diagonal[i] += math.Abs(v)
				diagonal[j] += math.Abs(v)
			}
		}
		add(m, e[0], e[1], b)
	}
	m.AddDiagonal(diagonal)
	for i, d := range diagonal {
		dense.SetSym(i, i, d)
	}
	return dense, start
}

func TestAgreesWithDenseAlgebra(t *testing.T) {
	hub := lattice(9)
	for v := range 81 {
		hub = append(hub, []int{81, v})
	}
	for name, c := range map[string]struct {
		groups, largest int
		edges           [][]int
	}{
		"one group":    {1, 20, nil},
		"disconnected": {5, 4, [][]int{{3, 1}}},
		"scalars":      {144, 1, lattice(12)},
		"wide panels":  {9, 150, lattice(3)},
		"dense hub":    {82, 9, hub},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			sizes := make([]int, c.groups)
			for i := range sizes {
				sizes[i] = 1 + rng.IntN(c.largest)
			}
			m := newMatrix(Analyse(sizes, c.edges, nil))
			for range 2 { // the second pass refactors in used storage
				m.Zero()
				dense, start := assemble(rng, m, sizes, c.edges)
				var want mat.Cholesky
				if err := m.Factor(t.Context()); err != nil || !want.Factorize(dense) {
					t.Fatal("factorisation failed:", err)
				}
				checkFactor(t, rng, m, &want)
				checkInverse(t, m, &want, start, c.edges)
			}
		})
	}
}

func checkFactor(t *testing.T, rng *rand.Rand, m *Matrix, want *mat.Cholesky) {
	t.Helper()
	x := make([]float64, want.SymmetricDim())
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	var b mat.VecDense
	b.MulVec(want, mat.NewVecDense(len(x), x))
	m.Solve(b.RawVector().Data)
	if !floats.EqualApprox(b.RawVector().Data, x, 1e-11) {
		t.Error("Solve does not undo the product")
	}
}

func checkInverse(t *testing.T, m *Matrix, factor *mat.Cholesky, start []int, edges [][]int) {
	t.Helper()
	var want mat.SymDense
	if err := errors.Join(m.Invert(t.Context()), factor.InverseTo(&want)); err != nil {
		t.Fatal(err)
	}
	for _, e := range append([][]int{{0, 0}}, edges...) {
		i, j := e[0], e[1]
		if !m.Stored(i, j) {
			i, j = j, i
		}
		b := m.Block(i, j)
		for r := range b.Rows {
			for c, got := range b.Row(r) {
				if w := want.At(start[i]+r, start[j]+c); math.Abs(got-w) > 1e-13 {
					t.Fatalf("inverse block (%d, %d) has %g at (%d, %d), want %g", i, j, got, r, c, w)
				}
			}
		}
	}
}

func TestCoresDoNotChangeABit(t *testing.T) {
	const side = 6
	sizes := slices.Repeat([]int{45, 70}, side*side/2)
	plan := Analyse(sizes, lattice(side), nil)
	var inverses [2]Matrix
	for k, cores := range []int{1, 4} {
		m := &inverses[k]
		m.Reset(plan, cores)
		m.Zero()
		assemble(rand.New(rand.NewPCG(1, 2)), m, sizes, lattice(side))
		if err := errors.Join(m.Factor(t.Context()), m.Invert(t.Context())); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(inverses[0].data, inverses[1].data) {
		t.Error("one core and four give different inverses")
	}
}

func TestOrderBeatsTheBand(t *testing.T) {
	const side = 60
	plan := Analyse(slices.Repeat([]int{1}, side*side), lattice(side), nil)
	if band := math.Pow(side, 4); flops(plan) > band/3 {
		t.Errorf("%g flops, against %g in the natural order", flops(plan), band)
	}
}

func TestStagesGoInOrder(t *testing.T) {
	// The middle of a chain has the highest degree, and would otherwise go late.
	m := newMatrix(Analyse([]int{1, 1, 1, 1, 1}, [][]int{{0, 1}, {1, 2}, {2, 3}, {3, 4}}, []int{1, 1, 0, 1, 1}))
	if !m.Stored(2, 1) || !m.Stored(2, 3) || !m.plan.Couples(1, 3) || m.plan.Couples(0, 4) {
		t.Errorf("ranks %v do not start with the lowest stage", m.plan.rank)
	}
}

func TestFactorReportsFailure(t *testing.T) {
	m := newMatrix(Analyse([]int{1, 1}, [][]int{{0, 1}}, nil))
	m.AddDiagonal([]float64{1, 1})
	add(m, 0, 1, kernel.Matrix{Rows: 1, Cols: 1, Stride: 1, Data: []float64{2}})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.Factor(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	if err := m.Factor(t.Context()); !errors.Is(err, ErrNotPositiveDefinite) {
		t.Errorf("indefinite: got %v", err)
	}
}

func BenchmarkFactor(b *testing.B) {
	const side, size = 16, 45
	plan := Analyse(slices.Repeat([]int{size}, side*side), lattice(side), nil)
	m, ones := newMatrix(plan), slices.Repeat([]float64{1}, side*side*size)
	for b.Loop() {
		m.Zero()
		m.AddDiagonal(ones)
		if err := m.Factor(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(flops(plan)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
}
