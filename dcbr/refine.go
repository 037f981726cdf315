package dcbr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/coupled"
	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/internal/parallel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
)

// Stop is the reason that Refine ended.
type Stop int

// The zero Stop is that of a Refine that failed.
const (
	// Converged means that the estimated error is within Options.Tolerance.
	Converged = Stop(coupled.Converged)
	// Stalled means that more work gained too little: the samples, their noise or
	// rounding set the error.
	Stalled = Stop(coupled.Stalled)
	// MemoryBudget means that more tiles would not fit in Options.RefineBytes.
	MemoryBudget = Stop(coupled.MemoryBudget)
	// Cancelled means that the context ended.
	Cancelled = Stop(coupled.Cancelled)
)

// String returns the name of the constant.
func (s Stop) String() string {
	if name, known := map[Stop]string{Converged: "Converged", Stalled: "Stalled", MemoryBudget: "MemoryBudget", Cancelled: "Cancelled"}[s]; known {
		return name
	}
	return fmt.Sprintf("Stop(%d)", int(s))
}

// A Param is the estimate of an unknown coefficient, and its standard error.
type Param struct{ Value, Std float64 }

// A Report describes what Refine did. Its errors are root mean squares, relative
// to the standard deviation of each field.
type Report struct {
	Stop Stop
	// Rounds counts the solves, each on one mesh. Tiles and Unknowns are the size of the one that was kept.
	Rounds, Tiles, Unknowns int

	// Estimate is the standard error of the solution, over the whole region.
	Estimate float64
	// HeldOut and LocalHeldOut are the errors of the solution and of Local at the
	// same samples, which neither was given. They are zero without samples.
	HeldOut, LocalHeldOut float64
	// Kept is the share of the region in which the solution now answers queries.
	// Local keeps the rest.
	Kept float64

	// Params holds the coefficients of Vars.Unknown, by name.
	Params map[string]Param
}

// Refine solves for the fields everywhere at once, so that the equations carry
// information from far away, and estimates the unknown coefficients. It takes
// seconds. Predictions then use its result wherever that predicts held-out samples
// at least as well as Local does. Samples that enclose nothing to solve on, such as
// one snapshot with open edges, are no error: the report then says that nothing was kept.
//
// The model stays usable meanwhile. If ctx ends, Refine keeps its best result so
// far, and returns its report together with the context's error.
func (m *Model) Refine(ctx context.Context) (report Report, err error) {
	defer contain(&err)
	if m.pairwise != nil {
		return report, fmt.Errorf("%w: Pairwise cannot be refined; use the Local method", ErrUnsupported)
	}
	_, report, err = m.refine(ctx, m.current.Load(), func(done, total int) error {
		return m.report(Progress{Task: "Refine", Done: done, Total: total})
	})
	return report, m.explain(err)
}

// Params returns the latest estimates of the coefficients of Vars.Unknown, by name.
// It is empty until Refine or the first prediction has made them.
func (m *Model) Params() map[string]Param { return m.named(m.current.Load().refined.params) }

func (m *Model) named(estimates []coupled.Estimate) map[string]Param {
	params, unknowns := map[string]Param{}, m.system.Unknowns()
	for k, e := range estimates {
		params[unknowns[k].Name] = Param(e)
	}
	return params
}

// undetermined returns the first guesses, as estimates that say nothing.
func (m *Model) undetermined() map[string]Param {
	params := map[string]Param{}
	for _, u := range m.system.Unknowns() {
		params[u.Name] = Param{u.Guess, math.Inf(1)}
	}
	return params
}

// refine solves one version and publishes the result. It returns that version
// with the result in place. Samples that enclose nothing to solve on are left to Local.
func (m *Model) refine(ctx context.Context, v *version, progress func(done, total int) error) (*version, Report, error) {
	if err := ctx.Err(); err != nil {
		return nil, Report{Stop: Cancelled}, err
	}
	if v.local.Samples().Blank() && !m.hasConditions() {
		return nil, Report{}, ErrEmpty
	}
	faulty, err := v.local.Inspect(ctx)
	if err != nil {
		return nil, Report{Stop: Cancelled}, err
	}
	problem := coupled.Problem{
		System: m.system, Samples: v.local.Samples(), Forgetful: !math.IsInf(v.cut, -1), Warm: v.refined.solution, Guesses: v.unknowns,
		Tolerance: m.options.Tolerance, MaxBytes: int64(m.options.RefineBytes), Noise: m.options.Noise,
		Rival: v.rival, Faulty: faulty, Cores: parallel.Limit(m.options.Workers), Progress: progress,
	}
	if frame := v.local.Frame(); frame != nil {
		problem.Lengths = frame.Lengths
		for _, column := range frame.Columns {
			problem.Flaws = append(problem.Flaws, coupled.Flaws{Noise: column.Noise, Rounding: column.Rounding, Bias: column.Bias()})
		}
	}
	solution, err := coupled.Solve(ctx, problem)
	if solution == nil {
		if ctx.Err() != nil {
			return nil, Report{Stop: Cancelled}, ctx.Err()
		}
		unsolvable := errors.Is(err, coupled.ErrNoExtent) || errors.Is(err, solver.ErrNotConverged) && !errors.Is(err, pde.ErrEvaluation)
		if unsolvable && !v.local.Samples().Blank() {
			return v, Report{Stop: Stalled, Params: m.undetermined()}, nil
		}
		return nil, Report{}, fromCoupled(err)
	}
	report := Report{
		Stop: Stop(solution.Stop), Rounds: solution.Rounds, Tiles: solution.Tiles, Unknowns: solution.Unknowns,
		Estimate: solution.Estimate, HeldOut: solution.HeldOut, LocalHeldOut: solution.RivalHeldOut, Kept: solution.Kept,
		Params: m.named(solution.Params),
	}
	refined := *v
	refined.adopt(solution, v)
	refined.lookAhead(m.time)
	return &refined, report, cmp.Or(m.publish(v, solution), err)
}

// rival returns the Local method on some of v's samples, with the scales of them all.
func (v *version) rival(samples *sample.Set, params []float64) coupled.Gatherer {
	view := v.local
	if samples != view.Samples() {
		view = view.With(samples, 0)
	}
	if params != nil {
		view = view.WithUnknowns(params)
	}
	return view
}

func (m *Model) hasConditions() bool { return m.region != nil && len(m.region.Conditions()) > 0 }

func fromCoupled(err error) error {
	switch {
	case err == nil:
	case errors.Is(err, coupled.ErrHorizon):
		return fmt.Errorf("%w: %w: %w", ErrOutOfReach, ErrLimit, err)
	case errors.Is(err, coupled.ErrNoExtent), errors.Is(err, solver.ErrNotConverged):
		return fmt.Errorf("%w: %w", ErrOutOfReach, err)
	case errors.Is(err, coupled.ErrJump):
		return fmt.Errorf("%w: %w", ErrUnsupported, err)
	case errors.Is(err, solver.ErrTooLarge):
		return fmt.Errorf("%w: Refine needs more than Options.RefineBytes: %w", ErrLimit, err)
	}
	return err
}
