package tile

import (
	"math"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A Point has one coordinate an axis, and zeros after those.
type Point [taylor.MaxAxes]float64

// PointOf returns x as a Point.
func PointOf(x []float64) (p Point) {
	for a := range min(len(x), len(p)) { // faster than copy, on so few
		p[a] = x[a]
	}
	return p
}

// A Box is closed. On the axes that are not in use it is [0, 0].
type Box struct{ Lo, Hi Point }

// BoxOf returns b as a Box.
func BoxOf(b pde.Box) Box { return Box{PointOf(b.Lo), PointOf(b.Hi)} }

// Nowhere returns the box that holds no point.
func Nowhere() Box {
	inf := math.Inf(1)
	return Box{Point{inf, inf, inf, inf}, Point{-inf, -inf, -inf, -inf}}
}

// Everywhere returns the box that holds every point.
func Everywhere() Box {
	b := Nowhere()
	return Box{b.Hi, b.Lo}
}

// Width returns the extent of b along an axis.
func (b *Box) Width(axis int) float64 { return b.Hi[axis] - b.Lo[axis] }

// Centre returns the middle of b.
func (b *Box) Centre() (c Point) {
	for a := range c {
		c[a] = b.Lo[a] + b.Width(a)/2
	}
	return c
}

// At maps z in [-1, 1] on each axis to a point of b.
func (b *Box) At(z Point) (x Point) {
	for a := range x {
		x[a] = b.Lo[a] + (z[a]+1)/2*b.Width(a)
	}
	return x
}

// Contains reports whether x is in b.
func (b *Box) Contains(x []float64) bool {
	for a, v := range x {
		if v < b.Lo[a] || v > b.Hi[a] {
			return false
		}
	}
	return true
}

// Meets reports whether b and c share a point.
func (b *Box) Meets(c *Box) bool {
	for a := range b.Lo {
		if c.Hi[a] < b.Lo[a] || c.Lo[a] > b.Hi[a] {
			return false
		}
	}
	return true
}

// Include widens b to hold x.
func (b *Box) Include(x []float64) {
	p := PointOf(x)
	for a, v := range p {
		b.Lo[a], b.Hi[a] = min(b.Lo[a], v), max(b.Hi[a], v)
	}
}

// Union returns the smallest box that holds b and c.
func (b Box) Union(c Box) Box {
	for a := range b.Lo {
		b.Lo[a], b.Hi[a] = min(b.Lo[a], c.Lo[a]), max(b.Hi[a], c.Hi[a])
	}
	return b
}

// Intersect returns the part of b that is in c.
func (b Box) Intersect(c Box) Box {
	for a := range b.Lo {
		b.Lo[a], b.Hi[a] = max(b.Lo[a], c.Lo[a]), min(b.Hi[a], c.Hi[a])
	}
	return b
}

// Widen returns b with every face moved out by a fraction of the width.
func (b Box) Widen(fraction float64) Box {
	for a := range b.Lo {
		by := fraction * b.Width(a)
		b.Lo[a], b.Hi[a] = b.Lo[a]-by, b.Hi[a]+by
	}
	return b
}

// Cut divides b by a plane across an axis.
func (b Box) Cut(axis int, at float64) (low, high Box) {
	low, high = b, b
	low.Hi[axis], high.Lo[axis] = at, at
	return low, high
}

// Nearest returns the point of b that is nearest to x.
func (b Box) Nearest(x Point) Point {
	for a := range x {
		x[a] = min(max(x[a], b.Lo[a]), b.Hi[a])
	}
	return x
}
