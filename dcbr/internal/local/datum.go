package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A datum is one reading of one column, or the mean of some close together.
type datum struct {
	at    tile.Point
	z     tile.Point // the same in the metric of its neighbourhood
	value float64
	// The variance of its error is stated, plus share times the column's own noise.
	stated, share float64
	site          uint64 // data with the same site may share an offset

	// scatter is the covariance of the averaged readings' positions, or nil.
	scatter *[len(tile.Point{})]tile.Point
	// extremes are the lowest and highest readings behind it, which may be wild.
	extremes [2]reading
	sifted   bool // some were left out as spikes
}

// holdsValue reports whether one of the extremes has a value.
func (d *datum) holdsValue(value float64) bool {
	return d.extremes[0].value == value || d.extremes[1].value == value
}

type reading struct {
	at    tile.Point
	value float64
}

// A member is a reading in a neighbourhood, or the mean of some.
type member struct {
	reading
	z      tile.Point
	stated float64 // the variance, or unstated
	site   uint64
	mean   *datum // nil for a reading; otherwise stated is that of its best reading
}

const unstated = -1

// dataOf returns a column of some samples, one datum each.
func (m *Method) dataOf(near []sample.Neighbor, column int) []datum {
	data := make([]datum, len(near))
	for i := range near {
		data[i] = m.datumOf(&near[i].Reading, column)
	}
	return data
}

func (m *Method) datumOf(s *sample.Reading, column int) datum {
	alone := member{at: tile.PointOf(s.At), value: s.Values[column], stated: m.statedVariance(s, column)}
	return alone.datum()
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

// nearestFirst places the data in the metric, and sorts them where they are.
func (m *metric) nearestFirst(data []datum) []datum {
	type ranked struct {
		distance float64
		from     int
	}
	order := make([]ranked, len(data))
	for i := range data {
		data[i].z = m.scaled(data[i].at[:])
		order[i] = ranked{norm(data[i].z), i}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		switch {
		case a.distance < b.distance:
			return -1
		case a.distance > b.distance:
			return 1
		}
		return slices.Compare(data[a.from].at[:], data[b.from].at[:])
	})
	// A datum is large, so each moves only once, along the cycles of the order.
	for start := range order {
		first, i := data[start], start
		for order[i].from != start {
			data[i], order[i].from, i = data[order[i].from], i, order[i].from
		}
		data[i], order[i].from = first, i
	}
	return data
}

func valuesOf(data []datum) []float64 {
	values := make([]float64, len(data))
	for i := range data {
		values[i] = data[i].value
	}
	return values
}

func positions(data []datum) []tile.Point {
	points := make([]tile.Point, len(data))
	for i := range data {
		points[i] = data[i].at
	}
	return points
}
