package pairwise

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// standardErrors returns the standard error of each value at the query.
//
// Without misfits, the least cost is a quadratic in the values,
//
//	q(u) = ‖reduced·(Δu, 1)‖² + ρ‖u‖²,
//
// which reads as the exponent of a Gaussian. Minimising over the unknown
// values leaves a quadratic in the measured ones, with curvature aᵢ and slope
// bᵢ along each. To leave sample i out is to minimise over its value too, so
// its error is bᵢ/aᵢ where the Gaussian expects 1/√aᵢ. The mean square of
// those ratios calibrates the Gaussian's variance at the query.
//
// The slacks move the answer away from the Gaussian's mean, far so where the
// samples are many units apart. That distance counts as error too.
func (w *workspace) standardErrors() []float64 {
	unknowns, jets := len(w.unknown), len(w.at.values)
	w.formQuadratic()
	factor, cross := w.gram.View(0, 0, unknowns, unknowns), w.gram.View(0, unknowns, unknowns, jets+1)
	rest := w.gram.View(unknowns, unknowns, jets+1, jets+1)
	definite := kernel.Cholesky(factor)
	kernel.SolveUT(factor, cross)
	kernel.RankUpdate(rest, -1, cross)

	std := make([]float64, w.fields)
	for column, field := range w.unknown {
		if field >= w.fields {
			break // past the query's jets
		}
		root := zeros(w.scratch, unknowns)
		root[column], w.scratch = 1, root
		kernel.SolveVecUT(factor, root)
		distance := 0.0
		for i, v := range root {
			distance += v * cross.Row(i)[jets]
		}
		std[field] = math.Sqrt(kernel.Dot(root, root)*w.calibration(rest, field) + distance*distance)
		if !definite || math.IsNaN(std[field]) {
			std[field] = math.Inf(1)
		}
	}
	return std
}

// formQuadratic sets gram to the matrix of q around the optimum. Its columns
// are the unknown values, then all values, then the constant.
func (w *workspace) formQuadratic() {
	unknowns, jets, rank := len(w.unknown), len(w.at.values), w.elimination.Rank()
	w.stacked.Resize(rank+jets, unknowns+jets+1)
	w.stacked.Zero()
	// The rows were linearised one step before the optimum.
	w.scratch = floats.SubTo(zeros(w.scratch, jets), w.at.values, w.origin)
	for i := range rank {
		row := w.stacked.Row(i)[unknowns:]
		copy(row, w.reduced.Row(i))
		row[jets] += kernel.Dot(w.scratch, row)
	}
	root := math.Sqrt(w.rho)
	for jet, value := range w.at.values {
		row := w.stacked.Row(rank + jet)[unknowns:]
		row[jet], row[jets] = root, root*value
	}
	for i := range w.stacked.Rows {
		row := w.stacked.Row(i)
		for column, jet := range w.unknown {
			row[column] = row[unknowns+jet]
		}
	}
	w.gram.Resize(w.stacked.Cols, w.stacked.Cols)
	w.gram.Zero()
	kernel.RankUpdate(w.gram, 1, w.stacked)
}

// calibration returns the mean squared z-score of a field's samples, each left
// out in turn, or NaN if it has none.
func (w *workspace) calibration(quadratic kernel.Matrix, field int) float64 {
	jets := len(w.at.values)
	sum, count := 0.0, 0.0
	for jet := field; jet < jets; jet += w.fields {
		if row := quadratic.Row(jet); w.nodes.measured(jet) {
			// Rounding cannot take the curvature below that of ρ‖u‖².
			sum += row[jets] * row[jets] / max(row[jet], w.rho)
			count++
		}
	}
	return sum / count
}
