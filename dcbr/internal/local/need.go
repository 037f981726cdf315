package local

import (
	"math"
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// economise makes a patch cheaper where that costs no accuracy, once its data are fitted.
func (p *patch) economise() {
	errors := sync.OnceValue(p.errorsAlone)
	if p.spared, p.segregated = p.dispensable(errors), p.separable(errors); p.spared > 0 || p.segregated {
		p.physics = p.collocate()
	}
}

// errorsAlone returns the error that the fitted data leave in each field, over its amplitude.
func (p *patch) errorsAlone() []float64 {
	// Leave-one-out is blind to gaps in the data, but the variance at the corners is not.
	corners, errors := p.columns(grid(p.site.box, slices.Repeat([]int{2}, p.axes))), make([]float64, p.view.fields)
	for f, amplitude := range p.amplitude {
		if errors[f] = inf; p.miss < inf && p.scores[f] != nil && !p.prior.columns[f].trend.flat {
			posterior, _ := p.remaining(p.termRows(p.view.operator(taylor.Term{Field: f}), corners))
			errors[f] = max(p.misses[f], math.Sqrt(slices.Max(posterior)*p.surprise(f, &p.site.origin))) / amplitude
		}
	}
	return errors
}

// dispensable returns the share of the equations' points that a patch can do without. Where the data
// alone settle the fields to many digits, a few points gain nearly all that is left to gain.
func (p *patch) dispensable(errors func() []float64) float64 {
	const most, settled, open = 0.75, 1e-5, 1e-3 // the last two are errors over an amplitude
	if p.site.slab >= 0 || p.frame.noisy || p.site.effort != p.view.usual || p.miss == inf {
		return 0
	}
	for f, amplitude := range p.amplitude {
		if p.misses[f] >= open*amplitude {
			return 0 // without the cost of the corners
		}
	}
	return most * (1 - ramp(math.Log(slices.Max(errors())), math.Log(settled), math.Log(open)))
}

// deservesMore reports whether t has a large error that more rows would lower.
func (p *patch) deservesMore(t *tile.Tile) bool {
	// More rows do not help against noise, an inherited error, or equations that the
	// data contradict. A search may yet find that the lengths were at fault.
	contradicted := p.slack > tightSlack && (!p.view.searching || p.slack >= looseSlack && p.excess > grossMiss)
	if p.site.data >= p.view.thorough.data || p.frame.noisy || p.site.resumes() || contradicted || len(p.multipliers) > manyRows {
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
