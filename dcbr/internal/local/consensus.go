package local

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// consensus returns the standard deviation of a column's noise if the probes agree on
// it, and otherwise zero. A feature that is too fine for the samples also looks
// like noise, but only in some places. Real noise is about the same everywhere,
// either in itself or in proportion to the values.
func consensus(priors []*prior, column int) float64 {
	const (
		alike = 4  // factor within which probes agree
		clean = 20 // factor below the rest at which a probe speaks against them
	)
	type finding struct {
		std      [2]float64 // in itself, and in proportion
		detected bool
		varies   float64 // the standard deviation of the data
	}
	var all, found []finding
	for _, p := range priors {
		c := &p.columns[column]
		if b := c.variances[noise]; b.doubt > 0 {
			f := finding{
				std:      [2]float64{math.Sqrt(b.value), math.Sqrt(b.value / (square(c.trend.mean) + c.trend.variance))},
				detected: c.showsNoise(),
				varies:   math.Sqrt(c.trend.variance),
			}
			if all = append(all, f); f.detected {
				found = append(found, f)
			}
		}
	}
	if found == nil {
		return 0
	}
	var middle [2]float64
	for k := range middle {
		middle[k] = slices.SortedFunc(slices.Values(found), func(a, b finding) int { return cmp.Compare(a.std[k], b.std[k]) })[(len(found)-1)/2].std[k]
	}
	for k, typical := range middle {
		agreeing, against := 0, 0
		for _, f := range all {
			if f.detected && f.std[k] > typical/alike && f.std[k] < typical*alike {
				agreeing++
			} else if f.std[k] < typical/clean && f.varies > alike*middle[0] { // constant data show no noise either
				against++
			}
		}
		if 10*agreeing > 6*len(all) && 5*against < len(all) {
			return middle[0]
		}
	}
	return noiseFloor(priors, column)
}

// noiseFloor returns the noise of a field that is quiet in some places and too fine for the samples in others,
// where probes cannot tell. It is zero unless the probe that misses least is missed all over, by about the noise
// that it finds. The foot of a feature is missed only here and there.
func noiseFloor(priors []*prior, column int) float64 {
	const quieter, about = 9, 4 // ratios of variances
	const allOver = 0.2         // the median squared z-score over the mean, which is 0.45 for a normal law
	c := &slices.MinFunc(priors, func(p, q *prior) int { return cmp.Compare(p.columns[column].miss, q.columns[column].miss) }).columns[column]
	found := c.variances[noise].value
	if c.showsNoise() && c.miss < min(about*found, square(usualMiss(priors, column))/quieter) && median(c.surprise) > allOver*stat.Mean(c.surprise, nil) {
		return math.Sqrt(found)
	}
	return 0
}

// showsNoise reports whether a fit found noise, and could tell its size.
func (c *columnPrior) showsNoise() bool {
	const known = 0.9 // standard deviation of the logarithm
	b := c.variances[noise]
	return b.doubt > 0 && b.resolved < known && b.value > 30*nugget*c.variances[signal].value
}

// noiseFound returns the variance of a reading, or zero if a probe could not tell.
func (c *columnPrior) noiseFound() float64 {
	if !c.showsNoise() && !c.stated {
		return 0
	}
	return c.variances[noise].value + c.data[0].stated
}

// lendNoise takes a column whose readings are too few to show their noise to be as noisy, for
// its spread, as the others. Taken for exact, a few gauges would fix a field far too surely.
func (f *Frame) lendNoise(v *View) {
	const enough = 8
	share := 0.0
	for c, scale := range f.Columns {
		if v.samples.Measured(c) >= enough {
			share = max(share, max(scale.Noise, scale.stated)/scale.Spread)
		}
	}
	for c := range f.Columns {
		// Equal readings have no spread to go by.
		if scale := &f.Columns[c]; v.samples.Measured(c) < enough && scale.high > scale.low && v.noise[c] == 0 {
			scale.Noise = max(scale.Noise, share*scale.Spread)
		}
	}
}
