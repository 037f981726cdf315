package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// dispensable returns the share of the equations' points that a patch can do without,
// once its data are fitted. Where those alone settle the fields to many digits, a few
// points gain nearly all that is left to gain.
func (p *patch) dispensable() float64 {
	const most, settled, open = 0.75, 1e-5, 1e-3 // the last two are errors over an amplitude
	if p.site.slab >= 0 || p.frame.noisy || p.site.effort != p.view.usual || p.miss == inf {
		return 0
	}
	// Leave-one-out is blind to gaps in the data, but the variance at the corners is not.
	corners, worst := p.columns(grid(p.site.box, slices.Repeat([]int{2}, p.axes))), 0.0
	for f, amplitude := range p.amplitude {
		if worst = max(worst, p.misses[f]/amplitude); p.scores[f] == nil || p.prior.columns[f].trend.flat || worst >= open {
			return 0
		}
		posterior, _ := p.remaining(p.termRows(p.view.operator(taylor.Term{Field: f}), corners))
		worst = max(worst, math.Sqrt(slices.Max(posterior)*p.surprise(f, &p.site.origin))/amplitude)
	}
	return most * (1 - ramp(math.Log(worst), math.Log(settled), math.Log(open)))
}

// deservesMore reports whether t has a large error that more rows would lower.
func (p *patch) deservesMore(t *tile.Tile) bool {
	const affordable = 900 // rows
	// More rows do not help against noise, an inherited error, or equations that the
	// data contradict. A search may yet find that the lengths were at fault.
	contradicted := p.slack > tightSlack && (!p.view.searching || p.slack >= looseSlack && p.excess > grossMiss)
	if p.site.data >= p.view.thorough.data || p.frame.noisy || p.site.resumes() || contradicted || len(p.multipliers) > affordable {
		return false
	}
	for f, amplitude := range p.amplitude {
		// Nor do they get below the error that the nugget leaves.
		if median(t.Std[f]) > max(p.view.tolerable*p.frame.Columns[f].Spread, math.Sqrt(nugget)*amplitude) {
			return true
		}
	}
	return false
}
