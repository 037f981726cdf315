package sample

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBulkLeavesOutOnlyStrays(t *testing.T) {
	const dense = 5000
	rng := rand.New(rand.NewPCG(5, 6))
	for name, c := range map[string]struct {
		count, strays int
		other         func() float64
	}{
		"a clock that was reset":    {60, 60, func() float64 { return -1e9 }},
		"too many for strays":       {600, 0, func() float64 { return -1e9 }},
		"not far enough":            {1, 0, func() float64 { return 5 }},
		"spread around the cluster": {60, 0, func() float64 { return 1000 * rng.NormFloat64() }},
	} {
		list := make([]Reading, dense+c.count)
		for i := range list {
			if list[i] = (Reading{At: []float64{rng.Float64(), rng.Float64()}, Values: []float64{1}}); i >= dense {
				list[i].At[1] = c.other()
			}
		}
		if got := len(list) - NewSet(2, 1, 0).With(slices.Values(list)).Bulk().Len(); got < c.strays || got > c.strays+c.strays/2 {
			t.Errorf("%s: left out %d, want %d", name, got, c.strays)
		}
	}
}
