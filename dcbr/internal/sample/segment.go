package sample

import (
	"iter"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/parallel"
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
func newSegment(axes, columns, n int, readings iter.Seq[Reading], cores parallel.Limit) *segment {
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

// extent returns the box around every step-th row of a range.
func (s *segment) extent(from, to, step int) tile.Box {
	var box tile.Box
	for a := range s.axes {
		lo, hi := math.Inf(1), math.Inf(-1)
		for i := from; i < to; i += step {
			v := s.rows[i*s.width+a]
			lo, hi = min(lo, v), max(hi, v)
		}
		box.Lo[a], box.Hi[a] = lo, hi
	}
	return box
}

// build splits a range along the axis on which it spans most of the whole.
func (s *segment) build(node, from, to int, whole *tile.Box, workers int) {
	if to-from <= leafRows {
		s.boxes[node] = s.extent(from, to, 1)
		return
	}
	const probes, worthSharing = 12, 4096 // rows
	axis, widest, span := 0, 0.0, s.extent(from, to, (to-from)/probes)
	for a := range s.axes {
		if share := span.Width(a) / whole.Width(a); share > widest {
			axis, widest = a, share
		}
	}
	middle := (from + to) / 2
	s.partition(from, to, middle, axis)
	if workers > 1 && to-from >= worthSharing {
		ends := [...]int{from, middle, to}
		parallel.Limit(2).Each(2, func(k int) { s.build(2*node+1+k, ends[k], ends[k+1], whole, (workers+k)/2) })
	} else {
		s.build(2*node+1, from, middle, whole, 1)
		s.build(2*node+2, middle, to, whole, 1)
	}
	s.boxes[node] = s.boxes[2*node+1].Union(s.boxes[2*node+2])
}

// partition is quickselect: it puts row k of a range in its sorted place.
func (s *segment) partition(from, to, k, axis int) {
	const mostPicks = 63
	var picks [mostPicks]float64
	for state := uint64(to); to-from > 1; {
		// Pseudo-random picks, since grids defeat any fixed choice. The pivot aims just
		// past row k, so that the side that is left to search is short.
		n := min(3+(to-from)/128, mostPicks)
		for p := range n {
			state = state*6364136223846793005 + 1442695040888963407
			picks[p] = s.rows[(from+int((state>>32)*uint64(to-from)>>32))*s.width+axis]
		}
		slices.Sort(picks[:n])
		pivot := picks[((k-from)*(n-1)*7/8+(to-from)*(n+7)/16)/(to-from)]
		split := s.moveBelow(from, to, axis, pivot)
		if split == from { // the pivot is the least, and may have many equals
			if split = s.moveBelow(from, to, axis, math.Nextafter(pivot, math.Inf(1))); k < split {
				return
			}
		}
		if k < split {
			to = split
		} else {
			from = split
		}
	}
}

// moveBelow moves the rows that lie below a pivot to the front of a range, and returns
// where they end. It lists them a block at a time, which takes no unpredictable branch.
func (s *segment) moveBelow(from, to, axis int, pivot float64) int {
	const block = 64
	var below [block]uint8
	rows, width, end := s.rows, s.width, from
	for ; from < to; from += block {
		count, keys := 0, rows[from*width+axis:]
		for i := range min(block, to-from) {
			below[count%block] = uint8(i)
			step := 0
			if keys[i*width] < pivot {
				step = 1
			}
			count += step
		}
		for _, i := range below[:count] {
			j := from + int(i)
			a, b := rows[j*width:][:width], rows[end*width:][:width]
			for c := range a {
				a[c], b[c] = b[c], a[c]
			}
			if s.tags != nil {
				s.tags[j], s.tags[end] = s.tags[end], s.tags[j]
			}
			end++
		}
	}
	return end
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
