package pde

import (
	"fmt"
	"math"
	"slices"
)

// Polygon is a domain over two space axes. Its vertices run either way round,
// the first may be repeated at the end, and its edges may not cross.
type Polygon struct{ Vertices [][]float64 }

// Surface is every edge of the polygon.
func (p Polygon) Surface() Piece { return surfaceOf("the polygon's edges", p.clone()) }

// Edge runs from vertex i to the next.
func (p Polygon) Edge(i int) Piece {
	p = p.clone()
	return Piece{func(s *scope, r *Region) (placedPiece, error) {
		own, err := p.place(s)
		if err != nil {
			return placedPiece{}, err
		}
		for _, e := range own.solid.(outline).chain {
			if e.index == i {
				return r.pieceOf(fmt.Sprintf("edge %d", i), own.solid, chain{e})
			}
		}
		return placedPiece{}, invalid("a polygon of %d vertices has no edge %d of positive length", len(p.Vertices), i)
	}}
}

func (p Polygon) clone() Polygon {
	vertices := slices.Clone(p.Vertices)
	for i, v := range vertices {
		vertices[i] = slices.Clone(v)
	}
	return Polygon{vertices}
}

func (p Polygon) place(s *scope) (body, error) {
	if len(s.space) != 2 {
		return body{}, invalid("a Polygon needs two space axes, not %d", len(s.space))
	}
	if len(p.Vertices) > MaxVertices {
		return body{}, pastLimit("the number of vertices", len(p.Vertices), MaxVertices)
	}
	corners := make([]vector, len(p.Vertices))
	for i, v := range p.Vertices {
		var err error
		if corners[i], err = s.inSpace(fmt.Sprintf("vertex %d", i), v); err != nil {
			return body{}, err
		}
	}
	o := outline{x: s.space[0], y: s.space[1]}
	area := 0.0
	for i, from := range corners {
		e := edge{index: i, from: from, to: corners[(i+1)%len(corners)]}
		if e.length = e.to.minus(from).length(); e.length > 0 {
			e.along = e.to.minus(from).times(1 / e.length)
			e.out[o.x], e.out[o.y] = e.along[o.y], -e.along[o.x]
			area += from.minus(corners[0]).dot(e.out) * e.length / 2
			o.chain = append(o.chain, e)
		}
	}
	for i := range o.chain {
		o.chain[i].out = o.chain[i].out.times(sign(area))
	}
	if !(math.Abs(area) > o.bounds().size()*o.bounds().tolerance()) {
		return body{}, invalid("the polygon of %d vertices encloses no area, or its edges cross", len(corners))
	}
	return body{solid: o, span: unbounded()}, o.checkSimple()
}

// edge is one side of a polygon.
type edge struct {
	index      int
	from, to   vector
	along, out vector // unit tangent and outward normal
	length     float64
}

func (e *edge) nearest(p vector) vector {
	return e.from.plus(min(max(p.minus(e.from).dot(e.along), 0), e.length), e.along)
}

// straddles reports whether the ends of f lie strictly on both sides of e's line.
func (e *edge) straddles(f *edge, tol float64) bool {
	a, b := f.from.minus(e.from).dot(e.out), f.to.minus(e.from).dot(e.out)
	return a < -tol && b > tol || a > tol && b < -tol
}

// outline is the solid of a Polygon, in the plane of the axes x and y.
type outline struct {
	chain
	x, y int
}

func (o outline) checkSimple() error {
	tol := o.bounds().tolerance()
	for i := range o.chain {
		for j := range i {
			if e, f := &o.chain[i], &o.chain[j]; e.straddles(f, tol) && f.straddles(e, tol) {
				return invalid("edges %d and %d of the polygon cross; list the vertices in order round it", f.index, e.index)
			}
		}
	}
	return nil
}

// distance takes its sign from the number of edges that a ray along x crosses.
func (o outline) distance(p vector) float64 {
	_, d := o.closest(p)
	for i := range o.chain {
		e := &o.chain[i]
		if (e.from[o.y] > p[o.y]) != (e.to[o.y] > p[o.y]) &&
			p[o.x]-e.from[o.x] < (p[o.y]-e.from[o.y])*e.along[o.x]/e.along[o.y] {
			d = -d
		}
	}
	return d
}

// cornerCosine separates a corner from a vertex of a polygon that stands for a
// curve: a turn of 20 degrees.
const cornerCosine = 0.94

// facets cuts the outline at its corners.
func (o outline) facets() []facet {
	var facets []facet
	start := 0
	for end := 1; end <= len(o.chain); end++ {
		if end == len(o.chain) || o.chain[end-1].along.dot(o.chain[end].along) < cornerCosine {
			facets, start = append(facets, o.chain[start:end]), end
		}
	}
	return facets
}

// chain is a run of edges.
type chain []edge

func (c chain) bounds() extent {
	box := nowhere()
	for _, e := range c {
		box = box.hull(extent{e.from, e.from}).hull(extent{e.to, e.to})
	}
	for a := range box.lo {
		if len(c) == 0 || c[0].along[a] == 0 && c[0].out[a] == 0 {
			box.lo[a], box.hi[a] = math.Inf(-1), math.Inf(1)
		}
	}
	return box
}

func (c chain) closest(p vector) (best *edge, distance float64) {
	best, least := &c[0], math.Inf(1)
	for i := range c {
		gap := c[i].nearest(p).minus(p)
		if squared := gap.dot(gap); squared < least {
			best, least = &c[i], squared
		}
	}
	return best, math.Sqrt(least)
}

func (c chain) nearest(p vector) vector {
	e, _ := c.closest(p)
	return e.nearest(p)
}

func (c chain) gap(cell extent) float64 {
	_, distance := c.closest(cell.centre())
	return distance - cell.radius()
}

func (c chain) normal(p vector) vector {
	e, _ := c.closest(p)
	return e.out
}

func (c chain) crossing(from, along vector, after, _ float64) float64 {
	first := math.Inf(1)
	for i := range c {
		e := &c[i]
		offset := from.minus(e.from)
		s := -offset.dot(e.out) / along.dot(e.out)
		// The edges overlap a little, so that no line slips through a vertex.
		if reach := offset.plus(s, along).dot(e.along) / e.length; math.Abs(reach-0.5) <= 0.5+boundaryTolerance {
			first = firstAfter(after, first, s)
		}
	}
	return first
}
