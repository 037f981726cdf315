package sample

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A Neighbor is a reading and its squared, scaled distance from a point.
type Neighbor struct {
	Reading
	Distance2 float64
}

// Nearest appends to found[:0] the k readings nearest to x, nearest first, with
// distance along axis a counted in units of lengths[a]. Ties go by [Compare].
// Unless it is nil, accept says which readings may be returned.
func (s *Set) Nearest(found []Neighbor, x, lengths []float64, k int, accept func(Reading) bool) []Neighbor {
	var storage [64]candidate
	q := search{x: x, k: k, accept: accept, radius2: math.Inf(1)}
	for a, l := range lengths {
		q.weights[a] = 1 / l
	}
	best := storage[:0]
	for _, g := range s.segments {
		best = q.descend(best, g, 0, 0, g.size())
	}
	found = found[:0]
	for _, c := range best {
		found = append(found, Neighbor{c.segment.reading(c.row), c.distance2})
	}
	return found
}

type search struct {
	x       []float64
	weights tile.Point
	k       int
	accept  func(Reading) bool
	radius2 float64
}

type candidate struct {
	segment   *segment
	row       int
	distance2 float64
}

func (c candidate) before(d candidate) bool {
	if c.distance2 != d.distance2 {
		return c.distance2 < d.distance2
	}
	return Compare(c.segment.reading(c.row), d.segment.reading(d.row)) < 0
}

// gap returns the squared distance to a box.
func (q *search) gap(box *tile.Box) (sum float64) {
	for a, v := range q.x {
		if d := (box.Lo[a] - v) * q.weights[a]; d > 0 {
			sum += d * d
		} else if d := (v - box.Hi[a]) * q.weights[a]; d > 0 {
			sum += d * d
		}
	}
	return sum
}

func (q *search) descend(best []candidate, g *segment, node, from, to int) []candidate {
	if to-from > leafRows {
		middle := (from + to) / 2
		near, far := [3]int{2*node + 1, from, middle}, [3]int{2*node + 2, middle, to}
		nearGap, farGap := q.gap(&g.boxes[near[0]]), q.gap(&g.boxes[far[0]])
		if farGap < nearGap {
			near, far, nearGap, farGap = far, near, farGap, nearGap
		}
		if nearGap <= q.radius2 {
			best = q.descend(best, g, near[0], near[1], near[2])
		}
		if farGap <= q.radius2 {
			best = q.descend(best, g, far[0], far[1], far[2])
		}
		return best
	}
	for i := from; i < to; i++ {
		c := candidate{segment: g, row: i}
		for a, v := range g.at(i) {
			d := (v - q.x[a]) * q.weights[a]
			c.distance2 += d * d
		}
		if c.distance2 > q.radius2 || !g.alive(i) || q.accept != nil && !q.accept(g.reading(i)) {
			continue
		}
		place := len(best)
		for place > 0 && c.before(best[place-1]) {
			place--
		}
		if best = slices.Insert(best, place, c); len(best) >= q.k {
			best = best[:q.k]
			q.radius2 = best[q.k-1].distance2
		}
	}
	return best
}
