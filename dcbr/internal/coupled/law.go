package coupled

import (
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A law is a function of the fields and coefficients at a point. Equations,
// conditions, bounds and measurements are all laws.
type law struct {
	slots  []pde.Slot
	eval   func(x, normal, terms, grad []float64) (float64, error)
	linear bool
}

func lawOf(e *pde.Equation) *law {
	eval := func(x, _, terms, grad []float64) (float64, error) { return e.Eval(x, terms, grad) }
	return &law{e.Slots, eval, e.Linear()}
}

func conditionLaw(b *pde.Boundary) *law { return &law{b.Slots, b.Eval, b.Linear()} }

// derivativeLaw returns the law whose value is a derivative of a field.
func derivativeLaw(field int, order taylor.Index) *law {
	return &law{[]pde.Slot{{Field: field, Order: order}}, func(_, _, terms, grad []float64) (float64, error) {
		grad[0] = 1
		return terms[0], nil
	}, true}
}

// boundLaw returns the law whose value is how far a field is out of bounds.
func boundLaw(field int, bounds pde.Interval) *law {
	return &law{[]pde.Slot{{Field: field}}, func(_, _, terms, grad []float64) (float64, error) {
		excess := terms[0] - min(max(terms[0], bounds.Lo), bounds.Hi)
		grad[0] = 0
		if excess != 0 {
			grad[0] = 1
		}
		return excess, nil
	}, false}
}
