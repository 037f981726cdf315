package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

func compareMembers(a, b member) int {
	for k, x := range a.at {
		if x != b.at[k] {
			return cmp.Compare(x, b.at[k])
		}
	}
	return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.stated, b.stated), cmp.Compare(a.site, b.site))
}

// errors returns the two parts of a member's variance, as a datum has them.
func (m *member) errors() (stated, share float64) {
	switch {
	case m.mean != nil:
		return m.mean.stated, m.mean.share
	case m.stated == unstated:
		return 0, 1
	}
	return m.stated, 0
}

// extremes returns the lowest and the highest reading behind a member.
func (m *member) extremes() [2]reading {
	if m.mean != nil {
		return m.mean.extremes
	}
	return [2]reading{m.reading, m.reading}
}

// shifted returns a periodic image of m, all but its z.
func (m member) shifted(by tile.Point) member {
	if m.mean != nil && by != (tile.Point{}) {
		m.mean = new(*m.mean)
	}
	for a, s := range by {
		if m.at[a] += s; m.mean != nil && s != 0 {
			m.mean.at[a] += s
			m.mean.extremes[0].at[a] += s
			m.mean.extremes[1].at[a] += s
		}
	}
	return m
}

// variance returns that of a single reading.
func (q *request) variance(m *member) float64 {
	if m.stated == unstated {
		return square(q.scale.Noise)
	}
	return m.stated
}

// summarise returns the datum that stands for a group.
func (q *request) summarise(g group) datum { return new(q.merge(g)).datum() }

func (m *member) datum() datum {
	if m.mean != nil {
		return *m.mean
	}
	d := datum{at: m.at, value: m.value, site: m.site, extremes: m.extremes()}
	d.stated, d.share = m.errors()
	return d
}

// merge averages a group's members around the best placed of its most precise ones, as far
// out as the field's curvature stays below the noise. For exact data that is only the readings
// at the very same point.
func (q *request) merge(g group) member {
	if len(g.members) == 1 {
		return g.members[0]
	}
	choice, nearest := &g.members[0], distance(g.members[0].z, g.middle)
	for i := range g.members {
		m := &g.members[i]
		if dv, out := q.variance(m)-q.variance(choice), distance(m.z, g.middle); dv < 0 ||
			dv == 0 && (out < nearest || out == nearest && compareMembers(*m, *choice) < 0) {
			choice, nearest = m, out
		}
	}
	best, precise := *choice, q.variance(choice)
	const generous = 1.5 // since the patch corrects a mean for its curvature
	reach := generous * math.Cbrt(math.Sqrt(precise)/q.scale.Spread)
	if q.probing { // a probe does not, and would take the curvature for noise
		reach = math.Sqrt(math.Sqrt(precise) / q.scale.Spread)
	}
	apart := q.scale.Offset > 0 // so the readings of two sensors are not pooled
	pooled := g.members[:moveToFront(g.members, func(m *member) bool {
		return distance(m.z, best.z) <= reach && (!apart || m.site == best.site) && (precise > 0 || q.variance(m) == 0)
	})]
	if len(pooled) > 1 {
		tame := withoutSpikes(pooled, math.Sqrt(precise))
		best.mean = q.mean(tame, precise)
		best.mean.sifted = best.mean.sifted || len(tame) < len(pooled)
		best.mean.site = best.site
		best.reading, best.z = reading{best.mean.at, best.mean.value}, q.scaled(best.mean.at[:])
	}
	return best
}

// withoutSpikes leaves out the members that are far outside the quartiles of the rest. Among many
// readings there are more wild ones than a tile could try one by one. A true one is no loss, since
// the mean of the others still holds where they are.
func withoutSpikes(members []member, noise float64) []member {
	const fewest = 8
	if len(members) < fewest || noise == 0 {
		return members
	}
	values := make([]float64, len(members))
	for i := range members {
		values[i] = members[i].value
	}
	usual := fence(values, noise)
	return members[:moveToFront(members, func(m *member) bool { return usual.Lo <= m.value && m.value <= usual.Hi })]
}

// fence returns Tukey's outer fence around some values, widened for their noise. It sorts them.
func fence(values []float64, noise float64) pde.Interval {
	const widths, sigmas = 3, 8
	slices.Sort(values)
	low, high := values[len(values)/4], values[len(values)-1-len(values)/4]
	margin := widths*(high-low) + sigmas*noise
	return pde.Interval{Lo: low - margin, Hi: high + margin}
}

// mean weighs some members by their precision, given the variance of the best reading.
func (q *request) mean(pooled []member, precise float64) *datum {
	slices.SortFunc(pooled, compareMembers) // so that rounding does not depend on the order of arrival
	first, weights, total := &pooled[0], make([]float64, len(pooled)), 0.0
	for i := range pooled {
		if weights[i] = 1; precise > 0 {
			stated, share := pooled[i].errors()
			weights[i] = precise / (stated + share*square(q.scale.Noise))
		}
		total += weights[i]
	}
	d := &datum{at: first.at, extremes: first.extremes()}
	var mean tile.Point
	for i := range pooled {
		m := &pooled[i]
		weights[i] /= total
		d.value += weights[i] * (m.value - first.value)
		for a := range q.axes {
			mean[a] += weights[i] * (m.at[a] - d.at[a])
		}
		stated, share := m.errors()
		d.stated, d.share = d.stated+square(weights[i])*stated, d.share+square(weights[i])*share
	}
	d.value += first.value
	var scatter [len(mean)]tile.Point
	for i := range pooled {
		m := &pooled[i]
		for a := range q.axes {
			for b := range q.axes {
				scatter[a][b] += weights[i] * (m.at[a] - d.at[a] - mean[a]) * (m.at[b] - d.at[b] - mean[b])
				if m.mean != nil && m.mean.scatter != nil {
					scatter[a][b] += weights[i] * m.mean.scatter[a][b]
				}
			}
		}
		d.sifted = d.sifted || m.mean != nil && m.mean.sifted
		own := m.extremes()
		if own[0].value < d.extremes[0].value {
			d.extremes[0] = own[0]
		}
		if own[1].value > d.extremes[1].value {
			d.extremes[1] = own[1]
		}
		if precise == 0 { // readings that should agree: what they disagree by is noise
			d.stated += square(weights[i] * (m.value - d.value))
		}
	}
	if scatter != [len(mean)]tile.Point{} {
		d.scatter = new(scatter)
	}
	for a := range q.axes {
		d.at[a] += mean[a]
	}
	return d
}
