package pde

import (
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/internal/boxtree"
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
		for _, e := range own.solid.(outline).edges {
			if e.index == i {
				return r.pieceOf(fmt.Sprintf("edge %d", i), own.solid, newChain([]edge{e}))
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
	var edges []edge
	area := 0.0
	for i, from := range corners {
		e := edge{index: i, from: from, to: corners[(i+1)%len(corners)]}
		if e.length = e.to.minus(from).length(); e.length > 0 {
			e.along = e.to.minus(from).times(1 / e.length)
			e.out[o.x], e.out[o.y] = e.along[o.y], -e.along[o.x]
			area += from.minus(corners[0]).dot(e.out) * e.length / 2
			edges = append(edges, e)
		}
	}
	for i := range edges {
		edges[i].out = edges[i].out.times(sign(area))
	}
	if edges != nil {
		o.chain = newChain(edges)
	}
	if edges == nil || !(math.Abs(area) > o.box.size()*o.box.tolerance()) {
		return body{}, invalid("the polygon of %d vertices encloses no area, or its edges cross", len(corners))
	}
	return body{solid: o, span: unbounded()}, o.checkSimple()
}

// outline is the solid of a Polygon, in the plane of the axes x and y.
type outline struct {
	*chain
	x, y int
}

func (o outline) checkSimple() (err error) {
	tol := o.box.tolerance()
	for i := 0; i < len(o.edges) && err == nil; i++ {
		e := &o.edges[i]
		o.tree.Search(entryOf(&e.from, &e.along, 0), e.length, func(j int, limit float64) float64 {
			if f := &o.edges[j]; j < i && e.straddles(f, tol) && f.straddles(e, tol) {
				err = invalid("edges %d and %d of the polygon cross; list the vertices in order round it", f.index, e.index)
			}
			return limit
		})
	}
	return err
}

// distance takes its sign from the number of edges that a ray along x crosses.
func (o outline) distance(p vector, reach float64) float64 {
	_, d := o.closest(p, reach)
	besideRay := func(b *boxtree.Box) float64 { return max(b.Lo[o.y]-p[o.y], p[o.y]-b.Hi[o.y], p[o.x]-b.Hi[o.x]) }
	o.tree.Search(besideRay, 0, func(i int, _ float64) float64 {
		if e := &o.edges[i]; (e.from[o.y] > p[o.y]) != (e.to[o.y] > p[o.y]) &&
			p[o.x]-e.from[o.x] < (p[o.y]-e.from[o.y])*e.along[o.x]/e.along[o.y] {
			d = -d
		}
		return 0
	})
	return d
}

// cornerCosine separates a corner from a vertex of a polygon that stands for a
// curve: a turn of 20 degrees.
const cornerCosine = 0.94

// facets cuts the outline at its corners.
func (o outline) facets() []facet {
	var facets []facet
	start := 0
	for end := 1; end <= len(o.edges); end++ {
		if end == len(o.edges) || o.edges[end-1].along.dot(o.edges[end].along) < cornerCosine {
			facets, start = append(facets, newChain(o.edges[start:end])), end
		}
	}
	return facets
}
