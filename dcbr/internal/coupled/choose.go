package coupled

import (
	"cmp"
	"context"
	"errors"

	"github.com/dcbr-go/dcbr/dcbr/internal/coupled/shoot"
)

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
	if !e.shootable() {
		return e.judged(ctx, e.solveUnshrunk)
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
	s.Kept = s.Mask.unmarked()
	e.disownIfBeaten(s)
	return s, err
}
