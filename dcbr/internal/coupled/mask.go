package coupled

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A Mask says where a Solution gives way to another method. It marks nodes of a
// regular grid, and is smooth between them. The nil Mask marks none. A Mask never
// changes once it is returned.
type Mask struct {
	box        tile.Box
	axes, side int
	marked     []bool // the last axis varies fastest
	corners    []int  // of a cell, counted from its first

	// overtaken says that samples have arrived from after the box, along the axis time.
	overtaken bool
	time      int
}

// maskSides is the number of nodes an axis, by the number of axes.
var maskSides = [taylor.MaxAxes]int{129, 33, 17, 9}

func fullMask(box tile.Box, axes int) *Mask {
	m := blankMask(box, axes)
	for node := range m.marked {
		m.marked[node] = true
	}
	return m
}

func blankMask(box tile.Box, axes int) *Mask {
	side, nodes, corners := maskSides[axes-1], 1, []int{0}
	for range axes {
		for _, offset := range corners {
			corners = append(corners, offset+nodes)
		}
		nodes *= side
	}
	return &Mask{box: box, axes: axes, side: side, marked: make([]bool, nodes), corners: corners}
}

// unmarked returns the share of the nodes that are not marked.
func (m *Mask) unmarked() float64 {
	if m == nil {
		return 1
	}
	count := 0
	for _, marked := range m.marked {
		if !marked {
			count++
		}
	}
	return float64(count) / float64(len(m.marked))
}

// position returns x in steps of the grid.
func (m *Mask) position(x *tile.Point) (steps tile.Point) {
	for a := range m.axes {
		steps[a] = m.along(a, x[a])
	}
	return steps
}

func (m *Mask) along(axis int, x float64) float64 {
	return min(max((x-m.box.Lo[axis])/m.box.Width(axis), 0), 1) * float64(m.side-1)
}

// node returns the point of a node.
func (m *Mask) node(index int) tile.Point {
	var z tile.Point
	for a := m.axes - 1; a >= 0; a-- {
		z[a], index = 2*float64(index%m.side)/float64(m.side-1)-1, index/m.side
	}
	return m.box.At(z)
}

// Share returns how much of the say at x goes to the other method.
func (m *Mask) Share(x *tile.Point) float64 {
	if m == nil {
		return 0
	}
	if m.overtaken && x[m.time] > m.box.Hi[m.time] {
		return 1
	}
	corner := 0
	for a := range m.axes {
		corner = corner*m.side + min(int(m.along(a, x[a])), m.side-2)
	}
	for _, offset := range m.corners {
		if m.marked[corner+offset] {
			return m.interpolate(new(m.position(x)), 0, 0)
		}
	}
	return 0
}

// Shorten ends a span from x where the share might change.
func (m *Mask) Shorten(span *tile.Span, x *tile.Point) {
	if m == nil || span == nil {
		return
	}
	a, low := span.Axis, m.position(x)
	high := low
	low[a] = min(math.Floor(low[a]), float64(m.side-2))
	if high[a] = low[a] + 1; m.interpolate(&low, 0, 0) != m.interpolate(&high, 0, 0) {
		span.Close()
	}
	span.End(a, m.box.Lo[a]+high[a]/float64(m.side-1)*m.box.Width(a))
}

// interpolate runs over the axes from the given one on; node holds those before it.
func (m *Mask) interpolate(position *tile.Point, axis, node int) float64 {
	if axis == m.axes {
		if m.marked[node] {
			return 1
		}
		return 0
	}
	below := min(int(position[axis]), m.side-2)
	low, high := m.interpolate(position, axis+1, node*m.side+below), m.interpolate(position, axis+1, node*m.side+below+1)
	s := position[axis] - float64(below)
	return low + (high-low)*s*s*(3-2*s)
}

// mark marks the nodes within a number of steps of the grid's cell that holds x.
func (m *Mask) mark(x *tile.Point, steps int) { m.markFrom(new(m.position(x)), steps, 0, 0) }

// markFrom runs over the axes as interpolate does.
func (m *Mask) markFrom(position *tile.Point, steps, axis, node int) {
	if axis == m.axes {
		m.marked[node] = true
		return
	}
	below := int(position[axis])
	for k := max(below-steps, 0); k <= min(below+1+steps, m.side-1); k++ {
		m.markFrom(position, steps, axis+1, node*m.side+k)
	}
}

// Around returns m with the surroundings marked of those readings that are news to
// the solution: it was not solved from them, and does not predict them.
func (m *Mask) Around(s *Solution, solved *sample.Set, readings iter.Seq[sample.Reading]) *Mask {
	// A sample has a say about as far as its nearest few neighbours.
	const neighbours = 1.5
	next, axes := m, s.Tree.Axes
	for r := range readings {
		later := s.sequel != nil && r.At[s.time] > s.box.Hi[s.time]
		if later && next != nil && next.overtaken || !later && (!s.box.Contains(r.At) || holds(solved, &r) || s.predicts(&r)) {
			continue
		}
		if next == m {
			if next = blankMask(s.box, axes); m != nil {
				copy(next.marked, m.marked)
				next.overtaken, next.time = m.overtaken, m.time
			}
		}
		if later {
			next.overtaken, next.time = true, s.time
			continue
		}
		x, spacing := tile.PointOf(r.At), math.Pow(float64(solved.Len()+1), -1/float64(axes))
		next.mark(&x, int(math.Ceil(neighbours*spacing*float64(next.side-1))))
	}
	return next
}

// holds reports whether a set has the very same reading.
func holds(set *sample.Set, r *sample.Reading) bool {
	x := tile.PointOf(r.At)
	for held := range set.In(tile.Box{Lo: x, Hi: x}) {
		if held.Source == r.Source && slices.Compare(held.Values[:len(r.Values)], r.Values) == 0 {
			return true
		}
	}
	return false
}

// predicts reports whether a reading is within its noise of the solution, or so
// near that another method would do no better around it.
func (s *Solution) predicts(r *sample.Reading) bool {
	const sigmas, least, greatest = 4, 1e-6, 1e-3
	negligible := min(max(cmp.Or(s.RivalHeldOut, greatest)/sigmas, least), greatest)
	b := gather(s.Tree, tile.PointOf(r.At))
	if b.Leader() == nil {
		return false
	}
	values, std := make([]float64, b.Leader().Count()), make([]float64, len(s.columns))
	b.Evaluate(values, std)
	for k, v := range r.Values {
		if math.IsNaN(v) {
			continue
		}
		if c := &s.columns[k]; k >= len(values) || math.IsInf(std[k], 1) ||
			math.Abs(v-values[k]) > sigmas*c.noiseOf(r, k)+negligible*c.scale {
			return false
		}
	}
	return true
}
