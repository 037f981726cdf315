package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A room is points of the domain that are joined by lines of sight.
type room struct {
	*Method
	lookouts []tile.Point
}

// sees reports whether x is in view from some lookout.
func (r *room) sees(x tile.Point) bool {
	if len(r.shifts) > 1 {
		if inside, ok := r.wrap(x); ok && inside != x {
			return true // a periodic image
		}
	}
	// The nearest is the likeliest, and the quickest to check.
	nearest, least := 0, inf
	for i := range r.lookouts {
		sum := 0.0
		for a, v := range x[:r.axes] {
			if a != r.time {
				sum += square(v - r.lookouts[i][a])
			}
		}
		if sum < least {
			nearest, least = i, sum
		}
	}
	for k := range r.lookouts {
		if r.region.Visible(r.lookouts[(nearest+k)%len(r.lookouts)][:r.axes], x[:r.axes]) {
			return true
		}
	}
	return false
}

// sides returns a site for each part of s that walls separate, and whether any
// wall divides it at all.
func (m *Method) sides(s *site) (sides []*site, divided bool) {
	if m.boxed() {
		return []*site{s}, false
	}
	open := m.isOpen(s.box)
	points := m.lookouts(s.box, open)
	for len(points) > 0 {
		r := &room{m, points[:1:1]}
		points = points[1:]
		for i := 0; i < len(r.lookouts); i++ {
			from := room{m, r.lookouts[i : i+1]}
			points = slices.DeleteFunc(points, func(x tile.Point) bool {
				visible := from.sees(x)
				if visible {
					r.lookouts = append(r.lookouts, x)
				}
				return visible
			})
			divided = divided || slices.ContainsFunc(r.lookouts[:i], func(x tile.Point) bool { return !from.sees(x) })
		}
		side := *s
		side.side, side.sees = len(sides), func(x []float64) bool { return r.sees(tile.PointOf(x)) }
		if !open {
			side.only = r.sees
		}
		sides = append(sides, &side)
	}
	return sides, divided || len(sides) != 1
}

// boxed reports whether there is no wall other than those of a box.
func (m *Method) boxed() bool { return m.region == nil || m.region.IsBox() }

// isOpen reports whether no wall comes into a box.
func (m *Method) isOpen(box tile.Box) bool {
	centre, corner := box.Centre(), box.Hi
	if m.time >= 0 {
		corner[m.time] = centre[m.time]
	}
	return -m.region.Distance(centre[:m.axes]) > distance(centre, corner)
}

// lookouts returns a few points of the domain that are spread over a box, and one
// more in each nook that those do not see.
func (m *Method) lookouts(box tile.Box, open bool) []tile.Point {
	const few, tries = 12, 1024
	all := room{Method: m}
	for i := 0; i < tries && (!open || len(all.lookouts) < few); i++ {
		if x := box.At(spreadPoint(i, m.axes)); m.region.Contains(x[:m.axes]) && (len(all.lookouts) < few || !all.sees(x)) {
			all.lookouts = append(all.lookouts, x)
		}
	}
	return all.lookouts
}
