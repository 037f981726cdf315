package solver

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// clearViolation is how many tolerances the least possible violation must
// exceed for a problem to be called infeasible. The objective that measures it
// is a square, so it is known less well than the tolerance.
const clearViolation = 100

// diagnose returns the error of a solve that failed. Diverging iterates only
// hint at infeasibility, so it finds the least violation that any point has:
//
//	minimise ½‖Ex − f‖² + ½‖t‖²  subject to  Gx − t ≤ h,
//
// in equilibrated rows. That problem always has a solution.
func (s *Solver) diagnose(ctx context.Context) error {
	r := &s.report
	if r.Primal > s.tolerance() {
		relaxed := Solver{MaxBytes: s.MaxBytes}
		if relaxed.load(s.relaxation()) == nil && relaxed.minimise(ctx, false) == Solved {
			if least := math.Sqrt(2*relaxed.report.Objective) / relaxed.size; least > clearViolation*max(s.tolerance(), defaultTolerance) {
				r.Status = Infeasible
				return fmt.Errorf("%w: every point violates the constraints, by a relative %.2g at least", ErrInfeasible, least)
			}
		}
	}
	return fmt.Errorf("%w: %v after %d iterations, with errors %.2g (primal), %.2g (dual) and %.2g (gap) for a tolerance of %.2g",
		ErrNotConverged, r.Status, r.Iterations, r.Primal, r.Dual, r.Gap, s.tolerance())
}

func (s *Solver) relaxation() *Problem {
	f := &s.form
	sizes := append(f.a.layout.sizes(), slices.Repeat([]int{1}, len(f.h))...)
	p, n := NewProblem(sizes...), len(f.w)
	f.e.each(func(i int, columns []int, values []float64, rhs float64) {
		scale := s.scale.equality[i]
		floats.Scale(scale, values)
		p.Residuals.AddRow(columns, values, scale*rhs)
	})
	f.g.each(func(i int, columns []int, values []float64, rhs float64) {
		p.Weights[n+i] = 1
		p.Inequalities.AddRow(append(columns, n+i), append(values, -1/s.scale.inequality[i]), rhs)
	})
	return p
}
