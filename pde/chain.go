package pde

import (
	"math"

	"github.com/dcbr-go/dcbr/internal/boxtree"
)

// edge is one side of a polygon.
type edge struct {
	index      int
	from, to   vector
	along, out vector // unit tangent and outward normal
	length     float64
}

func (e edge) bounds() extent { return extent{e.from, e.from}.hull(extent{e.to, e.to}) }

// foot returns how far along e the point nearest to p is, and the square of their distance.
func (e *edge) foot(p *vector) (s, square float64) {
	s = min(max(p.offset(&e.from, &e.along), 0), e.length)
	for a, x := range p {
		gap := e.from[a] + s*e.along[a] - x
		square += gap * gap
	}
	return s, square
}

// straddles reports whether the ends of f lie strictly on both sides of e's line.
func (e *edge) straddles(f *edge, tol float64) bool {
	a, b := f.from.offset(&e.from, &e.out), f.to.offset(&e.from, &e.out)
	return a < -tol && b > tol || a > tol && b < -tol
}

// chain is a run of edges, at least one.
type chain struct {
	edges []edge
	box   extent
	tree  boxtree.Tree
}

func newChain(edges []edge) *chain {
	const leaf = 4
	c := &chain{edges: edges, box: nowhere()}
	for _, e := range edges {
		c.box = c.box.hull(e.bounds())
	}
	for a := range c.box.lo {
		if edges[0].along[a] == 0 && edges[0].out[a] == 0 {
			c.box.lo[a], c.box.hi[a] = math.Inf(-1), math.Inf(1)
		}
	}
	c.tree = treeOf(edges, c.box.tolerance(), leaf)
	return c
}

func (c *chain) bounds() extent { return c.box }

// closest returns the first of the edges that are nearest to p. If none is within reach, it
// returns the reach as the distance.
func (c *chain) closest(p vector, reach float64) (best *edge, distance float64) {
	best, least := &c.edges[0], reach*reach
	distance = c.tree.Search(distanceFrom(&p), reach, func(i int, reach float64) float64 {
		e := &c.edges[i]
		if _, square := e.foot(&p); square < least || square == least && e.index < best.index {
			best, least, reach = e, square, math.Sqrt(square)
		}
		return reach
	})
	return best, distance
}

func (c *chain) nearest(p vector) vector {
	e, _ := c.closest(p, math.Inf(1))
	s, _ := e.foot(&p)
	return e.from.plus(s, e.along)
}

func (c *chain) gap(cell extent) float64 {
	_, distance := c.closest(cell.centre(), math.Inf(1))
	return distance - cell.radius()
}

func (c *chain) normal(p vector) vector {
	e, _ := c.closest(p, math.Inf(1))
	return e.out
}

func (c *chain) crossing(from, along vector, after, limit float64) float64 {
	first := math.Inf(1)
	c.tree.Search(entryOf(&from, &along, after), limit, func(i int, limit float64) float64 {
		e := &c.edges[i]
		s := -from.offset(&e.from, &e.out) / along.dot(e.out)
		// The edges overlap a little, so that no line slips through a vertex.
		if share := (from.offset(&e.from, &e.along) + s*along.dot(e.along)) / e.length; math.Abs(share-0.5) <= 0.5+boundaryTolerance {
			first = firstAfter(after, first, s)
		}
		return min(limit, first)
	})
	return first
}
