package pde

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// checkTolerance is the relative error that Check allows in a gradient, beyond
// the estimated error of its own differences.
const checkTolerance = 1e-6

// Check compares the gradient of c with differences, at the point x and the
// given values of its terms, and tests any claim that a term is linear. Its
// error wraps [ErrGradient] and names each term that is wrong. Choose values
// that are typical, and neither 0 nor 1, where many mistakes cancel.
func Check(c Constraint, x, terms []float64) (err error) {
	if c == nil {
		return invalid("the constraint is nil")
	}
	defer guard(&err, "the constraint")
	names := c.Terms()
	if len(terms) != len(names) || !allFinite(terms) {
		return invalid("the values are %v; Check needs a finite one for each of the terms %v", terms, names)
	}
	linear, err := linearTerms(c, len(names))
	if err != nil {
		return err
	}
	// with returns the residual and gradient when term i has the given value.
	with := func(i int, value float64) (float64, []float64) {
		moved, grad := slices.Clone(terms), make([]float64, len(terms))
		moved[i] = value
		return c.Residual(x, moved, grad), grad
	}
	grad := make([]float64, len(terms))
	residual := c.Residual(x, slices.Clone(terms), grad)
	if !finite(residual) || !allFinite(grad) {
		return fmt.Errorf("%w: %q at %v gave %g with gradient %v", ErrEvaluation, nameOf(c, "the constraint"), x, residual, grad)
	}
	size := math.Abs(residual)
	for i, t := range terms {
		size += math.Abs(t * grad[i])
	}
	var faults []error
	for i, t := range terms {
		want := termSlope(func(s float64) float64 {
			return attempt(func() float64 { value, _ := with(i, s); return value })
		}, t, residual, size)
		if !(math.Abs(grad[i]-want.value) <= checkTolerance*math.Abs(want.value)+want.err) {
			faults = append(faults, fmt.Errorf("%w: by term %d, %v, it is %.9g, and differences give %.9g", ErrGradient, i, names[i], grad[i], want.value))
		}
		if linear[i] {
			if _, elsewhere := with(i, t+math.Copysign(1, t)+t/2); !slices.EqualFunc(grad, elsewhere, nearlyEqual) {
				faults = append(faults, fmt.Errorf("%w: term %d, %v, is declared linear, but the gradient changes with it", ErrGradient, i, names[i]))
			}
		}
	}
	return errors.Join(faults...)
}

func nearlyEqual(a, b float64) bool { return math.Abs(a-b) <= checkTolerance*math.Abs(a) }
