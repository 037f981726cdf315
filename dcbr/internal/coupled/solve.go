package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/parallel"
	"github.com/dcbr-go/dcbr/pde"
)

// ErrNoExtent reports that the samples and the domain enclose nothing to solve on.
var ErrNoExtent = errors.New("the samples and the domain enclose no volume")

// A Problem is what to solve. Only System and Samples are required.
type Problem struct {
	System  *pde.System
	Samples *sample.Set
	// Forgetful says that the samples before the first that is left were dropped, so
	// that the solution need not reach back to the start of the domain.
	Forgetful bool
	// Noise is, for each column, the standard deviation of a reading that states
	// none. Zero means estimate it.
	Noise []float64
	Flaws []Flaws // of each column, or nil

	Tolerance float64 // the relative error to aim for; zero selects one by the number of axes
	MaxBytes  int64   // for the factor; zero selects a default
	Cores     parallel.Limit

	// Lengths, unless zero, are the distances over which the fields vary.
	Lengths tile.Point

	// Guesses, unless nil, replace the first guesses of the unknown coefficients.
	Guesses []float64
	// Warm is a solution from some of the same samples, to go on from.
	Warm *Solution
	// Rival says which readings are wild, and keeps the places where it does better.
	Rival Rival
	// Faulty, unless nil, has boxes for each column, in which its readings are left out.
	Faulty [][]tile.Box
	// Progress is told of each round. An error from it ends the solve.
	Progress func(done, total int) error
}

// Stop is the reason that a solve ended.
type Stop int

// The zero Stop is that of a solve that has not ended.
const (
	Converged    Stop = iota + 1 // the estimated error is within the tolerance
	Stalled                      // more tiles gain nothing
	MemoryBudget                 // more tiles would not fit
	Cancelled                    // the context ended
)

// Flaws are the standard deviations that the rival found in the readings of a column.
type Flaws struct {
	Noise    float64 // says whether there is any, and stands in for an estimate where readings are too few
	Rounding float64 // the least noise, however well the readings predict each other
	Bias     float64 // an error that they share, and so hide
}

// A Summary describes a solution. Errors are relative to the spread of each field.
type Summary struct {
	Stop                    Stop
	Rounds, Tiles, Unknowns int

	Estimate     float64 // the root mean square of the standard error
	HeldOut      float64 // the same of the error at samples that are left out; zero without samples
	RivalHeldOut float64 // the same of the rival's error
	Residual     float64 // the same of the misfit of equations, conditions and continuity
	Kept         float64 // the share of the box that is not masked

	typicalMiss float64 // the median size of the errors in HeldOut
	unsettled   bool    // the last split moved a coefficient by far more than its standard error
}

// defaultMaxBytes is the memory for the factor, unless another is given.
const defaultMaxBytes = 256 << 20

// Solve runs the Coupled method. When the context ends, it returns the best
// solution so far, which may be nil, together with the context's error.
func Solve(ctx context.Context, problem Problem) (*Solution, error) {
	whole := problem.Samples
	if problem.System.Region() == nil {
		problem.Samples = whole.Bulk() // one stray would stretch the mesh over a void
	}
	e := newEvidence(problem)
	e.MaxBytes = cmp.Or(e.MaxBytes, defaultMaxBytes)
	s, err := e.solveAll(ctx)
	if s == nil {
		return nil, err
	}
	s.SelfContained = e.selfContained() && problem.Samples == whole
	if s.checks, s.responses, s.Rounds = nil, nil, *e.ticks; err != nil {
		s.Stop = Cancelled
	}
	if err == nil && e.Progress != nil {
		err = e.Progress(maxRounds, maxRounds)
	}
	return s, err
}

// solveAll chooses the box, and solves in it.
func (e *evidence) solveAll(ctx context.Context) (*Solution, error) {
	box := e.extent(true)
	if !e.startsOnly(box) {
		s, err := e.solveSampled(ctx, box)
		if err != nil {
			return s, err
		}
		return e.preferAlone(ctx, s)
	}
	if !e.marches(box) {
		if s, err := e.solveIfBrief(ctx, box); !errors.Is(err, errGaveUp) {
			return s, err
		}
	}
	// A first slab that cannot be continued leaves something free, which later times may fix.
	if s, err := e.march(ctx, box); err != nil || s.sequel != nil || s.box == box || math.IsInf(box.Hi[e.time], 1) {
		return s, err
	}
	return e.solveWhole(ctx, box)
}

// solveSampled solves a box that has samples. Nonlinear equations are marched on from where those
// end, for the reason that [evidence.marches] gives.
func (e *evidence) solveSampled(ctx context.Context, box tile.Box) (*Solution, error) {
	if !e.outlastsSamples(box) {
		return e.solveWhole(ctx, box)
	}
	sampled := box
	sampled.Hi[e.time] = e.sampledExtent(true).Hi[e.time]
	s, err := e.solveWhole(ctx, sampled)
	switch {
	case err != nil || s.Kept == 0:
		return s, err
	case s.sequel != nil:
		return s, e.marchOn(ctx, s)
	case len(e.conditions) > 0: // the last state is free, and later conditions may fix it
		return e.solveWhole(ctx, box)
	}
	return s, nil
}

// solveWhole solves a box at once.
func (e *evidence) solveWhole(ctx context.Context, box tile.Box) (*Solution, error) {
	if t := e.time; t >= 0 && e.closed() && box.Width(t) == 0 {
		length, err := e.firstLength(ctx, box) // the samples are all of the first instant
		if err != nil {
			return nil, err
		}
		e.Warm = nil
		return e.judged(ctx, func(ctx context.Context) (*Solution, error) { return e.solveSlab(ctx, box, length) })
	}
	if e.resumable(box) {
		box = e.Warm.box
	}
	if err := e.enclose(ctx, box); err != nil {
		return nil, err
	}
	if !e.resumable(box) || e.box != e.Warm.box {
		e.Warm = nil
	}
	return e.solveBest(ctx)
}

// tick counts a round, and tells Progress how many of the most there can be are done.
func (e *evidence) tick() error {
	if *e.ticks++; e.Progress == nil {
		return nil
	}
	return e.Progress(min(*e.ticks, maxRounds-1), maxRounds)
}
