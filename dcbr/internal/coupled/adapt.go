package coupled

import (
	"context"
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
)

// maxRounds ends a solve that keeps gaining a little, as at a singular corner.
const maxRounds = 60

// firstRound starts a solve, and goes no further than that.
func (e *evidence) firstRound(ctx context.Context) (s *solve, first *Solution, err error) {
	if s, err = newSolve(e); err == nil {
		err = s.begin(ctx)
	}
	if err == nil {
		first, err = s.round(ctx)
	}
	return s, first, err
}

// run solves, assesses and splits, until there is a reason to stop.
func (s *solve) run(ctx context.Context) (Stop, error) {
	if err := s.begin(ctx); err != nil {
		return Cancelled, err
	}
	history, full := record{resumed: s.Warm != nil}, false
	var coarser []Estimate // from the mesh before the last split
	for {
		latest, err := s.round(ctx)
		switch {
		case errors.Is(err, solver.ErrTooLarge) && s.best != nil && !full:
			// Go back to the last mesh that fitted, and get what is left out of it.
			s.Warm, full = s.best, true
			_ = s.buildMesh() // only a cold one can fail
			s.tighten()
			continue
		case err != nil && s.best != nil && ctx.Err() == nil && !errors.Is(err, pde.ErrPanic):
			return Stalled, nil
		case s.Warm != nil && s.best == nil && ctx.Err() == nil && (err != nil || s.upset(latest)):
			return Cancelled, errUpset
		case err != nil:
			return Cancelled, err
		}
		if s.rounds == 1 {
			if err := s.reviewGuesses(ctx, latest); err != nil {
				return Cancelled, err
			}
		}
		if history.suspectsCulprits(latest) {
			if latest, err = s.banCulprits(ctx, latest); err != nil {
				return Cancelled, err
			}
		}
		latest.compareCoefficients(coarser)
		converged := latest.Estimate <= s.tolerance
		if history.add(latest, s.posterior.Bytes()) || converged {
			s.best = latest
		}
		if err := s.tick(); err != nil {
			return Cancelled, err
		}
		if converged {
			return Converged, nil
		}
		if history.stalled(s.posterior.Bytes() > s.MaxBytes/costlyShare, s.decent) {
			return Stalled, nil
		}
		if s.givesUp != nil && s.givesUp(&s.best.Summary, &history) {
			return Stalled, errGaveUp
		}
		if !history.falling() && s.blocked(latest) {
			if s.pressure *= pressureStep; s.pressure >= mostPressure/2 {
				history.idle = 0
				s.tighten()
				continue
			}
			s.best = latest
			return Stalled, nil
		}
		if s.pressure = max(s.pressure, pressureStep); history.falling() {
			s.pressure = 1
		}
		room := s.room()
		switch full = full || room == 0; {
		case s.outclassed(ctx, latest, room):
			return MemoryBudget, nil
		case latest.starved(), history.falling() && (full || s.resolved()):
		case full:
			return MemoryBudget, nil
		default:
			if done, err := s.split(room); !done {
				return Stalled, err
			}
			coarser = latest.Params
		}
		s.tighten()
	}
}

// tighten sets the weights and priors of the next round from the last.
func (s *solve) tighten() {
	s.setLevels()
	for _, p := range s.patches {
		s.fitPrior(p)
	}
}

// begin finds a state to start the rounds from. A nonlinear equation is brought
// in by degrees, from a fit to the samples and conditions alone.
func (s *solve) begin(ctx context.Context) error {
	if s.Warm != nil {
		return nil
	}
	if err := s.startCold(); err != nil {
		return err
	}
	s.pinned = s.holds
	defer func() { s.pinned = false }()
	// Scales that change by more than misjudged were wrong enough to spoil the weights.
	const stageSteps, passes, misjudged = 2, 3, 3
	stages := []float64{0, 0.01, 0.1, 0.3}
	if s.linear {
		stages = nil
	}
	for _, trust := range stages {
		if err := s.descend(ctx, trust, stageSteps); err != nil {
			return err
		}
	}
	for range passes {
		if err := s.descend(ctx, 1, 3*s.maxSteps); err != nil {
			return err
		}
		if s.rescale() < misjudged {
			break
		}
	}
	return nil
}

// startCold gives the zero series their first weights and scales.
func (s *solve) startCold() error {
	level := firstLevel
	if s.exact() {
		level = exactLevel
	}
	for _, p := range s.patches {
		p.level = level
	}
	return s.guessScales()
}

// round solves on the present mesh, and returns the solution with its errors.
func (s *solve) round(ctx context.Context) (*Solution, error) {
	if err := s.descend(ctx, 1, s.maxSteps); err != nil {
		return nil, err
	}
	squares, err := s.measure()
	if err != nil {
		return nil, err
	}
	for i, p := range s.patches {
		p.residual = math.Sqrt(squares[i])
		if err := s.inspectRim(p); err != nil {
			return nil, err
		}
	}
	a, err := s.assess(ctx)
	if err != nil {
		return nil, err
	}
	if s.rounds++; s.reachIsDue() {
		if err := s.probeReach(ctx); err != nil {
			return nil, err
		}
	}
	a.checks = s.reviewBans(a.checks)
	estimateNoise(a.checks, s.columns)
	return s.publish(a), nil
}

// room returns how many more patches the memory budget allows, or 0 if they are too
// few to be worth a round. The factor grows a little faster than their number.
func (s *solve) room() int {
	const growth, margin, worthwhile = 1.4, 0.9, 0.1
	share := math.Pow(margin*float64(s.MaxBytes)/float64(s.posterior.Bytes()), 1/growth) - 1
	if share <= worthwhile || s.maxPatches > 0 && len(s.patches) >= s.maxPatches {
		return 0
	}
	return int(share * float64(len(s.patches)))
}
