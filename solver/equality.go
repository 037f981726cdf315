package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Equality is a nonlinear constraint on a few of the unknowns.
type Equality struct {
	// Columns are the positions in x of those unknowns.
	Columns []int
	// Residual returns the function that is to be zero, given those unknowns,
	// and writes its derivatives by them to gradient. It may return NaN where
	// it is not defined.
	Residual func(x, gradient []float64) float64
}

func checkEqualities(equalities []Equality, unknowns int) error {
	for i, e := range equalities {
		if e.Residual == nil {
			return fmt.Errorf("%w: equality %d has no Residual", ErrInvalid, i)
		}
		if len(e.Columns) == 0 || slices.Min(e.Columns) < 0 || slices.Max(e.Columns) >= unknowns {
			return fmt.Errorf("%w: equality %d has columns %v, must be at least one and from 0 to %d", ErrInvalid, i, e.Columns, unknowns-1)
		}
	}
	return nil
}

func (e Equality) gather(x []float64) []float64 {
	at := make([]float64, len(e.Columns))
	for k, j := range e.Columns {
		at[k] = x[j]
	}
	return at
}

func (e Equality) evaluate(at []float64) (residual float64, gradient []float64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: panic at %v: %v", ErrEvaluation, at, cause)
		}
	}()
	gradient = make([]float64, len(at))
	residual = e.Residual(slices.Clone(at), gradient)
	if outOfRange(residual) || slices.ContainsFunc(gradient, outOfRange) {
		err = fmt.Errorf("%w: residual %v with gradient %v at %v, must be finite", ErrEvaluation, residual, gradient, at)
	}
	return residual, gradient, err
}

const (
	// differenceStep is the relative step of a one-sided difference. The
	// curvature only sets the rate of convergence, so a few digits are enough.
	differenceStep = 1e-6
	// maxCurved is the most columns for which the curvature repays its cost.
	maxCurved = 64
)

// curvature returns rows R for which RᵀR is the positive part of the Hessian
// times the multiplier. As residuals, they keep a step from overshooting on a
// constraint that bends. It returns none if the Hessian cannot be found.
func (e Equality) curvature(at, gradient []float64, multiplier float64) (rows [][]float64) {
	n := len(at)
	if n > maxCurved || multiplier == 0 {
		return nil
	}
	step := differenceStep * cmp.Or(floats.Norm(at, math.Inf(1)), 1)
	hessian := mat.NewSymDense(n, nil)
	for i := range at {
		moved := slices.Clone(at)
		moved[i] += step
		_, ahead, err := e.evaluate(moved)
		if err != nil {
			return nil
		}
		for j := i; j < n; j++ {
			hessian.SetSym(i, j, multiplier*(ahead[j]-gradient[j])/step)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(hessian, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for k, value := range eigen.Values(nil) {
		if value > 0 {
			row := mat.Col(nil, k, &vectors)
			floats.Scale(math.Sqrt(value), row)
			rows = append(rows, row)
		}
	}
	return rows
}
