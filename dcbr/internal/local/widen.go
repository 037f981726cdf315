package local

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// wideReach is how far a widened probe looks, in lengths.
const wideReach = 2

// widen repeats a probe over ever more room, until it has enough. Among very dense
// samples a probe sees only a speck of the field, and finds lengths to match.
func (w *worker) widen(v *View, f *Frame, p *prior) *prior {
	q, narrow := v.probeRequest(p.metric()), p
	for whole := false; !whole && !f.roomy(p); {
		q.given = v.spreadData(q)
		wider := w.probeFrom(v, f, q, q.lengths)
		if !f.keepsUp(wider, narrow) {
			break
		}
		if wider.meanLength() > p.meanLength() {
			p = wider
		}
		// The room grows even while slight noise hides the curvature from the fit.
		whole = !(q.farthest(v.samples.Bounds()) > wideReach)
		for a, l := range wider.lengths[:v.axes] {
			q.lengths[a] = max(l.value, 2*q.lengths[a])
		}
	}
	return p
}

// resolves reports whether a probe's data predict each other to many digits.
func (f *Frame) resolves(p *prior) bool {
	for c, scale := range f.Columns {
		if p.columns[c].miss > square(averagingNoise*scale.Spread) {
			return false
		}
	}
	return true
}

// keepsUp reports whether a wider probe resolves its data, or misses them by little more than
// the noise that a narrow one found.
func (f *Frame) keepsUp(wider, narrow *prior) bool {
	const slightly = 4 // a ratio of variances
	for c, scale := range f.Columns {
		if wider.columns[c].miss > max(square(averagingNoise*scale.Spread), slightly*narrow.columns[c].noiseFound()) {
			return false
		}
	}
	return true
}

// roomy reports whether a probe saw a fair part of some column's range, or as much as it can
// resolve. Mild noise is no excuse: it hides the curvature of a speck, and more room brings that out.
func (f *Frame) roomy(p *prior) bool {
	const fair, mild = 0.3, 0.06 // shares of the spread
	const clear = 20             // times the noise
	for c, scale := range f.Columns {
		column := &p.columns[c]
		size, noise := column.variances[signal].value, column.noiseFound()
		masked := size <= square(clear)*noise && noise <= square(mild*scale.Spread)
		if size > square(fair*scale.Spread) || column.miss > square(averagingNoise*scale.Spread) && !masked {
			return true
		}
	}
	return false
}

// meanLength returns the geometric mean of the lengths.
func (p *prior) meanLength() float64 {
	logs := 0.0
	for _, l := range p.lengths[:p.axes] {
		logs += math.Log(l.value)
	}
	return math.Exp(logs / float64(p.axes))
}

// spreadData returns, for each column, the samples nearest to points that are spread
// around a request's origin.
func (v *View) spreadData(q request) [][]datum {
	box, data := q.cube(wideReach).Intersect(v.samples.Bounds()), make([][]datum, v.columns)
	for c := range data {
		var picked []sample.Neighbor
		seen := map[tile.Point]bool{}
		for i := range q.count {
			x := box.At(spreadPoint(i, v.axes))
			for _, n := range v.samples.Nearest(nil, x[:v.axes], q.lengths[:v.axes], 1, measures(c)) {
				if at := tile.PointOf(n.At); !seen[at] {
					seen[at], picked = true, append(picked, n)
				}
			}
		}
		data[c] = q.nearestFirst(v.dataOf(picked, c))
	}
	return data
}

func measures(column int) func(sample.Reading) bool {
	return func(r sample.Reading) bool { return !math.IsNaN(r.Values[column]) }
}
