package taylor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/taylor"
)

func TestRestrictionAndTraceKeepThePolynomial(t *testing.T) {
	basis, rng := taylor.NewBasis(2, 6), rand.New(rand.NewPCG(1, 2))
	series := make([]float64, basis.Len())
	for j := range series {
		series[j] = rng.NormFloat64()
	}
	at := func(series []float64, order taylor.Index, x, y float64) float64 {
		c := taylor.Collocation{Basis: basis, Z: [][taylor.MaxAxes]float64{{x, y}}}
		return floats.Dot(c.Table(order).Row(0), series)
	}

	restriction, part := basis.Restriction(taylor.Part{{0, 1}, {-1, 0.5}}), make([]float64, basis.Len())
	for j := range part {
		part[j] = floats.Dot(restriction.Row(j), series)
	}
	if got, want := at(part, taylor.Index{}, 0.2, -0.6), at(series, taylor.Index{}, 0.6, -0.7); math.Abs(got-want) > 1e-12 {
		t.Errorf("the restriction is %v, want %v", got, want)
	}

	var got, want float64
	trace := basis.Trace(taylor.Part{{1, 1}, {0, 1}}, 0, 1)
	for i := range trace.Rows {
		got += math.Pow(floats.Dot(trace.Row(i), series), 2)
	}
	nodes, weights := taylor.Cubature(1, 6)
	for i, z := range nodes {
		want += weights[i] * math.Pow(at(series, taylor.Along(0), 1, (z[0]+1)/2), 2)
	}
	if math.Abs(got-want) > 1e-12*want {
		t.Errorf("the trace has the mean square %v, want %v", got, want)
	}
}
