package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

func compareMembers(a, b member) int {
	if a.at != b.at {
		return slices.Compare(a.at[:], b.at[:])
	}
	return slices.Compare([]float64{a.value, a.stated, float64(a.site)}, []float64{b.value, b.stated, float64(b.site)})
}

// summarise averages a group's readings around the best placed of its most
// precise ones, as far out as the field's curvature stays below the noise. For
// exact data that is only the readings at the very same point.
func (q *request) summarise(g group) datum {
	variance := func(m *member) float64 {
		if m.stated == unstated {
			return q.noise
		}
		return m.stated
	}
	best := &g.members[0]
	for i := range g.members[1:] {
		m := &g.members[i+1]
		if dv, dr := variance(m)-variance(best), distance(m.z, g.middle)-distance(best.z, g.middle); dv < 0 ||
			dv == 0 && (dr < 0 || dr == 0 && compareMembers(*m, *best) < 0) {
			best = m
		}
	}
	d := datum{at: best.at, site: best.site, extremes: [2]reading{best.reading, best.reading}}
	centre, precise, base, pooled := best.z, variance(best), best.value, g.members[:0]
	if len(g.members) > 1 {
		const generous = 1.5 // since the patch corrects a mean for its curvature
		reach := generous * math.Cbrt(math.Sqrt(precise)/q.spread)
		if q.probing { // a probe does not, and would take the curvature for noise
			reach = math.Sqrt(math.Sqrt(precise) / q.spread)
		}
		pooled = slices.DeleteFunc(g.members, func(m member) bool {
			return distance(m.z, centre) > reach || q.apart && m.site != d.site || precise == 0 && variance(&m) > 0
		})
	}
	if len(pooled) < 2 {
		d.value, d.stated = base, precise
		if g.members[0].stated == unstated {
			d.stated, d.share = 0, 1
		}
		return d
	}

	slices.SortFunc(pooled, compareMembers) // so that rounding does not depend on the order of arrival
	weights, total := make([]float64, len(pooled)), 0.0
	for i := range pooled {
		if weights[i] = 1; precise > 0 {
			weights[i] = precise / variance(&pooled[i])
		}
		total += weights[i]
	}
	var mean tile.Point
	var shift float64
	for i, m := range pooled {
		weights[i] /= total
		shift += weights[i] * (m.value - base)
		for a := range q.axes {
			mean[a] += weights[i] * (m.at[a] - d.at[a])
		}
		if m.stated == unstated {
			d.share += square(weights[i])
		} else {
			d.stated += square(weights[i]) * m.stated
		}
	}
	d.value = base + shift
	var scatter [len(mean)]tile.Point
	for i, m := range pooled {
		for a := range q.axes {
			for b := range q.axes {
				scatter[a][b] += weights[i] * (m.at[a] - d.at[a] - mean[a]) * (m.at[b] - d.at[b] - mean[b])
			}
		}
		if m.value < d.extremes[0].value {
			d.extremes[0] = m.reading
		} else if m.value > d.extremes[1].value {
			d.extremes[1] = m.reading
		}
		if precise == 0 { // readings that should agree: what they disagree by is noise
			d.stated += square(weights[i] * (m.value - d.value))
		}
	}
	if scatter != [len(mean)]tile.Point{} {
		d.scatter = &scatter
	}
	for a := range q.axes {
		d.at[a] += mean[a]
	}
	return d
}
