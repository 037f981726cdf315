package sample

import (
	"iter"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/parallel"
)

// leafRows is the most rows in a leaf of a segment's tree.
const leafRows = 32

// A segment is a balanced k-d tree whose rows are stored in tree order. Node i
// has children 2i+1 and 2i+2, which halve its range of rows.
type segment struct {
	axes, columns int
	width         int       // of a row: coordinates, values and, if any row has them, errors
	rows          []float64 // shared between versions, like tags and boxes
	tags          []tag     // nil if no row has a source
	boxes         []tile.Box

	dead   []bool // nil if every row is live
	live   int
	bounds tile.Box // of the live rows that hold a value
	gaps   []int    // for each column, the live rows that lack it
}

// A tag is a row's source, and its place in the batch that it came in.
type tag struct {
	source string
	place  int
}

// newSegment copies readings, which it goes through twice. It returns nil for none.
func newSegment(axes, columns int, readings iter.Seq[Reading], cores parallel.Limit) *segment {
	s := &segment{axes: axes, columns: columns, width: axes + columns}
	n, tagged := 0, false
	for r := range readings {
		if n, tagged = n+1, tagged || r.Source != ""; len(r.Std) > 0 {
			s.width = axes + 2*columns
		}
	}
	if n == 0 {
		return nil
	}
	if tagged {
		s.tags = make([]tag, n)
	}
	s.rows = make([]float64, n*s.width)
	i := 0
	for r := range readings {
		row := s.row(i)
		copy(row, r.At)
		for c := copy(row[axes:], r.Values); c < columns; c++ {
			row[axes+c] = math.NaN()
		}
		copy(row[axes+columns:], r.Std)
		if s.tags != nil {
			s.tags[i] = tag{r.Source, i}
		}
		i++
	}
	nodes := 1
	for size := n; size > leafRows; size = (size + 1) / 2 {
		nodes = 2*nodes + 1
	}
	s.boxes = make([]tile.Box, nodes)
	s.build(0, 0, n, new(s.extent(0, n, 1)), cores.Workers(n))
	s.tally()
	return s
}

func (s *segment) size() int { return len(s.rows) / s.width }

func (s *segment) row(i int) []float64 { return s.rows[i*s.width : (i+1)*s.width : (i+1)*s.width] }

func (s *segment) at(i int) []float64 { return s.row(i)[:s.axes:s.axes] }

func (s *segment) alive(i int) bool { return s.dead == nil || !s.dead[i] }

func (s *segment) reading(i int) Reading {
	row, end := s.row(i), s.axes+s.columns
	r := Reading{At: row[:s.axes:s.axes], Values: row[s.axes:end:end]}
	if slices.ContainsFunc(row[end:], func(std float64) bool { return std != 0 }) {
		r.Std = row[end:]
	}
	if s.tags != nil {
		r.Source = s.tags[i].source
	}
	return r
}

// tally counts the live rows and their gaps, and finds their bounds.
func (s *segment) tally() {
	s.live, s.bounds, s.gaps = 0, tile.Nowhere(), make([]int, s.columns)
	for i := range s.size() {
		if !s.alive(i) {
			continue
		}
		s.live++
		blank := true
		for c, v := range s.row(i)[s.axes:][:s.columns] {
			if math.IsNaN(v) {
				s.gaps[c]++
			} else {
				blank = false
			}
		}
		if !blank && !s.bounds.Contains(s.at(i)) {
			s.bounds.Include(s.at(i))
		}
	}
}

// visit yields the live rows inside box, and reports whether it was let finish.
func (s *segment) visit(box *tile.Box, yield func(i int) bool) bool {
	return s.descend(0, 0, s.size(), box, yield)
}

func (s *segment) descend(node, from, to int, box *tile.Box, yield func(i int) bool) bool {
	if !box.Meets(&s.boxes[node]) {
		return true
	}
	if to-from > leafRows {
		middle := (from + to) / 2
		return s.descend(2*node+1, from, middle, box, yield) && s.descend(2*node+2, middle, to, box, yield)
	}
	for i := from; i < to; i++ {
		if box.Contains(s.at(i)) && s.alive(i) && !yield(i) {
			return false
		}
	}
	return true
}

// count returns the number of live rows of a node inside box, but may stop at a limit.
func (s *segment) count(node, from, to int, box *tile.Box, limit int) (n int) {
	switch own := &s.boxes[node]; {
	case limit <= 0 || !box.Meets(own):
		return 0
	case s.dead == nil && box.Contains(own.Lo[:s.axes]) && box.Contains(own.Hi[:s.axes]):
		return to - from
	case to-from > leafRows:
		middle := (from + to) / 2
		n = s.count(2*node+1, from, middle, box, limit)
		return n + s.count(2*node+2, middle, to, box, limit-n)
	}
	for i := from; i < to; i++ {
		if box.Contains(s.at(i)) && s.alive(i) {
			n++
		}
	}
	return n
}

// without returns a version of s in which the listed live rows are dead.
func (s *segment) without(rows []int) *segment {
	if len(rows) == 0 {
		return s
	}
	next := *s
	next.dead = slices.Clone(s.dead)
	if next.dead == nil {
		next.dead = make([]bool, s.size())
	}
	for _, i := range rows {
		next.dead[i] = true
	}
	next.tally()
	return &next
}

// supersededBy lists the rows of s that a later row of batch has the same source
// and point as. The batch may be s itself.
func (s *segment) supersededBy(batch *segment) (rows []int) {
	if s.tags == nil || !s.boxes[0].Meets(&batch.boxes[0]) {
		return nil
	}
	for i, t := range batch.tags {
		if t.source == "" {
			continue
		}
		point := tile.PointOf(batch.at(i))
		s.visit(&tile.Box{Lo: point, Hi: point}, func(j int) bool {
			switch old := s.tags[j]; {
			case old.source != t.source:
			case s != batch:
				rows = append(rows, j)
				return false
			case old.place > t.place:
				rows = append(rows, i)
				return false
			}
			return true
		})
	}
	return rows
}
