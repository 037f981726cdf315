package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A blacklist holds the wild readings of one column in one neighbourhood.
type blacklist struct {
	readings []reading
	codes    []float64  // values that are wild wherever they appear, such as -9999
	common   []float64  // those of them that the data held more than once
	sensors  []tile.Box // the histories of sensors that are faulty
	frozen   []tile.Box // and of those that repeat a code
}

func (b *blacklist) isEmpty() bool { return b.readings == nil && b.sensors == nil }

func (b *blacklist) holds(r reading) bool {
	return b != nil && (slices.Contains(b.codes, r.value) || slices.Contains(b.readings, r) ||
		slices.ContainsFunc(b.sensors, func(history tile.Box) bool { return history.Contains(r.at[:]) }))
}

// add bans a reading that was found beside some data, and its value too if that is gross.
func (b *blacklist) add(r reading, scale *ColumnScale, data []datum) {
	if b.readings = append(b.readings, r); !scale.isGross(r.value) {
		return
	}
	holds := func(d datum) bool { return d.extremes[0].value == r.value || d.extremes[1].value == r.value }
	if b.codes = append(b.codes, r.value); slices.ContainsFunc(data[slices.IndexFunc(data, holds)+1:], holds) {
		b.common = append(b.common, r.value)
	}
}

// addCode bans a value that many readings hold.
func (b *blacklist) addCode(value float64) {
	b.codes, b.common = append(b.codes, value), append(b.common, value)
}

// study fits p to the data that were gathered for q, and gathers them again without
// any readings or sensors that prove wild, which it adds to p's blacklists. Unless nil, adjust
// may change a column's beliefs before the fit.
func (w *worker) study(v *View, f *Frame, p *prior, q request, data [][]datum, iterations int, adjust func(*columnPrior)) {
	const rounds = 12
	banned, start, few := p.banned, p.lengths, v.fitted
	if f.noisy {
		few *= 2
	}
	for round := 0; ; round++ {
		p.lengths = start
		for c := range p.columns {
			p.columns[c] = w.newColumnPrior(&q.metric, &f.Columns[c], data[c])
			if f.sparse {
				p.columns[c].variances[noise].doubt = 0
			}
			if adjust != nil {
				adjust(&p.columns[c])
			}
		}
		w.fit(p, few, iterations)
		found := false
		for c := range p.columns {
			suspects := f.Columns[c].suspects(&p.columns[c])
			if banned[c].readings != nil { // where there is one, there may be many
				suspects = append(suspects, f.Columns[c].outliers(&p.columns[c])...)
			}
			for _, suspect := range suspects {
				if round < rounds && !banned[c].holds(suspect) && w.isWild(v, f, c, suspect, banned[c].standardFor(data[c])) {
					banned[c].add(suspect, &f.Columns[c], data[c])
					found = true
				}
			}
		}
		if !found && (round == rounds || !w.banOdd(v, f, p, q.wary)) {
			return
		}
		data = w.gatherAll(v, f, q, banned)
	}
}

// newColumnPrior starts from the frame's noise and the data's own size.
func (w *worker) newColumnPrior(m *metric, scale *ColumnScale, data []datum) columnPrior {
	const unknown, local, firm = 30, 1, 0.3 // doubts
	c := columnPrior{data: data}
	if len(data) == 0 {
		return c
	}
	c.trend = w.fitTrend(m, data)
	// Noise can hide the curvature that a slope comes with, and the error of the trend
	// itself, so the signal is never taken to be far below it.
	errors := square(max(scale.Noise, scale.stated))
	least, size := max(square(faintest*scale.Spread), errors/4, 3*min(c.trend.variance-errors, 3*errors)), 0.0
	for i := range data {
		size += square(data[i].value-c.trend.derivative(&data[i].at, taylor.Index{})) / float64(len(data))
	}
	c.variances[signal] = believe(max(3*size, least), unknown, least, math.Inf(1))
	// Readings that are exact but for an offset would make the most of every flaw in the rows.
	const wander = 0.01 // of the offset
	if floor := square(wander * scale.Offset); scale.Noise > 0 || floor > 0 {
		c.variances[noise] = believe(max(square(scale.Noise), floor), local, floor, math.Inf(1))
	}
	if scale.Offset > 0 {
		c.variances[offset] = believe(square(scale.Offset), firm, 0, math.Inf(1))
	}
	return c
}

// suspects returns the few readings that deserve a closer look.
func (s *ColumnScale) suspects(c *columnPrior) (list []reading) {
	const rough = 0.03 // a miss, as a share of the spread
	if len(c.data) == 0 {
		return nil
	}
	surprising, far := min(16, float64(len(c.surprise))/4), 3*math.Sqrt(c.trend.variance)
	if c.miss > square(max(rough*s.Spread, 3*max(s.Noise, s.stated))) {
		surprising, far = 0, 0 // several wild readings would mask each other
	}
	if len(c.surprise) > 0 && slices.Max(c.surprise) > surprising {
		list = append(list, c.data[floats.MaxIdx(c.surprise)].extremes[:]...)
	}
	// Gross readings may be most of the data, so those are found by the column's usual range.
	r := farthestFrom(s.low, c.data)
	if !s.isGross(r.value) {
		r = farthestFrom(c.trend.mean, c.data)
	}
	if !slices.Contains(list, r) && (s.isGross(r.value) || math.Abs(r.value-c.trend.mean) > far) {
		list = append(list, r)
	}
	return slices.Compact(list)
}

// farthestFrom returns the reading behind some data whose value differs most from a level.
func farthestFrom(level float64, data []datum) reading {
	farthest := data[0].extremes[0]
	for i := range data {
		for _, r := range data[i].extremes {
			if math.Abs(r.value-level) > math.Abs(farthest.value-level) {
				farthest = r
			}
		}
	}
	return farthest
}

// outliers returns every reading that lies far outside the quartiles of the data.
func (s *ColumnScale) outliers(c *columnPrior) (list []reading) {
	if len(c.data) == 0 {
		return nil
	}
	usual := fence(valuesOf(c.data), max(s.Noise, s.stated))
	for i := range c.data {
		for _, r := range c.data[i].extremes {
			if r.value < usual.Lo || r.value > usual.Hi {
				list = append(list, r)
			}
		}
	}
	return slices.Compact(list)
}
