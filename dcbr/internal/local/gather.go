package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A datum is one reading of one column, or the mean of some close together.
type datum struct {
	at    tile.Point
	value float64
	// The variance of its error is stated, plus share times the column's own noise.
	stated, share float64
	site          uint64 // data with the same site may share an offset

	// scatter is the covariance of the averaged readings' positions, or nil.
	scatter *[len(tile.Point{})]tile.Point
	// extremes are the lowest and highest readings behind it, which may be wild.
	extremes [2]reading
}

type reading struct {
	at    tile.Point
	value float64
}

// A member is a reading in a neighbourhood.
type member struct {
	reading
	z      tile.Point
	stated float64 // the variance, or unstated
	site   uint64
}

const unstated = -1

// A request asks for the data of one column around the origin of a metric.
type request struct {
	metric
	column int
	core   float64 // the radius within which the data matter most
	least  float64 // the neighbourhood's smallest radius
	noise  float64 // the variance of a reading that states none, as far as it is known
	spread float64 // of the column's values
	count  int     // how many data are wanted
	focus  float64 // the power by which near ones are preferred
	// average pools every reading. Otherwise the most informative are picked.
	average bool
	banned  *blacklist
	sees    func(x []float64) bool // nil if no wall is in the way
}

// farthestUseful is the distance, in lengths, past which a sample tells nothing.
const farthestUseful = 6

// gatherAll returns the data of every column.
func (w *worker) gatherAll(v *View, f *Frame, q request, banned []blacklist) [][]datum {
	data := make([][]datum, v.columns)
	for c, scale := range f.Columns {
		q.column, q.banned, q.average = c, &banned[c], f.noisy
		q.noise, q.spread = square(scale.Noise), scale.Spread
		data[c] = w.gather(v, &q)
	}
	return data
}

// gather widens a ball until it holds enough distinct places, and returns their
// data, nearest first.
func (w *worker) gather(v *View, q *request) []datum {
	if v.samples.Measured(q.column) == 0 {
		return nil
	}
	var (
		surplus = 2.5 // places to pick from, for each that is kept
		corners = 1.8 // samples in a cube, for each in its ball
		enough  = 0.7 // share of the places
		// Beyond this many lengths fewer places will do, since far ones mislead.
		far = 2.0
	)
	places, most := q.count, q.count
	if !q.average {
		places = int(surplus * float64(q.count))
		most = places * 3 / 2
	}
	widest := min(q.farthest(v.extent()), q.core+farthestUseful) * 1.001
	radius := q.least
	for wanted := int(corners * float64(places)); v.samples.Count(q.cube(radius), wanted) < wanted && radius < widest; {
		radius *= 1.15
	}
	for {
		w.collect(v, q, radius)
		groups := cluster(w.members, q.axes, most, radius, q.core, 1)
		if float64(len(groups)) >= enough*float64(places)*min(1, square(far/radius)) || radius >= widest {
			if len(groups) < q.count { // there is room to look closer
				groups = cluster(w.members, q.axes, q.count, radius, q.core, 0.25)
			}
			data := make([]datum, len(groups))
			for i, g := range groups {
				data[i] = q.summarise(g)
			}
			if len(data) > q.count {
				data = w.pick(q, data, radius)
			}
			return q.nearestFirst(data)
		}
		radius *= min(1.05*math.Pow(float64(places)/float64(len(groups)+1), 1/float64(q.axes)), 2)
	}
}

// collect lists the readings within a radius, periodic images included.
func (w *worker) collect(v *View, q *request, radius float64) {
	w.members = w.members[:0]
	for _, shift := range v.shifts {
		box := q.cube(radius)
		for a, s := range shift {
			box.Lo[a], box.Hi[a] = box.Lo[a]-s, box.Hi[a]-s
		}
		for r := range v.samples.In(box) {
			var m member
			for a, x := range r.At {
				m.at[a] = x + shift[a]
			}
			m.value, m.z = r.Values[q.column], q.scaled(m.at[:])
			if math.IsNaN(m.value) || norm(m.z) > radius || q.banned.holds(m.reading) || q.sees != nil && !q.sees(m.at[:q.axes]) {
				continue
			}
			if m.stated = v.statedVariance(&r, q.column); q.average { // only noisy sensors are given offsets
				m.site = v.site(&r)
			}
			w.members = append(w.members, m)
		}
	}
}

// statedVariance returns what the reading or the options say of its noise.
func (m *Method) statedVariance(r *sample.Reading, column int) float64 {
	std := r.StdOf(column)
	if std == 0 {
		std = m.noise[column]
	}
	if std == 0 {
		return unstated
	}
	return square(std)
}

// site identifies a reading's sensor: by its source, or else by its place.
func (m *Method) site(r *sample.Reading) uint64 {
	var h digest
	if r.Source != "" {
		h.text(r.Source)
		return uint64(h)
	}
	for a, x := range r.At {
		if a != m.time {
			h.number(x)
		}
	}
	return uint64(h)
}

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
		reach := 1.5 * math.Cbrt(math.Sqrt(precise)/q.spread)
		pooled = slices.DeleteFunc(g.members, func(m member) bool {
			return distance(m.z, centre) > reach || precise == 0 && variance(&m) > 0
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

func (m *metric) nearestFirst(data []datum) []datum {
	type ranked struct {
		distance float64
		datum    *datum
	}
	order := make([]ranked, len(data))
	for i := range data {
		order[i] = ranked{norm(m.scaled(data[i].at[:])), &data[i]}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		switch {
		case a.distance < b.distance:
			return -1
		case a.distance > b.distance:
			return 1
		}
		return slices.Compare(a.datum.at[:], b.datum.at[:])
	})
	sorted := make([]datum, len(data))
	for i, r := range order {
		sorted[i] = *r.datum
	}
	return sorted
}

func positions(data []datum) []tile.Point {
	points := make([]tile.Point, len(data))
	for i := range data {
		points[i] = data[i].at
	}
	return points
}
