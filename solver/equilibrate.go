package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// equilibration gives the problem units in which the Hessian of the objective
// has a unit diagonal and every constraint has a row of unit length.
//
// Cholesky's method and Newton's do not notice a diagonal scaling, so no
// matrix is rescaled or copied. The scales enter wherever sizes are compared:
// in the starting point, the regularisation and every tolerance.
type equilibration struct {
	diagonal              []float64 // of AᵀA + w
	column, inverseColumn []float64 // xⱼ·columnⱼ is equilibrated
	equality, inequality  []float64 // a row's residual times its scale is equilibrated
	size                  float64   // the largest residual or violation at the origin

	squares, inverseSquares []float64
}

// scalingPasses is the length of the longest chain of constraints through
// which an unknown that the objective ignores inherits a scale.
const scalingPasses = 3

func (q *equilibration) compute(f *standardForm) {
	n := len(f.w)
	q.diagonal = append(q.diagonal[:0], f.w...)
	f.a.addColumnSquares(q.diagonal, nil)
	q.column = resized(q.column, n)
	for j, estimate := range f.problem.Scales {
		q.column[j] = max(q.diagonal[j], estimate*estimate)
	}
	q.squares, q.inverseSquares = resized(q.squares, n), resized(q.inverseSquares, n)
	q.equality, q.inequality = resized(q.equality, len(f.f)), resized(q.inequality, len(f.h))

	// Until the roots are taken below, all scales are squared.
	for pass := 0; pass <= scalingPasses && floats.Min(q.column) == 0; pass++ {
		q.scaleRows(f)
		clear(q.squares)
		f.e.addColumnSquares(q.squares, q.equality)
		f.g.addColumnSquares(q.squares, q.inequality)
		for j, c := range q.column {
			if c == 0 {
				q.column[j] = q.squares[j]
			}
		}
	}
	replaceZeros(q.column)
	q.scaleRows(f)
	q.inverseColumn = append(q.inverseColumn[:0], q.inverseSquares...)
	for _, scales := range [...][]float64{q.column, q.inverseColumn, q.equality, q.inequality} {
		replaceZeros(scales)
		for i, square := range scales {
			scales[i] = math.Sqrt(square)
		}
	}

	q.size = max(floats.Norm(f.b, math.Inf(1)), weightedMax(f.f, q.equality))
	for i, h := range f.h {
		q.size = max(q.size, -h*q.inequality[i])
	}
}

// scaleRows sets the squared scales of the rows from those of the columns
// that have one.
func (q *equilibration) scaleRows(f *standardForm) {
	copy(q.inverseSquares, q.column)
	invert(q.inverseSquares)
	f.e.rowSquares(q.equality, q.inverseSquares)
	f.g.rowSquares(q.inequality, q.inverseSquares)
	invert(q.equality)
	invert(q.inequality)
}

// invert replaces each entry but a zero by its reciprocal.
func invert(v []float64) {
	for i, value := range v {
		if value != 0 {
			v[i] = 1 / value
		}
	}
}

func replaceZeros(scales []float64) {
	for i, scale := range scales {
		if scale == 0 {
			scales[i] = 1
		}
	}
}
