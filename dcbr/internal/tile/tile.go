package tile

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// A Tile is the solution on one box. Its columns are the fields, then the outputs.
type Tile struct {
	// Box is what maps to [-1, 1] on each axis. It need not be the cell of the
	// tree that the tile serves.
	Box Box

	taylor.Polynomials // one a field

	// Std holds, for each column, the standard error on a regular grid that has
	// StdNodes ≥ 2 nodes an axis, faces included. The last axis varies fastest.
	Std      [][]float64
	StdNodes int

	// Limit is, for each column, the standard error from which on a value counts
	// as not determined. Nil means that there is no limit.
	Limit []float64

	// Floating marks the fields that are known only up to a constant, so that
	// their derivatives stand even where their value does not. It may be nil.
	Floating []bool

	// Ambiguous says that the fields without data are one of several solutions, and so past their Limit.
	Ambiguous bool

	// Covers, unless nil, limits the tile to one side of a wall.
	Covers func(x Point) bool

	// Note is for the method that made the tile.
	Note any

	roots []float64 // the fourth roots of Std, one column after another
}

// Seal readies a tile for evaluation, and must follow any change to Std. Errors span
// orders of magnitude across a tile, so it is their fourth roots that are interpolated.
func (t *Tile) Seal() {
	t.roots = slices.Concat(t.Std...)
	for i, std := range t.roots {
		t.roots[i] = Root(std)
	}
}

// Root returns a standard error on the scale that a tile interpolates: its fourth root.
func Root(std float64) float64 { return math.Sqrt(math.Sqrt(std)) }

// Bytes returns about how much memory t holds.
func (t *Tile) Bytes() int {
	const overhead = 512
	return overhead + t.Polynomials.Bytes() + 2*8*len(t.roots)
}

// local sets z to x in the tile's own coordinates.
func (t *Tile) local(x, z *Point) {
	for a := range t.Basis.Axes {
		z[a] = t.scaled(x[a], a)
	}
}

func (t *Tile) scaled(x float64, axis int) float64 { return 2*(x-t.Box.Lo[axis])/t.Box.Width(axis) - 1 }

// Derivative returns a derivative of a field at x; the zero Index gives its value.
func (t *Tile) Derivative(x *Point, field int, order taylor.Index) float64 {
	var z Point
	t.local(x, &z)
	v := t.Polynomials.Derivative(field, (*[taylor.MaxAxes]float64)(&z), order)
	for a, k := range order {
		for range k {
			v *= 2 / t.Box.Width(a)
		}
	}
	return v
}

// accumulate adds weight times the fields' values and the columns' standard errors at x.
func (t *Tile) accumulate(x *Point, weight float64, values, std []float64, decisive bool) {
	var z Point
	t.local(x, &z)
	t.AddValues(values, weight, (*[taylor.MaxAxes]float64)(&z))
	var cell cell
	cell.locate(z[:t.Basis.Axes], t.StdNodes)
	for column := range t.Std {
		std[column] += weight * errorOf(cell.interpolate(t.roots[column*cell.nodes:]), t.limit(column, decisive))
	}
}

// limit returns the standard error from which on a column's counts as infinite. There is
// none if the tile has only a minor say.
func (t *Tile) limit(column int, decisive bool) float64 {
	if decisive && t.Limit != nil {
		return t.Limit[column]
	}
	return infinity
}

var infinity = math.Inf(1)

// errorOf returns the standard error that has the given fourth root.
func errorOf(root, limit float64) float64 {
	root *= root
	if root *= root; root >= limit {
		return infinity
	}
	return root
}
