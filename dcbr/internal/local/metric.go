package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A metric measures from an origin in one length an axis, which takes the
// caller's units and offsets out of everything after it.
type metric struct {
	axes            int
	origin, lengths tile.Point
}

func (m *metric) scaled(x []float64) (z tile.Point) {
	for a := range m.axes {
		z[a] = (x[a] - m.origin[a]) / m.lengths[a]
	}
	return z
}

func (m *metric) unscaled(z tile.Point) (x tile.Point) {
	for a := range m.axes {
		x[a] = m.origin[a] + z[a]*m.lengths[a]
	}
	return x
}

// cube returns the box around the ball of the given radius.
func (m *metric) cube(r float64) tile.Box {
	return tile.Box{Lo: m.unscaled(tile.Point{-r, -r, -r, -r}), Hi: m.unscaled(tile.Point{r, r, r, r})}
}

// farthest returns the distance to the farthest corner of a box.
func (m *metric) farthest(box tile.Box) float64 {
	lo, hi := m.scaled(box.Lo[:]), m.scaled(box.Hi[:])
	for a := range lo {
		hi[a] = max(-lo[a], hi[a])
	}
	return norm(hi)
}

// volume returns the product of a box's widths, in lengths.
func (m *metric) volume(box tile.Box) float64 {
	v := 1.0
	for a := range m.axes {
		v *= box.Width(a) / m.lengths[a]
	}
	return v
}

// unit returns the factor from a derivative in scaled units to the caller's.
func (m *metric) unit(order taylor.Index) float64 {
	u := 1.0
	for a, k := range order {
		for range k {
			u /= m.lengths[a]
		}
	}
	return u
}

// columns returns the points, scaled, as one slice an axis.
func (m *metric) columns(points []tile.Point) [][]float64 {
	z := table(m.axes, len(points))
	for i := range points {
		for a, v := range z {
			v[i] = (points[i][a] - m.origin[a]) / m.lengths[a]
		}
	}
	return z
}

func table(rows, n int) [][]float64 {
	t, data := make([][]float64, rows), make([]float64, rows*n)
	for i := range t {
		t[i] = data[i*n : (i+1)*n : (i+1)*n]
	}
	return t
}

func norm(z tile.Point) float64 { return math.Sqrt(z[0]*z[0] + z[1]*z[1] + z[2]*z[2] + z[3]*z[3]) }

func distance(y, z tile.Point) float64 {
	return norm(tile.Point{y[0] - z[0], y[1] - z[1], y[2] - z[2], y[3] - z[3]})
}

func median(v []float64) float64 { return slices.Sorted(slices.Values(v))[len(v)/2] }

func square(v float64) float64 { return v * v }

// spreadPoint returns point i of an evenly spread sequence in [-1, 1]^axes: the
// multiples of the powers of the generalised golden ratio, modulo one.
func spreadPoint(i, axes int) (z tile.Point) {
	ratio := [...]float64{1.618033988749895, 1.324717957244746, 1.2207440846057595, 1.1673039782614187}[axes-1]
	step := float64(i + 1)
	for a := range axes {
		step /= ratio
		z[a] = 2*(step+0.5-math.Floor(step+0.5)) - 1
	}
	return z
}
