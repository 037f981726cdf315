package coupled

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// MaxSlabs is the most slabs by which a solution is continued in time.
const MaxSlabs = 500

// ErrHorizon reports a time more than MaxSlabs slabs after the start, or after the solution breaks down.
var ErrHorizon = errors.New("past the horizon of the refined solution")

// A sequel continues a solution whose laws hold for longer than it lasts.
// Each slab is solved when a query first reaches it, from the end of the one before.
type sequel struct {
	legacy
	disturbed *tile.Tree    // see disturbance.go; turn guards it, and past the first slab it goes once next is solved
	turn      chan struct{} // held while next is solved
	next      atomic.Pointer[Solution]
	broken    bool // no slab can follow; turn guards it
}

// A legacy is what a slab hands on besides its fields.
type legacy struct {
	problem Problem
	slab    int
	longest float64   // of the slabs so far
	carried []float64 // the typical standard error of each field's last state
	futile  float64   // see [evidence.futile]
}

func newSequel(l legacy) *sequel { return &sequel{legacy: l, turn: make(chan struct{}, 1)} }

// continues reports whether the laws go on after the box, and can be followed there.
func (e *evidence) continues() bool {
	return e.time >= 0 && e.box.Hi[e.time] < e.endOfTime() && !e.periodic(e.time) && e.closed()
}

// closed reports whether a state may be all that the laws need: there are conditions, or space
// has no edge that would need one.
func (e *evidence) closed() bool {
	// On more axes a slab takes far longer than Local's, and is little better.
	return len(e.conditions) > 0 || e.selfContained() && (e.axes == 1 || e.axes == 2 && e.periodic(1-e.time))
}

// selfContained reports whether every measured field has a rate. One that has not, such as a
// pressure, may owe its level to the samples, and a state does not tell how that goes on.
func (e *evidence) selfContained() bool {
	for f, orders := range e.orders {
		if e.time < 0 || orders[e.time] == 0 && e.Samples.Measured(f) > 0 {
			return false
		}
	}
	return true
}

// sequelOf returns the sequel of a solution, or nil if it has none: the domain ends
// with it, or its last state is not determined.
func (e *evidence) sequelOf(s *Solution) *sequel {
	if !e.continues() {
		return nil
	}
	carried, determined := e.lastErrors(s)
	if !determined {
		return nil
	}
	q := legacy{longest: e.box.Width(e.time), carried: carried, futile: coarse, problem: e.alone()}
	last := legacy{slab: -1, carried: make([]float64, e.fields)}
	if e.before != nil {
		last = e.before.sequel.legacy
	}
	const share = 0.1 // of the error that this slab adds
	for f, orders := range e.orders {
		if orders[e.time] > 0 || !e.evolves() {
			q.futile = min(q.futile, share*(carried[f]-last.carried[f])/s.columns[f].scale)
		}
	}
	q.slab, q.longest, q.futile = last.slab+1, max(q.longest, last.longest), max(q.futile, last.futile)
	return newSequel(q)
}

// evolves reports whether some field has a rate.
func (e *evidence) evolves() bool {
	return slices.ContainsFunc(e.orders, func(orders taylor.Index) bool { return orders[e.time] > 0 })
}

// lastErrors returns the typical standard error of each field that has a rate, at the end of a solution.
func (e *evidence) lastErrors(s *Solution) (typical []float64, determined bool) {
	typical, count := make([]float64, e.fields), 0.0
	for _, t := range s.tiles {
		for i, z := range regularGrid(t.Basis, t.StdNodes).Z {
			if t.Box.Hi[e.time] < e.box.Hi[e.time] || z[e.time] < 1 {
				continue
			}
			share := 1.0
			for a := range e.axes {
				if a != e.time {
					share *= t.Box.Width(a) / e.box.Width(a)
				}
			}
			count += share
			for f, orders := range e.orders {
				if orders[e.time] > 0 && t.Std[f][i] >= t.Limit[f] {
					return nil, false
				} else if orders[e.time] > 0 {
					typical[f] += share * square(t.Std[f][i])
				}
			}
		}
	}
	for f := range typical {
		typical[f] = math.Sqrt(typical[f] / count)
	}
	return typical, true
}

// futile returns the error below which a slab would only be resolving that of an earlier one.
func (e *evidence) futile() float64 {
	if e.before == nil {
		return 0
	}
	return e.before.sequel.futile
}

// End returns the last time that s answers for, under a mask.
func (s *Solution) End(m *Mask) float64 {
	if s.time < 0 || s.sequel != nil && (m == nil || !m.overtaken) {
		return math.Inf(1)
	}
	return s.box.Hi[s.time]
}

// Before returns s without what it took from the laws at or after a time, or nil if that leaves nothing.
func (s *Solution) Before(time float64) *Solution {
	if s.time < 0 || time <= s.box.Hi[s.time] {
		return nil
	}
	kept := *s
	if s.sequel != nil {
		kept.sequel = newSequel(s.sequel.legacy)
		kept.sequel.disturbed = s.sequel.disturbed
	}
	return &kept
}

// Gather adds to b the tiles that reach b.At. It adds none outside the solution.
func (s *Solution) Gather(ctx context.Context, b *tile.Blend) (err error) {
	for s.sequel != nil && b.At[s.time] > s.box.Hi[s.time] {
		if s, err = s.continued(ctx); s == nil {
			return err
		}
	}
	if s.sequel != nil {
		b.Span.End(s.time, s.box.Hi[s.time])
	}
	if err = s.Tree.Gather(ctx, b); err == nil && len(b.Parts()) == 0 {
		err = s.gatherOnEdge(ctx, b)
	}
	return err
}

// gatherOnEdge adds the tiles for a point that misses the box by as little as rounding might.
func (s *Solution) gatherOnEdge(ctx context.Context, b *tile.Blend) error {
	const rounding = 1e-6 // of the box
	x, reach := b.At, s.box.Widen(rounding)
	if !reach.Contains(x[:s.Tree.Axes]) {
		if b.Span != nil && x[b.Span.Axis] < reach.Lo[b.Span.Axis] {
			b.Span.End(b.Span.Axis, reach.Lo[b.Span.Axis])
		}
		return nil
	}
	b.Span.Close()
	b.At = s.box.Nearest(x)
	err := s.Tree.Gather(ctx, b)
	b.At = x
	return err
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
	if !q.broken {
		e, box := newEvidence(q.problem), s.box
		e.before, e.floors, e.Guesses, box.Lo[s.time] = s, s.floors, s.Values(), s.box.Hi[s.time]
		next, err := e.solveSlab(ctx, box, s.nextLength())
		if err != nil && !errors.Is(err, ErrNoExtent) { // which is a slab too short to add to the time
			return nil, err
		}
		if q.broken = next == nil; !q.broken {
			if q.slab > 0 {
				q.disturbed = nil
			}
			q.next.Store(next)
			return next, nil
		}
	}
	return nil, fmt.Errorf("%w, which breaks down just after %g, as at a shock or a blow-up", ErrHorizon, s.box.Hi[s.time])
}
