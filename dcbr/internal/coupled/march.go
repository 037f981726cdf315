package coupled

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// MaxSlabs is the most slabs by which a solution is continued in time.
const MaxSlabs = 200

// ErrHorizon reports a time more than MaxSlabs slabs after the start.
var ErrHorizon = errors.New("past the horizon of the refined solution")

// A sequel continues a solution whose conditions hold for longer than it lasts.
// Each slab is solved when a query first reaches it, from the end of the one before.
type sequel struct {
	problem Problem
	slab    int
	turn    chan struct{} // held while next is solved
	next    atomic.Pointer[Solution]
}

// newSequel returns the sequel of a solution, or nil if it has none.
func (e *evidence) newSequel() *sequel {
	if e.time < 0 || len(e.conditions) == 0 || e.box.Hi[e.time] >= e.region.Bounds().Hi[e.time] {
		return nil
	}
	q := &sequel{turn: make(chan struct{}, 1), problem: Problem{
		System: e.System, Samples: sample.NewSet(e.axes, len(e.columns)), Tolerance: e.Tolerance, MaxBytes: e.MaxBytes,
	}}
	if e.before != nil {
		q.slab = e.before.sequel.slab + 1
	}
	return q
}

// End returns the last time that s answers for.
func (s *Solution) End() float64 {
	if s.sequel != nil || s.time < 0 {
		return math.Inf(1)
	}
	return s.box.Hi[s.time]
}

// Gather adds to b the tiles that reach b.At. It adds none outside the solution.
func (s *Solution) Gather(ctx context.Context, b *tile.Blend) (err error) {
	for s.sequel != nil && b.At[s.time] > s.box.Hi[s.time] {
		if s, err = s.continued(ctx); s == nil {
			return err
		}
	}
	return s.Tree.Gather(ctx, b)
}

// continued returns the next slab.
func (s *Solution) continued(ctx context.Context) (*Solution, error) {
	q := s.sequel
	if next := q.next.Load(); next != nil {
		return next, nil
	}
	if q.slab >= MaxSlabs {
		return nil, fmt.Errorf("%w, which is at %g", ErrHorizon, s.box.Hi[s.time])
	}
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if next := q.next.Load(); next != nil {
		return next, nil
	}
	e, box := newEvidence(q.problem), s.box
	e.before, e.Guesses = s, s.Values()
	box.Lo[s.time], box.Hi[s.time] = s.box.Hi[s.time], min(s.box.Hi[s.time]+s.nextLength(), e.region.Bounds().Hi[s.time])
	if err := e.enclose(ctx, box); err != nil {
		return nil, err
	}
	next, err := e.solveTiles(ctx)
	if err != nil {
		return nil, err
	}
	q.next.Store(next)
	return next, nil
}

// nextLength returns the length of the next slab: room for a few of the tiles that
// end this one, so that it grows as the fields settle.
func (s *Solution) nextLength() float64 {
	const tilesInTime = 4
	sum, count := 0.0, 0.0
	for _, t := range s.tiles {
		if t.Box.Hi[s.time] == s.box.Hi[s.time] {
			sum, count = sum+t.Box.Width(s.time), count+1
		}
	}
	return tilesInTime * sum / count
}

// firstLength returns the length of the first slab, where nothing else gives one:
// the time in which the equations change the fields that the conditions give.
func (e *evidence) firstLength(ctx context.Context, box tile.Box) (float64, error) {
	const passes = 2 // a rate that is prescribed makes the fields depend on the length
	length := 1.0
	for range passes {
		box.Hi[e.time] = box.Lo[e.time] + length
		if err := e.enclose(ctx, box); err != nil {
			return 0, err
		}
		s, err := newSolve(e)
		if err != nil {
			return 0, err
		}
		if err = s.startCold(); err == nil {
			err = s.descend(ctx, 0, 1)
		}
		if err != nil {
			return 0, err
		}
		if _, err = s.measure(); err != nil {
			return 0, err
		}
		length = e.box.Width(e.time) * s.balancingStretch()
	}
	return length, nil
}

// balancingStretch returns the factor on the box's length in time at which the
// highest time derivatives balance the other terms of the equations.
func (s *solve) balancingStretch() float64 {
	const wavenumber = 2 // in a cell's own coordinates
	highest, inertia, drive := 0.0, 0.0, 0.0
	for _, p := range s.patches {
		for _, r := range p.rows[:len(s.System.Equations())] {
			for k, slot := range r.law.slots {
				size := r.sensitivity(k) * math.Pow(wavenumber, float64(slot.Order.Order()))
				if order := slot.Order[s.time]; order == 0 {
					drive += size
				} else if order == s.orders[slot.Field][s.time] {
					highest, inertia = max(highest, float64(order)), inertia+size
				}
			}
		}
	}
	if inertia == 0 {
		return 1
	}
	return math.Pow(inertia/cmp.Or(drive, inertia), 1/highest)
}
