package coupled

import (
	"context"
	"errors"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// ragged reports whether a few samples are predicted badly, and far worse than the
// rest, as near a singularity or a front that is not yet resolved.
func (s *Summary) ragged() bool {
	const poor, uneven = 1e-3, 10
	return s.missesBy(poor, uneven)
}

// spoiled is a held-out error that only a failed fit or very loud noise leaves.
const spoiled = 0.15

// missesBy reports whether the held-out error is at least some size, and some multiple of the
// typical miss. A singularity can spoil that too, so a very large error needs no more.
func (s *Summary) missesBy(size, multiple float64) bool {
	return s.HeldOut >= min(max(size, multiple*s.typicalMiss), spoiled)
}

// solveWithinMargins solves on tiles. The margins may reach past a wall, to where the
// fields are singular or the equations undefined. If those fail, or the solution is
// ragged, it tries again without margins.
func (e *evidence) solveWithinMargins(ctx context.Context) (*Solution, error) {
	const (
		gain = 2   // in the held-out error, that makes a solution clearly the better
		cure = 100 // the same, that shows more tiles were all it needed
	)
	hull := e.extent(false).Intersect(e.box)
	if hull == e.box || len(e.conditions) > 0 || e.isFlat(hull) {
		return e.solveTiles(ctx)
	}
	impatient := *e
	if e.Warm == nil {
		impatient.givesUp = func(best *Summary, r *record) bool { return r.fairEffort() && best.ragged() }
	}
	wide, err := impatient.solveTiles(ctx)
	gaveUp, undefined := errors.Is(err, errGaveUp), wide == nil && errors.Is(err, pde.ErrEvaluation) && !errors.Is(err, pde.ErrPanic)
	if !gaveUp && !undefined && (err != nil || e.Warm != nil || !wide.ragged()) {
		return wide, err
	}
	tight, err := e.solveAnewIn(ctx, hull)
	if undefined || errors.Is(err, pde.ErrPanic) {
		return tight, err
	}
	solved := err == nil
	if gaveUp && solved && wide.HeldOut < cure*tight.HeldOut && tight.HeldOut < gain*wide.HeldOut {
		return tight, nil // a singularity, which with margins would only draw more tiles
	}
	if gaveUp && ctx.Err() == nil {
		whole, err := e.solveTiles(ctx)
		if err != nil && ctx.Err() == nil {
			return whole, err
		}
		if whole != nil && whole.HeldOut < wide.HeldOut {
			wide = whole
		}
	}
	if solved && gain*tight.HeldOut < wide.HeldOut {
		wide = tight
	}
	return wide, ctx.Err()
}

func (e *evidence) solveAnewIn(ctx context.Context, box tile.Box) (*Solution, error) {
	other := *e
	other.Warm = nil
	if err := other.enclose(ctx, box); err != nil {
		return nil, err
	}
	return other.solveTiles(ctx)
}
