package coupled

import (
	"cmp"
	"context"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// nextLength returns the length of the next slab: room for a few of the tiles that
// end this one, so that it grows as the fields settle.
func (s *Solution) nextLength() float64 {
	const tilesInTime, growth = 4, 2
	sum, count := 0.0, 0.0
	for _, t := range s.tiles {
		if t.Box.Hi[s.time] == s.box.Hi[s.time] {
			sum, count = sum+t.Box.Width(s.time), count+1
		}
	}
	return min(tilesInTime*sum/count, growth*s.box.Width(s.time))
}

// firstLength returns the length of the first slab, where nothing else gives one:
// the time in which the equations change the fields that the conditions give.
func (e *evidence) firstLength(ctx context.Context, box tile.Box) (float64, error) {
	const passes = 2 // a rate that is prescribed makes the fields depend on the length
	length := 1.0
	for range passes {
		box.Hi[e.time] = min(box.Lo[e.time]+length, e.endOfTime())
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
		for _, r := range p.rows[:len(s.equations)] {
			for k, slot := range r.law.Slots {
				size := s.share(p.cell) * r.sensitivity(k) * math.Pow(wavenumber, float64(slot.Order.Order()))
				order := slot.Order[s.time]
				// A cell that was halved in time speaks for the first cell that it is part of.
				if size *= math.Pow(p.cell.span.Width(s.time), float64(order)); order == 0 {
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
