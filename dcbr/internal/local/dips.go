package local

import (
	"cmp"
	"math"
	"slices"
)

// A dip is a local minimum.
type dip struct{ at, value float64 }

// dips returns where the logarithm of a misfit has its minima, the lowest first, for an argument of
// any size and sign. It returns zero alone if there are none, or as many as an angle has.
func dips(f func(float64) float64) []float64 {
	const decades, steps, most = 30, 4, 3 // steps are those in a decade
	const level = 1e-3                    // a rise that may be rounding
	var found []dip
	ratio := math.Pow(10, 1.0/steps)
	for _, sign := range []float64{1, -1} {
		before, now := inf, dip{sign * math.Pow(10, -decades), inf}
		for range 2 * decades * steps {
			next := dip{now.at * ratio, f(now.at * ratio)}
			if before < inf && now.value < min(before, next.value) && now.value+level < max(before, next.value) {
				found = append(found, now.deepen(f, ratio))
			}
			before, now = now.value, next
		}
	}
	if found == nil || len(found) > most {
		return []float64{0}
	}
	// Mirror images tie to rounding, and then the positive one stays first.
	slices.SortStableFunc(found, func(a, b dip) int { return cmp.Compare(float32(a.value), float32(b.value)) })
	places := make([]float64, len(found))
	for i, d := range found {
		places[i] = d.at
	}
	return places
}

// deepen closes in on the minimum that lies within a ratio of d.
func (d dip) deepen(f func(float64) float64, ratio float64) dip {
	const enough = 1.01
	for by := math.Sqrt(ratio); by > enough; by = math.Sqrt(by) {
		for _, x := range []float64{d.at * by, d.at / by} {
			if value := f(x); value < d.value {
				d = dip{x, value}
			}
		}
	}
	return d
}
