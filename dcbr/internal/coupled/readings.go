package coupled

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A reading is a sample that takes part in the solve.
type reading = sample.Reading

const (
	// maxReadings is about the most values of a column that a solve uses. It is many
	// times the freedom that the equations leave on the largest mesh.
	maxReadings = 1 << 16
	// thinningBins is about the number of equal boxes among which they are shared.
	thinningBins = 1 << 12
)

// bins divide a box into equal parts.
type bins struct {
	box         tile.Box
	side, count int
}

// newBins returns about the given number of bins.
func (e *evidence) newBins(count int) bins {
	side := math.Round(math.Pow(float64(count), 1/float64(e.axes)))
	return bins{e.box, int(side), int(math.Pow(side, float64(e.axes)))}
}

func (b *bins) of(x []float64) (bin int) {
	for a, v := range x {
		bin = bin*b.side + min(int((v-b.box.Lo[a])/b.box.Width(a)*float64(b.side)), b.side-1)
	}
	return bin
}

// chooseReadings returns the samples in the box, in canonical order and without
// repeats. If they are too many it thins the densest places, column by column, so
// that sparse places and rarely measured columns lose nothing. Whether a sample
// stays depends on its coordinates and the counts alone, never on the order of arrival.
func (e *evidence) chooseReadings() []*reading {
	bins, columns := e.newBins(thinningBins), e.fields+len(e.System.Outputs())
	counts := make([]int, columns*bins.count)
	for r := range e.Samples.In(e.box) {
		for k, v := range r.Values {
			if !math.IsNaN(v) {
				counts[bins.of(r.At)*columns+k]++
			}
		}
	}
	quota := fairQuota(counts, maxReadings*columns)
	var chosen []*reading
	for r := range e.Samples.In(e.box) {
		bin, lot := bins.of(r.At)*columns, e.lotOf(r.At)
		for k, v := range r.Values {
			if !math.IsNaN(v) && lot*float64(counts[bin+k]) < float64(quota) {
				chosen = append(chosen, new(r))
				break
			}
		}
	}
	slices.SortFunc(chosen, func(a, b *reading) int { return sample.Compare(*a, *b) })
	// A repeat would vouch for its twin when that is held out.
	return slices.CompactFunc(chosen, func(a, b *reading) bool {
		return slices.Equal(a.At, b.At) && slices.Compare(a.Values, b.Values) == 0
	})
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

// lotOf hashes a point to a number in [0, 1). It rounds the point's place in the
// box first, so that the lot does not change with units and offsets.
func (e *evidence) lotOf(x []float64) float64 {
	const golden, steps = 0x9e3779b97f4a7c15, 100003
	h := uint64(1)
	for a, v := range x {
		h = (h ^ uint64(int64((v-e.box.Lo[a])/e.box.Width(a)*steps+1/math.Pi))) * golden
		h = (h ^ h>>32) * golden
	}
	return float64(h>>11) / (1 << 53)
}

// folds is how many groups readings are dealt into, to be held out one at a time.
// They are many, so that a fit without one is much like the fit with all.
const folds = 16

// dealFolds deals the sites of the readings into folds. A site is a point or, where
// sensors are fixed and report more densely in time than they stand in space, a sensor.
// One reading of those is easy to predict from its others, which says nothing of the
// space between sensors.
func (e *evidence) dealFolds() {
	list := func() {
		e.sites = map[tile.Point]int{}
		for _, r := range e.readings {
			e.sites[e.siteOf(r.At)] = 0
		}
	}
	if e.fixed = e.time >= 0 && e.axes > 1; e.fixed {
		list()
		count := float64(len(e.sites))
		e.fixed = count >= 3 && float64(len(e.readings))/count > math.Pow(count, 1/float64(e.axes-1))
	}
	list()
	for i, site := range slices.SortedFunc(maps.Keys(e.sites), func(a, b tile.Point) int {
		return cmp.Or(cmp.Compare(e.lotOf(a[:e.axes]), e.lotOf(b[:e.axes])), slices.Compare(a[:], b[:]))
	}) {
		e.sites[site] = 1 + i%folds
	}
}

func (e *evidence) siteOf(x []float64) tile.Point {
	site := tile.PointOf(x)
	if e.fixed {
		site[e.time] = e.box.Lo[e.time]
	}
	return site
}

// foldOf returns the fold of the site at x, counted from 1, or 0 if no reading is there.
func (e *evidence) foldOf(x []float64) int { return e.sites[e.siteOf(x)] }
