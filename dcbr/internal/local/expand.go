package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// expand writes the solution into t as short series, each within its tolerance if
// the highest degree allows. It returns the error that is left in each.
func (p *patch) expand(t *tile.Tile, tolerance []float64) []float64 {
	stride := max(4-p.axes, 1) // degrees that are added at a time
	fields := p.view.fields
	series, tails := make([][]float64, fields), make([][]float64, fields)
	// The nodes are nested. The fewest that will do magnify the rounding least. A small
	// tile seldom needs more than the second degree's, so it starts with those alone.
	const small = 0.5 // lengths to a corner
	var full, basis *taylor.Basis
	var values [][]float64
	for degree := p.view.degree; ; degree = min(degree+stride, p.view.highest) {
		if full == nil && p.farthest(t.Box) < small {
			full, values = p.atNodes(t.Box, degree+stride)
		} else if full == nil || full.Degree < degree {
			full, values = p.atNodes(t.Box, p.view.highest)
		}
		enough := true
		for f := range fields {
			series[f], basis = full.Truncate(values[f], degree)
			basis.Interpolate(series[f])
			tails[f] = tail(basis, series[f])
			enough = enough && tails[f][degree] <= tolerance[f]
		}
		if enough || degree == p.view.highest {
			break
		}
	}

	degree, left := taylor.MaxOrder, make([]float64, fields)
	for f := range fields {
		for degree < basis.Degree && tails[f][degree+1] > tolerance[f] {
			degree++
		}
	}
	var short *taylor.Basis
	for f := range fields {
		left[f] = tails[f][min(degree+1, basis.Degree)]
		series[f], short = basis.Truncate(series[f], degree)
		trend, centre := &p.prior.columns[f].trend, t.Box.Centre()
		series[f][0] += trend.derivative(&centre, taylor.Index{})
		for a := range p.axes {
			series[f][slices.Index(short.Indices, taylor.Along(a))] += trend.slope[a] * t.Box.Width(a) / 2
		}
	}
	t.Polynomials = short.Pack(series...)
	return left
}

// atNodes returns a basis, and each field's series at its nodes in a box.
func (p *patch) atNodes(box tile.Box, degree int) (*taylor.Basis, [][]float64) {
	basis, lo, hi := taylor.NewBasis(p.axes, degree), p.scaled(box.Lo[:]), p.scaled(box.Hi[:])
	values := table(p.view.fields, basis.Len())
	for f := range values {
		for _, part := range p.solution {
			p.gram.AtNodes(values[f], basis, lo[:], hi[:], part.rows, part.multipliers, f)
		}
		floats.Scale(p.amplitude[f], values[f])
	}
	return basis, values
}

// tail returns, for each degree, the root mean square of the series from there up.
func tail(basis *taylor.Basis, series []float64) []float64 {
	sums := make([]float64, basis.Degree+1)
	for i, m := range basis.Indices {
		sums[m.Order()] += square(series[i]) / float64(int(2*m[0]+1)*int(2*m[1]+1)*int(2*m[2]+1)*int(2*m[3]+1))
	}
	above := 0.0
	for k := basis.Degree; k >= 0; k-- {
		above += sums[k]
		sums[k] = math.Sqrt(above)
	}
	return sums
}
