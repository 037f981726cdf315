package sample

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// leafRows is the most rows in a leaf of a segment's tree.
const leafRows = 24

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

// newSegment copies n readings, which it goes through twice.
func newSegment(axes, columns, n int, readings func(yield func(Reading) bool)) *segment {
	s := &segment{axes: axes, columns: columns, width: axes + columns}
	for r := range readings {
		if len(r.Std) > 0 {
			s.width = axes + 2*columns
		}
		if r.Source != "" && s.tags == nil {
			s.tags = make([]tag, n)
		}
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
	s.build(0, 0, n, s.extent(0, n, 1))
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

// extent returns the box around every step-th row of a range.
func (s *segment) extent(from, to, step int) tile.Box {
	var box tile.Box
	for a := range s.axes {
		lo, hi := math.Inf(1), math.Inf(-1)
		for i := from; i < to; i += step {
			v := s.rows[i*s.width+a]
			if v < lo {
				lo = v
			}
			if v > hi {
				hi = v
			}
		}
		box.Lo[a], box.Hi[a] = lo, hi
	}
	return box
}

// build splits a range along the axis on which it spans most of the whole.
func (s *segment) build(node, from, to int, whole tile.Box) tile.Box {
	if to-from <= leafRows {
		s.boxes[node] = s.extent(from, to, 1)
		return s.boxes[node]
	}
	const probes = 12
	axis, widest, span := 0, 0.0, s.extent(from, to, (to-from)/probes)
	for a := range s.axes {
		if share := span.Width(a) / whole.Width(a); share > widest {
			axis, widest = a, share
		}
	}
	middle := (from + to) / 2
	s.partition(from, to-1, middle, axis)
	s.boxes[node] = s.build(2*node+1, from, middle, whole).Union(s.build(2*node+2, middle, to, whole))
	return s.boxes[node]
}

// partition is Hoare's selection: it puts row k of lo…hi in its sorted place.
func (s *segment) partition(lo, hi, k, axis int) {
	keys, w := s.rows[axis:], s.width
	for state := uint64(hi); lo < hi; {
		// Pseudo-random pivots, since grids defeat any fixed choice.
		var picks [3]float64
		for p := range picks {
			state = state*6364136223846793005 + 1442695040888963407
			picks[p] = keys[(lo+int((state>>32)*uint64(hi-lo+1)>>32))*w]
		}
		pivot := max(min(picks[0], picks[1]), min(max(picks[0], picks[1]), picks[2]))
		i, j := lo, hi
		for i <= j {
			for keys[i*w] < pivot {
				i++
			}
			for keys[j*w] > pivot {
				j--
			}
			if i <= j {
				s.swap(i, j)
				i, j = i+1, j-1
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
}

func (s *segment) swap(i, j int) {
	a, b := s.row(i), s.row(j)
	for c := range a {
		a[c], b[c] = b[c], a[c]
	}
	if s.tags != nil {
		s.tags[i], s.tags[j] = s.tags[j], s.tags[i]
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
