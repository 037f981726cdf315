package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
)

// Samples that a coarse mesh cannot follow pass for noise, and under noise the laws are held
// loosely. So a few samples can spoil a problem that its conditions alone would solve.

// alone returns the problem without its samples, and so without a rival.
func (e *evidence) alone() Problem {
	return Problem{System: e.System, Samples: sample.NewSet(e.axes, len(e.columns), 1), Tolerance: e.Tolerance, MaxBytes: e.MaxBytes, Cores: e.Cores}
}

// preferAlone returns the solution of the conditions alone if s has failed, and that predicts
// the samples clearly better. Otherwise it returns s.
func (e *evidence) preferAlone(ctx context.Context, s *Solution) (*Solution, error) {
	const gain = 2                                            // in the held-out error
	miss := max(s.HeldOut, heldOutError(s.checks, s.columns)) // the duels may have passed over a cluster
	if len(e.conditions) == 0 || len(e.unknowns) > 0 || e.Forgetful || miss < min(spoiled, max(grossMiss, gain*s.RivalHeldOut)) {
		return s, nil
	}
	if e.axes > 1 && e.nonlinear() && s.typicalMiss < grossMiss && miss < gain*s.RivalHeldOut {
		return s, nil // a shock, most likely, which a march would take long to fail at
	}
	bare := newEvidence(e.alone())
	bare.Progress, bare.ticks = e.Progress, e.ticks
	other, err := bare.solveAll(ctx)
	if err == nil {
		other.HeldOut, err = e.missOf(ctx, other, s.checks)
	}
	switch {
	case errors.Is(err, pde.ErrPanic):
		return nil, err
	case err == nil && other.HeldOut < min(miss/gain, cmp.Or(s.RivalHeldOut, math.Inf(1))):
		other.RivalHeldOut = s.RivalHeldOut
		return other, nil
	}
	return s, ctx.Err()
}

// missOf returns the held-out error of a solution that was given none of some checks. It is NaN if one has no answer.
func (e *evidence) missOf(ctx context.Context, s *Solution, checks []check) (float64, error) {
	checks = e.spreadOut(checks, manyDuels)
	replies, err := e.ask(ctx, s, nil, questionsOf(checks)...)
	for i := range checks {
		checks[i].miss = replies[i].value - checks[i].value
	}
	return heldOutError(checks, e.columns), err
}
