package tile

import "github.com/dcbr-go/dcbr/taylor"

// A cell is the place of a point in a regular grid, for multilinear interpolation.
// Its arrays run from the last axis, which varies fastest, to the first.
type cell struct {
	corner, nodes int // the lowest corner's index, and the size of the grid
	stride        [taylor.MaxAxes]int
	share         [taylor.MaxAxes]float64
}

// locate finds z in a grid of n nodes an axis on [-1, 1]. A point outside moves to the edge.
func (c *cell) locate(z []float64, n int) {
	c.nodes = 1
	for k := range z {
		var below int
		below, c.share[k] = place(z[len(z)-1-k], n)
		c.stride[k] = c.nodes
		c.corner, c.nodes = c.corner+below*c.nodes, c.nodes*n
	}
}

// place returns the node below z on one axis of the grid, and the share of the next.
func place(z float64, n int) (below int, share float64) {
	position := (z + 1) * (float64(n-1) / 2)
	if position < 0 {
		position = 0
	} else if position > float64(n-1) {
		position = float64(n - 1)
	}
	below = min(int(position), n-2)
	return below, position - float64(below)
}

// pin takes an axis of so many out of the interpolation, and returns its stride. The
// point must have been located on the first node of that axis.
func (c *cell) pin(axis, axes int) (stride int) {
	if axis < axes {
		stride, c.stride[axes-1-axis] = c.stride[axes-1-axis], 0
	}
	return stride
}

func (c *cell) interpolate(grid []float64) float64 {
	v := c.cube(grid, c.corner)
	if c.stride[3] > 0 {
		v = between(v, c.cube(grid, c.corner+c.stride[3]), c.share[3])
	}
	return v
}

// cube interpolates along the three fastest axes. One that is not in use has no stride.
func (c *cell) cube(grid []float64, i int) float64 {
	line := func(i int) float64 { return between(grid[i], grid[i+c.stride[0]], c.share[0]) }
	j := i + c.stride[2]
	return between(between(line(i), line(i+c.stride[1]), c.share[1]), between(line(j), line(j+c.stride[1]), c.share[1]), c.share[2])
}

func between(a, b, share float64) float64 { return (1-share)*a + share*b }
