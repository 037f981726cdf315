package local

import (
	"math"
	"slices"
	"testing"
)

func TestDips(t *testing.T) {
	for name, c := range map[string]struct {
		residual func(float64) float64
		want     []float64
	}{
		"either sign":     {func(x float64) float64 { return x*x - 9 }, []float64{3, -3}},
		"a huge density":  {func(x float64) float64 { return x/4e19 + 1 }, []float64{-4e19}},
		"a vanished rate": {func(x float64) float64 { return math.Exp(10-1e4/x) - 1 }, []float64{1000}},
		"an angle":        {func(x float64) float64 { return math.Sin(x) - 0.5 }, []float64{0}},
		"no root":         {func(x float64) float64 { return x*x + 1 }, []float64{0}},
	} {
		got := dips(func(x float64) float64 { return math.Log(square(c.residual(x)) + 1e-3) })
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) <= 0.02*math.Abs(b) }) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
