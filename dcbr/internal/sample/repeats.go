package sample

import "slices"

// RepeatedExtremes returns the lowest and the highest of the values that occur at least so many times, or nil.
// Those are where the code of a failure would be, whatever rarer ones lie beyond it.
func RepeatedExtremes(values []float64, times int) []float64 {
	var repeated []float64
	sorted := slices.Sorted(slices.Values(values))
	for i := times - 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i+1-times] {
			repeated = append(repeated, sorted[i])
		}
	}
	if repeated == nil {
		return nil
	}
	return slices.Compact([]float64{repeated[0], repeated[len(repeated)-1]})
}
