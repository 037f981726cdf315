package pde

import (
	"fmt"
	"math"
	"slices"
)

// Ball is an interval, a disc or a ball, over the space axes.
type Ball struct {
	Center []float64
	Radius float64
}

// Surface is the boundary of the ball.
func (b Ball) Surface() Piece {
	return surfaceOf(fmt.Sprintf("the ball at %v", b.Center), Ball{slices.Clone(b.Center), b.Radius})
}

func (b Ball) place(s *scope) (body, error) {
	center, err := s.inSpace("Ball.Center", b.Center)
	if err != nil {
		return body{}, err
	}
	if !(b.Radius > 0 && finite(b.Radius)) {
		return body{}, invalid("Ball.Radius is %g; it must be positive and finite", b.Radius)
	}
	box := everywhere()
	for _, a := range s.space {
		box.lo[a], box.hi[a] = center[a]-b.Radius, center[a]+b.Radius
	}
	return body{solid: &sphere{center, b.Radius, box}, span: unbounded()}, nil
}

// sphere is the solid of a Ball, and its one facet.
type sphere struct {
	center vector
	radius float64
	box    extent
}

func (s *sphere) bounds() extent                       { return s.box }
func (s *sphere) facets() []facet                      { return []facet{s} }
func (s *sphere) distance(p vector, _ float64) float64 { return p.apart(&s.center) - s.radius }
func (s *sphere) nearest(p vector) vector              { return s.center.plus(s.radius, s.normal(p)) }

func (s *sphere) normal(p vector) vector {
	return p.minus(s.center).direction(unit(s.box.widths().dominant()))
}

// gap is exact, so that the thinnest cap is found.
func (s *sphere) gap(cell extent) float64 {
	var farthest vector
	for a, c := range s.center {
		farthest[a] = max(c-cell.lo[a], cell.hi[a]-c)
	}
	return max(s.distance(cell.clamp(s.center), math.Inf(1)), s.radius-farthest.length())
}

func (s *sphere) crossing(from, along vector, after, _ float64) float64 {
	closest := s.center.minus(from).dot(along)
	miss := from.minus(s.center).plus(closest, along).length()
	halfChord := math.Sqrt((s.radius - miss) * (s.radius + miss))
	return firstAfter(after, closest-halfChord, closest+halfChord)
}
