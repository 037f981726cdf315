package main

import (
	"math"
	"slices"
)

// A score judges the answers to the queries whose truth is known.
type score struct {
	error   float64 // relative, in L2, over what was answered; NaN if nothing was
	missing int     // values that were not

	// Without a Std both are NaN.
	coverage float64 // the share of values within two Std of the truth
	caution  float64 // the median Std over the median error
}

// scoreOf adds floor to the sum of the squared truth, as the paper's measure (12) does.
func scoreOf(values, std, truth []float64, floor float64) score {
	s := score{error: math.NaN(), coverage: math.NaN(), caution: math.NaN()}
	var misses, stds []float64
	var squaredMiss, squaredTruth, covered float64
	for i, want := range truth {
		switch miss := math.Abs(values[i] - want); {
		case math.IsNaN(want):
		case math.IsNaN(miss):
			s.missing++
		default:
			misses, squaredMiss, squaredTruth = append(misses, miss), squaredMiss+miss*miss, squaredTruth+want*want
			if std != nil {
				if stds = append(stds, std[i]); miss <= 2*std[i] {
					covered++
				}
			}
		}
	}
	if misses != nil {
		s.error = math.Sqrt(squaredMiss / (squaredTruth + floor))
	}
	if stds != nil {
		s.coverage, s.caution = covered/float64(len(misses)+s.missing), median(stds)/median(misses)
	}
	return s
}

// median sorts its argument.
func median[T ~int64 | ~float64](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
