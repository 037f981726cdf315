package taylor

import (
	"math"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// A Collocation is a set of points in a tile's own coordinates, at which
// series are evaluated again and again. It keeps each table that it is asked
// for, and so is not safe for concurrent use.
type Collocation struct {
	Basis *Basis
	Z     [][MaxAxes]float64

	tables map[Index]kernel.Matrix
}

// Table returns a derivative of every basis function, one row a point. The
// caller must not modify it.
func (c *Collocation) Table(derivative Index) kernel.Matrix {
	table, known := c.tables[derivative]
	if known {
		return table
	}
	table = kernel.NewMatrix(len(c.Z), c.Basis.Len())
	for i := range c.Z {
		c.Basis.Row(c.Z[i][:], derivative, table.Row(i))
	}
	if c.tables == nil {
		c.tables = map[Index]kernel.Matrix{}
	}
	c.tables[derivative] = table
	return table
}

// Cubature returns points in [-1, 1]^axes, and weights that sum to one, for
// fitting series of the given degree by least squares.
//
// They are the points of a Gauss grid whose indices are all even or all odd:
// half of the grid on two axes, a quarter on three, an eighth on four. The
// pattern confuses only pairs of polynomials whose degrees add up to twice the
// grid's, so it is nearly as good as the whole grid for a total degree. An odd
// number of points an axis keeps it symmetric.
func Cubature(axes, degree int) (z [][MaxAxes]float64, weights []float64) {
	if axes == 0 {
		return make([][MaxAxes]float64, 1), []float64{1}
	}
	n := (degree + 2) | 1
	nodes, shares := Gauss(n)
	total := 0.0
	for parity := range 2 {
		side := (n + 1 - parity) / 2
		for count := range int(math.Pow(float64(side), float64(axes))) {
			var point [MaxAxes]float64
			weight := 1.0
			for a := range axes {
				k := 2*(count%side) + parity
				point[a], weight, count = nodes[k], weight*shares[k], count/side
			}
			z, weights, total = append(z, point), append(weights, weight), total+weight
		}
	}
	for i := range weights {
		weights[i] /= total
	}
	return z, weights
}
