package coupled

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/pde"
)

// adoptLevels starts each field that has no samples where the rival finds it, if the equations are
// nonlinear in its value. From zero they may have no slope, or lead to another root.
func (e *evidence) adoptLevels(ctx context.Context) error {
	if e.Rival == nil || e.before != nil || len(e.readings) < leastReadings {
		return nil
	}
	// The fields share each rival, and so its tiles.
	guessing := sync.OnceValue(func() Gatherer { return e.Rival(e.Samples, e.Guesses) })
	plain := e.Rival(e.Samples, nil)
	for f := range e.fields {
		if e.Samples.Measured(f) > 0 || !slices.ContainsFunc(e.equations, func(l *law.Law) bool { return l.NonlinearValue(f) >= 0 }) {
			continue
		}
		// The equations without unknown coefficients are the better guide, where they suffice.
		found, err := e.adoptLevel(ctx, f, plain, nil)
		if err == nil && !found && len(e.unknowns) > 0 {
			_, err = e.adoptLevel(ctx, f, guessing(), e.Guesses)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// adoptLevel asks the rival for a field at a few places, and takes the median if most have an answer.
func (e *evidence) adoptLevel(ctx context.Context, field int, rival Gatherer, params []float64) (found bool, err error) {
	const places = 5
	questions := make([]question, places)
	for i := range questions {
		questions[i] = question{e.readings[(2*i+1)*len(e.readings)/(2*places)].At, field}
	}
	replies, err := e.ask(ctx, rival, params, questions...)
	var values []float64
	roots := 0 // of those, the ones that are one root of several
	for _, r := range replies {
		if r.std < math.Abs(r.value) {
			values = append(values, r.value)
		} else if r.root != 0 {
			values, roots = append(values, r.root), roots+1
		}
	}
	if found = 2*len(values) > places; found {
		c := &e.columns[field]
		c.offset, c.ambiguous = quantile(values, 0.5), roots == len(values) && !e.decides(field)
	}
	return found, err
}

// decides reports whether something that the rival may have missed could choose among a field's
// roots: a condition on it, or an equation whose coefficients it had wrong.
func (e *evidence) decides(field int) bool {
	return slices.ContainsFunc(e.conditions, func(b *pde.Boundary) bool { return law.Condition(b).Involves(field) }) ||
		slices.ContainsFunc(e.equations, func(l *law.Law) bool { return l.Involves(field) && l.HasUnknowns() })
}
