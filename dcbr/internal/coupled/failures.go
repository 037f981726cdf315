package coupled

import (
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A sensor that has failed repeats one value, so its readings do not stand out from each other. The rival
// leaves them out, which shows in how far it misses them.

// blankFailures blanks such values of a column, and reports whether there were any.
func (e *evidence) blankFailures(ctx context.Context, rival Gatherer, column int) (found bool, err error) {
	for more := true; more && err == nil; found = found || more {
		more, err = e.blankCode(ctx, rival, column)
	}
	if err != nil || e.time < 0 || e.axes == 1 {
		return found, err
	}
	frozen, err := e.blankFrozen(ctx, rival, column)
	return found || frozen, err
}

// blankCode blanks every reading of an extreme value that is repeated, such as -9999, if the rival is nearer to
// the usual value wherever it is asked.
func (e *evidence) blankCode(ctx context.Context, rival Gatherer, column int) (bool, error) {
	values := e.valuesOf(column)
	if len(values) < leastReadings {
		return false, nil
	}
	for _, code := range []float64{slices.Min(values), slices.Max(values)} {
		holders := slices.DeleteFunc(slices.Clone(e.readings), func(r *reading) bool { return r.Values[column] != code })
		others := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == code })
		if len(holders) < 2 || len(others) == 0 {
			continue
		}
		answered, missed, err := e.missesOf(ctx, rival, column, holders, math.Abs(code-quantile(others, 0.5))/2)
		if err != nil {
			return false, err
		}
		if missed > 0 && missed == answered {
			blank(column, holders...)
			return true, nil
		}
	}
	return false, nil
}

// blankFrozen blanks the readings in which one sensor repeats a value, if the rival clearly misses any. It starts
// with the longest runs, and ends when a few in a row prove true.
func (e *evidence) blankFrozen(ctx context.Context, rival Gatherer, column int) (found bool, err error) {
	const patience, notable = 3, 0.01 // runs, and a share of the usual range
	runs := e.longRuns(column)
	for i, end := 0, patience; i < min(end, len(runs)); i++ {
		low, high := e.usualRange(column)
		_, missed, err := e.missesOf(ctx, rival, column, runs[i], notable*(high-low))
		if err != nil {
			return false, err
		}
		if missed > 0 {
			blank(column, runs[i]...)
			found, end = true, i+1+patience
		}
	}
	return found, nil
}

// longRuns groups the readings in which one sensor gives one value of a column, the largest groups first.
func (e *evidence) longRuns(column int) (runs [][]*reading) {
	const shortest = 8 // readings
	type repeat struct {
		place tile.Point
		value float64
	}
	numbers := map[repeat]int{}
	for _, r := range e.readings {
		key := repeat{tile.PointOf(r.At), r.Values[column]}
		if key.place[e.time] = 0; math.IsNaN(key.value) {
			continue
		}
		n, known := numbers[key]
		if !known {
			n, runs = len(runs), append(runs, nil)
			numbers[key] = n
		}
		runs[n] = append(runs[n], r)
	}
	runs = slices.DeleteFunc(runs, func(run []*reading) bool { return len(run) < shortest })
	slices.SortStableFunc(runs, func(a, b []*reading) int { return len(b) - len(a) })
	return runs
}

// missesOf asks the rival about a few of some readings. It returns for how many that has an answer, which deep
// in a gap it may not, and how many of those it misses by more than its own error and a tolerance.
func (e *evidence) missesOf(ctx context.Context, rival Gatherer, column int, readings []*reading, tolerance float64) (answered, missed int, err error) {
	questions := make([]question, min(len(readings), 4))
	for i := range questions {
		questions[i] = question{readings[i*(len(readings)-1)/(len(questions)-1)].At, column}
	}
	replies, err := e.ask(ctx, rival, nil, questions...)
	for _, r := range replies {
		if !math.IsNaN(r.value) {
			answered++
		}
		if math.Abs(r.value-readings[0].Values[column]) > max(wildSigmas*r.std, tolerance) {
			missed++
		}
	}
	return answered, missed, err
}

// blank makes a column of some readings a gap, without a change to the samples.
func blank(column int, readings ...*reading) {
	for _, r := range readings {
		r.Values = slices.Clone(r.Values)
		r.Values[column] = math.NaN()
	}
}
