package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/taylor"
)

// study fits p to the data that were gathered for q, and gathers them again without
// any readings or sensors that prove wild, which it adds to p's blacklists. Unless nil, adjust
// may change a column's beliefs before the fit.
func (w *worker) study(v *View, f *Frame, p *prior, q request, data [][]datum, iterations int, adjust func(*columnPrior)) {
	const rounds = 12
	start, few, pardoned := p.lengths, v.fitted, make([]bool, v.columns)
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
		if w.fit(p, few, iterations); round == rounds {
			return
		}
		changed := false
		for c := range p.columns {
			changed = !pardoned[c] && w.banWild(v, f, p, c) || changed
		}
		for c := 0; c < v.columns && !changed; c++ {
			if !pardoned[c] && w.pardon(v, f, p, q, c) {
				pardoned[c], changed = true, true
			}
		}
		if !changed && !w.banOdd(v, f, p, q.wary) {
			return
		}
		data = w.gatherAll(v, f, q, p.banned)
	}
}

// banWild bans the suspects among a column's data that prove wild, and reports whether any did.
func (w *worker) banWild(v *View, f *Frame, p *prior, column int) (found bool) {
	scale, banned, data := &f.Columns[column], &p.banned[column], p.columns[column].data
	suspects := scale.suspects(&p.columns[column])
	if len(banned.readings) > 0 { // where there is one, there may be many
		suspects = append(suspects, scale.outliers(&p.columns[column])...)
	}
	for _, suspect := range suspects {
		if !banned.holds(suspect) && w.isWild(v, f, column, suspect, banned.standardFor(data)) {
			banned.add(suspect, scale, data)
			found = true
		}
	}
	return found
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
