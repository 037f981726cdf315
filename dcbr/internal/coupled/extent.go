package coupled

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// extent returns the box to solve on: that of the domain, and, where the domain
// has no end, that of the samples with or without margins. Along an axis for which neither
// gives an end, it has none.
func (e *evidence) extent(margins bool) (box tile.Box) {
	sampled := e.sampledExtent(margins)
	for a := range e.axes {
		box.Lo[a], box.Hi[a] = math.Inf(-1), math.Inf(1)
		if e.region != nil {
			bounds := e.region.Bounds()
			box.Lo[a], box.Hi[a] = bounds.Lo[a], bounds.Hi[a]
		}
		if e.Samples.Blank() {
			continue
		}
		if math.IsInf(box.Lo[a], 0) || a == e.time && e.Forgetful {
			box.Lo[a] = max(box.Lo[a], sampled.Lo[a])
		}
		if math.IsInf(box.Hi[a], 0) {
			box.Hi[a] = sampled.Hi[a]
		}
	}
	return box
}

// sampledExtent returns the box of the samples, with or without margins.
func (e *evidence) sampledExtent(margins bool) tile.Box {
	box := e.Samples.Bounds()
	for a := 0; a < e.axes && margins && !e.Samples.Blank(); a++ {
		lo, hi := e.margin(a, box.Lo[a])*box.Width(a), e.margin(a, box.Hi[a])*box.Width(a)
		box.Lo[a], box.Hi[a] = box.Lo[a]-lo, box.Hi[a]+hi
	}
	return box
}

// endOfTime returns when the domain ends, which may be never.
func (e *evidence) endOfTime() float64 {
	if e.region == nil {
		return math.Inf(1)
	}
	return e.region.Bounds().Hi[e.time]
}

func (e *evidence) periodic(axis int) bool { return e.region != nil && e.region.Periodic(axis) }

// boxed reports whether there is no wall other than those of a box.
func (e *evidence) boxed() bool { return e.region == nil || e.region.IsBox() }

// inside reports whether x is in the domain, if there is one.
func (e *evidence) inside(x *tile.Point) bool {
	return e.region == nil || e.region.Contains(x[:e.axes])
}

// defined returns a box less the times at either end for which a coefficient has
// no frames.
func (e *evidence) defined(box tile.Box) (tile.Box, error) {
	if e.time < 0 {
		return box, nil
	}
	const probes, halvings = 64, 200
	x, first, last := box.Centre(), box.Lo[e.time], box.Hi[e.time]
	var laws []*law.Law
	for _, b := range e.conditions {
		if axis, _, flat := b.Face(); !flat || axis != e.time {
			laws = append(laws, law.Condition(b))
		}
	}
	laws = append(laws, e.equations...)
	missing := func(t float64) bool {
		return slices.ContainsFunc(laws, func(l *law.Law) bool {
			x[e.time] = t
			_, err := l.At(slices.Clone(x[:e.axes]), make([]float64, e.axes), func(pde.Slot) float64 { return 1 })
			return errors.Is(err, pde.ErrUndefined)
		})
	}
	edge := func(inside, outside float64) float64 {
		for k := 0; k < halvings && missing(outside); k++ {
			if middle := inside + (outside-inside)/2; missing(middle) {
				outside = middle
			} else {
				inside = middle
			}
		}
		if missing(outside) {
			return inside
		}
		return outside
	}
	for k := range probes {
		if t := first + (last-first)*float64(k)/probes; !missing(t) {
			if box.Lo[e.time], box.Hi[e.time] = edge(t, first), edge(t, last); box.Width(e.time) > leastWidth*(last-first) {
				return box, nil
			}
			break
		}
	}
	return box, fmt.Errorf("%w: from %g to %g", pde.ErrUndefined, first, last)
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
	// siteSteps is how finely sites are told apart along an axis. A cluster is one site.
	siteSteps = 512
)

// margin returns how far the region that was sampled may reach past the extreme
// sample on an axis, as a share of the samples' range. A sensor that stays put
// counts as one site in space.
func (e *evidence) margin(axis int, extreme float64) float64 {
	bounds := e.Samples.Bounds()
	count := func(box tile.Box, limit int) int {
		sites := map[tile.Point]bool{}
		for r := range e.Samples.In(box) {
			var site tile.Point
			for a, x := range r.At {
				site[a] = math.Floor((x-bounds.Lo[a])/cmp.Or(bounds.Width(a), 1)*siteSteps + 1/math.Pi)
			}
			if e.time >= 0 && axis != e.time {
				site[e.time] = 0
			}
			if sites[site] = true; len(sites) == limit {
				break
			}
		}
		return len(sites)
	}
	edge := bounds
	edge.Lo[axis], edge.Hi[axis] = extreme, extreme
	if count(edge, edgeSites) == edgeSites {
		return leastMargin
	}
	return min(marginGaps/float64(count(bounds, marginGaps/leastMargin)), greatestMargin)
}
