package coupled

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
)

// maxRounds ends a solve that keeps gaining a little, as at a singular corner.
const maxRounds = 60

// solveTiles solves on an adaptive mesh. With an error, it returns the best solution
// so far, which may be nil.
func (e *evidence) solveTiles(ctx context.Context) (*Solution, error) {
	s, err := newSolve(e)
	if err != nil {
		return nil, err
	}
	stop, err := s.run(ctx)
	if s.best == nil || errors.Is(err, pde.ErrPanic) {
		return nil, err
	}
	if err == nil && s.folded != nil {
		// If this fails, the checks of single readings stand.
		if s.checkSensors(ctx, s.best) != nil && ctx.Err() != nil {
			stop, err = Cancelled, ctx.Err()
		}
	}
	s.best.Stop = stop
	return s.best, err
}

// run solves, assesses and splits, until there is a reason to stop.
func (s *solve) run(ctx context.Context) (Stop, error) {
	if err := s.begin(ctx); err != nil {
		return Cancelled, err
	}
	var history record
	for {
		latest, err := s.round(ctx)
		switch {
		case errors.Is(err, solver.ErrTooLarge) && s.best != nil:
			return MemoryBudget, nil
		case err != nil && s.best != nil && ctx.Err() == nil && !errors.Is(err, pde.ErrPanic):
			return Stalled, nil
		case err != nil:
			return Cancelled, err
		}
		if Debug != nil {
			Debug(latest)
		}
		if history.add(latest) {
			s.best = latest
		}
		if err := s.tick(); err != nil {
			return Cancelled, err
		}
		if latest.Estimate <= s.Tolerance {
			s.best = latest
			return Converged, nil
		}
		if history.stalled(s.posterior.Bytes() > s.MaxBytes/4, s.Tolerance) {
			return Stalled, nil
		}
		if !history.falling() || !s.resolved() {
			room := s.room()
			if room <= len(s.patches)/10 {
				return MemoryBudget, nil
			}
			if !s.split(room) {
				return Stalled, nil
			}
		}
		s.setLevels()
		for _, p := range s.patches {
			s.fitPrior(p)
		}
	}
}

// firstLevel is the error that rows are expected to have before any solve.
var firstLevel = knob("L0", 1e-4)

// begin finds a state to start the rounds from. A nonlinear equation is brought
// in by degrees, from a fit to the samples and conditions alone.
func (s *solve) begin(ctx context.Context) error {
	if s.Warm != nil {
		return nil
	}
	if err := s.startCold(); err != nil {
		return err
	}
	stages := []float64{0, 0.01, 0.1, 0.3}
	if s.linear {
		stages = nil
	}
	for _, trust := range stages {
		if err := s.descend(ctx, trust, int(knob("HS", 2))); err != nil {
			return err
		}
	}
	for range 3 {
		if err := s.descend(ctx, 1, 3*s.maxSteps); err != nil {
			return err
		}
		if s.rescale() < 3 {
			break
		}
	}
	return nil
}

// startCold gives the zero series their first weights and scales.
func (s *solve) startCold() error {
	for _, p := range s.patches {
		p.level = firstLevel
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
	}
	a, err := s.assess(ctx)
	if err != nil {
		return nil, err
	}
	if s.rounds++; s.rounds == 1 {
		if err := s.probeReach(ctx); err != nil {
			return nil, err
		}
	}
	estimateNoise(a.checks, s.columns)
	return s.publish(a), nil
}

// typicalResidual returns the root mean square of the patches' residuals, each
// counted as in [solve.urgency].
func (s *solve) typicalResidual() float64 {
	sum, total := 0.0, 0.0
	for _, p := range s.patches {
		weight := math.Pow(s.share(p.cell), knob("TW", 1))
		sum, total = sum+weight*p.residual*p.residual, total+weight
	}
	return math.Sqrt(sum / total)
}

// setLevels sets the error that each patch's rows are expected to have.
func (s *solve) setLevels() {
	typical := max(s.typicalResidual(), knob("LF", 1e-14))
	for _, c := range s.columns {
		if c.measured {
			typical = max(typical, knob("NF", 2e-2)*c.noise/c.scale)
		}
	}
	for _, p := range s.patches {
		ratio := min(max(p.residual/typical, knob("KL", 0.01)), knob("KH", 1e3))
		p.level = knob("LV", 0.1) * typical * math.Pow(ratio, knob("GA", 0.25))
		p.level = max(p.level, knob("DR", 1e-6)*math.Sqrt(floats.Dot(p.variance, slices.Repeat(s.meanSquares, s.fields))))
	}
}

// room returns how many more patches the memory budget allows. The factor grows
// a little faster than their number.
func (s *solve) room() int {
	const growth = 1.4
	return int(float64(len(s.patches)) * (math.Pow(0.9*float64(s.MaxBytes)/float64(s.posterior.Bytes()), 1/growth) - 1))
}

// A record follows the rounds, to tell which is best and when they stop gaining.
type record struct {
	rounds []Summary
	best   float64 // the least score
	mark   float64 // the score at the last clear gain
	idle   int     // rounds since then
}

// score is the error by which rounds are compared.
func (s *Summary) score() float64 {
	if s.HeldOut == 0 {
		return s.Estimate
	}
	return s.HeldOut
}

// add records a round, and reports whether it is the one to keep.
func (r *record) add(latest *Solution) bool {
	score := latest.score()
	if r.rounds = append(r.rounds, latest.Summary); len(r.rounds) == 1 {
		r.best, r.mark = score, score
		return true
	}
	if r.idle++; score < knob("GAIN", 0.7)*r.mark {
		r.mark, r.idle = score, 0
	}
	r.best = min(r.best, score)
	return score <= knob("KEEP", 3)*r.best
}

func (r *record) stalled(costly bool, tolerance float64) bool {
	last := r.rounds[len(r.rounds)-1]
	patience := int(knob("PAT", 6))
	if costly || last.Residual < knob("RES", 1e-3)*last.HeldOut {
		patience = 2
	}
	return r.idle >= patience || costly && last.score() < 10*tolerance || len(r.rounds) >= maxRounds
}

// falling reports whether the residual is still dropping fast without a split,
// as it does while the prior's pull is most of it.
func (r *record) falling() bool {
	n := len(r.rounds)
	return n == 1 || r.rounds[n-1].Residual < r.rounds[n-2].Residual/3
}
