package sample

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/parallel"
)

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
		parallel.Limit(2).Each(2, func(_, k int) { s.build(2*node+1+k, ends[k], ends[k+1], whole, (workers+k)/2) })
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
// where they end. From both ends it marks the rows that are on the wrong side, a block at
// a time, which takes no unpredictable branch, and swaps them in pairs.
func (s *segment) moveBelow(from, to, axis int, pivot float64) int {
	const block = 64
	var high, low uint64 // a bit for each such row of the blocks that start at front and to
	front := from
	for from < to {
		if n := min(block, (to-from+1)/2); high == 0 {
			front, from = from, from+n
			high = s.below(front, n, axis, pivot) ^ (1<<n - 1)
		} else {
			to -= n
			low = s.below(to, n, axis, pivot)
		}
		for ; high != 0 && low != 0; high, low = high&(high-1), low&(low-1) {
			s.swap(front+bits.TrailingZeros64(high), to+bits.TrailingZeros64(low))
		}
	}
	// Those that found no partner move to the boundary, the nearest first.
	for ; high != 0; high ^= 1 << (bits.Len64(high) - 1) {
		from--
		s.swap(front+bits.Len64(high)-1, from)
	}
	for ; low != 0; low &= low - 1 {
		s.swap(to+bits.TrailingZeros64(low), from)
		from++
	}
	return from
}

// below has a bit for each of n rows that lies below a pivot.
func (s *segment) below(first, n, axis int, pivot float64) (marks uint64) {
	keys, width := s.rows[first*s.width+axis:], s.width
	for at := (n - 1) * width; at >= 0; at -= width {
		var mark uint64
		if keys[at] < pivot {
			mark = 1
		}
		marks = 2*marks + mark
	}
	return marks
}

func (s *segment) swap(i, j int) {
	a, b := s.rows[i*s.width:][:s.width], s.rows[j*s.width:][:s.width]
	for c := range a {
		a[c], b[c] = b[c], a[c]
	}
	if s.tags != nil {
		s.tags[i], s.tags[j] = s.tags[j], s.tags[i]
	}
}
