package coupled

import (
	"cmp"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// freeStd is the standard error, in scales of the field, from which on a value
// counts as not determined.
const freeStd = 3

// markFree raises the standard error past its limit wherever a hidden field is free,
// and reports whether it is anywhere. All are if they have been dragged along by a coefficient.
func (s *solve) markFree(t *tile.Tile, p *patch, dragged bool) (found bool) {
	if !s.hasHiddenField() {
		return false
	}
	t.Floating = make([]bool, s.fields)
	grid := s.stdGrid(p)
	for f, c := range s.columns[:s.fields] {
		t.Floating[f] = !c.measured
		for i := 0; i < len(grid.at) && !c.measured; i++ {
			value, slope := s.free(grid.at[i], f)
			slope = slope || c.ambiguous || dragged
			if value > freeResponse || slope {
				t.Std[f][i], found = t.Limit[f]/freeResponse, true
			}
			t.Floating[f] = t.Floating[f] && !slope
		}
	}
	return found
}

// ranAway reports whether a coefficient that nothing determines has grown out of all proportion. A
// hidden field that it multiplies has then shrunk as much, and looks well determined in its own scale.
func (s *solve) ranAway(params []Estimate) bool {
	const far = 100 // guesses
	for k, p := range params {
		if s.hasHiddenField() && min(p.Std, math.Abs(p.Value)) > far*cmp.Or(math.Abs(s.unknowns[k].Guess), 1) {
			return true
		}
	}
	return false
}

// markFringe raises the standard errors on the fringe of what linear laws leave free. No split could lower
// those, so they stay out of the estimate.
func (s *solve) markFringe(out *Solution) {
	if !s.exact() || !out.loose {
		return
	}
	for _, p := range s.patches {
		for i, x := range s.stdGrid(p).at {
			for f, c := range s.columns[:s.fields] {
				if value, _ := s.free(x, f); value > faintResponse {
					std := out.tiles[p.number].Std[f]
					std[i] = max(std[i], value*c.scale)
				}
			}
		}
	}
}

// unfounded reports whether a field that the samples measure is free at x, as it is
// off a line of them. The prior alone then sets it, and that of a small tile knows little.
func (s *Solution) unfounded(x tile.Point) bool {
	for _, response := range s.responses {
		b := gather(response, x)
		for f := 0; b.Leader() != nil && f < b.Leader().Count(); f++ {
			if s.columns[f].measured && math.Abs(b.Derivative(f, taylor.Index{})) > freeResponse {
				return true
			}
		}
	}
	return false
}

// free returns the largest response of a field at x, and reports whether its slope in space is free.
func (s *solve) free(x tile.Point, field int) (value float64, slope bool) {
	for _, response := range s.reach.responses {
		b := gather(response, x)
		if b.Leader() == nil {
			continue
		}
		value = max(value, math.Abs(b.Derivative(field, taylor.Index{})))
		for a := range s.axes {
			if a != s.time || s.axes == 1 {
				// Across a thin layer, even rounding is steep.
				slope = slope || math.Abs(b.Derivative(field, taylor.Along(a)))*s.box.Width(a)/2 > freeResponse*s.stretch(s.root.leafAt(x), a)
			}
		}
	}
	return value, slope
}
