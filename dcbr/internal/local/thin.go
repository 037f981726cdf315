package local

import (
	"container/heap"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// A group is readings that lie close together.
type group struct {
	members []member
	middle  tile.Point
	axis    int     // on which it is widest
	excess  float64 // its width over the width that its place allows
}

// offCentre keeps cuts and choices away from the ties that regular grids have.
const offCentre = 0.4871

// cluster splits w's members into at most the given number of groups, the widest
// first. Groups may be wider the farther out they are, and stop at a fraction of
// the radius, so that a dense cluster or one sensor's history cannot crowd out
// the rest. Coarseness scales the widths.
func (w *worker) cluster(axes, most int, radius, core, coarseness float64) []group {
	if len(w.members) == 0 {
		return nil
	}
	newGroup := func(members []member) group {
		g := group{members: members, middle: members[0].z}
		if len(members) == 1 {
			return g
		}
		widest := 0.0
		for a := range axes {
			lo, hi := g.middle[a], g.middle[a]
			for i := range members {
				if z := members[i].z[a]; z < lo {
					lo = z
				} else if z > hi {
					hi = z
				}
			}
			g.middle[a] = lo + offCentre*(hi-lo)
			if hi-lo > widest*1.001 {
				g.axis, widest = a, hi-lo
			}
		}
		out := norm(g.middle)
		g.excess = widest / coarseness / groupWidth(radius, core, out)
		if len(members) <= 3 && out < min(core, radius/2) { // a chance meeting in the core is not a cluster
			g.excess *= 30
		}
		return g
	}
	w.open, w.done = append(w.open[:0], newGroup(w.members)), w.done[:0]
	open := &w.open
	for open.Len() > 0 && (*open)[0].excess > 1 && open.Len()+len(w.done) < most {
		g := (*open)[0]
		n := moveToFront(g.members, func(m *member) bool { return m.z[g.axis] <= g.middle[g.axis] })
		(*open)[0] = newGroup(g.members[:n])
		heap.Fix(open, 0)
		if high := newGroup(g.members[n:]); high.excess > 1 {
			*open = append(*open, high)
			heap.Fix(open, open.Len()-1)
		} else {
			w.done = append(w.done, high)
		}
	}
	w.done = append(w.done, *open...)
	return w.done
}

// groupWidth returns how wide a group may be, at some distance from the middle of a ball.
func groupWidth(radius, core, out float64) float64 {
	const fine, grade = 0.04, 0.15 // over the radius and over the distance
	return min(fine*radius, core/4) + grade*out
}

// moveToFront puts the chosen members first, and returns how many they are.
func moveToFront(members []member, chosen func(*member) bool) (n int) {
	for i := range members {
		if chosen(&members[i]) {
			members[i], members[n] = members[n], members[i]
			n++
		}
	}
	return n
}

// groupHeap has the group with the greatest excess on top.
type groupHeap []group

func (h groupHeap) Len() int           { return len(h) }
func (h groupHeap) Less(i, j int) bool { return h[i].excess > h[j].excess }
func (h groupHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *groupHeap) Push(g any)        { *h = append(*h, g.(group)) }
func (h *groupHeap) Pop() any {
	g := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return g
}

var plainValue = &taylor.Operator{Terms: []taylor.Term{{}}}

// A choice is which of some places were picked.
type choice struct {
	among  []tile.Point
	radius float64
	kept   []int
}

// pick returns the data that tell most, in the order that they have. That depends only on
// their places, so columns that were measured together share the work.
func (w *worker) pick(q *request, data []datum, radius float64) []datum {
	if len(data) <= q.count {
		return slices.Clone(data)
	}
	if at := positions(data); radius != q.last.radius || !slices.Equal(at, q.last.among) {
		q.last = choice{at, radius, w.pivots(q, at, radius)}
		slices.Sort(q.last.kept)
	}
	kept := make([]datum, len(q.last.kept))
	for k, i := range q.last.kept {
		kept[k] = data[i]
	}
	return kept
}

// pivots chooses, one at a time, the place that those before it predict worst, with near
// ones preferred. It is a pivoted Cholesky factorisation of their Gram matrix.
func (w *worker) pivots(q *request, at []tile.Point, radius float64) (kept []int) {
	// Data compete at a length that suits the ball, and count as near within a part of it.
	const ballLength, ballNear, coreNear = 0.7, 0.4, 1.5
	n, ruler := len(at), q.metric
	for a := range q.axes {
		ruler.lengths[a] *= min(1, ballLength*radius)
	}
	all := &taylor.Rows{Operator: plainValue, Points: ruler.columns(at), Weights: [][]float64{slices.Repeat([]float64{1}, n)}}
	one := &taylor.Rows{Operator: plainValue, Points: make([][]float64, q.axes), Weights: all.Weights}
	prior := taylor.Covariance(taylor.Index{}, taylor.Index{})
	variance, preference := slices.Repeat([]float64{prior}, n), make([]float64, n)
	for i := range at {
		preference[i] = math.Pow(1+square(norm(q.scaled(at[i][:]))/min(ballNear*radius, coreNear*q.core)), -q.focus)
	}
	factor := &w.scratch
	factor.Resize(q.count, n)
	last := make([]float64, n) // the factor's latest row
	for k := range q.count {
		best, score := -1, 0.0
		for i, r := range last {
			v := variance[i] - r*r
			if variance[i] = v; v*preference[i] > score && v > nugget*prior {
				best, score = i, v*preference[i]
			}
		}
		if best < 0 {
			break
		}
		kept = append(kept, best)
		for a := range one.Points {
			one.Points[a] = all.Points[a][best : best+1]
		}
		row, scale := factor.View(k, 0, 1, n), 1/math.Sqrt(variance[best])
		w.gram.Block(row, one, all)
		kernel.TMulAdd(row, scale, -scale, factor.View(0, best, k, 1), factor.View(0, 0, k, n))
		last, variance[best] = row.Data, 0
	}
	return kept
}
