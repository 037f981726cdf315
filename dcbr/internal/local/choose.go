package local

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/solver"
)

// The slack is the variance of an equation's row, relative to the row's own size.
const (
	tightSlack = 1e-11 // the least that keeps the rows independent
	looseSlack = 1e-2  // from here on the equations are little more than a hint
)

// Misses, relative to the spread, from which on a tile is worth more work.
const (
	smallMiss = 1e-6 // the equations are doubted if the data alone do better
	fairMiss  = 3e-5 // other lengths are tried
	grossMiss = 1e-2 // the equations lose the benefit of the doubt
)

// strained is how many times its expected size a series must have for its rows to
// count as being in conflict. From uneasy on, they may be. Slight strain is enough to look for a faulty sensor.
const slightStrain, uneasy, strained = 2.5, 10, 100

// firstStretch shortens the prior's lengths, since derivatives see finer features
// than the values that those were fitted to.
const firstStretch = 0.85

// unlaid is the stretch of a patch whose next attempt must lay its blocks anew.
const unlaid = 0

// solve finds the solution that best predicts the data when each is left out. It
// holds the equations tightly, at the prior's lengths, unless that leaves an
// error worth the search for something better.
func (p *patch) solve(ctx context.Context) error {
	if err := p.start(firstStretch); err != nil || len(p.physics) == 0 && len(p.active) == len(p.measured) {
		return err
	}
	alone := p.check
	if err := p.attempt(ctx, firstStretch, tightSlack); err != nil {
		return err
	}
	if p.banStraining() {
		return errBanned
	}
	if err := p.chooseLevel(ctx); err != nil {
		return err
	}
	if p.covariance != nil {
		if err := p.hasten(ctx); err != nil {
			return err
		}
	} else if p.view.searching && !p.site.restart && p.excess > fairMiss {
		if err := p.chooseLengths(ctx); err != nil {
			return err
		}
	}
	p.tightStrain = p.strain
	if p.site.restart {
		// Nothing here can test the equations, so they give way only as far as they must.
		for slack := 100 * tightSlack; slack < looseSlack && !(p.strain <= strained); slack *= 100 {
			if err := p.attempt(ctx, p.stretch, slack); err != nil {
				return err
			}
		}
	} else if p.excess > grossMiss || (p.excess > smallMiss || p.frame.noisy) && alone.beats(p.check, 1) {
		if err := p.chooseSlack(ctx, alone); err != nil {
			return err
		}
	}
	if p.miss == inf {
		return fmt.Errorf("%w: the rows of the tile at %v are singular", solver.ErrNotConverged, p.origin[:p.axes])
	}
	return nil
}

// start lays the rows at a multiple of the prior's lengths, and fits the data
// alone, which is where the attempts at those lengths begin.
func (p *patch) start(stretch float64) error {
	p.lay(stretch)
	if err := p.fitData(); err != nil {
		return err
	}
	if p.latency.levels == nil {
		p.findLevels()
	}
	if p.spared == 0 && !p.segregated {
		p.economise()
	}
	p.seedFrom(p)
	return nil
}

// seedFrom makes the solution of a patch the first point of linearisation.
func (p *patch) seedFrom(solved *patch) {
	solved.nonlinearTerms(p.all())
	for _, b := range p.all() {
		b.seed = b.next
	}
}

// attempt solves all the rows. If they are singular it leaves the check unsolved.
func (p *patch) attempt(ctx context.Context, stretch, slack float64) error {
	if stretch != p.stretch {
		if err := p.start(stretch); err != nil {
			return err
		}
	}
	p.slack = slack
	for _, b := range p.all() {
		b.now = b.seed
	}
	err := p.iterate(ctx)
	if errors.Is(err, solver.ErrInfeasible) {
		p.check, err = unsolved, nil
	}
	if err == nil && p.segregated && !(p.miss < inf && p.unsettled <= p.site.tolerance*p.level()) {
		p.segregated, p.tied, p.stretch = false, true, unlaid
		return p.attempt(ctx, stretch, slack)
	}
	return err
}

// setAside keeps the present solution safe from further attempts, and returns it with a function that
// brings it back. Those attempts lay blocks of their own, so only the factor has to be moved.
func (p *patch) setAside() (kept *patch, restore func()) {
	kept = new(*p)
	p.dual, p.spare, p.stretch = p.spare, p.dual, unlaid
	return kept, func() {
		kept.failure, kept.gap = p.failure, p.gap
		*p = *kept
		p.dual, p.spare = p.spare, p.dual
	}
}

// chooseLengths steps the lengths down, or else up, while that helps.
func (p *patch) chooseLengths(ctx context.Context) error {
	const steps, ratio = 2, 0.7
	for _, by := range []float64{ratio, 1 / ratio} {
		for range steps {
			if better, err := p.tryStretch(ctx, p.stretch*by, func(now, before check) bool { return now.loss < before.loss }); err != nil {
				return err
			} else if !better {
				break
			}
		}
		if p.stretch != firstStretch {
			break
		}
	}
	return nil
}

// tryStretch solves at other lengths, and undoes that unless it improves the check.
func (p *patch) tryStretch(ctx context.Context, stretch float64, improves func(now, before check) bool) (better bool, err error) {
	before, restore := p.setAside()
	if before.miss < inf {
		p.lay(stretch)
		p.seedFrom(before) // so that one step is usually enough
	}
	if err := p.attempt(ctx, stretch, tightSlack); err != nil || improves(p.check, before.check) {
		return true, err
	}
	restore()
	return false, nil
}

// chooseSlack loosens the equations, if that clearly helps.
func (p *patch) chooseSlack(ctx context.Context, alone check) error {
	const gain = 2
	gross := p.excess > grossMiss
	tight := p.check
	if gross && p.strain > strained {
		tight = unsolved // between few samples it may swing unseen
	}
	expected := inf
	if tight.miss < inf {
		expected = p.expectedMiss()
	}
	best, slack := tight, tightSlack
	_, restore := p.setAside()
	for _, looser := range []float64{1e-8, 1e-6, 1e-4, looseSlack, 1, 100} {
		if err := p.attempt(ctx, firstStretch, looser); err != nil {
			return err
		}
		if p.miss < best.miss {
			// Where the samples are lines, leave-one-out sees nothing of what lies between.
			if p.expectedMiss() > square(gain)*expected {
				break
			}
			best, slack = p.check, looser
		} else if p.miss > 2*best.miss && best.miss < alone.miss {
			break
		}
	}
	if !best.beats(tight, gain) && !(gross && slack >= looseSlack) {
		restore()
		return nil
	}
	if slack >= looseSlack {
		if found, err := p.localise(ctx, best); found || err != nil {
			return err
		}
	}
	return p.attempt(ctx, firstStretch, slack)
}

// localise looks for a fault of the equations that is confined to a few places, such
// as a source that they lack. Over and over, it gives each row a variance in
// proportion to its last squared residual, which leaves most rows tight. It keeps
// the result if that beats loosening all rows alike.
func (p *patch) localise(ctx context.Context, alike check) (found bool, err error) {
	const rounds, least = 6, 1e-3
	for round := 0; ; round++ {
		if err := p.attempt(ctx, firstStretch, 1); err != nil {
			return false, err
		}
		if round == rounds || p.miss == inf {
			break
		}
		for _, b := range p.physics {
			squares := slices.Clone(p.multipliers[b.first:][:b.Len()])
			if b.doubts != nil {
				floats.Mul(squares, b.doubts)
			}
			floats.Mul(squares, squares)
			if sum := floats.Sum(squares); sum > 0 {
				floats.Scale(float64(len(squares))/sum, squares)
			}
			floats.AddConst(least, squares)
			b.doubts = squares
		}
	}
	if !p.beats(alike, 1) {
		for _, b := range p.physics {
			b.doubts = nil
		}
		return false, nil
	}
	// The variances were fitted to the very data that judge them, so the gain that
	// leave-one-out shows is only half passed on to the standard errors.
	for _, scores := range p.scores {
		floats.Scale(math.Sqrt(alike.miss/max(p.miss, least*alike.miss)), scores)
	}
	return true, nil
}
