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

// maxReadings is about the most values of a column that a solve uses. It is many
// times the freedom that the equations leave on the largest mesh.
const maxReadings = 1 << 16

func (e *evidence) newBins(count int) sample.Bins { return sample.NewBins(e.box, e.axes, count) }

func (e *evidence) lotOf(x []float64) float64 { return sample.Lot(&e.box, x) }

// chooseReadings returns the samples in the box, thinned, in canonical order and without repeats.
func (e *evidence) chooseReadings() []*reading {
	var chosen []*reading
	for _, r := range e.Samples.Thinned(e.box, maxReadings) {
		chosen = append(chosen, &r)
	}
	slices.SortFunc(chosen, func(a, b *reading) int { return sample.Compare(*a, *b) })
	// A repeat would vouch for its twin when that is held out.
	return slices.CompactFunc(chosen, func(a, b *reading) bool {
		return slices.Equal(a.At, b.At) && slices.Compare(a.Values, b.Values) == 0
	})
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
