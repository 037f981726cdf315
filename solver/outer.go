package solver

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// A Stepper is a nonlinear problem with a current iterate, as [Iterate] sees
// it. The merit is any nonnegative measure that a short enough step lowers: a
// sum of squares, or an objective plus a penalty on violated constraints.
type Stepper interface {
	// Step linearises the problem at the iterate and solves for a step, which
	// it keeps but does not take.
	Step(ctx context.Context) (Step, error)
	// Merit returns the merit at the iterate plus a fraction of the step. An
	// error or a NaN marks a point to stay away from, and shortens the step.
	Merit(fraction float64) (float64, error)
	// Accept moves the iterate by a fraction of the step.
	Accept(fraction float64)
}

// Step describes the step that a [Stepper] proposes.
type Step struct {
	// Size is the length of the step relative to the iterate. A linear
	// problem reports 0, and is then finished in one full step.
	Size float64
	// Merit is the merit at the iterate. +Inf, for an iterate that is only a
	// place to linearise at, accepts any step that has a finite merit.
	Merit float64
	// Predicted is the merit that the linearisation expects after the step.
	Predicted float64
}

// OuterOptions control [Iterate]. The zero value selects the defaults.
type OuterOptions struct {
	// MaxIterations limits the number of linearisations. The default is 50.
	MaxIterations int
	// Tolerance is the Size of a step that counts as converged. The default is 1e-8.
	Tolerance float64
	// MeritTolerance, if positive, also counts as converged an accepted step
	// that was predicted to change the merit by less than this fraction.
	MeritTolerance float64
	// Growth is the fraction by which a step may raise the merit. The default
	// of 0 insists on descent; a large one takes full steps unless they diverge.
	Growth float64
}

func (o OuterOptions) check() error {
	return cmp.Or(nonnegative("MaxIterations", float64(o.MaxIterations)), nonnegative("Tolerance", o.Tolerance),
		nonnegative("MeritTolerance", o.MeritTolerance), nonnegative("Growth", o.Growth))
}

// OuterReport describes a run of [Iterate].
type OuterReport struct {
	Status     Status
	Iterations int     // linearisations
	Backtracks int     // halvings of a step, in total
	Size       float64 // of the last step
	Merit      float64 // the last one known
}

const (
	defaultOuterIterations = 50
	defaultOuterTolerance  = 1e-8
	// sufficientDecrease is Armijo's share of the predicted decrease that a
	// step must deliver.
	sufficientDecrease = 1e-4
	// meritNoise is the relative change of a merit that may be rounding alone.
	meritNoise = 1e-13
	// shortestFraction ends a line search: a direction that needs a shorter
	// step than this is no direction of descent.
	shortestFraction = 0x1p-20
)

// Iterate is the nonlinear outer loop: damped Gauss-Newton, or sequential
// quadratic programming if the steps obey constraints. When it fails, the
// Stepper is left at the last iterate that was accepted.
func Iterate(ctx context.Context, s Stepper, o OuterOptions) (OuterReport, error) {
	var r OuterReport
	if s == nil {
		return r, fmt.Errorf("%w: the Stepper is nil", ErrInvalid)
	}
	if err := o.check(); err != nil {
		return r, err
	}
	for r.Iterations < cmp.Or(o.MaxIterations, defaultOuterIterations) {
		if err := ctx.Err(); err != nil {
			return r.failed(err)
		}
		step, err := s.Step(ctx)
		r.Iterations++
		if err != nil {
			return r.failed(err)
		}
		r.Size, r.Merit = step.Size, step.Merit
		if step.Size <= cmp.Or(o.Tolerance, defaultOuterTolerance) {
			s.Accept(1)
			r.Status, r.Merit = Solved, step.Predicted
			return r, nil
		}
		fraction, err := r.search(s, step, o.Growth)
		if err != nil {
			return r.failed(err)
		}
		s.Accept(fraction)
		if math.Abs(1-step.Predicted/step.Merit) < min(o.MeritTolerance, 1) {
			r.Status = Solved
			return r, nil
		}
	}
	r.Status = IterationLimit
	return r, fmt.Errorf("%w: the step is still %.2g after %d linearisations", ErrNotConverged, r.Size, r.Iterations)
}

// search halves the step until its merit is acceptable.
func (r *OuterReport) search(s Stepper, step Step, growth float64) (float64, error) {
	ceiling, slope := math.MaxFloat64, 0.0
	if !math.IsInf(step.Merit, 1) {
		ceiling, slope = (1+growth+meritNoise)*step.Merit, sufficientDecrease*max(step.Merit-step.Predicted, 0)
	}
	var cause error
	for fraction := 1.0; fraction >= shortestFraction; fraction /= 2 {
		var merit float64
		if merit, cause = s.Merit(fraction); cause == nil && merit <= ceiling-fraction*slope {
			r.Merit = merit
			return fraction, nil
		}
		r.Backtracks++
	}
	if cause != nil {
		return 0, fmt.Errorf("%w: no part of step %d can be evaluated: %w", ErrNotConverged, r.Iterations, cause)
	}
	return 0, fmt.Errorf("%w: no part of step %d lowers the merit from %.3g", ErrNotConverged, r.Iterations, step.Merit)
}

func (r *OuterReport) failed(err error) (OuterReport, error) {
	r.Status = statusOf(err)
	return *r, err
}

// UpdatePenalties serves a [Stepper] whose merit is an objective plus
// Σ penaltyᵢ·|constraintᵢ|. It keeps each penalty above the multiplier of its
// constraint, which makes the step a direction of descent, and lets it fall
// only by halves, which prevents cycles (Powell). The penalties start at zero.
func UpdatePenalties(penalties, multipliers []float64) {
	for i := range min(len(penalties), len(multipliers)) {
		enough := 2 * math.Abs(multipliers[i])
		penalties[i] = max(enough, (penalties[i]+enough)/2)
	}
}

func nonnegative(option string, value float64) error {
	if value >= 0 && !math.IsInf(value, 1) {
		return nil
	}
	return fmt.Errorf("%w: option %s is %v, must be finite and not negative", ErrInvalid, option, value)
}
