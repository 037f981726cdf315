package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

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
			// A shorter slab costs far less than more rounds that gain nothing.
			e.givesUp = func(best *Summary, r *record) bool {
				return (r.fairEffort() || r.idle >= lessPatience) && best.Estimate > hopeless
			}
		}
		box.Hi[e.time] = min(box.Lo[e.time]+length, e.endOfTime())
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
		length, e.floors = e.box.Width(e.time)/shortening, s.floors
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
	return !e.nonlinear() || s.Estimate < max(lost, e.futile()) && (e.axes > 1 || s.Stop != MemoryBudget)
}

func (e *evidence) nonlinear() bool {
	return slices.ContainsFunc(e.System.Equations(), func(q *pde.Equation) bool { return !q.Linear() })
}

// startsOnly reports whether a box can be solved a slab at a time: conditions are all there
// is, with none at the end of time.
func (e *evidence) startsOnly(box tile.Box) bool {
	return e.time >= 0 && len(e.conditions) > 0 && e.Samples.Blank() && len(e.unknowns) == 0 && !e.hasLateCondition(box)
}

func (e *evidence) hasLateCondition(box tile.Box) bool {
	return slices.ContainsFunc(e.conditions, func(b *pde.Boundary) bool {
		axis, at, flat := b.Face()
		return flat && axis == e.time && at > box.Lo[e.time]
	})
}

// outlastsSamples reports whether a nonlinear evolution goes on well after the last sample.
func (e *evidence) outlastsSamples(box tile.Box) bool {
	const well = 0.15 // of the box
	if e.time < 0 || e.Samples.Blank() || !e.nonlinear() || !e.selfContained() || e.periodic(e.time) || e.hasLateCondition(box) {
		return false
	}
	last := e.Samples.Bounds().Hi[e.time]
	return last < box.Hi[e.time]-well*box.Width(e.time) && (last > box.Lo[e.time] || e.closed())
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
	if box.Width(e.time) > long*length && !e.periodic(e.time) {
		whole.givesUp = func(best *Summary, r *record) bool { return r.fairEffort() && best.Estimate > hopeless }
	}
	return whole.solveWhole(ctx, box)
}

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
	return first, e.marchOn(ctx, first)
}

// marchOn solves the slabs up to the end of time, if it has one, and adds them to the first one's summary.
func (e *evidence) marchOn(ctx context.Context, first *Solution) (err error) {
	for s := first; err == nil && s.sequel != nil && !math.IsInf(e.endOfTime(), 1); {
		if s, err = s.continued(ctx); err == nil {
			first.Tiles, first.Unknowns, first.Stop = first.Tiles+s.Tiles, first.Unknowns+s.Unknowns, max(first.Stop, s.Stop)
			first.Estimate, first.Residual = max(first.Estimate, s.Estimate, s.inherited), max(first.Residual, s.Residual)
		}
	}
	if first.Estimate > cmp.Or(e.Tolerance, plans[e.axes-1].tolerance) {
		first.Stop = max(first.Stop, Stalled)
	}
	// Any other failure comes again to the query that reaches so far.
	return ctx.Err()
}
