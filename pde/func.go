package pde

import (
	"math"
	"slices"
)

// Func returns the Constraint f(x, terms) = 0, whose gradient is found by
// differences, usually to eight digits or more whatever the sizes of the terms.
// That takes at least four calls of f a term. A nil f gives a nil Constraint.
func Func(terms []Term, f func(x, terms []float64) float64) Constraint {
	if f == nil {
		return nil
	}
	return &funcConstraint{slices.Clone(terms), f}
}

type funcConstraint struct {
	terms []Term
	f     func(x, terms []float64) float64
}

func (c *funcConstraint) Terms() []Term { return slices.Clone(c.terms) }

const (
	// quickStep is near the cube root of epsilon, where the errors of a central
	// difference balance if a term varies on the scale of its own size.
	quickStep = 0x1p-16
	// quickAgreement is how closely two such differences must agree to be kept.
	quickAgreement = 1e-9
	// termReach lets a term that is 0 show beside others of any physical size.
	termReach = 1e24
)

func (c *funcConstraint) Residual(x, terms, grad []float64) float64 {
	residual := c.f(x, terms)
	if !finite(residual) {
		return residual
	}
	buffer := termBuffers.Get().(*termBuffer)
	defer termBuffers.Put(buffer)
	moved := buffer.terms[:copy(buffer.terms[:], terms)]
	with := func(i int, value float64) float64 {
		moved[i] = value
		value = attempt(func() float64 { return c.f(x, moved) })
		moved[i] = terms[i]
		return value
	}

	// A residual is small by cancellation, so its rounding error is that of
	// its largest parts. The quick pass also finds their size.
	size := math.Abs(residual)
	for i := range grad {
		central := func(h float64) float64 {
			above, below := terms[i]+h, terms[i]-h
			return (with(i, above) - with(i, below)) / (above - below)
		}
		h := quickStep * math.Abs(terms[i])
		if h == 0 {
			h = quickStep
		}
		slope, check := central(h), central(h*math.Phi)
		if finite(slope) {
			size += math.Abs(slope * terms[i])
		}
		if grad[i] = slope; !(math.Abs(slope-check) < quickAgreement*math.Abs(slope)) {
			grad[i] = math.NaN()
		}
	}
	for i := range grad {
		if math.IsNaN(grad[i]) {
			grad[i] = termSlope(func(s float64) float64 { return with(i, s) }, terms[i], residual, size).value
		}
	}
	return residual
}

// termSlope searches for the derivative of f at a term, where f is residual and
// is the sum of parts of about the given size.
func termSlope(f func(float64) float64, term, residual, size float64) estimate {
	noisy := func(s float64) estimate {
		value := f(s)
		return estimate{value, epsilon * (size + math.Abs(value))}
	}
	l := line{f: noisy, at: term, centre: estimate{residual, epsilon * size}, order: 1}
	return l.derivative(firstStep*max(math.Abs(term), 1), termReach)
}
