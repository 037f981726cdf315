package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// A trend is the plane that is taken out of a column before its series is fitted.
type trend struct {
	centre, slope tile.Point
	mean          float64
	variance      float64 // of the data about their mean
	// flat reports that the data are too few, or lie too nearly in a plane, for
	// leave-one-out to test the fit in every direction.
	flat bool
}

func (t *trend) derivative(x *tile.Point, order taylor.Index) float64 {
	sum := 0.0
	if order == (taylor.Index{}) {
		sum = t.mean
	}
	for a, s := range t.slope {
		switch order {
		case taylor.Index{}:
			sum += s * (x[a] - t.centre[a])
		case taylor.Along(a):
			sum += s
		}
	}
	return sum
}

// fitTrend fits a plane by least squares, level in any direction that the data
// do not span.
func (w *worker) fitTrend(m *metric, data []datum) trend {
	const (
		ridge    = 1e-12 // relative to the points' whole variance
		thinnest = 1e-5  // share of that variance below which a direction is not spanned
	)
	t, n := trend{centre: data[0].at, mean: data[0].value, flat: true}, float64(len(data))
	var shift tile.Point
	var rise float64
	for i := range data {
		rise += (data[i].value - t.mean) / n
		for a := range m.axes {
			shift[a] += (data[i].at[a] - t.centre[a]) / n
		}
	}
	t.mean += rise
	for a := range m.axes {
		t.centre[a] += shift[a]
	}
	about := metric{m.axes, t.centre, m.lengths}
	normal, slope, total := kernel.NewMatrix(m.axes, m.axes), make([]float64, m.axes), 0.0
	for i := range data {
		z, y := about.scaled(data[i].at[:]), data[i].value-t.mean
		t.variance += y * y / n
		for a := range slope {
			slope[a] += z[a] * y
			total += z[a] * z[a]
			for b := range slope {
				normal.Data[a*m.axes+b] += z[a] * z[b]
			}
		}
	}
	diagonal := tile.Point{ridge * total, ridge * total, ridge * total, ridge * total}
	moments := slices.Clone(slope)
	if len(data) < m.axes+2 || w.dual.Factor(normal, diagonal[:m.axes]) != nil || w.dual.Solve(slope) != nil ||
		w.dual.Precisions(0, diagonal[:m.axes]) != nil {
		return t
	}
	// A plane through a few data is believed only if it all but passes through them.
	const unexplained = 1e-8
	if len(data) < 3*(m.axes+1) && kernel.Dot(slope, moments) < (1-unexplained)*n*t.variance {
		return t
	}
	t.flat = false
	for a, s := range slope {
		t.slope[a] = s / m.lengths[a]
		t.flat = t.flat || diagonal[a]*total*thinnest > 1
	}
	return t
}
