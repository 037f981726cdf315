package pde

import (
	"math"
	"sync"

	"github.com/dcbr-go/dcbr/internal/boxtree"
)

// vector is a point or a direction, with zeros beyond its axes.
type vector [MaxAxes]float64

// vectors lends room on the heap for what is passed to the caller's code.
var vectors = sync.Pool{New: func() any { return new(vector) }}

func vectorOf(x []float64) (p vector) {
	copy(p[:], x)
	return p
}

func unit(axis int) (p vector) {
	p[axis] = 1
	return p
}

// plus returns p + s q.
func (p vector) plus(s float64, q vector) vector {
	return vector{p[0] + s*q[0], p[1] + s*q[1], p[2] + s*q[2], p[3] + s*q[3]}
}

func (p vector) minus(q vector) vector  { return p.plus(-1, q) }
func (p vector) times(s float64) vector { return vector{}.plus(s, p) }
func (p vector) dot(q vector) float64   { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] + p[3]*q[3] }
func (p vector) length() float64        { return math.Sqrt(p.dot(p)) }

// offset returns how far p is from an origin, along a unit vector. It goes by pointers because
// an array is copied through memory, and a copy of one that was just computed stalls.
func (p *vector) offset(origin, along *vector) (sum float64) {
	for a, x := range p {
		sum += (x - origin[a]) * along[a]
	}
	return sum
}

// apart returns the distance from p to q, by pointers too.
func (p *vector) apart(q *vector) float64 {
	sum := 0.0
	for a, x := range p {
		sum += (x - q[a]) * (x - q[a])
	}
	return math.Sqrt(sum)
}

// direction returns p at unit length, or fallback if p is zero.
func (p vector) direction(fallback vector) vector {
	if l := p.length(); l > 0 {
		return p.times(1 / l)
	}
	return fallback
}

// dominant returns the first axis along which p is largest.
func (p vector) dominant() (axis int) {
	for a := range p {
		if math.Abs(p[a]) > math.Abs(p[axis]) {
			axis = a
		}
	}
	return axis
}

// extent is a closed box. It is infinite along the axes that it leaves free.
type extent struct{ lo, hi vector }

func everywhere() extent {
	inf := math.Inf(1)
	return extent{vector{-inf, -inf, -inf, -inf}, vector{inf, inf, inf, inf}}
}

// nowhere is the extent whose hull with any other is that other.
func nowhere() extent { return extent{everywhere().hi, everywhere().lo} }

func (e extent) hull(f extent) extent {
	for a := range e.lo {
		e.lo[a], e.hi[a] = min(e.lo[a], f.lo[a]), max(e.hi[a], f.hi[a])
	}
	return e
}

// project sets q to the point of e that is nearest to p.
func (e *extent) project(q, p *vector) {
	for a, x := range p {
		q[a] = min(max(x, e.lo[a]), e.hi[a])
	}
}

func (e extent) clamp(p vector) vector {
	e.project(&p, &p)
	return p
}

// distance is negative inside.
func (e *extent) distance(p *vector) float64 {
	depth, outside := math.Inf(1), 0.0
	for a, x := range p {
		d := min(x-e.lo[a], e.hi[a]-x)
		if depth = min(depth, d); d < 0 {
			outside += d * d
		}
	}
	return math.Sqrt(outside) - max(depth, 0)
}

// over returns a copy of e on so many axes.
func (e extent) over(axes int) Box { return Box{e.lo[:axes:axes], e.hi[:axes:axes]} }

// widths returns zero along the axes on which e is infinite.
func (e extent) widths() (w vector) {
	for a := range w {
		if d := e.hi[a] - e.lo[a]; finite(d) {
			w[a] = d
		}
	}
	return w
}

func (e extent) centre() vector  { return e.lo.plus(0.5, e.widths()) }
func (e extent) radius() float64 { return e.widths().length() / 2 }

// size returns the largest finite width.
func (e extent) size() float64 { return e.widths()[e.widths().dominant()] }

// treeOf returns a tree of some things, with a margin for what is within a tolerance of them.
func treeOf[T interface{ bounds() extent }](things []T, tol float64, leaf int) boxtree.Tree {
	boxes, margin := make([]boxtree.Box, len(things)), vector{1, 1, 1, 1}.times(2*tol)
	for i, thing := range things {
		e := thing.bounds()
		boxes[i] = boxtree.Box{Lo: e.lo.minus(margin), Hi: e.hi.plus(1, margin)}
	}
	return boxtree.New(boxes, leaf)
}

// distanceFrom makes a search go outward from a point, and entryOf along a line.
func distanceFrom(p *vector) func(*boxtree.Box) float64 {
	return func(b *boxtree.Box) float64 { return b.Distance((*boxtree.Point)(p)) }
}

func entryOf(from, along *vector, after float64) func(*boxtree.Box) float64 {
	return func(b *boxtree.Box) float64 { return b.Entry((*boxtree.Point)(from), (*boxtree.Point)(along), after) }
}

const (
	// boundaryTolerance is the fraction of its size by which a point may miss a
	// domain, as the nodes of a mesh do by rounding.
	boundaryTolerance = 1e-9
	// unboundedTolerance stands in along a time axis that has no size.
	unboundedTolerance = 1e-12
	// roundingTolerance is a few floats, which is more far from the origin.
	roundingTolerance = 4 * epsilon
)

// tolerance returns how far outside the range from lo to hi counts as inside.
func tolerance(lo, hi float64) float64 {
	switch {
	case finite(hi - lo):
		return boundaryTolerance*(hi-lo) + roundingTolerance*max(math.Abs(lo), math.Abs(hi))
	case finite(lo) || finite(hi):
		return unboundedTolerance + roundingTolerance*min(math.Abs(lo), math.Abs(hi))
	}
	return 0
}

// tolerance returns the largest tolerance of any axis.
func (e extent) tolerance() (tol float64) {
	for a := range e.lo {
		tol = max(tol, tolerance(e.lo[a], e.hi[a]))
	}
	return tol
}
