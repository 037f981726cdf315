package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/pde"
)

// A first solve takes the unknown coefficients from a loose fit to the samples. Where noise or
// gaps spoil that fit's derivatives, this shrinks them toward zero, and there they stick. A solve
// that holds them until the equations are tight does not shrink them, but can only come down
// to the truth. So both are tried.

// errMisled reports that a solve would do better from other coefficients.
var errMisled = errors.New("the first estimates of the coefficients are astray")

// reviewGuesses compares the first round with those of solves that hold the coefficients at first,
// at multiples of their guesses. If one of those is to be preferred it returns errMisled, and
// leaves its estimates in s.params.
func (s *solve) reviewGuesses(ctx context.Context, first *Solution) error {
	const sound = 1e-3 // a held-out error that wrong coefficients cannot reach
	if len(s.params) == 0 || s.holds || s.Warm != nil || first.HeldOut < sound {
		return nil
	}
	var held []*Solution
	for _, multiple := range []float64{30, 1, 1000} {
		next, err := s.holdingAt(ctx, multiple)
		if err != nil {
			return err
		} else if next == nil {
			continue
		}
		if held == nil && agree(next.Params, first.Params) {
			return nil
		}
		held = append(held, next)
	}
	if s.otherStarts = held; held == nil {
		return nil
	}
	// A shrunken coefficient can predict about as well as a right one that is poorly determined.
	best := slices.MinFunc(held, func(a, b *Solution) int { return cmp.Compare(a.HeldOut, b.HeldOut) })
	if first.HeldOut < clearGain*best.HeldOut || agree(best.Params, first.Params) {
		return nil
	}
	s.params = best.Values()
	return errMisled
}

// admitOtherStarts widens the standard errors of a solution's coefficients to reach those of other
// starts that predict the samples as well.
func (e *evidence) admitOtherStarts(s *Solution) {
	const alike = 1.15 // ratio of held-out errors
	for _, other := range e.otherStarts {
		for k := 0; k < len(s.Params) && other.HeldOut < alike*s.HeldOut; k++ {
			s.Params[k].Std = max(s.Params[k].Std, math.Abs(other.Params[k].Value-s.Params[k].Value)/2)
		}
	}
}

// compareCoefficients notes whether they differ from those on a coarser mesh, which may be nil.
// A mesh that is too coarse for a front can meet the equations by biasing a coefficient, so
// that a small residual no longer shows that it is fine enough.
func (s *Solution) compareCoefficients(coarser []Estimate) {
	const sigmas, slight = 2, 1e-3
	for k, old := range coarser {
		s.unsettled = s.unsettled || math.Abs(s.Params[k].Value-old.Value) > max(sigmas*old.Std, slight*math.Abs(old.Value))
	}
}

// grossMiss is a held-out error that calls the coefficients into doubt.
const grossMiss = 0.05

// disownIfBeaten marks a solution's coefficients as not determined if it misses held-out samples
// grossly, and by clearly more than its rival. Its covariance is then that of a wrong fit. So it
// is where a coefficient has vanished beside a hidden field: the two may have shrunk to nothing together.
func (e *evidence) disownIfBeaten(s *Solution) {
	const far, clearly, vanished = 2, 1.2, 1e-5
	beaten := s.HeldOut > min(max(grossMiss, far*s.RivalHeldOut), max(spoiled, clearly*s.RivalHeldOut))
	for k, p := range s.Params {
		if guess := math.Abs(e.unknowns[k].Guess); beaten || e.hasHiddenField() && math.Abs(p.Value) < vanished*guess {
			s.Params[k].Std = max(p.Std, math.Abs(p.Value), guess)
		}
	}
}

// holdingAt returns the first round of a solve that starts with the coefficients held at a multiple
// of their guesses, or nil if the equations cannot be solved there.
func (s *solve) holdingAt(ctx context.Context, multiple float64) (first *Solution, err error) {
	e := s.evidence
	e.holds, e.Guesses = true, nil
	for _, guess := range s.Guesses {
		e.Guesses = append(e.Guesses, multiple*cmp.Or(guess, 1))
	}
	if _, first, err = e.firstRound(ctx); errors.Is(err, pde.ErrPanic) {
		return nil, err
	}
	return first, ctx.Err()
}

// agree reports whether two sets of estimates are near enough to lead to the same.
func agree(a, b []Estimate) bool {
	const alike = 0.2
	for k := range a {
		if math.Abs(a[k].Value-b[k].Value) > alike*math.Abs(a[k].Value) {
			return false
		}
	}
	return true
}
