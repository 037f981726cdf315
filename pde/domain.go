package pde

import (
	"slices"

	"github.com/dcbr-go/dcbr/internal/boxtree"
)

// Domain is where the equations hold: a [Box], a [Ball], a [Polygon], a
// [Shape], or the result of [Without] or [During]. It is closed, with a
// tolerance of about 1e-9 of its size. One that says nothing of time holds at
// all times.
type Domain interface {
	// place checks the domain, and copies it into the axes of a system.
	place(s *scope) (body, error)
}

// body is a solid less its holes, for a span of time.
type body struct {
	solid
	holes []body
	tree  boxtree.Tree // of the holes
	span  Interval
}

// solid is one shape in space. It takes points whose time is zero.
type solid interface {
	// distance is negative inside, and never overstates the way to the surface.
	// If that is longer than the reach, the reach will do.
	distance(p vector, reach float64) float64
	bounds() extent
	facets() []facet
}

// facet is a part of a solid's surface that has no sharp corners.
type facet interface {
	bounds() extent
	nearest(p vector) vector
	// gap is positive only if the facet is at least that far from a finite cell.
	gap(cell extent) float64
	// normal points out of the solid, at a point of the facet.
	normal(p vector) vector
	// crossing returns the least s in (after, limit] at which from + s*along
	// is on the facet, or some s past limit. along has unit length.
	crossing(from, along vector, after, limit float64) float64
}

func (b *body) distance(p vector, reach float64) float64 {
	d := max(b.solid.distance(p, reach), -reach)
	b.tree.Search(distanceFrom(&p), max(-d, 0), func(i int, _ float64) float64 {
		d = max(d, -b.holes[i].distance(p, reach))
		return max(-d, 0)
	})
	return d
}

// wall is a solid of a domain, with the side of it that the domain is on.
type wall struct {
	solid
	outward float64 // 1 if the domain is inside it, -1 for a hole
}

func (b *body) walls(outward float64) []wall {
	walls := []wall{{b.solid, outward}}
	for _, hole := range b.holes {
		walls = append(walls, hole.walls(-outward)...)
	}
	return walls
}

func place(d Domain, s *scope) (body, error) {
	if d == nil {
		return body{}, invalid("the domain is nil")
	}
	return d.place(s)
}

// inSpace returns the point with the given coordinates along the space axes.
func (s *scope) inSpace(what string, coordinates []float64) (p vector, err error) {
	if len(coordinates) != len(s.space) || len(coordinates) == 0 || !allFinite(coordinates) {
		return p, invalid("%s is %v; it must have one finite coordinate for each of the %d space axes", what, coordinates, len(s.space))
	}
	for i, a := range s.space {
		p[a] = coordinates[i]
	}
	return p, nil
}

// Without returns a domain less some holes, which may overlap each other and
// its edge. A hole lasts as long as the domain.
func Without(domain Domain, holes ...Domain) Domain { return without{domain, slices.Clone(holes)} }

type without struct {
	domain Domain
	holes  []Domain
}

func (w without) place(s *scope) (body, error) {
	if len(w.holes) >= MaxShapes {
		return body{}, pastLimit("the number of shapes", len(w.holes)+1, MaxShapes)
	}
	b, err := place(w.domain, s)
	if err != nil {
		return b, err
	}
	for _, d := range w.holes {
		hole, err := place(d, s)
		if err != nil {
			return b, err
		}
		if hole.span != unbounded() && (hole.span.Lo > b.span.Lo || hole.span.Hi < b.span.Hi) {
			return b, invalid("a hole spans the times %v, and the domain %v; give the hole over the space axes only", hole.span, b.span)
		}
		b.holes = append(b.holes, hole)
	}
	if n := len(b.walls(1)); n > MaxShapes {
		return b, pastLimit("the number of shapes", n, MaxShapes)
	}
	b.tree = treeOf(b.holes, b.bounds().tolerance(), 1)
	return b, nil
}

// During returns a domain over the space axes, from one time to another, which
// may be +Inf. [Initial] is its first instant.
func During(space Domain, from, to float64) Domain { return during{space, Interval{from, to}} }

type during struct {
	space Domain
	span  Interval
}

func (d during) place(s *scope) (body, error) {
	b, err := place(d.space, s)
	switch {
	case err != nil:
		return b, err
	case s.time < 0:
		return b, invalid("During needs a time axis, and Vars.Time is empty")
	case b.span != unbounded():
		return b, invalid("During was given a domain that already spans the times %v", b.span)
	case !(d.span.Lo < d.span.Hi):
		return b, invalid("During runs from %g to %g; the start must be before the end", d.span.Lo, d.span.Hi)
	}
	b.span = d.span
	return b, nil
}
