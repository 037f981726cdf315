package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// SolveNonlinear solves p under further, nonlinear equalities, by sequential
// quadratic programming through [Iterate]. It finds a local optimum, starting
// from solution.X, or from zero if that is empty. The multipliers of the
// nonlinear equalities follow those of p in solution.Equality.
//
// [ErrInfeasible] means here that the equalities cannot be met near the last
// iterate, which is then in solution.X. Another start may still succeed.
func (s *Solver) SolveNonlinear(ctx context.Context, p *Problem, equalities []Equality, solution *Solution, o OuterOptions) (OuterReport, error) {
	if err := s.check(p, solution, false); err != nil {
		return OuterReport{}, err
	}
	q := sequential{solver: s, linear: p, equalities: equalities, penalties: make([]float64, len(equalities))}
	if err := cmp.Or(o.check(), checkGuess("X", solution.X, p.Unknowns()), checkEqualities(equalities, p.Unknowns())); err != nil {
		return OuterReport{}, err
	}
	if err := q.start(ctx, solution.X); err != nil {
		return OuterReport{Status: statusOf(err)}, err
	}
	// A merit is known only as well as the subproblems are solved.
	o.Growth = max(o.Growth, s.tolerance())
	report, err := Iterate(ctx, &q, o)
	if err == nil || errors.Is(err, ErrInfeasible) || errors.Is(err, ErrNotConverged) {
		*solution = q.target
		solution.X = q.x
	}
	return report, err
}

// sequential is the Stepper of SolveNonlinear. Its iterate always meets the
// linear constraints, so its merit is the objective plus a penalty on the
// absolute value of each nonlinear equality.
type sequential struct {
	solver     *Solver
	linear     *Problem
	equalities []Equality

	x, units  []float64 // xⱼ·unitsⱼ is equilibrated
	size      float64   // of the linear problem
	penalties []float64
	prices    []float64 // the multipliers of the equalities at the last step
	sub       Problem
	target    Solution
}

const (
	// proximity weighs the distance from the iterate, in equilibrated units,
	// so that a step is the shortest where the objective leaves a choice.
	proximity = 1e-4
	// leastShare is the least part of their residuals that a step must be able
	// to remove from the equalities.
	leastShare = 0x1p-10
)

// start sets the iterate to the point nearest the guess that meets the linear
// constraints.
func (q *sequential) start(ctx context.Context, guess []float64) error {
	if err := q.solver.load(q.linear); err != nil {
		return err
	}
	q.units, q.size = slices.Clone(q.solver.scale.column), q.solver.scale.size
	q.x = make([]float64, q.linear.Unknowns())
	copy(q.x, guess)
	q.copyConstraints()
	q.attract(1)
	_, err := q.solver.Solve(ctx, &q.sub, &q.target)
	copy(q.x, q.target.X)
	return err
}

func (q *sequential) copyConstraints() {
	q.sub.Reset(q.linear.layout.sizes()...)
	q.sub.Equalities.extend(&q.linear.Equalities)
	q.sub.Inequalities.extend(&q.linear.Inequalities)
	copy(q.sub.Lower, q.linear.Lower)
	copy(q.sub.Upper, q.linear.Upper)
	copy(q.sub.Scales, q.linear.Scales)
}

// attract adds the equilibrated distance from the iterate to the residuals.
func (q *sequential) attract(weight float64) {
	for j, unit := range q.units {
		q.sub.Residuals.AddRow([]int{j}, []float64{weight * unit}, weight*unit*q.x[j])
	}
}

// Step solves the linearised problem. If that is infeasible, as it may be far
// from a solution, the step removes only a share of the residuals (Powell).
func (q *sequential) Step(ctx context.Context) (Step, error) {
	share := 1.0
	for {
		if err := q.linearise(share); err != nil {
			return Step{}, err
		}
		_, err := q.solver.Solve(ctx, &q.sub, &q.target)
		if err == nil {
			break
		}
		if share /= 2; share < leastShare || statusOf(err) != Infeasible && statusOf(err) != Stalled {
			return Step{}, err
		}
	}
	q.prices = slices.Clone(q.target.Equality[q.linear.Equalities.Len():])
	UpdatePenalties(q.penalties, q.prices)
	merit, err := q.Merit(0)
	step := Step{Size: 1 - share, Merit: merit, Predicted: q.objective(q.target.X) + (1-share)*(merit-q.objective(q.x))}
	if change := weightedMax(floats.SubTo(make([]float64, len(q.x)), q.target.X, q.x), q.units); change > 0 {
		step.Size = max(step.Size, change/max(q.size, weightedMax(q.x, q.units), weightedMax(q.target.X, q.units)))
	}
	return step, err
}

func (q *sequential) linearise(share float64) error {
	q.copyConstraints()
	q.sub.Residuals.extend(&q.linear.Residuals)
	copy(q.sub.Weights, q.linear.Weights)
	q.attract(proximity)
	for i, e := range q.equalities {
		at := e.gather(q.x)
		residual, gradient, err := e.evaluate(at)
		if err != nil {
			return fmt.Errorf("equality %d: %w", i, err)
		}
		q.sub.Equalities.AddRow(e.Columns, gradient, floats.Dot(gradient, at)-share*residual)
		if q.prices != nil {
			for _, row := range e.curvature(at, gradient, q.prices[i]) {
				q.sub.Residuals.AddRow(e.Columns, row, floats.Dot(row, at))
			}
		}
	}
	return nil
}

func (q *sequential) objective(x []float64) float64 {
	a := &q.linear.Residuals
	fit := make([]float64, a.Len())
	a.mul(fit, x)
	floats.Sub(fit, a.rhs(nil))
	sum := floats.Dot(fit, fit)
	for j, w := range q.linear.Weights {
		sum += w * x[j] * x[j]
	}
	return sum / 2
}

func (q *sequential) Merit(fraction float64) (float64, error) {
	x := q.between(fraction)
	merit := q.objective(x)
	for i, e := range q.equalities {
		residual, _, err := e.evaluate(e.gather(x))
		if err != nil {
			return 0, fmt.Errorf("equality %d: %w", i, err)
		}
		merit += q.penalties[i] * math.Abs(residual)
	}
	return merit, nil
}

func (q *sequential) Accept(fraction float64) { q.x = q.between(fraction) }

func (q *sequential) between(fraction float64) []float64 {
	x := floats.ScaleTo(make([]float64, len(q.x)), 1-fraction, q.x)
	floats.AddScaled(x, fraction, q.target.X)
	return x
}
