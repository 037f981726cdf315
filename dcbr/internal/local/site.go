package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A site is where one tile stands. Its metric is the frame's, about its middle.
type site struct {
	metric
	effort
	cell  tile.Box // the node's box, as far as queries reach
	box   tile.Box // the same, with the overlap
	core  float64  // the distance to its corners
	slab  int
	until float64 // the last time at which its equations are to hold
	final bool    // it may not be split
	// restart makes a forecast tile a plain initial-value problem, with no look back.
	restart bool

	side int                    // which side of a wall it is for
	sees func(x []float64) bool // nil if no wall is near
	only func(x tile.Point) bool
}

// newSite returns nil if no query can reach the box.
func (g *grove) newSite(box tile.Box) *site {
	s := &site{effort: g.view.usual, cell: box.Intersect(g.reach), box: box.Widen(overlap).Intersect(g.reach), slab: g.slab}
	for a := range g.view.axes {
		if s.box.Width(a) < 0 {
			return nil
		}
		// A sliver would leave derivatives across it to rounding.
		if least := min(box.Width(a), g.frame.Lengths[a]) / 8; s.box.Width(a) < least {
			if s.box.Hi[a] == g.reach.Hi[a] {
				s.box.Lo[a] = s.box.Hi[a] - least
			} else {
				s.box.Hi[a] = s.box.Lo[a] + least
			}
		}
	}
	s.metric = metric{g.view.axes, s.box.Centre(), g.frame.Lengths}
	if t := g.view.time; t >= 0 {
		// The past must not depend on coefficients that are still to come.
		if s.until = s.box.Hi[t]; g.slab < 0 {
			s.until = max(min(s.until, g.last), s.box.Lo[t])
		}
	}
	s.core = s.farthest(s.box)
	return s
}

// resumes reports whether the site's data are a state, not samples.
func (s *site) resumes() bool { return s.slab > 0 || s.restart }

// relevance is the weight of a point in judging the site's tile.
func (s *site) relevance(x *tile.Point) float64 {
	return falloff(norm(s.scaled(x[:])) / s.core)
}

// falloff is a weight that drops from 1 to 1/16 over a distance of 1, and never to 0.
func falloff(distance float64) float64 { return square(square(1 / (1 + square(distance)))) }

// sides returns a site for each part of s that walls separate, and whether any
// wall divides it at all.
func (m *Method) sides(s *site) (sides []*site, divided bool) {
	if m.region == nil || m.region.IsBox() {
		return []*site{s}, false
	}
	const lookouts, tries = 12, 400
	var points [][]float64
	for i := 0; i < tries && len(points) < lookouts; i++ {
		if x := s.box.At(spreadPoint(i, m.axes)); m.region.Contains(x[:m.axes]) {
			points = append(points, x[:m.axes])
		}
	}
	if points == nil {
		return nil, true
	}
	domain := m.domain()
	for len(points) > 0 {
		// Collect the points that are joined to the first by lines of sight.
		joined := points[:1:1]
		points = points[1:]
		for i := 0; i < len(joined); i++ {
			points = slices.DeleteFunc(points, func(x []float64) bool {
				visible := m.region.Visible(joined[i], x)
				if visible {
					joined = append(joined, x)
				}
				return visible
			})
		}
		for _, x := range joined {
			divided = divided || slices.ContainsFunc(joined, func(y []float64) bool { return !m.region.Visible(x, y) })
		}
		side := *s
		side.side = len(sides)
		side.sees = func(x []float64) bool {
			if len(m.shifts) > 1 && !domain.Contains(x) {
				return true // a periodic image
			}
			return slices.ContainsFunc(joined, func(from []float64) bool { return m.region.Visible(from, x) })
		}
		side.only = func(x tile.Point) bool { return side.sees(x[:m.axes]) }
		sides = append(sides, &side)
	}
	return sides, divided || len(sides) > 1
}

// lone answers when the samples give no length for some axis, and so determine
// nothing but themselves: it blends in their mean at b.At, if any are there.
func (v *View) lone(b *tile.Blend) {
	t := &tile.Tile{Basis: taylor.NewBasis(v.axes, 0), StdNodes: 2, Note: &findings{wild: make([]blacklist, v.columns)}}
	for a := range v.axes {
		t.Box.Lo[a], t.Box.Hi[a] = b.At[a]-1-math.Abs(b.At[a]), b.At[a]+1+math.Abs(b.At[a])
	}
	for c := range v.columns {
		var g group
		for r := range v.samples.In(tile.Box{Lo: b.At, Hi: b.At}) {
			if !math.IsNaN(r.Values[c]) {
				g.members = append(g.members, member{reading: reading{b.At, r.Values[c]}, stated: v.statedVariance(&r, c)})
			}
		}
		var d datum
		limit := 0.0
		if g.members != nil {
			d, limit = (&request{metric: metric{axes: v.axes}, spread: 1}).summarise(g), inf
		}
		t.Limit, t.Std = append(t.Limit, limit), append(t.Std, slices.Repeat([]float64{math.Sqrt(d.stated)}, 1<<v.axes))
		if c < v.fields {
			t.Series = append(t.Series, []float64{d.value})
		}
	}
	b.Add(t, 1)
}
