package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// scanned is the most samples that a probe looks at.
const scanned = 1 << 14

func (v *View) probeRequest(m metric) request {
	return request{metric: m, count: min(v.fitted, 64), least: 1e-4, core: inf, focus: v.focus, probing: true, wary: true}
}

// probe fits a prior, noise included, around a centre. A wide probe spans a good
// part of a length even where the samples are dense, or it might see only noise.
func (w *worker) probe(v *View, f *Frame, centre tile.Point, wide bool) *prior {
	q := v.probeRequest(metric{v.axes, centre, f.Lengths})
	span := 0.4
	if f.noisy {
		span = 1 // or one fast sensor would fill it
	}
	for wide && q.least < span && v.samples.Count(q.cube(2*q.least), scanned) < scanned {
		q.least *= 2
	}
	if v.axes == 4 {
		q.count = v.fitted
	}
	p := w.probeFrom(v, f, q, f.Lengths)

	const much, clearly = 0.05, 16 // a share of the variance, and a ratio of variances
	c := slices.IndexFunc(p.columns, func(c columnPrior) bool {
		return c.variances[noise].value > much*min(c.trend.variance, c.variances[signal].value)
	})
	if c < 0 {
		return p
	}
	// Waves far shorter than the lengths look like noise, as does the curvature of a tiny
	// neighbourhood, and a search from there is stuck. But only noise makes the very
	// nearest samples fail to predict each other.
	if q.given = v.nearestData(q); !isRounded(q.given[c]) {
		closer := w.probeFrom(v, f, q, shortLengths(f.Lengths, q.given[c]))
		if clearly*closer.columns[c].miss < p.columns[c].variances[noise].value {
			return closer
		}
	}
	if !slices.ContainsFunc(p.columns, func(c columnPrior) bool { return c.variances[signal].value > c.variances[noise].value }) {
		// Lengths that were fitted to noise alone mean nothing. The field varies more slowly.
		for a := range v.axes {
			p.lengths[a].value = min(math.Sqrt2*f.Lengths[a], p.lengths[a].most)
		}
	}
	return p
}

// nearestData returns the samples of each column that are nearest to a request's origin.
func (v *View) nearestData(q request) [][]datum {
	data := make([][]datum, v.columns)
	for c := range data {
		data[c] = v.dataOf(v.samples.Nearest(nil, q.origin[:v.axes], q.lengths[:v.axes], q.count, measures(c)), c)
	}
	return data
}

// isRounded reports whether most values are repeats. Such an error is noise even
// though neighbours share it.
func isRounded(data []datum) bool {
	values := map[float64]bool{}
	for i := range data {
		values[data[i].value] = true
	}
	return 2*len(values) < len(data)
}

// shortLengths limits each length to a third of the room that the data take up along
// its axis, not counting any wide gaps.
func shortLengths(lengths tile.Point, data []datum) tile.Point {
	for a, l := range lengths {
		var along, gaps []float64
		for i := range data {
			along = append(along, data[i].at[a])
		}
		slices.Sort(along)
		along = slices.Compact(along)
		for i := 1; i < len(along); i++ {
			gaps = append(gaps, along[i]-along[i-1])
		}
		if gaps != nil {
			lengths[a] = min(l, median(gaps)*float64(len(along))/3)
		}
	}
	return lengths
}

// probeFrom is one search of a probe, from the given lengths.
func (w *worker) probeFrom(v *View, f *Frame, q request, lengths tile.Point) *prior {
	const vague, steps = 2, 10
	bounds, p := v.samples.Bounds(), f.newPrior(v, q.origin, vague)
	for a := range v.axes {
		if p.lengths[a] = believe(lengths[a], vague, lengths[a]/100, longestLength*bounds.Width(a)); bounds.Width(a) == 0 {
			p.lengths[a] = believe(lengths[a], 0, lengths[a], lengths[a])
		}
	}
	w.study(v, f, p, q, w.gatherAll(v, f, q, p.banned), steps, (*columnPrior).suspectNoise)
	return p
}

// suspectNoise starts a search for noise well below the signal, from where it may go either way.
// It does so even if the readings state theirs: with nothing to take up what the first
// lengths miss, the search would make the signal so large that the nugget does.
func (c *columnPrior) suspectNoise() {
	const start, undecided = 1e-4, 20
	if len(c.data) == 0 {
		return
	}
	if !slices.ContainsFunc(c.data, func(d datum) bool { return d.share > 0 }) {
		c.stated, c.data = true, slices.Clone(c.data)
		for i := range c.data {
			c.data[i].share = 1
		}
	}
	c.variances[noise] = believe(start*c.variances[signal].value, undecided, 0, math.Inf(1))
}
