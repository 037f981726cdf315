package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// findHiddenNoise looks for noise that is less than the error with which the samples alone
// predict each other in most places. The equations lower that error until the noise shows, and
// would magnify it if the readings were taken for exact.
func (f *Frame) findHiddenNoise(v *View, priors []*prior) {
	const soundings = 4
	faint, most := f.clone(), make([]float64, v.columns)
	faint.noisy = false
	var doubtful []int
	for c, scale := range f.Columns {
		if most[c] = scale.roomForNoise(priors, c); scale.Noise == 0 && most[c] > 3*slightest*scale.Spread {
			doubtful, faint.Columns[c].Noise = append(doubtful, c), min(averagingNoise*scale.Spread, most[c]/2)
		}
	}
	if doubtful == nil {
		return
	}
	centres := smoothest(priors, doubtful[0])[:min(len(priors), soundings)]
	first := search{v, centres[:1]}.try(faint)
	if !slices.ContainsFunc(doubtful, func(c int) bool { return first.noise(c) > faint.Columns[c].Noise/1.5 }) {
		return
	}
	s := search{v, centres}
	last := s.settleNoise(s.try(faint))
	alone := s.try(*f)
	if !(last.loss < alone.loss) {
		return
	}
	for _, c := range doubtful {
		if found := last.Columns[c].Noise; last.unanimous(c) && found < 1.5*most[c] {
			f.Columns[c].Noise = found
		}
	}
	f.judgeNoise()
}

// roomForNoise returns the most noise that a column can have: the least miss of any probe.
// It is zero unless a probe hints at noise, or there is much room and soundings are cheap.
func (s *ColumnScale) roomForNoise(priors []*prior, column int) float64 {
	least, hinted := inf, false
	for _, p := range priors {
		if c := &p.columns[column]; c.variances[noise].doubt > 0 {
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
