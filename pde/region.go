package pde

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/internal/boxtree"
)

// Region is a [Domain] resolved over all the axes of a system, with its
// conditions. Its methods take points with one coordinate an axis.
type Region struct {
	body       body
	walls      []wall
	parts      []part
	tree       boxtree.Tree // of the parts
	conditions []*Boundary
	periodic   [MaxAxes]bool

	axes  int
	time  int // or -1
	space []int
	box   extent  // in space and time
	slack vector  // the tolerance along each axis of box
	tol   float64 // the tolerance of a distance in space
}

func newRegion(b body, s *scope) *Region {
	r := &Region{body: b, walls: b.walls(1), axes: len(s.Axes), time: s.time, space: s.space, box: b.bounds(), tol: b.bounds().tolerance()}
	if s.time >= 0 {
		r.box.lo[s.time], r.box.hi[s.time] = b.span.Lo, b.span.Hi
	}
	for a := range r.slack {
		r.slack[a] = tolerance(r.box.lo[a], r.box.hi[a])
	}
	for _, w := range r.walls {
		r.parts = append(r.parts, orient(w.facets(), w.outward)...)
	}
	r.tree = treeOf(r.parts, r.tol, 1)
	return r
}

// Bounds returns the smallest known Box around the region, over all axes.
// Time may be infinite at either end.
func (r *Region) Bounds() Box { return r.box.over(r.axes) }

// IsBox reports whether the region is all of its Bounds.
func (r *Region) IsBox() bool {
	_, isBlock := r.body.solid.(block)
	return isBlock && len(r.body.holes) == 0
}

// Periodic reports whether the two faces across an axis are joined.
func (r *Region) Periodic(axis int) bool { return axis >= 0 && axis < r.axes && r.periodic[axis] }

// Conditions returns the conditions, other than the periodic ones, in order.
// One on a piece with corners appears once for each smooth part of it.
func (r *Region) Conditions() []*Boundary { return slices.Clone(r.conditions) }

// Contains reports whether x is in the region or, to within the tolerance, on
// its boundary. It does not allocate.
func (r *Region) Contains(x []float64) bool {
	if len(x) != r.axes {
		return false
	}
	for a, v := range x {
		if !(v >= r.box.lo[a]-r.slack[a] && v <= r.box.hi[a]+r.slack[a] && finite(v)) {
			return false
		}
	}
	return r.IsBox() || r.holds(r.timeless(vectorOf(x)))
}

// Distance returns the distance from x to the boundary over the space axes,
// negative inside, and -Inf if there are none. Outside a region with holes, and
// for a Shape whose function is no true distance, it may be too near zero.
func (r *Region) Distance(x []float64) float64 {
	return r.body.distance(r.timeless(vectorOf(x)), math.Inf(1))
}

// Visible reports whether the segment from a to b, in space, stays in the
// region. It may run along a wall, and sees any wall thicker than the tolerance.
func (r *Region) Visible(a, b []float64) bool {
	from, to := r.timeless(vectorOf(a)), r.timeless(vectorOf(b))
	depth, length := -r.body.distance(from, 2*r.tol), to.apart(&from)
	if !(depth >= -r.tol && finite(length)) {
		return false
	}
	if r.IsBox() || length <= r.tol {
		return r.body.distance(to, 2*r.tol) <= r.tol
	}
	// Between two crossings the segment is all inside or all outside.
	var along vector
	for a := range along {
		along[a] = (to[a] - from[a]) / length
	}
	for s := 0.0; s < length; {
		next := r.tree.Search(entryOf(&from, &along, s), length, func(i int, first float64) float64 {
			return min(first, r.parts[i].crossing(from, along, s, length))
		})
		if s == 0 && next == length && depth > r.tol {
			return true
		}
		if !r.holds(from.plus((s+next)/2, along)) {
			return false
		}
		s = next
	}
	return r.body.distance(to, 2*r.tol) <= r.tol
}

func (r *Region) timeless(p vector) vector {
	if r.time >= 0 {
		p[r.time] = 0
	}
	return p
}

// How far from a point on two surfaces we look for the rest of the domain, in
// tolerances: far enough for the gap between the surfaces to exceed one.
const (
	wedgeReach = 32  // where they meet at 2 degrees or more
	cuspReach  = 1e5 // where a ball touches a wall
)

// holds reports whether a point in space is in the region. Where a hole shares
// a face with the outside or with another hole, subtraction leaves a sheet of
// no thickness, which is not.
func (r *Region) holds(p vector) bool {
	in, reach := r.classify(p)
	if reach == 0 {
		return in
	}
	for code := range int(math.Pow(3, float64(len(r.space)))) {
		q := p
		for _, a := range r.space {
			q[a], code = q[a]+reach*float64(code%3-1), code/3
		}
		if in, doubt := r.classify(q); in && doubt == 0 {
			return true
		}
	}
	return false
}

// classify reports whether p is in the region by its distance alone. If p is on
// two surfaces that is in doubt, and reach is how far to look to settle it.
func (r *Region) classify(p vector) (in bool, reach float64) {
	d := r.body.distance(p, 2*r.tol)
	if !(math.Abs(d) <= r.tol) {
		return d < 0, 0
	}
	touching, reach := 0, wedgeReach*r.tol
	for _, w := range r.walls {
		if math.Abs(w.distance(p, 2*r.tol)) > r.tol {
			continue
		}
		touching++
		if _, round := w.solid.(*sphere); round {
			reach = cuspReach * r.tol
		}
	}
	if touching < 2 {
		return true, 0
	}
	return true, reach
}
