package pde

import "math"

// Shape is a domain given by the caller's own distance function.
type Shape struct {
	bounds   Box
	distance func(x []float64) float64
}

// NewShape returns the part of bounds where distance is not positive. The
// function takes the space coordinates only, and must be pure and safe for
// concurrent use. A signed distance is best; any continuous function that
// crosses zero with a slope will do. Where the bounds cut the shape, their
// faces are pieces of its boundary.
func NewShape(bounds Box, distance func(x []float64) float64) *Shape {
	return &Shape{bounds.clone(), distance}
}

// Surface is where the distance function is zero.
func (s *Shape) Surface() Piece {
	return Piece{func(sc *scope, r *Region) (placedPiece, error) {
		own, err := s.place(sc)
		if err != nil {
			return placedPiece{}, err
		}
		return r.pieceOf("the shape's surface", own.solid, own.solid.(*levelSet))
	}}
}

func (s *Shape) place(sc *scope) (body, error) {
	if s == nil || s.distance == nil {
		return body{}, invalid("the shape has no distance function")
	}
	if len(sc.space) == 0 {
		return body{}, invalid("a Shape needs a space axis")
	}
	b, err := s.bounds.place(sc)
	if err != nil {
		return b, err
	}
	box := b.solid.(block)
	l := &levelSet{shape: s, block: box, space: sc.space, size: box.box.size(), tol: box.box.tolerance(), steepness: 1}
	b.solid = l
	return b, l.survey()
}

// levelSet is the solid of a Shape, and the facet where its function is zero.
type levelSet struct {
	shape     *Shape
	block     block
	space     []int
	size, tol float64
	steepness float64 // the function's largest slope, by which it is divided
}

const (
	// surveyPoints is about how many points the function is first tried at.
	surveyPoints = 1024
	// gradientStep, of the size, balances truncation against rounding.
	gradientStep = 1e-6
	// trueDistance is how near to 1 the slope of a signed distance comes out.
	trueDistance = 1e-3
	// marchSteps is the fewest steps in which a line is searched for a crossing.
	marchSteps = 64
	// marchGrowth is how fast the steps lengthen on leaving the surface.
	marchGrowth = 4
	// maxProjections ends an iteration that normally takes a few steps.
	maxProjections = 32
)

// survey checks the function on a grid, and finds its steepness.
func (l *levelSet) survey() error {
	steepest := 0.0
	for _, p := range l.block.box.gaussGrid(l.space, int(math.Pow(surveyPoints, 1/float64(len(l.space))))) {
		if v := l.call(p); !finite(v) {
			return invalid("the shape's distance function panicked or gave %g at %v", v, l.coordinates(p, new(vector)))
		}
		steepest = max(steepest, l.gradient(p).length())
	}
	if steepest == 0 {
		return invalid("the shape's distance function has no slope; it must pass through zero continuously")
	}
	if math.Abs(steepest-1) > trueDistance {
		l.steepness = steepest
	}
	return nil
}

func (l *levelSet) coordinates(p vector, room *vector) []float64 {
	for i, a := range l.space {
		room[i] = p[a]
	}
	return room[:len(l.space)]
}

func (l *levelSet) call(p vector) float64 {
	room := vectors.Get().(*vector)
	defer vectors.Put(room)
	return attempt(func() float64 { return l.shape.distance(l.coordinates(p, room)) })
}

// level is the function with a slope of at most 1. Where it fails is outside.
func (l *levelSet) level(p vector) float64 {
	if v := l.call(p); finite(v) {
		return v / l.steepness
	}
	return l.size
}

func (l *levelSet) gradient(p vector) (g vector) {
	for _, a := range l.space {
		above, below := p, p
		h := gradientStep*l.size + roundingTolerance*math.Abs(p[a])
		above[a] += h
		below[a] -= h
		// The function need not be defined beyond its bounds.
		if slope := (l.call(above) - l.call(below)) / (above[a] - below[a]); finite(slope) {
			g[a] = slope / l.steepness
		}
	}
	return g
}

func (l *levelSet) bounds() extent  { return l.block.box }
func (l *levelSet) facets() []facet { return append(l.block.facets(), l) }
func (l *levelSet) distance(p vector, _ float64) float64 {
	return max(l.level(p), l.block.box.distance(&p))
}
func (l *levelSet) normal(p vector) vector { return l.gradient(p).direction(unit(l.space[0])) }

func (l *levelSet) gap(cell extent) float64 { return math.Abs(l.level(cell.centre())) - cell.radius() }

// project takes p to the surface by Newton's method, in steps of bounded length.
func (l *levelSet) project(p vector) vector {
	longest := l.size / 4
	for range maxProjections {
		v, g := l.level(p), l.gradient(p)
		if v == 0 {
			break
		}
		step := min(max(v/g.length(), -longest), longest)
		if p = p.plus(-step, g.direction(unit(l.space[0]))); math.Abs(step) <= l.tol {
			break
		}
	}
	return p
}

// nearest slides the projection of p along the surface while that brings it
// closer. Far from the surface, the result may be only locally the nearest.
func (l *levelSet) nearest(p vector) vector {
	tangential := func(foot vector) vector {
		n := l.normal(foot)
		return p.minus(foot).plus(-p.minus(foot).dot(n), n)
	}
	foot := l.project(p)
	pull, stride := tangential(foot), 1.0
	for i := 0; i < maxProjections && stride*pull.length() > l.tol; i++ {
		next := l.project(foot.plus(stride, pull))
		if p.minus(next).length() >= p.minus(foot).length() {
			stride /= 2
			continue
		}
		// The secant rule allows for the curvature of the surface.
		moved, nextPull := next.minus(foot), tangential(next)
		if fall := moved.dot(pull.minus(nextPull)); fall > 0 {
			stride = moved.dot(moved) / fall
		}
		foot, pull = next, nextPull
	}
	return foot
}

// crossing marches along the line. A step as long as the level is always safe.
// A longer one stops just past where the level is heading for zero, so as to
// land inside a thin wall and not beyond it.
func (l *levelSet) crossing(from, along vector, after, limit float64) float64 {
	level := func(s float64) float64 { return l.level(from.plus(s, along)) }
	start := level(after)
	if math.Abs(start+level(limit)) >= limit-after {
		return math.Inf(1) // no slope is steep enough to get to zero and back
	}
	side := math.Copysign(1, start)
	s, height, step, descent := after, side*start, l.tol, 0.0
	for s < limit {
		step = min(marchGrowth*step, limit/marchSteps)
		if descent > 0 && height > 0 {
			step = min(step, (height+2*l.tol)/descent)
		}
		step = max(step, height, l.tol)
		next := min(s+step, limit)
		nextHeight := side * level(next)
		// Along the surface, rounding changes the sign with no real crossing.
		if nextHeight < -l.tol || nextHeight < 0 && next == limit {
			return bisect(func(s float64) bool { return side*level(s) < 0 }, after, next)
		}
		if nextHeight >= 0 {
			after = next
		}
		s, height, descent = next, nextHeight, (height-nextHeight)/(next-s)
	}
	return math.Inf(1)
}

// bisect returns a point past lo at which passed turns true, as it is at hi.
func bisect(passed func(float64) bool, lo, hi float64) float64 {
	for range 53 { // the bits of a float64
		if mid := (lo + hi) / 2; passed(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}
