package solver

import (
	"errors"
	"fmt"
	"math"
)

// The errors of this package wrap one of these, or the error of a context or
// of the caller's own function.
var (
	// ErrInvalid reports a malformed problem or option. Nothing was changed.
	ErrInvalid = errors.New("solver: invalid input")
	// ErrTooLarge reports a problem whose factor would exceed Options.MaxBytes.
	ErrTooLarge = errors.New("solver: problem too large")
	// ErrInfeasible reports that no point meets all the constraints.
	ErrInfeasible = errors.New("solver: infeasible problem")
	// ErrEvaluation reports an [Equality] that panicked or was not finite.
	ErrEvaluation = errors.New("solver: evaluation failed")
	// ErrNotConverged reports that the tolerance was not reached.
	ErrNotConverged = errors.New("solver: not converged")
)

// Problem is the constrained least-squares problem
//
//	minimise    ½‖Ax − b‖² + ½ Σ wᵢxᵢ²
//	subject to  Ex = f,  Gx ≤ h,  lo ≤ x ≤ hi.
//
// The unknowns come in consecutive groups, set by [NewProblem] or
// [Problem.Reset]. A group is the unit of dense algebra: unknowns that mostly
// appear in the same rows belong in one.
type Problem struct {
	Residuals    Rows // A and b
	Equalities   Rows // E and f
	Inequalities Rows // G and h

	// Weights, Lower and Upper have one entry for each unknown. They start as
	// 0, −Inf and +Inf. A weight may not be negative.
	Weights, Lower, Upper []float64

	// Scales has one entry for each unknown, and changes no optimum. The
	// solver measures xⱼ by its effect on the root of the objective. Where the
	// constraints make that far greater than A and w suggest, an estimate of it
	// per unit of xⱼ saves iterations. The entries start as 0, for no estimate.
	Scales []float64

	layout layout
	fault  error
}

// NewProblem returns a problem without rows whose unknowns come in groups of
// the given sizes.
func NewProblem(groupSizes ...int) *Problem {
	p := new(Problem)
	p.Reset(groupSizes...)
	return p
}

// Reset makes p what NewProblem returns, but keeps its memory for the new
// rows. Blocks from before the call must not be used again.
func (p *Problem) Reset(groupSizes ...int) {
	p.fault = nil
	p.layout = append(p.layout[:0], 0)
	for g, size := range groupSizes {
		if room := maxUnknowns - p.Unknowns(); size < 1 || size > room {
			p.fault = fmt.Errorf("%w: group %d has size %d, must be from 1 to %d", ErrInvalid, g, size, room)
			size = 0
		}
		p.layout = append(p.layout, p.Unknowns()+size)
	}
	p.Weights = filled(p.Weights, p.Unknowns(), 0)
	p.Scales = filled(p.Scales, p.Unknowns(), 0)
	p.Lower = filled(p.Lower, p.Unknowns(), math.Inf(-1))
	p.Upper = filled(p.Upper, p.Unknowns(), math.Inf(1))
	p.Residuals.reset(p.layout)
	p.Equalities.reset(p.layout)
	p.Inequalities.reset(p.layout)
}

// maxUnknowns refuses a mistaken size before memory is allocated for it.
const maxUnknowns = 1 << 26

// Unknowns returns the length of x.
func (p *Problem) Unknowns() int { return p.layout.unknowns() }

// Offset returns the position in x of the first unknown of a group, or −1 if
// there is no such group.
func (p *Problem) Offset(group int) int {
	if group < 0 || group >= p.layout.groups() {
		return -1
	}
	return p.layout[group]
}

// check returns the first fault of p.
func (p *Problem) check() error {
	if p == nil || p.Unknowns() == 0 && p.fault == nil {
		return fmt.Errorf("%w: the problem has no unknowns", ErrInvalid)
	}
	if p.fault != nil {
		return p.fault
	}
	if n := p.Unknowns(); len(p.Weights) != n || len(p.Lower) != n || len(p.Upper) != n || len(p.Scales) != n {
		return fmt.Errorf("%w: Weights, Lower, Upper and Scales have lengths %d, %d, %d and %d, must all be %d",
			ErrInvalid, len(p.Weights), len(p.Lower), len(p.Upper), len(p.Scales), n)
	}
	for j, w := range p.Weights {
		if !(w >= 0 && w <= maxMagnitude) {
			return fmt.Errorf("%w: Weights[%d] is %v, must be from 0 to %g", ErrInvalid, j, w, maxMagnitude)
		}
		if scale := p.Scales[j]; !(scale >= 0 && scale <= maxMagnitude) {
			return fmt.Errorf("%w: Scales[%d] is %v, must be from 0 to %g", ErrInvalid, j, scale, maxMagnitude)
		}
		if !(p.Lower[j] <= maxMagnitude && p.Upper[j] >= -maxMagnitude) {
			return fmt.Errorf("%w: unknown %d has bounds [%v, %v], must be numbers that admit a finite value",
				ErrInvalid, j, p.Lower[j], p.Upper[j])
		}
	}
	return errors.Join(p.Residuals.check("Residuals"), p.Equalities.check("Equalities"), p.Inequalities.check("Inequalities"))
}

// layout holds the position of each group's first unknown, and then the
// number of unknowns.
type layout []int

func (l layout) groups() int    { return max(len(l)-1, 0) }
func (l layout) size(g int) int { return l[g+1] - l[g] }

func (l layout) unknowns() int {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1]
}

func (l layout) sizes() []int {
	sizes := make([]int, l.groups())
	for g := range sizes {
		sizes[g] = l.size(g)
	}
	return sizes
}

// of returns the part of x that belongs to group g.
func (l layout) of(x []float64, g int) []float64 { return x[l[g]:l[g+1]] }

// filled returns n copies of v, in the memory of s if that is large enough.
func filled[T any](s []T, n int, v T) []T {
	s = resized(s, n)
	for i := range s {
		s[i] = v
	}
	return s
}

// resized returns a slice of length n with arbitrary contents, in the memory
// of s if that is large enough.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
