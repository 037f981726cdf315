package local

import (
	"maps"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// Rounding shows as noise where a field varies. Where it is level, the readings agree and look exact, though
// all are off by up to half a step. So the step is read off the values themselves.

// roundingError returns the standard deviation that rounding gives the readings of a column, if many are equal. Exact
// values can fall on steps too, as a polynomial's do on a grid, but a probe then predicts them to far less than a step.
func roundingError(priors []*prior, column int) float64 {
	const better, varied = 10, 4 // ratios of variances
	readings := map[tile.Point]float64{}
	for _, p := range priors {
		for _, d := range p.columns[column].data {
			for _, r := range d.extremes {
				readings[r.at] = r.value
			}
		}
	}
	step := stepOf(slices.Sorted(maps.Values(readings)))
	if step == 0 {
		return 0
	}
	variance, std := square(step)/12, 0.0
	for _, p := range priors {
		c := &p.columns[column]
		if c.stated || c.trend.variance <= varied*variance {
			continue
		}
		if !slices.ContainsFunc(c.data, func(d datum) bool { return d.share*variance < better*c.miss }) {
			return 0
		}
		std = math.Sqrt(variance)
	}
	return std
}

// stepOf returns the step that some sorted values fall on, or zero if there is none or few of them are equal.
func stepOf(sorted []float64) float64 {
	const (
		many, fewestLevels = 8, 5 // equal values, and distinct ones
		mostSkipped        = 8    // steps between the two closest
		slack              = 0.01 // of a step
	)
	if sample.RepeatedExtremes(sorted, many) == nil {
		return 0
	}
	levels, closest := slices.Compact(sorted), inf
	if len(levels) < fewestLevels {
		return 0
	}
	for i := 1; i < len(levels); i++ {
		closest = min(closest, levels[i]-levels[i-1])
	}
	for parts := 1.0; parts <= mostSkipped && closest > slightest*(levels[len(levels)-1]-levels[0]); parts++ {
		step := closest / parts
		if !slices.ContainsFunc(levels, func(level float64) bool { return math.Abs(math.Remainder(level-levels[0], step)) > slack*step }) {
			return step
		}
	}
	return 0
}
