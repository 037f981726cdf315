package coupled

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/pde"
)

// Where a tile cannot meet an equation, a smaller coefficient leaves a smaller misfit merely
// because it makes the whole equation smaller. Least squares would follow that to zero. A relative
// solve counts each misfit against its law's magnitude at the new coefficients instead. Under
// noise that can drift upward, so it is only a second resort.

// solveUnshrunk solves on tiles. If there are unknown coefficients and some samples are missed
// grossly, it tries a relative solve without margins, and returns that if it is clearly better.
func (e *evidence) solveUnshrunk(ctx context.Context) (*Solution, error) {
	const uneven, gain = 3, 2 // ratios of held-out errors
	plain, err := e.solveWithinMargins(ctx)
	hull := e.extent(false).Intersect(e.box)
	if err != nil || len(e.unknowns) == 0 || !plain.missesBy(grossMiss, uneven) || e.isFlat(hull) {
		return plain, err
	}
	again := *e
	again.holds, again.relative, again.Guesses = true, true, nil
	for _, u := range e.unknowns {
		again.Guesses = append(again.Guesses, u.Guess) // an earlier estimate may have shrunk
	}
	other, err := again.solveAnewIn(ctx, hull)
	if errors.Is(err, pde.ErrPanic) {
		return nil, err
	}
	if err == nil && gain*other.HeldOut < plain.HeldOut {
		return other, nil
	}
	return plain, ctx.Err()
}

// measureGrowth finds how the magnitude of each law grows with its unknown coefficients, and takes
// that out of the gradients. The rows must have been measured.
func (s *solve) measureGrowth() error {
	if !s.relative || s.pinned {
		return nil
	}
	for _, p := range s.patches {
		for _, r := range p.rows {
			if r.growth = nil; r.role == equationRole && r.magnitude > 0 {
				if err := s.growthOf(r, p); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *solve) growthOf(r *rowSet, p *patch) error {
	var nudged *rowSet
	for k, slot := range r.law.Slots {
		if slot.Field >= 0 {
			continue
		}
		if nudged == nil {
			nudged, r.growth = newRowSet(r.role, r.law, r.sites), make([]float64, len(s.params))
		}
		params, nudge := slices.Clone(s.params), 1e-7*s.paramScales[slot.Unknown]
		params[slot.Unknown] += nudge
		if err := s.evaluate(nudged, p.cell, p.series, params); err != nil {
			return err
		}
		s.measureMagnitude(nudged, p.cell)
		r.growth[slot.Unknown] = (nudged.magnitude/r.magnitude - 1) / nudge
		for i, misfit := range r.misfit {
			r.gradient.Row(i)[k] -= misfit * r.growth[slot.Unknown] * s.paramScales[slot.Unknown]
		}
	}
	return nil
}

// discount divides the misfit by the growth from some coefficients to others.
func (r *rowSet) discount(from, to []float64) {
	const least = 0.05
	if r.growth != nil {
		floats.Scale(1/max(1+floats.Dot(r.growth, to)-floats.Dot(r.growth, from), least), r.misfit)
	}
}
