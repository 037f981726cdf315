package taylor_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/taylor"
)

func TestLegendreDerivativesAtTheEnd(t *testing.T) {
	got := make([]float64, taylor.MaxDegree+1)
	for order := range taylor.MaxOrder + 3 {
		taylor.Legendre(1, order, got)
		for k := range got {
			want := 1.0 // (k+m)! / ((k−m)! m! 2^m)
			for j := range order {
				want *= float64((k-j)*(k+j+1)) / float64(2*(j+1))
			}
			if !(math.Abs(got[k]-want) <= 1e-13*math.Abs(want)) {
				t.Errorf("derivative %d of P%d is %g, want %g", order, k, got[k], want)
			}
		}
	}
}

func TestSeriesOfAnExponential(t *testing.T) {
	rates, z := []float64{0.5, -0.3, 0.2, 0.4}, []float64{0.3, -0.9, 1, -0.1}
	for axes := 1; axes <= taylor.MaxAxes; axes++ {
		basis, node := taylor.NewBasis(axes, 14), make([]float64, axes)
		series := make([]float64, basis.Len())
		for i, m := range basis.Indices {
			taylor.Node(m, node)
			series[i] = math.Exp(floats.Dot(rates[:axes], node))
		}
		basis.Interpolate(series)
		series, basis = basis.Truncate(series, 13)

		row := make([]float64, basis.Len())
		packed, sums := basis.Pack(row, series), []float64{1, 1}
		packed.AddValues(sums, 2, (*[taylor.MaxAxes]float64)(z))
		if want := []float64{1, 1 + 2*math.Exp(floats.Dot(rates[:axes], z[:axes]))}; !floats.EqualApprox(sums, want, 1e-10) {
			t.Errorf("%d axes: the values add up to %v, want %v", axes, sums, want)
		}
		for _, derivative := range taylor.Indices(axes, 3) {
			want := math.Exp(floats.Dot(rates[:axes], z[:axes]))
			for a, k := range derivative {
				want *= math.Pow(rates[a], float64(k))
			}
			basis.Row(z, derivative, row)
			for _, got := range []float64{packed.Derivative(1, (*[taylor.MaxAxes]float64)(z), derivative), floats.Dot(row, series)} {
				if !(math.Abs(got-want) < 1e-7) {
					t.Errorf("%d axes, derivative %v: got %g, want %g", axes, derivative, got, want)
				}
			}
		}
	}
}
