package sample

import (
	"cmp"
	"iter"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/parallel"
)

// A Reading is one sample. Those that a Set yields share its storage, and must
// not be modified.
type Reading struct {
	At     []float64
	Values []float64 // one a column (the fields, then the outputs); NaN where not measured
	Std    []float64 // nil, or one a column; zero where not stated
	Source string
}

// StdOf returns the stated standard deviation of a column, or zero.
func (r *Reading) StdOf(column int) float64 {
	if column >= len(r.Std) {
		return 0
	}
	return r.Std[column]
}

// Compare is the canonical order of readings: by point, then by content.
func Compare(a, b Reading) int {
	if c := slices.Compare(a.At, b.At); c != 0 {
		return c
	}
	return cmp.Or(slices.Compare(a.Values, b.Values), slices.Compare(a.Std, b.Std), cmp.Compare(a.Source, b.Source))
}

// A Set is one version of the samples.
type Set struct {
	axes, columns int
	segments      []*segment // largest first
	count         int
	bounds        tile.Box
	changed       tile.Box
	cores         parallel.Limit // for building segments
}

// NewSet returns an empty Set.
func NewSet(axes, columns int, cores parallel.Limit) *Set {
	return &Set{axes: axes, columns: columns, bounds: tile.Nowhere(), cores: cores}
}

// Len returns the number of readings.
func (s *Set) Len() int { return s.count }

// Measured returns the number of readings that have a value in a column.
func (s *Set) Measured(column int) int {
	n := s.count
	for _, g := range s.segments {
		n -= g.gaps[column]
	}
	return n
}

// Blank reports whether no reading holds a value.
func (s *Set) Blank() bool { return s.bounds.Lo[0] > s.bounds.Hi[0] }

// Bounds returns the smallest box around the readings that hold a value.
func (s *Set) Bounds() tile.Box { return s.bounds }

// Changed returns a box around all that sets s apart from the Set that it came from.
func (s *Set) Changed() tile.Box { return s.changed }

// With returns s and copies of the given readings, which it goes through more
// than once. Values and Std that are too short are padded. A reading with a
// source replaces any earlier one with the same source and point.
func (s *Set) With(readings iter.Seq[Reading]) *Set {
	batch := newSegment(s.axes, s.columns, readings, s.cores)
	if batch == nil {
		return s
	}
	batch = batch.without(batch.supersededBy(batch))
	segments := make([]*segment, 0, len(s.segments)+1)
	for _, old := range s.segments {
		segments = append(segments, old.without(old.supersededBy(batch)))
	}
	return s.from(append(segments, batch), batch.boxes[0])
}

// Without returns s less the readings inside box that match.
func (s *Set) Without(box tile.Box, match func(Reading) bool) *Set {
	segments := make([]*segment, len(s.segments))
	for k, old := range s.segments {
		var rows []int
		old.visit(&box, func(i int) bool {
			if match(old.reading(i)) {
				rows = append(rows, i)
			}
			return true
		})
		segments[k] = old.without(rows)
	}
	return s.from(segments, box)
}

// from makes a Set of segments, rebuilding those that are mostly dead and merging
// the small ones.
func (s *Set) from(segments []*segment, changed tile.Box) *Set {
	// A segment is merged once those after it reach this share of its size.
	const ratio = 3
	segments = slices.DeleteFunc(segments, func(g *segment) bool { return g.live == 0 })
	for k, g := range segments {
		if 2*g.live < g.size() {
			segments[k] = s.merge(segments[k : k+1])
		}
	}
	first, tail := len(segments), 0
	for first > 0 && (tail == 0 || segments[first-1].live <= max(ratio*tail, leafRows)) {
		first--
		tail += segments[first].live
	}
	if first < len(segments)-1 {
		segments = append(slices.Clone(segments[:first]), s.merge(segments[first:]))
	}
	next := NewSet(s.axes, s.columns, s.cores)
	next.segments, next.changed = segments, changed
	for _, g := range segments {
		next.count += g.live
		next.bounds = next.bounds.Union(g.bounds)
	}
	return next
}

func (s *Set) merge(segments []*segment) *segment {
	return newSegment(s.axes, s.columns, (&Set{segments: segments}).All(), s.cores)
}

// All yields every reading.
func (s *Set) All() iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		for _, g := range s.segments {
			for i := range g.size() {
				if g.alive(i) && !yield(g.reading(i)) {
					return
				}
			}
		}
	}
}

// In yields the readings inside box.
func (s *Set) In(box tile.Box) iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		for _, g := range s.segments {
			if !g.visit(&box, func(i int) bool { return yield(g.reading(i)) }) {
				return
			}
		}
	}
}

// Count returns the number of readings inside box, but stops at limit ≥ 1.
func (s *Set) Count(box tile.Box, limit int) int {
	n := 0
	for _, g := range s.segments {
		n += g.count(0, 0, g.size(), &box, limit-n)
	}
	return min(n, limit)
}
