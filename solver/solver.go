package solver

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

// Options control a [Solver]. The zero value selects the defaults.
type Options struct {
	// Tolerance bounds the three relative errors of the [Report]. The default
	// is 1e-9. A problem without inequalities is refined until rounding stops
	// it, whatever the tolerance.
	Tolerance float64
	// MaxIterations limits the interior point. The default is 100.
	MaxIterations int
	// MaxBytes limits the memory of a sparse factor. The default is 4 GiB.
	MaxBytes int64
}

const (
	defaultTolerance  = 1e-9
	defaultIterations = 100
	defaultMaxBytes   = 4 << 30
)

// Solver solves one [Problem] after another, and keeps its workspaces between
// them: after a problem of some shape, the next of that shape allocates
// nothing. The zero value is ready to use. A Solver serves one goroutine.
type Solver struct {
	Options

	form   standardForm
	scale  equilibration
	newton newtonSystem

	at, best, step  point
	residual        residuals
	report          Report
	size            float64   // of the problem at the current point, in equilibrated units
	complementarity float64   // the part of the relative gap that is s·z
	stiffest        float64   // the cap on an equilibrated curvature
	curvature       []float64 // z/s, for each inequality
	centring        []float64 // what the step is to remove from s∘z
}

// Solve solves p and stores the optimum in solution. The error is nil exactly
// if the status is [Solved]. With [ErrInfeasible] or [ErrNotConverged] the
// solution is the best point that was met; other errors leave it unchanged.
// If the optimum is not unique, Solve returns one of moderate size.
func (s *Solver) Solve(ctx context.Context, p *Problem, solution *Solution) (Report, error) {
	return s.solve(ctx, p, solution, false)
}

// SolveFrom is Solve with a warm start: solution holds a guess of X and of
// the multipliers, such as the optimum of a similar problem. Multipliers that
// are left empty count as zero. If the guess misleads it, SolveFrom starts
// again without.
func (s *Solver) SolveFrom(ctx context.Context, p *Problem, solution *Solution) (Report, error) {
	return s.solve(ctx, p, solution, true)
}

func (s *Solver) solve(ctx context.Context, p *Problem, solution *Solution, warm bool) (Report, error) {
	if err := cmp.Or(s.check(p, solution, warm), ctx.Err()); err != nil {
		return Report{Status: statusOf(err)}, err
	}
	if err := s.load(p); err != nil {
		return Report{}, err
	}
	if warm {
		s.form.read(&s.at, solution)
	}
	s.report.Status = s.minimise(ctx, warm)
	if err := ctx.Err(); err != nil && s.report.Status != Solved {
		s.report.Status = Canceled
		return s.report, err
	}
	s.form.write(solution, &s.at)
	if s.report.Status == Solved {
		return s.report, nil
	}
	err := s.diagnose(ctx)
	return s.report, err
}

func (s *Solver) check(p *Problem, solution *Solution, warm bool) error {
	if solution == nil {
		return fmt.Errorf("%w: the Solution is nil", ErrInvalid)
	}
	err := cmp.Or(nonnegative("Tolerance", s.Tolerance), nonnegative("MaxIterations", float64(s.MaxIterations)),
		nonnegative("MaxBytes", float64(s.MaxBytes)), p.check())
	if err != nil || !warm {
		return err
	}
	return cmp.Or(checkGuess("X", solution.X, p.Unknowns()),
		checkGuess("Equality", solution.Equality, p.Equalities.Len()), checkGuess("Inequality", solution.Inequality, p.Inequalities.Len()),
		checkGuess("Lower", solution.Lower, p.Unknowns()), checkGuess("Upper", solution.Upper, p.Unknowns()))
}

func checkGuess(name string, guess []float64, length int) error {
	if len(guess) != 0 && len(guess) != length {
		return fmt.Errorf("%w: the guess of %s has length %d, must be %d or 0", ErrInvalid, name, len(guess), length)
	}
	if i := slices.IndexFunc(guess, outOfRange); i >= 0 {
		return fmt.Errorf("%w: the guess of %s[%d] is %v, must be a number within ±%g", ErrInvalid, name, i, guess[i], maxMagnitude)
	}
	return nil
}

// load sizes every workspace for p, and puts the current point at the origin.
func (s *Solver) load(p *Problem) error {
	f := &s.form
	f.load(p)
	s.scale.compute(f)
	s.at.reset(f)
	s.best.reset(f)
	s.step.reset(f)
	s.residual.reset(f)
	s.curvature = resized(s.curvature, len(f.h))
	s.centring = resized(s.centring, len(f.h))
	s.report = Report{}
	return s.newton.load(f, &s.scale, cmp.Or(s.MaxBytes, defaultMaxBytes))
}

func (s *Solver) minimise(ctx context.Context, warm bool) Status {
	if s.scale.size == 0 {
		// The origin is feasible, and its objective is zero.
		s.at.reset(&s.form)
		return Solved
	}
	if len(s.form.h) == 0 {
		return s.refine(ctx)
	}
	if warm {
		if s.warmStart() {
			return Solved
		}
		if status := s.interiorPoint(ctx); status != Stalled {
			return status
		}
	}
	if !s.coldStart(ctx) {
		return Stalled
	}
	return s.interiorPoint(ctx)
}

func (s *Solver) tolerance() float64 { return cmp.Or(s.Tolerance, defaultTolerance) }

const (
	// maxRefinements is never reached while each correction halves the last.
	maxRefinements = 50
	// roundoff is the relative size of a correction that changes nothing.
	roundoff = 1e-15
)

// refine solves a problem without inequalities. The first Newton step would
// be exact but for rounding and regularisation; the later ones reuse its
// factor and remove both, because their residuals come from A and not from
// AᵀA, whose condition number is the square of A's.
func (s *Solver) refine(ctx context.Context) Status {
	s.measure()
	last := math.Inf(1)
	for pass := range maxRefinements {
		if ctx.Err() != nil {
			return Canceled
		}
		if (pass == 0 || s.newton.stale) && !s.factor(ctx, 0) {
			return Stalled
		}
		s.direction()
		correction := weightedMax(s.step.x, s.scale.column)
		if outOfRange(correction) {
			return Stalled
		}
		s.at.move(1, &s.step)
		s.measure()
		// Corrections shrink geometrically until they are rounding alone.
		rate := correction / last
		settled := pass > 0 && (correction == 0 || rate > 0.5 || rate*correction <= roundoff*s.size)
		if settled && s.report.worst() <= s.tolerance() {
			return Solved
		}
		last = correction
	}
	if s.report.worst() <= s.tolerance() {
		return Solved
	}
	return Stalled
}

// factor factors the Newton system for the current curvature.
func (s *Solver) factor(ctx context.Context, damping float64) bool {
	attempts, ok := s.newton.factor(ctx, s.curvature, damping)
	s.report.Factorizations += attempts
	return ok
}
