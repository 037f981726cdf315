package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/coupled/shoot"
	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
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

	Tolerance float64 // the relative error to aim for; zero selects one by the number of axes
	MaxBytes  int64   // for the factor; zero selects a default

	// Lengths, unless zero, are the distances over which the fields vary.
	Lengths tile.Point

	// Guesses, unless nil, replace the first guesses of the unknown coefficients.
	Guesses []float64
	// Warm is a solution from some of the same samples, to go on from.
	Warm *Solution
	// Rival says which readings are wild, and keeps the places where it does better.
	Rival Rival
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

// A Summary describes a solution. Errors are relative to the spread of each field.
type Summary struct {
	Stop                    Stop
	Rounds, Tiles, Unknowns int

	Estimate     float64 // the root mean square of the standard error
	HeldOut      float64 // the same of the error at samples that are left out; zero without samples
	RivalHeldOut float64 // the same of the rival's error
	Residual     float64 // the same of the misfit of equations, conditions and continuity
	Kept         float64 // the share of the box that is not masked
}

// defaultMaxBytes is the memory for the factor, unless another is given.
const defaultMaxBytes = 256 << 20

// Solve runs the Coupled method. When the context ends, it returns the best
// solution so far, which may be nil, together with the context's error.
func Solve(ctx context.Context, problem Problem) (*Solution, error) {
	e := newEvidence(problem)
	e.MaxBytes = cmp.Or(e.MaxBytes, defaultMaxBytes)
	box := e.extent(true)
	if t := e.time; t >= 0 && len(e.conditions) > 0 && !math.IsInf(box.Lo[t], -1) && (math.IsInf(box.Hi[t], 1) || box.Width(t) == 0) {
		length, err := e.firstLength(ctx, box)
		if err != nil {
			return nil, err
		}
		box.Hi[t] = box.Lo[t] + length
	}
	if e.resumable(box) {
		box = e.Warm.box
	} else {
		e.Warm = nil
	}
	if err := e.enclose(ctx, box); err != nil {
		return nil, err
	}
	s, err := e.solveBest(ctx)
	if s == nil {
		return nil, err
	}
	if s.checks, s.Rounds = nil, *e.ticks; err != nil {
		s.Stop = Cancelled
	}
	if err == nil && e.Progress != nil {
		err = e.Progress(maxRounds, maxRounds)
	}
	return s, err
}

const (
	// tiledLengths is the most lengths across space, on three axes, at which tiles
	// are affordable enough to be tried before shooting.
	tiledLengths = 4
	// On a larger box they would not better a shot whose held-out error is below
	// soundShot, or below nearMiss times the rival's.
	soundShot, nearMiss = 1e-3, 1.2
)

// solveBest solves on tiles, by shooting, or both, and returns the better solution.
func (e *evidence) solveBest(ctx context.Context) (*Solution, error) {
	if e.Warm != nil && e.box != e.Warm.box {
		e.Warm = nil // a coefficient has lost frames
	}
	if !e.shootable() {
		return e.judged(ctx, e.solveWithinMargins)
	}
	area, params := 1.0, []float64(nil)
	for a := range e.axes {
		if a != e.time {
			area *= e.box.Width(a) / e.Lengths[a]
		}
	}
	small := area <= tiledLengths*tiledLengths
	var tiled *Solution
	// Shooting needs coefficients that are roughly right, or its steps may be unstable.
	if small || len(e.unknowns) > 0 {
		var err error
		if tiled, err = e.judged(ctx, e.solveTiles); err != nil || small && tiled.Kept > 0.5 {
			return tiled, err
		}
		params = tiled.Values()
	}
	shot, err := e.judged(ctx, func(ctx context.Context) (*Solution, error) { return e.solveByShooting(ctx, params) })
	if errors.Is(err, shoot.ErrUnsuited) {
		err = nil
	}
	if err == nil && tiled == nil && (shot == nil || shot.Kept < 0.5 && shot.HeldOut > max(soundShot, nearMiss*shot.RivalHeldOut)) {
		tiled, err = e.judged(ctx, e.solveTiles)
	}
	if tiled == nil || shot != nil && cmp.Or(cmp.Compare(shot.Kept, tiled.Kept), cmp.Compare(tiled.HeldOut, shot.HeldOut)) > 0 {
		return shot, err
	}
	return tiled, err
}

// solveWithinMargins solves on tiles. The margins may reach past a wall, to where the
// fields are singular. A few samples are then predicted far worse than the rest, and
// it tries again without margins.
func (e *evidence) solveWithinMargins(ctx context.Context) (*Solution, error) {
	const poor, uneven, gain = 1e-3, 10, 2
	wide, err := e.solveTiles(ctx)
	box := e.extent(false).Intersect(e.box)
	if err != nil || box == e.box || len(e.conditions) > 0 || e.Warm != nil || wide.HeldOut < max(poor, uneven*typicalMiss(wide.checks, wide.columns)) {
		return wide, err
	}
	tight := *e
	if tight.enclose(ctx, box) != nil {
		return wide, ctx.Err()
	}
	s, err := tight.solveTiles(ctx)
	if err != nil || gain*s.HeldOut > wide.HeldOut {
		return wide, ctx.Err()
	}
	return s, nil
}

// judged solves, and masks the solution where the rival does better.
func (e *evidence) judged(ctx context.Context, solve func(context.Context) (*Solution, error)) (*Solution, error) {
	s, err := solve(ctx)
	if s == nil {
		return nil, err
	}
	if s.Kept = 1; e.Rival == nil {
		return s, err
	}
	verdict := e.judge(ctx, s, false)
	if ctx.Err() != nil {
		// Nothing is kept unjudged, and the fewest duels take a moment.
		err, verdict = ctx.Err(), e.judge(context.WithoutCancel(ctx), s, true)
	}
	if verdict != nil {
		return nil, verdict
	}
	return s, err
}

// tick counts a round, and tells Progress how many of the most there can be are done.
func (e *evidence) tick() error {
	if *e.ticks++; e.Progress == nil {
		return nil
	}
	return e.Progress(min(*e.ticks, maxRounds-1), maxRounds)
}
