package solver

import (
	"context"
	"errors"
	"fmt"
)

// Status says how a solve ended. Its zero value is not success.
type Status int

// Only Solved comes with a nil error.
const (
	Unsolved       Status = iota // the input was refused, or the caller's function failed
	Solved                       // the tolerance was met
	Infeasible                   // no point meets all the constraints
	IterationLimit               // MaxIterations came first
	Stalled                      // no step made progress
	Canceled                     // the context ended
)

var statusNames = [...]string{"unsolved", "solved", "infeasible", "iteration limit", "stalled", "canceled"}

func (s Status) String() string {
	if s < 0 || int(s) >= len(statusNames) {
		return fmt.Sprintf("Status(%d)", int(s))
	}
	return statusNames[s]
}

// statusOf returns the status of a run that err cut short.
func statusOf(err error) Status {
	switch {
	case errors.Is(err, ErrInfeasible):
		return Infeasible
	case errors.Is(err, ErrNotConverged):
		return Stalled
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Canceled
	}
	return Unsolved
}

// Report describes a solve. The three errors are relative and do not depend
// on the units of the unknowns, of the constraints or of the objective.
type Report struct {
	Status         Status
	Objective      float64
	Primal         float64 // largest violation of a constraint
	Dual           float64 // largest entry of the Lagrangian's gradient
	Gap            float64 // duality gap; 0 without inequalities
	Iterations     int     // of the interior point; 0 without inequalities
	Factorizations int
}

// worst returns the error that the tolerance applies to; NaN if any is.
func (r *Report) worst() float64 { return max(r.Primal, r.Dual, r.Gap) }

// Solution holds the unknowns and the multipliers of the constraints. At an
// optimum all multipliers but Equality are nonnegative, and
//
//	Aᵀ(AX − b) + wX + Eᵀ Equality + Gᵀ Inequality − Lower + Upper = 0.
//
// A solve resizes the slices, and reuses their memory.
type Solution struct {
	X                    []float64
	Equality, Inequality []float64 // one for each row
	Lower, Upper         []float64 // one for each unknown
}
