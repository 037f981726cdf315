package sample

import (
	"iter"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// FineBins is about the number of bins in one of which readings count as a cluster.
const FineBins = 1 << 12

// Bins divide a box, which must have a volume, into equal parts.
type Bins struct {
	box         tile.Box
	side, count int
}

// NewBins returns about the given number of bins.
func NewBins(box tile.Box, axes, count int) Bins {
	side := math.Round(math.Pow(float64(count), 1/float64(axes)))
	return Bins{box, int(side), int(math.Pow(side, float64(axes)))}
}

// Of returns the number of the bin that holds a point of the box.
func (b *Bins) Of(x []float64) (bin int) {
	for a, v := range x {
		bin = bin*b.side + min(int((v-b.box.Lo[a])/b.box.Width(a)*float64(b.side)), b.side-1)
	}
	return bin
}

// Lot hashes a point to a number in [0, 1). It rounds the point's place in a
// box first, so that the lot does not change with units and offsets.
func Lot(box *tile.Box, x []float64) float64 {
	const golden, steps = 0x9e3779b97f4a7c15, 100003
	h := uint64(1)
	for a, v := range x {
		h = (h ^ uint64(int64((v-box.Lo[a])/box.Width(a)*steps+1/math.Pi))) * golden
		h = (h ^ h>>32) * golden
	}
	return float64(h>>11) / (1 << 53)
}

// Thinned returns the readings in a box that hold a value, about so many a column at most. It thins
// the densest places, column by column, so that sparse places and rarely measured columns lose nothing.
// Whether a reading stays depends on its coordinates and the counts alone, never on the order of arrival.
func (s *Set) Thinned(box tile.Box, most int) (kept []Reading) {
	bins := NewBins(box, s.axes, FineBins)
	counts := make([]int, s.columns*bins.count)
	for r := range s.In(box) {
		for c := range r.measured() {
			counts[bins.Of(r.At)*s.columns+c]++
		}
	}
	quota := fairQuota(counts, most*s.columns)
	for r := range s.In(box) {
		bin, lot := bins.Of(r.At)*s.columns, Lot(&box, r.At)
		for c := range r.measured() {
			if lot*float64(counts[bin+c]) < float64(quota) {
				kept = append(kept, r)
				break
			}
		}
	}
	return kept
}

// measured yields the columns in which r has a value.
func (r *Reading) measured() iter.Seq[int] {
	return func(yield func(int) bool) {
		for c, v := range r.Values {
			if !math.IsNaN(v) && !yield(c) {
				return
			}
		}
	}
}

// fairQuota returns the largest cap on the counts that keeps their sum in budget.
func fairQuota(counts []int, budget int) int {
	sorted := slices.Sorted(slices.Values(counts))
	for i, count := range sorted {
		if quota := budget / (len(sorted) - i); count > quota {
			return quota
		}
		budget -= count
	}
	return math.MaxInt
}
