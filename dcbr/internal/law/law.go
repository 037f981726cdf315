// Package law gives equations, conditions, bounds and measurements one form, in which
// Local and Coupled both turn them into rows.
package law

import (
	"slices"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A Law is a function of the fields and coefficients at a point.
type Law struct {
	Slots []pde.Slot
	// Eval is [pde.Boundary.Eval], but grad must not be nil. Only a condition needs the normal.
	Eval func(x, normal, terms, grad []float64) (float64, error)
}

// Of returns the law of an equation or an output.
func Of(e *pde.Equation) *Law {
	return &Law{e.Slots, func(x, _, terms, grad []float64) (float64, error) { return e.Eval(x, terms, grad) }}
}

// Condition returns the law on a piece of boundary.
func Condition(b *pde.Boundary) *Law { return &Law{b.Slots, b.Eval} }

// Derivative returns the law whose value is a derivative of a field.
func Derivative(field int, order taylor.Index) *Law {
	return &Law{[]pde.Slot{{Field: field, Order: order, Linear: true}}, func(_, _, terms, grad []float64) (float64, error) {
		grad[0] = 1
		return terms[0], nil
	}}
}

// Excess returns the law whose value is how far a field is out of bounds.
func Excess(field int, bounds pde.Interval) *Law {
	return &Law{[]pde.Slot{{Field: field}}, func(_, _, terms, grad []float64) (float64, error) {
		excess := terms[0] - min(max(terms[0], bounds.Lo), bounds.Hi)
		grad[0] = 0
		if excess != 0 {
			grad[0] = 1
		}
		return excess, nil
	}}
}

// At returns the value at x, with each slot's term from a function.
func (l *Law) At(x, normal []float64, term func(pde.Slot) float64) (float64, error) {
	terms := make([]float64, len(l.Slots))
	for i, s := range l.Slots {
		terms[i] = term(s)
	}
	return l.Eval(x, normal, terms, make([]float64, len(terms)))
}

// Linear reports whether every slot is proven linear.
func (l *Law) Linear() bool {
	return !slices.ContainsFunc(l.Slots, func(s pde.Slot) bool { return !s.Linear })
}

// NonlinearValue returns the slot of a field's value, or −1 if l is proven linear in that or lacks it.
func (l *Law) NonlinearValue(field int) int {
	return slices.Index(l.Slots, pde.Slot{Field: field, Linear: false})
}

// Involves reports whether some slot is of a field.
func (l *Law) Involves(field int) bool {
	return slices.ContainsFunc(l.Slots, func(s pde.Slot) bool { return s.Field == field })
}

// HasUnknowns reports whether some slot is an unknown coefficient.
func (l *Law) HasUnknowns() bool { return l.Involves(-1) }
