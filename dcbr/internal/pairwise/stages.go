package pairwise

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/solver"
)

// stage says how much of the problem is being solved.
type stage int

const (
	samplesOnly stage = iota
	withEquations
	withSlacks
)

const (
	// maxLinearisations is far above the usual two or three a stage, because
	// the convergence is only linear, and slow inside a shock.
	maxLinearisations = 100
	// stepTolerance is the relative change, in anything that an equation is
	// nonlinear in, at which relinearising stops. The error left is smaller
	// again by the rate of convergence.
	stepTolerance = 1e-5
	// meritGrowth lets the merit rise by the error of the interior point. Any
	// more than meritTolerance would let short steps cycle for ever.
	meritGrowth = meritTolerance / 10
	// meritTolerance is the least change of the merit that the interior point
	// resolves. Where the slacks dwarf ρ‖θ‖², the steps stay long beyond it.
	meritTolerance = 1e-9
	// acceptableError is what a subproblem may fall short by. Samples on a
	// lattice make it so degenerate that rounding can stop the solver early.
	acceptableError = 1e-6
	// acceptableGap is looser. Two close samples have a narrow band with a huge
	// multiplier, which magnifies the last digits of a violation into the gap.
	acceptableGap = 1e-2
)

// solve runs the stages on the nodes, and leaves the optimum in w.at.
func (w *workspace) solve(ctx context.Context) error {
	w.start()
	first := withEquations
	if w.needsSlopes {
		first = samplesOnly
	}
	for w.stage = first; w.stage <= withSlacks; w.stage++ {
		w.warm, w.penalties = false, w.penalties[:0]
		report, err := solver.Iterate(ctx, w, solver.OuterOptions{
			MaxIterations: maxLinearisations, Tolerance: stepTolerance, MeritTolerance: meritTolerance, Growth: meritGrowth,
		})
		w.linearisations += report.Iterations
		// An early stage is only a starting point, and need not converge.
		if err != nil && (w.stage == withSlacks || !errors.Is(err, solver.ErrNotConverged)) {
			return err
		}
	}
	return nil
}

// Step solves the linearised problem for the target.
func (w *workspace) Step(ctx context.Context) (solver.Step, error) {
	if err := w.linearise(); err != nil {
		return solver.Step{}, err
	}
	if err := w.solveSubproblem(ctx); err != nil {
		return solver.Step{}, err
	}
	if err := w.recoverTarget(); err != nil {
		return solver.Step{}, err
	}
	step := solver.Step{Size: w.stepSize(), Merit: math.Inf(1), Predicted: w.cost(&w.target)}
	// The iterate that another stage left is no point to compare with.
	first := len(w.penalties) == 0
	if first {
		w.penalties = zeros(w.penalties, w.equationRows)
	}
	solver.UpdatePenalties(w.penalties, w.prices)
	var err error
	if !first {
		// A predicted rise is the interior point's error, and means no change.
		step.Merit, err = w.Merit(0)
		step.Predicted = min(step.Predicted, step.Merit)
	}
	return step, err
}

func (w *workspace) solveSubproblem(ctx context.Context) error {
	if w.fitWidth() == 0 {
		w.solution.X = w.solution.X[:0]
		return nil
	}
	w.state()
	solve := w.solver.SolveFrom
	switch {
	case w.warm:
		clear(w.solution.X[:len(w.unknown)])
		w.solution.Equality = w.solution.Equality[:0]
	case w.stage == withSlacks && len(w.dependent) == 0:
		w.guessSlacks()
	default:
		solve = w.solver.Solve
	}
	report, err := solve(ctx, &w.problem, &w.solution)
	w.iterations += report.Iterations
	w.warm = true
	if errors.Is(err, solver.ErrNotConverged) && max(report.Primal, report.Dual) <= acceptableError && report.Gap <= acceptableGap {
		return nil
	}
	return err
}

// stepSize returns the largest change of a term that an equation is nonlinear
// in, relative to the size of that term over the nodes.
func (w *workspace) stepSize() (size float64) {
	if w.stage == samplesOnly {
		return 0
	}
	for i := range w.equations {
		e := &w.equations[i]
		for k, slot := range e.Slots {
			if slot.Linear {
				continue
			}
			change, scale := 0.0, 0.0
			for node := range w.nodes.at {
				from, to := w.slot(&w.at, node, e, k), w.slot(&w.target, node, e, k)
				change, scale = max(change, math.Abs(to-from)), max(scale, math.Abs(from), math.Abs(to))
			}
			if change > 0 {
				size = max(size, change/scale)
			}
		}
	}
	return size
}

// cost returns half the objective.
func (w *workspace) cost(it *iterate) float64 {
	sum := (1 + w.rho) * floats.Dot(it.slacks, it.slacks)
	for k, derivative := range it.derivatives {
		sum += w.columnWeights[k] * derivative * derivative
	}
	for _, jet := range w.unknown {
		sum += w.rho * it.values[jet] * it.values[jet]
	}
	return sum / 2
}

// Merit returns the cost, plus the penalties on the equations' residuals.
// The other constraints are linear, and hold all along the step.
func (w *workspace) Merit(fraction float64) (float64, error) {
	w.between(&w.trial, fraction)
	merit := w.cost(&w.trial)
	for row, penalty := range w.penalties {
		residual, err := w.evaluate(&w.trial, row)
		if err != nil {
			return 0, err
		}
		merit += penalty * math.Abs(residual)
	}
	return merit, nil
}

// Accept moves the iterate towards the target.
func (w *workspace) Accept(fraction float64) { w.between(&w.at, fraction) }

func (w *workspace) between(out *iterate, fraction float64) {
	for k, to := range w.target.all {
		out.all[k] = to - (1-fraction)*(to-w.at.all[k])
	}
}
