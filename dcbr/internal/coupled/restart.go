package coupled

import (
	"context"
	"errors"

	"github.com/dcbr-go/dcbr/pde"
)

var (
	errUpset  = errors.New("the new samples contradict the warm solution")
	errGaveUp = errors.New("the solution is still poor after a fair effort")
)

// solveTiles solves on an adaptive mesh, from another start if the first leads astray.
// With an error, it returns the best solution so far, which may be nil.
func (e *evidence) solveTiles(ctx context.Context) (*Solution, error) {
	s, err := newSolve(e)
	if err != nil {
		return nil, err
	}
	stop, err := s.run(ctx)
	if again := e.restart(s, stop, err); again != nil {
		return again.solveTiles(ctx)
	}
	if s.best == nil || errors.Is(err, pde.ErrPanic) {
		return nil, err
	}
	if err == nil || errors.Is(err, errGaveUp) {
		if other, err := e.solveClearOfPoles(ctx, s); other != nil || errors.Is(err, pde.ErrPanic) || err != nil && ctx.Err() != nil {
			return other, err
		}
	}
	if err == nil && (s.fixed || mostlyFollowed(s.best.checks)) {
		// If this fails, the checks of single readings stand.
		if s.checkFolds(ctx, s.best) != nil && ctx.Err() != nil {
			stop, err = Cancelled, ctx.Err()
		}
	}
	s.allowForBlindness()
	if s.best.Stop = stop; stop == Converged && s.best.Estimate > s.tolerance {
		s.best.Stop = Stalled
	}
	if s.contradicted(stop) || s.sunk() || s.unmet() {
		s.best.repudiate()
	}
	s.admitOtherStarts(s.best)
	return s.best, err
}

// restart returns the evidence to solve again from, after a run that ended so, or nil if there is none.
func (e *evidence) restart(s *solve, stop Stop, err error) *evidence {
	again := *e
	switch {
	case errors.Is(err, errUpset):
		again.Warm = nil
	case errors.Is(err, errMisled):
		again.holds, again.Guesses, again.otherStarts = true, s.params, s.otherStarts
	case err == nil && s.contradicted(stop) && !s.linear && !e.smooth && e.givesUp == nil:
		again.smooth, again.Warm = true, nil
	default:
		return nil
	}
	return &again
}
