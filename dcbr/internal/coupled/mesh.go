package coupled

import (
	"iter"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// toCaller maps mesh coordinates to the caller's. The cells of the first mesh
// have unit width and are only ever halved, so mesh coordinates are exact and
// neighbours can be found by comparing them.
func (s *solve) toCaller(m tile.Point) (x tile.Point) {
	for a := range s.axes {
		x[a] = s.box.Lo[a] + m[a]/s.cells[a]*s.box.Width(a)
		if m[a] == s.cells[a] {
			x[a] = s.box.Hi[a]
		}
	}
	return x
}

// A cell is a node of the mesh's k-d tree.
type cell struct {
	span, box tile.Box // in mesh coordinates, and in the caller's
	axis      int
	low, high *cell // nil in a leaf

	// A leaf has one patch for each connected part of the domain in it.
	patches []*patch
	cut     bool // part of the cell lies outside the domain
}

func (s *solve) newCell(span tile.Box) *cell {
	return &cell{span: span, box: tile.Box{Lo: s.toCaller(span.Lo), Hi: s.toCaller(span.Hi)}}
}

// firstMesh returns the tree of the unit cells.
func (s *solve) firstMesh() *cell {
	root := s.newCell(tile.Box{Hi: s.cells})
	var divide func(c *cell)
	divide = func(c *cell) {
		widest := 0
		for a := range s.axes {
			if c.span.Width(a) > c.span.Width(widest) {
				widest = a
			}
		}
		if width := c.span.Width(widest); width > 1 {
			s.cutAt(c, widest, c.span.Lo[widest]+math.Floor(width/2))
			divide(c.low)
			divide(c.high)
		}
	}
	divide(root)
	return root
}

func (s *solve) cutAt(c *cell, axis int, at float64) {
	low, high := c.span.Cut(axis, at)
	c.axis, c.low, c.high, c.patches = axis, s.newCell(low), s.newCell(high), nil
}

// halve splits every leaf of c across an axis.
func (s *solve) halve(c *cell, axis int) {
	for leaf := range c.leaves() {
		s.cutAt(leaf, axis, leaf.span.Centre()[axis])
	}
}

// leastWidth is the narrowest cell, relative to the first mesh and to the size
// of the coordinates, that is still halved. Below it, rounding moves the nodes.
const leastWidth = 1e-9

func (c *cell) divisible(axis int) bool {
	size := max(math.Abs(c.box.Lo[axis]), math.Abs(c.box.Hi[axis]))
	return c.span.Width(axis) > leastWidth && c.box.Width(axis) > leastWidth*leastWidth*1e6*size
}

// leaves yields the leaves below c. A leaf may be split while it is visited.
func (c *cell) leaves() iter.Seq[*cell] {
	return c.leavesMeeting(tile.Everywhere())
}

// leavesMeeting yields the leaves that share a point with a box in mesh coordinates.
func (c *cell) leavesMeeting(span tile.Box) iter.Seq[*cell] {
	return func(yield func(*cell) bool) { c.visit(&span, yield) }
}

func (c *cell) visit(span *tile.Box, yield func(*cell) bool) bool {
	switch {
	case !c.span.Meets(span):
		return true
	case c.low == nil:
		return yield(c)
	}
	return c.low.visit(span, yield) && c.high.visit(span, yield)
}

// leafAt returns the leaf that holds x, or the nearest to it.
func (c *cell) leafAt(x tile.Point) *cell {
	for c.low != nil {
		if x[c.axis] < c.low.box.Hi[c.axis] {
			c = c.low
		} else {
			c = c.high
		}
	}
	return c
}

// own maps a point of the caller's to the cell's own coordinates.
func (c *cell) own(x tile.Point) (z tile.Point) {
	for a := range z {
		if width := c.box.Width(a); width > 0 {
			z[a] = 2*(x[a]-c.box.Lo[a])/width - 1
		}
	}
	return z
}

// part returns a box in mesh coordinates in the cell's own.
func (c *cell) part(span tile.Box) (p taylor.Part) {
	for a := range p {
		if width := c.span.Width(a); width > 0 {
			p[a] = [2]float64{2*(span.Lo[a]-c.span.Lo[a])/width - 1, 2*(span.Hi[a]-c.span.Lo[a])/width - 1}
		}
	}
	return p
}

// perUnit returns the factor that turns a derivative in the cell's own
// coordinates into one in the caller's.
func (c *cell) perUnit(order taylor.Index) float64 {
	factor := 1.0
	for a, k := range order {
		for range k {
			factor *= 2 / c.box.Width(a)
		}
	}
	return factor
}

// share returns the cell's share of the volume of the mesh.
func (s *solve) share(c *cell) float64 {
	share := 1.0
	for a := range s.axes {
		share *= c.span.Width(a) / s.cells[a]
	}
	return share
}
