package coupled

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// MaxSlabs is the most slabs by which a solution is continued in time.
const MaxSlabs = 500

// ErrHorizon reports a time more than MaxSlabs slabs after the start, or after the solution breaks down.
var ErrHorizon = errors.New("past the horizon of the refined solution")

// A sequel continues a solution whose conditions hold for longer than it lasts.
// Each slab is solved when a query first reaches it, from the end of the one before.
type sequel struct {
	problem   Problem
	slab      int
	longest   float64       // of the slabs so far
	carried   []float64     // the typical standard error of each field's last state
	disturbed *tile.Tree    // see disturbance.go
	turn      chan struct{} // held while next is solved
	next      atomic.Pointer[Solution]
	broken    bool // no slab can follow; turn guards it
}

// continues reports whether the conditions hold for longer than the box lasts.
func (e *evidence) continues() bool {
	return e.time >= 0 && len(e.conditions) > 0 && e.box.Hi[e.time] < e.region.Bounds().Hi[e.time] && !e.region.Periodic(e.time)
}

// newSequel returns the sequel of a solution, or nil if it has none: the domain ends
// with it, or its last state is not determined.
func (e *evidence) newSequel(s *Solution) *sequel {
	if !e.continues() {
		return nil
	}
	carried, count := make([]float64, e.fields), 0.0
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
					return nil
				} else if orders[e.time] > 0 {
					carried[f] += share * square(t.Std[f][i])
				}
			}
		}
	}
	for f := range carried {
		carried[f] = math.Sqrt(carried[f] / count)
	}
	q := &sequel{longest: e.box.Width(e.time), carried: carried, turn: make(chan struct{}, 1), problem: Problem{
		System: e.System, Samples: sample.NewSet(e.axes, len(e.columns), 1), Tolerance: e.Tolerance, MaxBytes: e.MaxBytes, Cores: e.Cores,
	}}
	if e.before != nil {
		q.slab, q.longest = e.before.sequel.slab+1, max(q.longest, e.before.sequel.longest)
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
	if s.sequel != nil {
		b.Span.End(s.time, s.box.Hi[s.time])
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
	if !q.broken {
		e, box := newEvidence(q.problem), s.box
		e.before, e.Guesses, box.Lo[s.time] = s, s.Values(), s.box.Hi[s.time]
		next, err := e.solveSlab(ctx, box, s.nextLength())
		if err != nil && !errors.Is(err, ErrNoExtent) { // which is a slab too short to add to the time
			return nil, err
		}
		if q.broken = next == nil; !q.broken {
			q.next.Store(next)
			return next, nil
		}
	}
	return nil, fmt.Errorf("%w, which breaks down just after %g, as at a shock or a blow-up", ErrHorizon, s.box.Hi[s.time])
}

const (
	// lost is the estimated error from which on a slab has not found the solution.
	lost = 1e-4
	// Below coarse, it may only be short of tiles, as along a kink.
	coarse = 1e-3
	// Above hopeless, it is not worth more than a fair effort.
	hopeless = 1e-2
	// crowded is the number of tiles at which a slab on one axis has not found it either.
	crowded = 100
)

// solveSlab solves from the start of a box for a length of time, or for less if a
// nonlinear equation does not converge over so long. It returns nil if the slabs are closing
// in on a singularity.
func (e *evidence) solveSlab(ctx context.Context, box tile.Box, length float64) (s *Solution, err error) {
	const tries, shortening = 4, 4
	defer func() { e.maxPatches, e.givesUp = 0, nil }()
	if e.axes == 1 && e.nonlinear() {
		e.maxPatches = crowded
	}
	for left := tries - 1; left >= 0; left-- {
		if e.givesUp = nil; left > 0 && e.nonlinear() {
			e.givesUp = isHopeless
		}
		box.Hi[e.time] = min(box.Lo[e.time]+length, e.region.Bounds().Hi[e.time])
		if err := e.enclose(ctx, box); err != nil {
			return nil, err
		}
		longer := s
		if s, err = e.solveTiles(ctx); errors.Is(err, errGaveUp) {
			err = nil
		}
		if err != nil || e.found(s) {
			break
		}
		length = e.box.Width(e.time) / shortening
		if e.axes == 1 {
			continue // where slabs are cheap, and stiff equations need short ones
		}
		if longer != nil && longer.Estimate < min(coarse, shortening*s.Estimate) {
			return longer, nil
		}
		if e.before != nil && length < e.before.sequel.longest/MaxSlabs {
			return nil, nil // all the slabs that are left would get nowhere
		}
	}
	return s, err
}

// found reports whether a slab need not be shortened. On one axis, a solution that grows
// manyfold within it seems to be free.
func (e *evidence) found(s *Solution) bool {
	if e.axes == 1 && s.loose && s.sequel == nil {
		return false
	}
	return !e.nonlinear() || s.Estimate < lost && (e.axes > 1 || s.Stop != MemoryBudget)
}

func (e *evidence) nonlinear() bool {
	return slices.ContainsFunc(e.System.Equations(), func(q *pde.Equation) bool { return !q.Linear() })
}

// startsOnly reports whether a box can be solved a slab at a time: conditions are all there
// is, with none at the end of time.
func (e *evidence) startsOnly(box tile.Box) bool {
	return e.time >= 0 && len(e.conditions) > 0 && e.Samples.Blank() && len(e.unknowns) == 0 && !slices.ContainsFunc(e.conditions, func(b *pde.Boundary) bool {
		axis, at, flat := b.Face()
		return flat && axis == e.time && at > box.Lo[e.time]
	})
}

// marches reports whether it must be. That is so where time has no end, and where equations
// are nonlinear or ordinary: solved over a long time at once, those can settle on a path that
// obeys them everywhere and still strays from the true one.
func (e *evidence) marches(box tile.Box) bool {
	return math.IsInf(box.Hi[e.time], 1) || e.axes == 1 || e.nonlinear()
}

// solveIfBrief solves a linear problem at once. Over a long time that can damp its waves away,
// and then it returns errGaveUp.
func (e *evidence) solveIfBrief(ctx context.Context, box tile.Box) (*Solution, error) {
	const long = 6 // first slabs
	whole, cold := *e, *e
	cold.Warm = nil
	length, err := cold.firstLength(ctx, box)
	if err != nil {
		return nil, err
	}
	if box.Width(e.time) > long*length && !e.region.Periodic(e.time) {
		whole.givesUp = isHopeless
	}
	return whole.solveWhole(ctx, box)
}

func isHopeless(s *Summary) bool { return s.Estimate > hopeless }

// march solves the first slab of a box, and the others up to its end if it has one.
func (e *evidence) march(ctx context.Context, box tile.Box) (*Solution, error) {
	e.Warm = nil
	length, err := e.firstLength(ctx, box)
	if err != nil {
		return nil, err
	}
	first, err := e.solveSlab(ctx, box, length)
	if first == nil {
		return nil, err
	}
	first.Kept = 1
	for s := first; err == nil && s.sequel != nil && !math.IsInf(box.Hi[e.time], 1); {
		if s, err = s.continued(ctx); err == nil {
			first.Tiles, first.Unknowns, first.Stop = first.Tiles+s.Tiles, first.Unknowns+s.Unknowns, max(first.Stop, s.Stop)
			first.Estimate, first.Residual = max(first.Estimate, s.Estimate, s.inherited), max(first.Residual, s.Residual)
		}
	}
	if first.Estimate > cmp.Or(e.Tolerance, plans[e.axes-1].tolerance) {
		first.Stop = max(first.Stop, Stalled)
	}
	// Any other failure comes again to the query that reaches so far.
	return first, ctx.Err()
}
