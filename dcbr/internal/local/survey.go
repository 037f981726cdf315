package local

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// survey looks at the samples nearest to evenly spread points. It notes the range
// of each column, and returns places to probe: by turns, where the values stand
// out and anywhere at all.
func (f *Frame) survey(v *View) (centres []tile.Point) {
	const points, probes = 96, 8
	bounds := v.samples.Bounds()
	places, deviation := make([]tile.Point, points), make([]float64, points)
	densest := 0 // readings of the column whose samples give the places
	for c := range f.Columns {
		scale := &f.Columns[c]
		if scale.Spread = 1; v.samples.Measured(c) == 0 {
			continue
		}
		values, stated := make([]float64, points), make([]float64, points)
		for i, s := range f.spreadSamples(v, c, points) {
			if values[i] = s.Values[c]; v.samples.Measured(c) >= densest {
				places[i] = tile.PointOf(s.At)
			}
			stated[i] = math.Sqrt(max(v.statedVariance(&s.Reading, c), 0))
		}
		densest = max(densest, v.samples.Measured(c))
		sorted := slices.Sorted(slices.Values(values))
		scale.span, scale.stated = usualRange(values), stat.Mean(stated, nil)
		scale.Spread = cmp.Or(scale.high-scale.low, sorted[points-1]-sorted[0], math.Abs(scale.high), 1)
		for i, value := range values {
			deviation[i] += math.Abs(value-sorted[points/2]) / scale.Spread
		}
	}
	if v.samples.Len() <= v.fitted {
		return []tile.Point{bounds.At(tile.Point{0.011, 0.017, 0.023, 0.029})}
	}
	ranked := make([]int, points)
	for i := range ranked {
		ranked[i] = i
	}
	// Values that agree to rounding must rank alike in any units.
	slices.SortStableFunc(ranked, func(i, j int) int { return cmp.Compare(float32(deviation[j]), float32(deviation[i])) })
	for k := range probes {
		i := k / 2
		if k%2 == 0 {
			i = ranked[2*k]
		}
		// Just off the sample, so that a grid's distances do not tie.
		centre, nudge := places[i], spreadPoint(k, v.axes)
		for a := range v.axes {
			centre[a] += 1e-3 * nudge[a] * bounds.Width(a) / math.Pow(float64(v.samples.Len()), 1/float64(v.axes))
		}
		centres = append(centres, centre)
	}
	return centres
}

// spreadSamples returns the samples of a column that are nearest to evenly spread points. It passes over a value
// that stands for a failure, such as -9999, which can be so common that it would set the usual range.
func (f *Frame) spreadSamples(v *View, column, count int) []sample.Neighbor {
	const mostCodes = 3
	var codes []float64
	for bounds := v.samples.Bounds(); ; {
		var found, near []sample.Neighbor
		for i := range count {
			x := bounds.At(spreadPoint(i, v.axes))
			near = v.samples.Nearest(near, x[:v.axes], f.Lengths[:v.axes], 1, func(r sample.Reading) bool {
				return !math.IsNaN(r.Values[column]) && !slices.Contains(codes, r.Values[column])
			})
			found = append(found, near[0])
		}
		code, ok := f.findCode(v, column, found)
		if codes = append(codes, code); !ok || len(codes) > mostCodes {
			return found
		}
	}
}

// findCode returns an extreme value that is repeated among some samples, and is gross beside the others. So is
// the plateau behind a front, but that is in one piece, and is not so very far out with nothing on the way.
func (f *Frame) findCode(v *View, column int, samples []sample.Neighbor) (code float64, found bool) {
	const veryFar = 100 // widths of the usual range
	values := valuesOf(v.dataOf(samples, column))
	for _, code := range sample.RepeatedExtremes(values, len(values)/20) {
		others := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value == code })
		if 2*len(others) < len(values) {
			continue
		}
		usual := usualRange(others)
		if inner := middleOf(others, 4); inner.high > inner.low {
			usual = span{max(usual.low, 2*inner.low-inner.high), min(usual.high, 2*inner.high-inner.low)} // there may be another code
		}
		if usual.isGross(code) && (f.isScattered(v, column, code, samples) ||
			math.Abs(code-usual.low) > veryFar*(usual.high-usual.low) && !v.leadsTo(column, usual.low, code)) {
			return code, true
		}
	}
	return 0, false
}

// isScattered reports whether a good share of the samples that hold a value have another at the next place.
func (f *Frame) isScattered(v *View, column int, value float64, samples []sample.Neighbor) bool {
	holders, alone := 0, 0
	for _, s := range samples {
		if s.Values[column] != value {
			continue
		}
		holders++
		for _, next := range v.samples.Nearest(nil, s.At, f.Lengths[:v.axes], 1, func(r sample.Reading) bool {
			return !math.IsNaN(r.Values[column]) && !v.samePlace(r.At, s.At)
		}) {
			if next.Values[column] != value {
				alone++
			}
		}
	}
	return 2*alone > holders
}

// leadsTo reports whether some value of a column lies well on the way from one to another.
func (v *View) leadsTo(column int, from, to float64) bool {
	for r := range v.samples.All() {
		if way := (r.Values[column] - from) / (to - from); way > 0.5 && way < 1 {
			return true
		}
	}
	return false
}

// samePlace reports whether two points differ only in time. If that is the only axis, it is their place.
func (m *Method) samePlace(x, y []float64) bool {
	for a := range x {
		if x[a] != y[a] && (a != m.time || m.axes == 1) {
			return false
		}
	}
	return true
}

// A span is where most of some values lie.
type span struct{ low, high float64 }

func usualRange(values []float64) span { return middleOf(values, 10) }

// middleOf leaves out one in so many values at each end.
func middleOf(values []float64, parts int) span {
	sorted := slices.Sorted(slices.Values(values))
	return span{sorted[len(sorted)/parts], sorted[len(sorted)-1-len(sorted)/parts]}
}

// isGross reports whether a value is far outside.
func (s span) isGross(value float64) bool {
	const widths = 10
	margin := widths * (s.high - s.low)
	return margin > 0 && (value < s.low-margin || value > s.high+margin)
}
