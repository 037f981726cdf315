package coupled

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A reading is a sample that takes part in the solve.
type reading = sample.Reading

const (
	// maxReadings is about the most samples that a solve uses. It is many times
	// the freedom that the equations leave on the largest mesh.
	maxReadings = 1 << 16
	// thinningBins is about the number of equal boxes among which they are shared.
	thinningBins = 1 << 12
)

// chooseReadings returns the samples in the box, in canonical order. If they are
// too many it thins the densest places, column by column, so that sparse places
// and rarely measured columns lose nothing. Whether a sample stays depends on
// its coordinates and the counts alone, never on the order of arrival.
func (s *solve) chooseReadings(columns int) []*reading {
	if s.Samples == nil {
		return nil
	}
	side := int(math.Pow(thinningBins, 1/float64(s.axes)) + 0.5)
	binOf := func(x []float64) int {
		bin := 0
		for a, v := range x {
			bin = bin*side + min(int((v-s.box.Lo[a])/s.box.Width(a)*float64(side)), side-1)
		}
		return bin * columns
	}
	counts := make([]int, columns*int(math.Pow(float64(side), float64(s.axes))))
	for r := range s.Samples.In(s.box) {
		bin := binOf(r.At)
		for k, v := range r.Values {
			if !math.IsNaN(v) {
				counts[bin+k]++
			}
		}
	}
	quota := fairQuota(counts, maxReadings*columns)
	var chosen []*reading
	for r := range s.Samples.In(s.box) {
		bin, lot := binOf(r.At), lotOf(r.At)
		for k, v := range r.Values {
			if !math.IsNaN(v) && lot*float64(counts[bin+k]) < float64(quota) && (s.Distrusted == nil || !s.Distrusted(r)) {
				kept := r
				chosen = append(chosen, &kept)
				break
			}
		}
	}
	slices.SortFunc(chosen, func(a, b *reading) int { return sample.Compare(*a, *b) })
	return chosen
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

// lotOf hashes a point to a number in [0, 1).
func lotOf(x []float64) float64 {
	const golden = 0x9e3779b97f4a7c15
	var h uint64
	for _, v := range x {
		h = (h ^ math.Float64bits(v)) * golden
		h = (h ^ h>>32) * golden
	}
	return float64(h>>11) / (1 << 53)
}

// deal hands readings to the patches below c that hold them.
func (s *solve) deal(c *cell, readings []*reading) {
	for _, r := range readings {
		x := tile.PointOf(r.At)
		if p := s.patchAt(c.leafAt(x), x); p != nil {
			p.readings = append(p.readings, r)
		}
	}
}
