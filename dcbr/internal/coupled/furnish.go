package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// furnish gives a patch all its rows.
func (s *solve) furnish(p *patch) {
	for _, l := range s.equations {
		p.rows = append(p.rows, newRowSet(equationRole, l, p.nodes))
	}
	for f, bounds := range s.System.Bounds() {
		if !math.IsInf(bounds.Lo, -1) || !math.IsInf(bounds.Hi, 1) {
			r := newRowSet(boundRole, law.Excess(f, bounds), p.nodes)
			r.column, p.rows = f, append(p.rows, r)
		}
	}
	for _, b := range s.conditions {
		if n := s.boundarySites(p, b); len(n.at) > 0 {
			p.rows = append(p.rows, newRowSet(conditionRole, law.Condition(b), n))
		}
	}
	if s.before != nil && p.cell.span.Lo[s.time] == 0 {
		s.furnishInflow(p)
	}
	for column := range s.columns {
		n := s.newSites()
		var readings []*reading
		var targets []float64
		for _, r := range p.readings {
			if v := r.Values[column]; !math.IsNaN(v) {
				n.add(p.cell, tile.PointOf(r.At), 1)
				readings, targets = append(readings, r), append(targets, v)
			}
		}
		if len(readings) > 0 {
			r := newRowSet(sampleRole, s.columns[column].law, n)
			r.column, r.readings, r.targets = column, readings, targets
			p.rows = append(p.rows, r)
		}
	}
}

// boundarySites returns the nodes of a condition that belong to a patch.
func (s *solve) boundarySites(p *patch, b *pde.Boundary) *sites {
	c, n := p.cell, s.newSites()
	count := s.basis.Degree + 2
	if c.cut && s.axes == 2 {
		count *= 2
	}
	for _, node := range b.Nodes(c.box.Lo[:s.axes], c.box.Hi[:s.axes], count) {
		x := tile.PointOf(node.At)
		if !c.facesAway(x, node.Normal) && (len(c.patches) == 1 || s.patchAt(c, x) == p) {
			n.add(c, x, math.Pow(float64(count), float64(1-s.axes)/2))
			n.normals = append(n.normals, node.Normal)
		}
	}
	return n
}

// facesAway reports whether a boundary point lies on a face of the cell with the
// domain on the other side, so that it belongs to the neighbour.
func (c *cell) facesAway(x tile.Point, outward []float64) bool {
	const onFace = 1 - 1e-9
	z := c.own(x)
	for a, n := range outward {
		if z[a]*n < -onFace {
			return true
		}
	}
	return false
}

// furnishInflow ties the start of a patch to the end of the solution before it.
func (s *solve) furnishInflow(p *patch) {
	n := s.newSites()
	for i, z := range s.onFace.Z {
		x := p.cell.box.At(insertAxis(z, s.time, -1))
		if !p.cell.cut || s.region.Contains(x[:s.axes]) && s.patchAt(p.cell, x) == p {
			n.add(p.cell, x, s.onFace.weights[i])
		}
	}
	if len(n.at) == 0 {
		return
	}
	for f := range s.fields {
		for k := range s.orders[f][s.time] {
			var order taylor.Index
			order[s.time] = k
			r := newRowSet(conditionRole, law.Derivative(f, order), n)
			for _, x := range n.at {
				r.targets = append(r.targets, s.before.derivative(x, f, order))
				r.disturbances = append(r.disturbances, s.before.disturbance(x, f, order))
			}
			p.rows = append(p.rows, r)
		}
	}
}

// insertAxis turns a point of a face into a point of the cell.
func insertAxis(z tile.Point, axis int, at float64) tile.Point {
	copy(z[axis+1:], z[axis:])
	z[axis] = at
	return z
}
