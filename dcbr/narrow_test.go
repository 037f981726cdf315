package dcbr_test

import (
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

// These fields are quiet at most of their samples.

const spireEquation = "u_x = -800*(x - 0.4)*u"

func spire(x []float64) float64 { return math.Exp(-400 * (x[0] - 0.4) * (x[0] - 0.4)) }

// evenly returns points along the unit interval.
func evenly(n int) [][]float64 {
	return slices.Collect(slices.Chunk(ticks(n, 0, 1), 1))
}

func TestWhatFewSamplesSeeIsNotWild(t *testing.T) {
	for name, c := range map[string]struct {
		equation string
		truth    field
		samples  int
	}{
		"a damped swing": {"u_xx + 32*u_x + 1600*u = 0", func(x []float64) float64 {
			return math.Exp(-16*x[0]) * math.Cos(math.Sqrt(1600-256)*x[0])
		}, 24},
		"a peak": {spireEquation, spire, 21},
	} {
		t.Run(name, func(t *testing.T) {
			eachMethod(t, func(t *testing.T, build builder) {
				model := build(must(pde.Parse(lineVars, c.equation)), measure(evenly(c.samples), noisy(c.truth, 2e-3, 3)))
				if list := must(model.Audit(t.Context())).Distrusted; list != nil {
					t.Errorf("distrusted %v", list)
				}
				expectBelow(t, "the error", gradeOf(t, model, 0, c.truth, evenly(101)).rms, 5e-3)
			})
		})
	}
}

func TestAWildReadingBesideANarrowPeak(t *testing.T) {
	samples := measure(evenly(21), noisy(spire, 2e-3, 3))
	samples[13].Values[0] = -9999
	model := modelOf(t, must(pde.Parse(lineVars, spireEquation)), samples)
	if list := must(model.Audit(t.Context())).Distrusted; len(list) != 1 || list[0].Values[0] != -9999 {
		t.Errorf("distrusted %v", list)
	}
	expectBelow(t, "the error", gradeOf(t, model, 0, spire, evenly(101)).rms, 5e-3)
}

func TestNoiseIsFoundWhereTheFieldIsQuiet(t *testing.T) {
	// A solitary wave of the Benjamin-Bona-Mahony equation, which has two or three samples across it.
	wave := func(x []float64) float64 { return 1.5 * math.Pow(math.Cosh((50*x[0]-15-18*x[1])/math.Sqrt(12)), -2) }
	sys := must(pde.Parse(rodVars, "u_t/12 + (1 + u)*u_x/50 = u_xxt/30000"))
	for seed := range uint64(6) {
		model := modelOf(t, sys, measure(scattered(250, 2, seed), noisy(wave, 0.01, seed)))
		expectNear(t, "the noise", model.Stats().Noise[0], 0.01, 0.005)
	}
}

func TestEqualReadingsOnBothSidesOfAPeakAreNoCode(t *testing.T) {
	model := modelOf(t, must(pde.Parse(lineVars, spireEquation)), measure(evenly(21), rounded(spire, 0.01)))
	expectBelow(t, "the error", gradeOf(t, model, 0, spire, evenly(101)).rms, 5e-3)
}
