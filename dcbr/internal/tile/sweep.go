package tile

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// A Sweep evaluates blends along the lines of a grid. It reduces each tile to the plane
// that it is in, and then to the line, so that a point costs as much as on one axis. Its
// results differ from those of [Blend.Evaluate] by rounding. It is not safe for concurrent use.
type Sweep struct {
	// The lines run Along one axis, and follow one another Across a second, which need
	// not be in use.
	Along, Across int

	plane    Point // with zeros on those two axes
	sections map[*Tile]*section
	z, sums  []float64
}

// A section is a tile on a plane, and on one line in it.
type section struct {
	*taylor.Plane
	// The fourth roots of the errors, by column and then by node along the line. The
	// plane has such a row for each node across.
	planeRoots, lineRoots []float64
	line                  float64 // the coordinate across
}

// Evaluate is [Blend.Evaluate] for the points at some coordinates along the line through
// b.At, which must be in its [Span]. Values and std have every column of one point after another.
func (s *Sweep) Evaluate(b *Blend, ticks, values, std []float64) {
	clear(values)
	clear(std)
	s.z, s.sums = slices.Grow(s.z[:0], len(ticks))[:len(ticks)], slices.Grow(s.sums[:0], len(ticks))[:len(ticks)]
	leader := b.Leader()
	for _, p := range b.Parts() {
		t, weight, section := p.Tile, p.Weight/b.total, s.section(p.Tile, &b.At)
		columns := len(t.Std)
		first, scale := t.Box.Lo[s.Along], 2/t.Box.Width(s.Along)
		for i, x := range ticks {
			s.z[i] = (x-first)*scale - 1
		}
		for c := range columns {
			t.addErrors(std, c, weight, s.z, section.lineRoots[c*t.StdNodes:][:t.StdNodes], t == leader)
		}
		for f := range t.Count() {
			section.Values(s.sums, f, s.z)
			for i, sum := range s.sums {
				values[i*columns+f] += weight * sum
			}
		}
	}
}

// addErrors adds weight times a column's standard errors at some rising coordinates, given
// their fourth roots at the nodes of the line.
func (t *Tile) addErrors(std []float64, column int, weight float64, z, roots []float64, decisive bool) {
	limit, columns, step := t.limit(column, decisive), len(t.Std), 2/float64(len(roots)-1)
	i := 0
	// The first and last pieces are level, for the points beyond the box.
	for node := -1; node < len(roots); node++ {
		start, end := float64(node)*step-1, float64(node+1)*step-1
		root, slope := roots[max(node, 0)], 0.0
		if node == len(roots)-1 {
			end = math.Inf(1)
		} else if node >= 0 {
			slope = (roots[node+1] - root) / step
		}
		for ; i < len(z) && z[i] < end; i++ {
			std[i*columns+column] += weight * errorOf(root+slope*(z[i]-start), limit)
		}
	}
}

// section returns a tile on the line through x.
func (s *Sweep) section(t *Tile, x *Point) *section {
	const most = 1024 // sections, each of which keeps its tile from being freed
	plane := *x
	if plane[s.Along], plane[s.Across] = 0, 0; s.sections == nil {
		s.sections = map[*Tile]*section{}
	}
	if plane != s.plane || len(s.sections) > most {
		s.plane = plane
		clear(s.sections)
	}
	c := s.sections[t]
	if c == nil {
		c = s.cut(t, x)
		s.sections[t] = c
	}
	if c.line != x[s.Across] {
		var z Point
		t.local(x, &z)
		c.line = x[s.Across]
		c.Choose(z[s.Across])
		below, share := place(z[s.Across], t.StdNodes)
		for i, n := 0, len(c.lineRoots); i < n; i++ {
			c.lineRoots[i] = between(c.planeRoots[below*n+i], c.planeRoots[(below+1)*n+i], share)
		}
	}
	return c
}

// cut returns a tile on the plane through x, with no line chosen.
func (s *Sweep) cut(t *Tile, x *Point) *section {
	var z Point
	t.local(x, &z)
	z[s.Along], z[s.Across] = -1, -1
	var cell cell
	cell.locate(z[:t.Basis.Axes], t.StdNodes)
	along, across := cell.pin(s.Along, t.Basis.Axes), cell.pin(s.Across, t.Basis.Axes)
	row := len(t.Std) * t.StdNodes
	roots := make([]float64, (t.StdNodes+1)*row)
	for i := range roots[row:] {
		column, node := i%row/t.StdNodes, i%t.StdNodes*along+i/row*across
		roots[row+i] = cell.interpolate(t.roots[column*cell.nodes+node:])
	}
	return &section{t.Plane((*[taylor.MaxAxes]float64)(&z), s.Along, s.Across), roots[row:], roots[:row], math.NaN()}
}
