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
	const shortest, patience, notable = 8, 3, 0.01 // readings, runs, and a share of the usual range
	var runs [][]*reading
	numbers := map[[2]tile.Point]int{}
	for _, r := range e.readings {
		if key := [2]tile.Point{tile.PointOf(r.At), {r.Values[column]}}; !math.IsNaN(r.Values[column]) {
			if key[0][e.time] = 0; numbers[key] == 0 {
				runs = append(runs, nil)
				numbers[key] = len(runs)
			}
			runs[numbers[key]-1] = append(runs[numbers[key]-1], r)
		}
	}
	runs = slices.DeleteFunc(runs, func(run []*reading) bool { return len(run) < shortest })
	slices.SortStableFunc(runs, func(a, b []*reading) int { return len(b) - len(a) })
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
