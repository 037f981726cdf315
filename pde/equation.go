package pde

import (
	"fmt"
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/taylor"
)

// Equation is a [Constraint] resolved against [Vars]: a function of a point
// and of the quantities that a solver seeks. Its fields are read-only.
type Equation struct {
	Name  string
	Slots []Slot // distinct, and at least one is of a field

	constraint Constraint
	inputs     []input // one for each of the constraint's terms
	direct     bool    // the terms are exactly the slots
	axes       int
	usesFuncs  bool
}

// Slot is a derivative of a field, or an unknown coefficient.
type Slot struct {
	Field   int // -1 for an unknown coefficient
	Order   taylor.Index
	Unknown int  // index into System.Unknowns when Field is -1
	Linear  bool // proven to enter only as a(x)*term, added to the rest
}

// input gives the value of one term: a constant, plus a Func, plus its shares.
type input struct {
	constant float64
	fn       func(x []float64) float64
	shares   []share
}

// share is the product of a slot and a component of the normal. Either factor
// may be absent.
type share struct{ slot, normal int }

const absent = -1

func pick(values []float64, i int) float64 {
	if i == absent {
		return 1
	}
	return values[i]
}

// Linear reports whether every slot is proven linear.
func (e *Equation) Linear() bool {
	return !slices.ContainsFunc(e.Slots, func(s Slot) bool { return !s.Linear })
}

// UsesFuncs reports whether the equation calls code of the caller's, a Func or
// a plug-in, whose answers the caller might revise.
func (e *Equation) UsesFuncs() bool { return e.usesFuncs }

// Eval returns the residual at x, given one value a slot, and writes its
// gradient to grad unless that is nil. It does not allocate. A panic or a
// result that is not finite gives [ErrEvaluation], and a read of a [Gridded]
// outside its frames gives [ErrUndefined].
func (e *Equation) Eval(x, terms, grad []float64) (float64, error) {
	return e.eval(x, nil, terms, grad)
}

func (e *Equation) eval(x, normal, terms, grad []float64) (residual float64, err error) {
	n := len(e.Slots)
	if len(x) != e.axes || len(terms) < n || grad != nil && len(grad) < n {
		return 0, invalid("%q takes %d coordinates and %d terms, not %d and %d with a gradient of %d", e.Name, e.axes, n, len(x), len(terms), len(grad))
	}
	defer func() {
		if r := recover(); r != nil {
			residual, err = 0, fmt.Errorf("%w: %q at %v panicked: %v", ErrPanic, e.Name, x, r)
		}
	}()
	terms, grad = terms[:n], grad[:min(n, len(grad))]
	clear(grad)
	if e.direct && grad != nil {
		residual = e.constraint.Residual(x, terms, grad)
	} else {
		residual = e.throughInputs(x, normal, terms, grad)
	}
	if finite(residual) && allFinite(grad) {
		return residual, nil
	}
	if IsUndefined(residual) {
		return 0, fmt.Errorf("%w: %q at %v", ErrUndefined, e.Name, x)
	}
	return 0, fmt.Errorf("%w: %q at %v gave %g with gradient %v from terms %v", ErrEvaluation, e.Name, x, residual, grad, terms)
}

// termBuffer holds the terms of a constraint and its gradient. Whatever is
// passed to the caller's code lives on the heap, so these are pooled.
type termBuffer struct{ terms, grad [MaxTerms]float64 }

var termBuffers = sync.Pool{New: func() any { return new(termBuffer) }}

// throughInputs builds the constraint's terms from the slots, and carries its
// gradient back to them by the chain rule.
func (e *Equation) throughInputs(x, normal, slots, slotGrad []float64) float64 {
	buffer := termBuffers.Get().(*termBuffer)
	defer termBuffers.Put(buffer)
	terms, grad := buffer.terms[:len(e.inputs)], buffer.grad[:len(e.inputs)]
	for i, in := range e.inputs {
		terms[i], grad[i] = in.constant, 0
		if in.fn != nil {
			if terms[i] = in.fn(x); IsUndefined(terms[i]) {
				return terms[i]
			}
		}
		for _, s := range in.shares {
			terms[i] += pick(slots, s.slot) * pick(normal, s.normal)
		}
	}
	residual := e.constraint.Residual(x, terms, grad)
	for i, in := range e.inputs {
		for _, s := range in.shares {
			if s.slot != absent && slotGrad != nil {
				slotGrad[s.slot] += grad[i] * pick(normal, s.normal)
			}
		}
	}
	return residual
}
