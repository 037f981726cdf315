package local

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A true feature that only a few samples see, such as the start of a decay or a narrow pulse, looks wild to
// the quiet samples around it. But its readings predict each other, above all through the equations, and
// spikes do not. So the convicts of a neighbourhood are heard once more, together.

// An appeal is the data of a neighbourhood with the convicts of one column put back.
type appeal struct {
	*worker
	view    *View
	frame   *Frame
	without *prior // fitted to the other data
	column  int
	data    [][]datum
	charges map[tile.Point]float64 // the square by which those miss each datum that holds a convict
}

// Squared misses, as shares of the charges, that decide an appeal.
const hopeless, convincing, beyondChance = 1.2, 0.7, 0.1

// pardon takes off a column's blacklist the readings of a true feature, and reports whether there were any.
func (w *worker) pardon(v *View, f *Frame, without *prior, q request, column int) bool {
	const hearings, towering = 3, 10 // the last is a ratio of charges
	banned := &without.banned[column]
	if len(banned.readings) == 0 || len(without.columns[column].data) == 0 {
		return false
	}
	lenient := slices.Clone(without.banned)
	lenient[column] = banned.beyondAppeal()
	a := appeal{w, v, f, without, column, w.gatherAll(v, f, q, lenient), map[tile.Point]float64{}}
	for _, d := range a.data[column] {
		if banned.holds(d.extremes[0]) || banned.holds(d.extremes[1]) {
			miss, _ := w.missAt(without, column, d)
			a.charges[d.at] = square(miss)
		}
	}
	for range hearings {
		worst, total := a.worst()
		if total > 0 && a.succeeds(worst, total) {
			banned.release(a.data[column])
			return true
		}
		// A gross spike would hide a feature beside it.
		if !(a.charges[worst] > towering*(total-a.charges[worst])) {
			break
		}
		a.data[column] = slices.DeleteFunc(a.data[column], func(d datum) bool { return d.at == worst })
	}
	return false
}

// worst returns the place of the largest charge, and the sum of all.
func (a *appeal) worst() (at tile.Point, total float64) {
	most := 0.0
	for _, d := range a.data[a.column] {
		charge := a.charges[d.at]
		if total += charge; charge > most {
			at, most = d.at, charge
		}
	}
	return at, total
}

// succeeds reports whether leave-one-out, over all the data, misses by well under the total
// charge. A spike is missed in full, and makes its neighbours be missed too.
func (a *appeal) succeeds(worst tile.Point, total float64) bool {
	with := a.priorAround(worst)
	// Without a foot, two spikes side by side predict each other a little, and a failure's codes do so well.
	data, needed := with.columns[a.column].data, convincing
	if foot, twin := a.company(data); !foot && a.isRepeat(data[0]) {
		return false
	} else if !foot && twin {
		needed = beyondChance
	}
	p := a.patchOf(with)
	if p == nil || p.start(firstStretch) != nil || a.column < a.view.fields && !(p.totalMiss(a.column) < hopeless*total) {
		return false
	}
	// So few readings say little of the feature's lengths.
	for stretches := []float64{1, 0.5, 2}; !(p.totalMiss(a.column) < convincing*total); stretches = stretches[1:] {
		if len(stretches) == 0 || p.attempt(context.Background(), stretches[0]*firstStretch, tightSlack) != nil {
			return false
		}
	}
	return square(p.missWithoutNearest(a.column)) < needed*a.charges[worst]
}

// priorAround returns a prior of all the data, nearest first, that is yet to be fitted.
func (a *appeal) priorAround(centre tile.Point) *prior {
	const vague = 2
	with := a.frame.newPrior(a.view, centre, vague)
	m := with.metric()
	for c, data := range a.data {
		// The noise would take up a feature, and the trend a part of a spike, so neither is fitted again.
		scale, before := a.frame.Columns[c], &a.without.columns[c]
		scale.Noise = math.Sqrt(before.variances[noise].value)
		with.columns[c] = a.newColumnPrior(&m, &scale, m.nearestFirst(slices.Clone(data)))
		with.columns[c].trend, with.columns[c].variances[noise].doubt = before.trend, 0
	}
	return with
}

// patchOf fits a prior, and returns a patch around its origin, or nil.
func (a *appeal) patchOf(with *prior) *patch {
	const steps, reach = 10, 1
	a.fit(with, a.view.fitted, steps)
	f := a.frame.clone()
	f.Lengths = with.metric().lengths
	g := a.view.bareGrove(&f)
	at := g.soundingSite(with.origin, reach)
	if at == nil {
		return nil
	}
	return g.newPatch(a.worker, at, with)
}

// company reports whether, beside the first of some data, there is a convict on the way up to it, and one about as far out.
func (a *appeal) company(data []datum) (foot, twin bool) {
	const least, alike = 1e-4, 0.25 // shares of its charge
	for _, d := range data[1:min(a.view.beside(), len(data))] {
		share := a.charges[d.at] / a.charges[data[0].at]
		foot, twin = foot || share > least && share < alike && !a.isMixed(d), twin || share >= alike
	}
	return foot, twin
}

// isRepeat reports whether a datum holds a gross value that others hold too.
func (a *appeal) isRepeat(d datum) bool {
	return slices.ContainsFunc(a.without.banned[a.column].common, d.holdsValue)
}

// isMixed reports whether a datum is a mean of convicts and others, which only seems to be partway.
func (a *appeal) isMixed(d datum) bool {
	banned := &a.without.banned[a.column]
	return banned.holds(d.extremes[0]) != banned.holds(d.extremes[1])
}

// totalMiss returns the sum of the squares by which leave-one-out misses a column's data. It is infinite
// unless they were solved for.
func (p *patch) totalMiss(column int) float64 {
	b := p.blockOf(column)
	if b == nil || p.miss == inf {
		return inf
	}
	misses := floats.DivTo(make([]float64, b.Len()), p.multipliers[b.first:][:b.Len()], p.precisions[b.first:][:b.Len()])
	return floats.Dot(misses, misses)
}

// missWithoutNearest solves again without the first datum of a column, and returns by how much it misses
// that. Under leave-one-out a datum still has a say in where the equations are linearised.
func (p *patch) missWithoutNearest(column int) float64 {
	c, informed := &p.prior.columns[column], len(p.active) == len(p.all())
	nearest := c.data[:1]
	c.data = c.data[1:]
	if p.start(p.stretch) != nil || informed && p.attempt(context.Background(), p.stretch, tightSlack) != nil || p.miss == inf {
		return inf
	}
	misses, _ := p.missesAt(column, nearest)
	return misses[0]
}
