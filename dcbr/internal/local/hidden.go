package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// findHiddenNoise deals with noise that is less than the error with which the samples alone
// predict each other, so that the probes may have missed it, or mistaken fine detail for it.
// The equations lower that error until the noise shows, if there is any. They would magnify
// it if the readings were taken for exact.
func (f *Frame) findHiddenNoise(v *View, priors []*prior) {
	const soundings = 4
	h := f.hypothesise(priors)
	if h.missed == nil && h.imagined == nil {
		return
	}
	centres := smoothest(priors, slices.Concat(h.missed, h.imagined)[0])[:min(len(priors), soundings)]
	for !h.isPlausible(search{v, centres[:1]}) {
		if !h.louden() {
			return
		}
	}
	s := search{v, centres}
	first := s.try(h.Frame)
	last := s.settleNoise(first)
	// Tight ordinary equations leave a patch so little freedom that it smooths the noise whether
	// it is told of it or not. The two losses then differ by chance.
	chance := 0.0
	if v.axes == 1 {
		chance = 1
	}
	gained := h.missed != nil && last.loss < s.try(*f).loss+chance
	for _, c := range h.missed {
		if found := last.noise(c); gained && last.unanimous(c) && found < 1.5*h.most[c] {
			f.Columns[c].Noise = found
		}
	}
	for _, c := range h.imagined {
		if scale, found := &f.Columns[c], last.Columns[c].Noise; last.loss < first.loss-clearGain && found < scale.Noise {
			scale.Noise, scale.aliased, scale.Rounding = found, 0, min(scale.Rounding, 2*found)
		}
	}
	f.judgeNoise()
}

// A hypothesis is a frame in which to look for the noise of some columns.
type hypothesis struct {
	Frame
	missed, imagined []int     // the columns in which the probes found no noise, and some
	most             []float64 // of each column; see roomForNoise
}

// hypothesise gives faint noise to the columns that may hide some.
func (f *Frame) hypothesise(priors []*prior) *hypothesis {
	h := &hypothesis{Frame: f.clone(), most: make([]float64, len(f.Columns))}
	h.noisy = false
	for c, scale := range f.Columns {
		if h.most[c] = scale.roomForNoise(priors, c); scale.Noise == 0 && h.most[c] > 3*slightest*scale.Spread {
			h.missed, h.Columns[c].Noise = append(h.missed, c), min(averagingNoise*scale.Spread, h.most[c]/2)
		} else if scale.Noise > 0 && usualMiss(priors, c) > 2*scale.Noise {
			h.imagined = append(h.imagined, c)
		}
	}
	return h
}

// isPlausible reports whether a search finds the noise that may have been missed, or less of
// that which may be imagined.
func (h *hypothesis) isPlausible(s search) bool {
	t := s.try(h.Frame)
	return slices.ContainsFunc(h.missed, func(c int) bool { return t.noise(c) > h.Columns[c].Noise/1.5 }) ||
		slices.ContainsFunc(h.imagined, func(c int) bool { return t.noise(c) < h.Columns[c].Noise/2 })
}

// louden supposes more noise where there is room for far more, and reports whether there was.
// A patch that is given a hundredth of the true noise bends to it, and finds none.
func (h *hypothesis) louden() (changed bool) {
	for _, c := range h.missed {
		if level := h.most[c] / 10; level > 3*h.Columns[c].Noise {
			h.Columns[c].Noise, changed = level, true
		}
	}
	return changed
}

// usualMiss returns the median error with which a column's data predict each other in the probes.
func usualMiss(priors []*prior, column int) float64 {
	misses := make([]float64, len(priors))
	for i, p := range priors {
		misses[i] = p.columns[column].miss
	}
	return math.Sqrt(median(misses))
}

// roomForNoise returns the most noise that a column can have: the least miss of any probe.
// It is zero unless a probe hints at noise, or there is much room and soundings are cheap.
func (s *ColumnScale) roomForNoise(priors []*prior, column int) float64 {
	least, hinted := inf, false
	for _, p := range priors {
		if c := &p.columns[column]; c.variances[noise].doubt > 0 && !c.stated {
			least, hinted = min(least, c.miss), hinted || c.showsNoise()
		}
	}
	if cheap := priors[0].axes <= 2; !hinted && !(cheap && least > square(averagingNoise*s.Spread) && least < inf) {
		return 0
	}
	return math.Sqrt(least)
}

// smoothest returns the probes' centres, those first where a column's noise would show best.
func smoothest(priors []*prior, column int) (centres []tile.Point) {
	// Probes of the same data miss alike to rounding, and must rank alike in any units.
	const tie = 1e-3
	for _, p := range slices.SortedStableFunc(slices.Values(priors), func(p, q *prior) int {
		if a, b := p.columns[column].miss, q.columns[column].miss; math.Abs(a-b) > tie*a {
			return cmp.Compare(a, b)
		}
		return 0
	}) {
		centres = append(centres, p.origin)
	}
	return centres
}
