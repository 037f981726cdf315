package coupled

import (
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// The readings of a sensor that has failed do not stand out from each other.

// blankFailures blanks such values of a column, and reports whether there were any.
func (e *evidence) blankFailures(ctx context.Context, rival Gatherer, column int) (found bool, err error) {
	for _, r := range e.readings {
		if e.Faulty != nil && slices.ContainsFunc(e.Faulty[column], func(b tile.Box) bool { return b.Contains(r.At) }) {
			blank(column, r)
			found = true
		}
	}
	for more := true; more && err == nil; found = found || more {
		more, err = e.blankCode(ctx, rival, column)
	}
	return found, err
}

// blankCode blanks every reading of an extreme value that is repeated, such as -9999, if the rival is nearer to
// the usual value wherever it is asked.
func (e *evidence) blankCode(ctx context.Context, rival Gatherer, column int) (bool, error) {
	values := e.valuesOf(column)
	if len(values) < leastReadings {
		return false, nil
	}
	for _, code := range sample.RepeatedExtremes(values, 2) {
		holders := slices.DeleteFunc(slices.Clone(e.readings), func(r *reading) bool { return r.Values[column] != code })
		others := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == code })
		if len(others) == 0 {
			continue
		}
		rejected, err := e.rejects(ctx, rival, column, holders, math.Abs(code-quantile(others, 0.5))/2)
		if err != nil {
			return false, err
		}
		if rejected {
			blank(column, holders...)
			return true, nil
		}
	}
	return false, nil
}

// rejects asks the rival about a few readings of one value. It reports whether that misses all for which it has an
// answer, which deep in a gap it may not, by more than its own error and a tolerance.
func (e *evidence) rejects(ctx context.Context, rival Gatherer, column int, readings []*reading, tolerance float64) (bool, error) {
	questions := make([]question, min(len(readings), 4))
	for i := range questions {
		questions[i] = question{readings[i*(len(readings)-1)/(len(questions)-1)].At, column}
	}
	replies, err := e.ask(ctx, rival, nil, questions...)
	replies = slices.DeleteFunc(replies, func(r reply) bool { return math.IsNaN(r.value) })
	return len(replies) > 0 && !slices.ContainsFunc(replies, func(r reply) bool {
		return math.Abs(r.value-readings[0].Values[column]) <= max(wildSigmas*r.std, tolerance)
	}), err
}

// blank makes a column of some readings a gap, without a change to the samples.
func blank(column int, readings ...*reading) {
	for _, r := range readings {
		r.Values = slices.Clone(r.Values)
		r.Values[column] = math.NaN()
	}
}
