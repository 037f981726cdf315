package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// Extent returns the box to solve on: that of the domain, and, where the domain
// has no end, that of the samples with a margin. Along an axis for which neither
// gives an end, it has none.
func Extent(sys *pde.System, samples *sample.Set) tile.Box {
	var box tile.Box
	for a := range sys.Axes() {
		box.Lo[a], box.Hi[a] = math.Inf(-1), math.Inf(1)
		if region := sys.Region(); region != nil {
			bounds := region.Bounds()
			box.Lo[a], box.Hi[a] = bounds.Lo[a], bounds.Hi[a]
		}
		if samples.Blank() {
			continue
		}
		bounds := samples.Bounds()
		if math.IsInf(box.Lo[a], 0) {
			box.Lo[a] = bounds.Lo[a] - margin(sys, samples, a, bounds.Lo[a])*bounds.Width(a)
		}
		if math.IsInf(box.Hi[a], 0) {
			box.Hi[a] = bounds.Hi[a] + margin(sys, samples, a, bounds.Hi[a])*bounds.Width(a)
		}
	}
	return box
}

const (
	// leastMargin and greatestMargin bound the margin, as shares of the range.
	leastMargin, greatestMargin = 0.004, 0.05
	// marginGaps is the margin in mean gaps between sites. Random sites fall that
	// far short of the end of their range once in 400 times.
	marginGaps = 6
	// edgeSites is how many sites with the same extreme coordinate show that it
	// is the true edge, as on a lattice.
	edgeSites = 5
)

// margin returns how far the region that was sampled may reach past the extreme
// sample on an axis, as a share of the samples' range. A sensor that stays put
// counts as one site in space.
func margin(sys *pde.System, samples *sample.Set, axis int, extreme float64) float64 {
	count := func(box tile.Box, limit int) int {
		sites := map[tile.Point]bool{}
		for r := range samples.In(box) {
			site := tile.PointOf(r.At)
			if time := sys.TimeAxis(); time >= 0 && axis != time {
				site[time] = 0
			}
			if sites[site] = true; len(sites) == limit {
				break
			}
		}
		return len(sites)
	}
	edge := samples.Bounds()
	edge.Lo[axis], edge.Hi[axis] = extreme, extreme
	if count(edge, edgeSites) == edgeSites {
		return leastMargin
	}
	return min(marginGaps/float64(count(samples.Bounds(), marginGaps/leastMargin)), greatestMargin)
}
