package pairwise

import (
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
)

// linearisation holds the equalities on the derivatives ω at an iterate,
//
//	rows·ω = sides·(Δu, 1) + d,
//
// where Δu is the change of every value and d the misfits. The equations come
// first, node by node, and then the relations.
type linearisation struct {
	rows, sides   kernel.Matrix
	origin        []float64 // the values that Δu is from
	equationRows  int
	columnWeights []float64
	play          []float64 // of each row: the width of its band

	elimination solver.Elimination
	factored    bool          // the elimination is that of rows
	reduced     kernel.Matrix // sides, reduced

	free       []int // the independent relations, whose misfits are unknowns
	dependent  []int // the reduced rows of the others, whose misfits follow
	equalities []int // the reduced rows of dependent equations

	selection kernel.Matrix // a unit column for each free misfit
	spread    kernel.Matrix // selection, reduced
	hasSpread bool

	slots, gradient []float64
}

// linearise linearises the equations at the iterate and eliminates ω.
func (w *workspace) linearise() error {
	jets := len(w.at.values)
	w.sides.Resize(w.rows.Rows, jets+1)
	w.sides.Zero()
	w.origin = append(w.origin[:0], w.at.values...)
	if w.stage != samplesOnly {
		for row := range w.equationRows {
			if err := w.lineariseEquation(row); err != nil {
				return err
			}
		}
	}
	for k, r := range w.relations {
		side := w.sides.Row(w.equationRows + k)
		side[r.from], side[r.to], side[jets] = -1, 1, w.at.values[r.to]-w.at.values[r.from]
	}
	if !w.factored {
		if err := w.elimination.Factor(w.rows, w.columnWeights, w.play); err != nil {
			return err
		}
		w.factored, w.hasSpread, w.warm = true, false, false
	}
	if err := w.elimination.Reduce(&w.reduced, w.sides); err != nil {
		return err
	}
	if w.classify(); len(w.free) == 0 || w.hasSpread {
		return nil
	}
	return w.reduceMisfits()
}

// lineariseEquation sets one row. The factor stands unless the coefficient of
// a derivative changes, so a semilinear equation is factored once.
func (w *workspace) lineariseEquation(row int) error {
	residual, err := w.evaluate(&w.at, row)
	if err != nil {
		return err
	}
	node, e := w.equationAt(row)
	coefficients, side := w.rows.Row(row), w.sides.Row(row)
	constant := -residual
	for k, slot := range e.Slots {
		jet, slope := node*w.fields+slot.Field, w.gradient[k]
		if e.terms[k] == valueTerm {
			side[jet] = -slope
			continue
		}
		constant += slope * w.slots[k]
		if entry := &coefficients[jet*len(w.terms)+e.terms[k]]; *entry != slope {
			*entry, w.factored = slope, false
		}
	}
	side[len(side)-1] = constant
	return nil
}

// differenceStep is the relative step of a one-sided difference. The result
// only sets the rate of convergence, so a few digits are enough.
const differenceStep = 1e-6

// curvature returns the second derivative of the Lagrangian's equations by an
// unknown value, or zero if that is negative or cannot be evaluated. Without
// it the steps overshoot where noisy samples put a high price on an equation.
func (w *workspace) curvature(jet int) (sum float64) {
	value := w.at.values[jet]
	step := differenceStep * math.Abs(value)
	first := jet / w.fields * len(w.equations)
	for row := first; row < first+len(w.equations) && step > 0; row++ {
		_, e := w.equationAt(row)
		k := slices.IndexFunc(e.Slots, func(s pde.Slot) bool { return s.Field == jet%w.fields && s.Order.Order() == 0 })
		if k < 0 || e.Slots[k].Linear || w.prices[row] == 0 {
			continue
		}
		w.at.values[jet] = value + step
		if _, err := w.evaluate(&w.at, row); err == nil {
			// The side holds minus the slope at the value itself.
			sum -= w.prices[row] * (w.gradient[k] + w.sides.Row(row)[jet]) / step
		}
		w.at.values[jet] = value
	}
	return max(sum, 0)
}

func (w *workspace) equationAt(row int) (node int, e *equation) {
	return row / len(w.equations), &w.equations[row%len(w.equations)]
}

// evaluate returns the residual of an equation's row, and leaves the values of
// its slots and its gradient in the workspace. A sample from a time that a
// coefficient's frames do not cover is not held to the equation.
func (w *workspace) evaluate(it *iterate, row int) (float64, error) {
	node, e := w.equationAt(row)
	w.slots, w.gradient = zeros(w.slots, len(e.Slots)), zeros(w.gradient, len(e.Slots))
	for k := range e.Slots {
		w.slots[k] = w.slot(it, node, e, k)
	}
	residual, err := e.Eval(w.nodes.at[node][:w.axes], w.slots, w.gradient)
	if err != nil && node > 0 && errors.Is(err, pde.ErrUndefined) {
		clear(w.gradient)
		return 0, nil
	}
	return residual, err
}

func (w *workspace) slot(it *iterate, node int, e *equation, k int) float64 {
	jet := node*w.fields + e.Slots[k].Field
	if e.terms[k] == valueTerm {
		return it.values[jet]
	}
	return it.derivatives[jet*len(w.terms)+e.terms[k]]
}

// classify sorts the reduced rows by their part in the subproblem.
//
// An equation that no choice of derivatives can meet, such as an algebraic
// one, leaves an equality. If it involves measured values alone it is dropped,
// since no unknown could mend it.
func (w *workspace) classify() {
	w.free, w.dependent, w.equalities = w.free[:0], w.dependent[:0], w.equalities[:0]
	for i, row := range w.elimination.Order() {
		reduced, independent := w.reduced.Row(i), i < w.elimination.Rank()
		switch {
		case row < w.equationRows:
			if !independent && slices.ContainsFunc(w.unknown, func(jet int) bool { return reduced[jet] != 0 }) {
				w.equalities = append(w.equalities, i)
			}
		case w.stage != withSlacks:
		case independent:
			w.free = append(w.free, row-w.equationRows)
		default:
			w.dependent = append(w.dependent, i)
		}
	}
}

// reduceMisfits finds the effect of each free misfit on the reduced rows.
func (w *workspace) reduceMisfits() error {
	w.selection.Resize(w.rows.Rows, len(w.free))
	w.selection.Zero()
	for column, k := range w.free {
		w.selection.Row(w.equationRows + k)[column] = 1
	}
	w.hasSpread = true
	return w.elimination.Reduce(&w.spread, w.selection)
}
