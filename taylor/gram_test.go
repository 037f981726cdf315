package taylor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// hermiteKernel differentiates the kernel the textbook way: a Gaussian factors
// into one Hermite function an axis.
func hermiteKernel(x, y []float64, p, q taylor.Index) (sum float64) {
	if p.Plus(q).Order() == 0 {
		sum = 1
	}
	for s, weight := range []float64{1, 0.3, 0.01} {
		rate := math.Pow(3, float64(s-1))
		for a := range x {
			d := x[a] - y[a]
			before, now := 0.0, math.Exp(-rate*d*d/2)
			for k := range p[a] + q[a] {
				before, now = now, -rate*(d*now+float64(k)*before)
			}
			weight *= now * math.Pow(-1, float64(q[a]))
		}
		sum += weight
	}
	return sum
}

func randomRows(rng *rand.Rand, axes, n int) *taylor.Rows {
	vector := func() []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = rng.NormFloat64()
		}
		return v
	}
	rows, orders := &taylor.Rows{Operator: new(taylor.Operator)}, taylor.Indices(axes, taylor.MaxOrder)
	for range axes {
		rows.Points = append(rows.Points, vector())
	}
	for range 1 + rng.IntN(4) {
		rows.Operator.Terms = append(rows.Operator.Terms, taylor.Term{Field: rng.IntN(2), Order: orders[rng.IntN(len(orders))]})
		rows.Weights = append(rows.Weights, vector())
	}
	return rows
}

func innerProduct(a *taylor.Rows, i int, b *taylor.Rows, j int) (sum float64) {
	var x, y []float64
	for axis := range a.Points {
		x, y = append(x, a.Points[axis][i]), append(y, b.Points[axis][j])
	}
	for s, p := range a.Operator.Terms {
		for t, q := range b.Operator.Terms {
			if p.Field == q.Field {
				sum += a.Weights[s][i] * b.Weights[t][j] * hermiteKernel(x, y, p.Order, q.Order)
			}
		}
	}
	return sum
}

func TestGramAgainstHermiteFunctions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var gram taylor.Gram
	for trial := range 40 {
		a, b := randomRows(rng, 1+trial%4, 3), randomRows(rng, 1+trial%4, kernel.Lanes+trial-20)
		block, applied, multipliers := kernel.NewMatrix(a.Len(), b.Len()), make([]float64, b.Len()), []float64{2, -1, 0.5}
		gram.Block(block, a, b)
		gram.Apply(applied, a, multipliers, b)
		for j := range b.Len() {
			for i, m := range multipliers {
				want := innerProduct(a, i, b, j)
				if applied[j] -= m * want; !(math.Abs(block.Row(i)[j]-want) < 1e-10) {
					t.Fatalf("%v with %v: got %g, want %g", a.Operator, b.Operator, block.Row(i)[j], want)
				}
			}
			if !(math.Abs(applied[j]) < 1e-10) {
				t.Fatalf("%v applied to %v is off by %g", b.Operator, a.Operator, applied[j])
			}
		}
		for _, p := range a.Operator.Terms {
			origin, q := make([]float64, len(a.Points)), b.Operator.Terms[0].Order
			if got, want := taylor.Covariance(p.Order, q), hermiteKernel(origin, origin, p.Order, q); !(math.Abs(got-want) < 1e-10) {
				t.Fatalf("the covariance of %v and %v is %g, want %g", p.Order, q, got, want)
			}
		}
	}
}

func TestApplyTermsKeepsTheTermsApart(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	var gram taylor.Gram
	a, b, multipliers := randomRows(rng, 3, 3), randomRows(rng, 3, kernel.Lanes+5), []float64{2, -1, 0.5}
	var sums [][]float64
	for range b.Weights {
		sums = append(sums, make([]float64, b.Len()))
	}
	gram.ApplyTerms(sums, a, multipliers, b)
	for k, sum := range sums {
		term := &taylor.Rows{Operator: &taylor.Operator{Terms: b.Operator.Terms[k : k+1]}, Points: b.Points, Weights: b.Weights[k : k+1]}
		for j, off := range sum {
			for i, m := range multipliers {
				off -= m * innerProduct(a, i, term, j)
			}
			if !(math.Abs(off) < 1e-10) {
				t.Fatalf("term %d is off by %g at point %d", k, off, j)
			}
		}
	}
}

func TestAtNodesAgainstHermiteFunctions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var gram taylor.Gram
	for trial := range 24 {
		axes, field := 1+trial%4, trial/4%2
		a, basis, multipliers := randomRows(rng, axes, 1+trial), taylor.NewBasis(axes, 4), randomRows(rng, 1, 1+trial).Points[0]
		lo, hi, got := []float64{-1, 0, 0.5, -2}, []float64{1, 0.3, 2, 0}, make([]float64, basis.Len())
		gram.AtNodes(got, basis, lo, hi, a, multipliers, field)
		for j, m := range basis.Indices {
			z, value := make([]float64, axes), &taylor.Rows{Operator: &taylor.Operator{Terms: []taylor.Term{{Field: field}}}, Weights: [][]float64{{1}}}
			taylor.Node(m, z)
			for axis, v := range z {
				value.Points = append(value.Points, []float64{lo[axis] + (v+1)/2*(hi[axis]-lo[axis])})
			}
			for i, multiplier := range multipliers {
				got[j] -= multiplier * innerProduct(a, i, value, 0)
			}
			if !(math.Abs(got[j]) < 1e-12) {
				t.Fatalf("%v at node %v is off by %g", a.Operator, m, got[j])
			}
		}
	}
}

func TestSlopesAgainstDifferences(t *testing.T) {
	const step = 1e-6
	k, slopes := kernel.NewMatrix(2, 2), []taylor.Matrix{kernel.NewMatrix(2, 2), kernel.NewMatrix(2, 2)}
	new(taylor.Gram).Values(k, slopes, [][]float64{{0, 0.7}, {0, -1.2}})
	at := func(logLength float64) float64 {
		return hermiteKernel([]float64{0, 0}, []float64{0.7, -1.2 / math.Exp(logLength)}, taylor.Index{}, taylor.Index{})
	}
	if want := (at(step) - at(-step)) / (2 * step); math.Abs(k.Row(0)[1]-at(0)) > 1e-14 || math.Abs(slopes[1].Row(0)[1]-want) > 1e-8 {
		t.Errorf("got %g and the slope %g, want %g and %g", k.Row(0)[1], slopes[1].Row(0)[1], at(0), want)
	}
}
