package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A request asks for the data of one column around the origin of a metric.
type request struct {
	metric
	pooling
	core   float64 // the radius within which the data matter most
	least  float64 // the neighbourhood's smallest radius
	count  int     // how many data are wanted
	focus  float64 // the power by which near ones are preferred
	banned *blacklist
	wary   bool                   // no solve will follow that could show a faulty sensor
	sees   func(x []float64) bool // nil if no wall is in the way
	last   choice                 // for the column before
	given  [][]datum              // unless nil, single readings of each column, which are taken as they are
}

// pooling is the part of a request that says how readings are averaged.
type pooling struct {
	column int
	scale  ColumnScale
	// average pools every reading. Otherwise the most informative are picked.
	average bool
	probing bool // the data are for finding the noise
}

// farthestUseful is the distance, in lengths, past which a sample tells nothing.
const farthestUseful = 6

// bracket returns a radius that takes in samples from before a site and from after it, or zero
// if none is called for. One dense snapshot would fill the ball, and leave the tile to extrapolate.
func (v *View) bracket(s *site) float64 {
	const farthest, ample = 1.2, 1.6 // lengths, and times the way to the next snapshot
	t, known := v.time, v.samples.Bounds()
	for r := s.core; r < farthest; r *= 1.15 {
		before, after := s.cube(r), s.cube(r)
		before.Hi[t], after.Lo[t] = s.cell.Lo[t], s.cell.Hi[t]
		if s.cell.Lo[t] > known.Lo[t] && v.samples.Count(before, 1) == 0 || s.cell.Hi[t] < known.Hi[t] && v.samples.Count(after, 1) == 0 {
			continue
		}
		if r > s.core {
			return ample * r
		}
		break
	}
	return 0
}

// gatherAll returns the data of every column.
func (w *worker) gatherAll(v *View, f *Frame, q request, banned []blacklist) [][]datum {
	exact := func(c int) bool {
		return !f.noisy && f.Columns[c].Noise == 0 && banned[c].isEmpty()
	}
	data := make([][]datum, v.columns)
	for c, scale := range f.Columns {
		q.column, q.banned, q.average = c, &banned[c], f.noisy
		q.scale = scale
		if q.given != nil {
			data[c] = slices.DeleteFunc(slices.Clone(q.given[c]), func(d datum) bool { return q.banned.holds(d.extremes[0]) })
			continue
		}
		// The choice among exact readings depends only on their places.
		if c > 0 && exact(c-1) && exact(c) && v.samples.Measured(c-1) == v.samples.Len() {
			data[c] = v.reread(data[c-1], c)
		}
		if data[c] == nil {
			data[c] = w.gather(v, &q)
		}
	}
	return data
}

// reread returns a column at the places of some data, or nil unless each place has one
// sample, which is exact in both.
func (v *View) reread(like []datum, column int) []datum {
	data := slices.Grow([]datum(nil), len(like))
	for i := range like {
		for r := range v.samples.In(tile.Box{Lo: like[i].at, Hi: like[i].at}) {
			data = append(data, v.datumOf(&r, column))
		}
		if len(data) != i+1 || math.IsNaN(data[i].value) || data[i].stated > 0 || like[i].stated > 0 {
			return nil
		}
		data[i].z = like[i].z
	}
	return data
}

// gather widens a ball until it holds enough distinct places, and returns their
// data, nearest first.
func (w *worker) gather(v *View, q *request) []datum {
	if v.samples.Measured(q.column) == 0 {
		return nil
	}
	const (
		surplus = 2   // places to pick from, for each that is kept
		corners = 1.8 // samples in a cube, for each in its ball
		enough  = 0.7 // share of the places
		// Beyond this many lengths fewer places will do, since far ones mislead.
		far    = 2
		closer = 0.25 // coarseness
	)
	places, most := q.count, q.count
	if !q.average {
		places = surplus * q.count
		most = places * 3 / 2
	}
	widest := min(q.farthest(v.extent()), q.core+farthestUseful) * 1.001
	radius := q.least
	for wanted := int(corners * float64(places)); v.samples.Count(q.cube(radius), wanted) < wanted && radius < widest; {
		radius *= 1.15
	}
	coarseness := 1.0
	if q.axes == 1 && !q.average { // or a line would have too few groups however wide it grew
		coarseness = 0.4
	}
	for {
		summed := w.collect(v, q, radius, coarseness)
		groups := w.cluster(q.axes, most, radius, q.core, coarseness)
		if float64(len(groups)) >= enough*float64(places)*min(1, square(far/radius)) || radius >= widest {
			if len(groups) < q.count { // there is room to look closer
				if summed {
					w.collect(v, q, radius, closer)
				}
				groups = w.cluster(q.axes, q.count, radius, q.core, closer)
			}
			w.candidates = slices.Grow(w.candidates[:0], len(groups))
			for _, g := range groups {
				w.candidates = append(w.candidates, q.summarise(g))
			}
			return w.pick(q, q.nearestFirst(w.candidates), radius)
		}
		radius *= min(1.05*math.Pow(float64(places)/float64(len(groups)+1), 1/float64(q.axes)), 2)
	}
}

// collect lists the readings within a radius, periodic images included. Where they are plentiful
// it lists summaries, which are fine enough for groups of some coarseness, and reports so.
func (w *worker) collect(v *View, q *request, radius, coarseness float64) (summed bool) {
	w.members = w.members[:0]
	for _, shift := range v.shifts {
		image := q.metric
		for a, s := range shift {
			image.origin[a] -= s
		}
		if box := image.cube(radius); v.samples.Count(box, plentiful) < plentiful {
			w.members = v.read(w.members, q, box, shift, radius)
			continue
		}
		d := v.depot(q)
		d.deliver(w, d.root, &order{q, shift, d.scaled(image.origin[:]), radius, coarseness})
		summed = true
	}
	if q.sees != nil {
		w.members = slices.DeleteFunc(w.members, func(m member) bool { return !q.sees(m.at[:q.axes]) })
	}
	return summed
}

// read appends the readings in a box that a shift brings within a radius.
func (v *View) read(members []member, q *request, box tile.Box, shift tile.Point, radius float64) []member {
	for r := range v.samples.In(box) {
		var m member
		for a, x := range r.At {
			m.at[a] = x + shift[a]
		}
		m.value, m.z = r.Values[q.column], q.scaled(m.at[:])
		if math.IsNaN(m.value) || norm(m.z) > radius || q.banned.holds(m.reading) {
			continue
		}
		if m.stated = v.statedVariance(&r, q.column); q.average { // only noisy sensors are given offsets
			m.site = v.site(&r)
		}
		members = append(members, m)
	}
	return members
}
