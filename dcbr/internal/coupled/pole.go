package coupled

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A rate that saturates, such as u/(K + u), has a pole just below zero. A step can leap over it, to
// negative values that meet the equations at every node and are no solution in between. The solve
// is then repeated with a floor halfway to the pole, below which the equations go on straight.

// floors has the floor of each field that has one.
type floors map[int]float64

// solveClearOfPoles returns a solution with floors if s has crossed a pole, unless that is worse.
func (e *evidence) solveClearOfPoles(ctx context.Context, s *solve) (*Solution, error) {
	raised := floors{}
	for f := range e.fields {
		if _, has := e.floors[f]; !has && !s.linear {
			if pole, crossed := s.crossedPole(f); crossed {
				raised[f] = pole / 2
			}
		}
	}
	if len(raised) == 0 {
		return nil, nil
	}
	maps.Copy(raised, e.floors)
	again := *e
	again.Warm, again.floors = nil, raised
	other, err := again.solveTiles(ctx)
	if other == nil || other.HeldOut > tolerated*s.best.HeldOut || other.loose && !s.best.loose {
		return nil, err
	}
	return other, err
}

// straighten returns a law that is l above the floors, and its tangent below them.
func (floors floors) straighten(l *law.Law) *law.Law {
	for _, field := range slices.Sorted(maps.Keys(floors)) {
		slot, floor, eval := l.NonlinearValue(field), floors[field], l.Eval
		if slot < 0 {
			continue
		}
		l = &law.Law{Slots: l.Slots, Eval: func(x, normal, terms, grad []float64) (float64, error) {
			term := terms[slot]
			terms[slot] = max(term, floor)
			value, err := eval(x, normal, terms, grad)
			terms[slot] = term
			return value + grad[slot]*min(term-floor, 0), err
		}}
	}
	return l
}

// sunk reports whether a solution lies clearly below a floor, where it does not meet the true equations.
func (s *solve) sunk() bool {
	const clearly = 100 // estimated errors
	for f, floor := range s.floors {
		if low, _ := s.extremes(f); low.value < floor-clearly*s.best.Estimate*s.columns[f].scale {
			return true
		}
	}
	return false
}

// A nodeValue is that of a field at one node of a patch.
type nodeValue struct {
	value float64
	patch *patch
	node  int
}

// extremes returns a field's least value at the nodes, and its greatest.
func (s *solve) extremes(field int) (low nodeValue, high float64) {
	low.value, high = math.Inf(1), math.Inf(-1)
	for _, p := range s.patches {
		values := newRowSet(sampleRole, s.columns[field].law, p.nodes)
		_ = s.evaluate(values, p.cell, p.series, s.params) // a field has a value everywhere
		for i, v := range values.misfit {
			if high = max(high, v); v < low.value {
				low = nodeValue{v, p, i}
			}
		}
	}
	return low, high
}

// crossedPole looks for a pole of some equation between zero and the least value of a field
// that is positive elsewhere.
func (s *solve) crossedPole(field int) (pole float64, crossed bool) {
	low, high := s.extremes(field)
	if low.value >= 0 || high <= 0 {
		return 0, false
	}
	p := low.patch
	for _, l := range s.equations {
		slot := l.NonlinearValue(field)
		if slot < 0 || s.evaluate(newRowSet(equationRole, l, p.nodes), p.cell, p.series, s.params) != nil {
			continue
		}
		if pole, found := s.findPole(l, p.nodes.at[low.node], slices.Clone(s.terms.Row(low.node)), slot); found {
			return pole, true
		}
	}
	return 0, false
}

// findPole looks for one between a negative term and zero, and spoils the terms. It zooms in on
// the law's steepest slope, which grows without end only there.
func (s *solve) findPole(l *law.Law, x tile.Point, terms []float64, slot int) (pole float64, found bool) {
	const points, zooms, unbounded = 64, 8, 1e3
	from, to, grad := terms[slot], 0.0, make([]float64, len(terms))
	var peaks [zooms]float64
	for zoom := range peaks {
		step := (to - from) / points
		for i := range points {
			s.point, terms[slot] = x, from+(float64(i)+0.5)*step
			if _, err := l.Eval(s.point[:s.axes], nil, terms, grad); err == nil && math.Abs(grad[slot]) > peaks[zoom] {
				peaks[zoom], pole = math.Abs(grad[slot]), terms[slot]
			}
		}
		from, to = pole-step, min(pole+step, 0)
	}
	// A point of any one zoom may have fallen right beside the pole.
	return pole, peaks[zooms-1] > unbounded*slices.Min(peaks[zooms/2-1:]) && to < 0
}
