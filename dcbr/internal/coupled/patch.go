package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A patch is a connected part of the domain within one cell, with one series a
// field. Nearly every cell has exactly one.
type patch struct {
	cell   *cell
	number int // its place in solve.patches
	nodes  *sites
	walled bool // a wall may lie within reach of the cell

	series   []float64 // field after field, in units of each field's scale
	variance []float64 // of each coefficient, after the last round
	prior    []float64 // the precision of each coefficient

	rows     []*rowSet
	readings []*reading

	residual float64 // of the equations, the conditions and the jumps
	level    float64 // the error that each of those rows is expected to have
	leverage float64 // the factor by which slenderness raises its equations' misfits
	frayed   []int   // the axis, if the residual lies in the rim beyond the nodes
}

// sites are the points at which a set of rows is evaluated.
type sites struct {
	*taylor.Collocation
	at      []tile.Point
	normals [][]float64 // nil except on a boundary
	weights []float64   // of each row, so that the sum of squares is a mean square
}

func (s *solve) newSites() *sites {
	return &sites{Collocation: &taylor.Collocation{Basis: s.basis}}
}

func (n *sites) add(c *cell, x tile.Point, weight float64) {
	n.Z, n.at, n.weights = append(n.Z, c.own(x)), append(n.at, x), append(n.weights, weight)
}

// A rule is a cubature in a cell's own coordinates.
type rule struct {
	*taylor.Collocation
	weights []float64 // square roots of the cubature's
}

func newRule(basis *taylor.Basis, axes, degree int) rule {
	z, weights := taylor.Cubature(axes, degree)
	for i, w := range weights {
		weights[i] = math.Sqrt(w)
	}
	return rule{&taylor.Collocation{Basis: basis, Z: z}, weights}
}

// in places the rule in a cell. The tables stay shared between all cells.
func (r rule) in(c *cell) *sites {
	n := &sites{Collocation: r.Collocation, at: make([]tile.Point, len(r.Z)), weights: r.weights}
	for i, z := range r.Z {
		n.at[i] = c.box.At(z)
	}
	return n
}

// survey gives a new leaf its patches, without series or rows.
func (s *solve) survey(c *cell) {
	whole := &patch{cell: c, nodes: s.interior.in(c)}
	if s.boxed() || s.farFromWalls(c) {
		c.patches = []*patch{whole}
		return
	}
	fine := s.fine.in(c)
	parts := s.connectedParts(fine)
	c.cut = len(parts) != 1 || len(parts[0]) < len(fine.at)
	if !c.cut {
		whole.walled = true
		c.patches = []*patch{whole}
		return
	}
	for _, part := range parts {
		p := &patch{cell: c, nodes: s.newSites(), walled: true}
		for _, i := range part {
			p.nodes.add(c, fine.at[i], fine.weights[i])
		}
		c.patches = append(c.patches, p)
	}
}

// farFromWalls reports whether all that a cell reaches is inside the domain.
func (s *solve) farFromWalls(c *cell) bool {
	reach, radius := c.box.Widen(overlap), 0.0
	for a := range s.axes {
		if a != s.time {
			radius = math.Hypot(radius, reach.Width(a)/2)
		}
	}
	centre := c.box.Centre()
	return s.region.Distance(centre[:s.axes]) < -radius
}

// connectedParts groups the points that are inside the domain. Two are in one
// part if a chain of unobstructed segments joins them.
func (s *solve) connectedParts(n *sites) (parts [][]int) {
	var left []int
	for i := range n.at {
		if s.region.Contains(n.at[i][:s.axes]) {
			left = append(left, i)
		}
	}
	for len(left) > 0 {
		part := []int{left[0]}
		left = left[1:]
		for k := 0; k < len(part) && len(left) > 0; k++ {
			hidden := left[:0]
			for _, i := range left {
				if s.region.Visible(n.at[part[k]][:s.axes], n.at[i][:s.axes]) {
					part = append(part, i)
				} else {
					hidden = append(hidden, i)
				}
			}
			left = hidden
		}
		parts = append(parts, part)
	}
	return parts
}

// patchAt returns the patch of a leaf that holds x, or nil if there is none.
func (s *solve) patchAt(c *cell, x tile.Point) *patch {
	for _, p := range c.patches {
		if !c.cut || sees(s.region, x[:s.axes], p.nodes.at) {
			return p
		}
	}
	return nil
}

// sees reports whether any of the points is in sight of x. It tries the nearest
// few, since a point that sees none of those is behind a wall.
func sees(region *pde.Region, x []float64, points []tile.Point) bool {
	const tries = 3
	passed := -1.0
	for range tries {
		nearest, least := -1, math.Inf(1)
		for i := range points {
			square := 0.0
			for a, v := range x {
				square += (v - points[i][a]) * (v - points[i][a])
			}
			if square > passed && square < least {
				nearest, least = i, square
			}
		}
		if nearest < 0 {
			break
		}
		if region.Visible(x, points[nearest][:len(x)]) {
			return true
		}
		passed = least
	}
	return false
}

// field returns the part of a patch's vector that belongs to a field.
func (s *solve) field(v []float64, f int) []float64 {
	return v[f*s.basis.Len():][:s.basis.Len()]
}
