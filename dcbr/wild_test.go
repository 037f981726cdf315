package dcbr_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

func TestWildReadings(t *testing.T) {
	eachMethod(t, func(t *testing.T, build builder) {
		for _, c := range []struct{ wild, noise, tolerance float64 }{{-9999, 0, 1e-5}, {1.5, 0, 1e-5}, {-9999, 0.01, 5e-3}} {
			samples := measure(scattered(300, 2, 20), noisy(decay, c.noise, 21))
			samples[17].Values[0], samples[18].Values[0] = c.wild, math.NaN()
			model := build(heatSystem, samples)
			expectBelow(t, fmt.Sprintf("the error with %+v", c), rmsError(t, model, decay), c.tolerance)
			expectNear(t, "u at the wild reading", answerAt(t, model, samples[17].At...).Values[0], decay(samples[17].At), 2*c.tolerance)
			if list := must(model.Audit(t.Context())).Distrusted; len(list) != 1 || list[0].Values[0] != c.wild || model.Stats().Gaps != 1 {
				t.Errorf("with %+v: distrusted %v, and counted %d gaps", c, list, model.Stats().Gaps)
			}
		}
	})
}

func TestTwoWildReadingsSideBySide(t *testing.T) {
	eachMethod(t, func(t *testing.T, build builder) {
		samples := measure(append(scattered(300, 2, 20), []float64{0.5, 0.5}, []float64{0.52, 0.51}), decay)
		samples[300].Values[0], samples[301].Values[0] = 3, 5
		expectBelow(t, "the error", rmsError(t, build(heatSystem, samples), decay), 1e-5)
	})
}

func TestAFrontIsNotWild(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	steep := func(x []float64) float64 { return 0.5 - 0.5*math.Tanh((x[0]-0.25-0.5*x[1])/0.008) }
	model := modelOf(t, must(pde.Parse(rodVars, "u_t + 0.5*u_x = 0")), measure(scattered(120, 2, 22), steep))
	if list := must(model.Audit(t.Context())).Distrusted; list != nil {
		t.Errorf("distrusted %v", list)
	}
}

func TestABoundaryLayerIsNotWild(t *testing.T) {
	layer := func(x []float64) float64 { return 1 - math.Exp((x[0]-1)/0.02) }
	sys := must(pde.Parse(lineVars, "0.02*u_xx = u_x"))
	model := modelOf(t, sys, measure(evenly(25), layer))
	for _, x := range []float64{0.95, 0.98, 1} {
		expectNear(t, "u in the layer", answerAt(t, model, x).Values[0], layer([]float64{x}), 0.05)
	}
}

func TestWildReadingsDoNotVouchForEachOther(t *testing.T) {
	places := [][]float64{{0.5, 0.5}, {0.52, 0.51}, {0.49, 0.53}, {0.58, 0.41}}
	for name, c := range map[string]struct {
		rises []float64
		count int
	}{
		"three side by side":    {[]float64{2, 2, 2, 0}, 300},
		"within the usual span": {[]float64{0.5, 0, 0, 0.5}, 60},
	} {
		samples := measure(slices.Concat(places, scattered(c.count, 2, 20)), decay)
		for i, rise := range c.rises {
			samples[i].Values[0] += rise
		}
		expectBelow(t, name+": the error", rmsError(t, modelOf(t, heatSystem, samples), decay), 1e-5)
	}
}

func TestANarrowPeakIsNotWild(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	peak := func(x []float64) float64 { return math.Exp(-math.Pow(math.Hypot(x[0]-0.5, x[1]-0.5)/0.03, 2)) }
	sys := must(pde.Parse(pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}, "0.03^2*u_x + 2*(x - 0.5)*u = 0"))
	samples := measure(append(scattered(200, 2, 20), []float64{0.5, 0.5}, []float64{0.52, 0.51}, []float64{0.49, 0.53}), peak)
	if list := must(modelOf(t, sys, samples).Audit(t.Context())).Distrusted; list != nil {
		t.Errorf("distrusted %v", list)
	}
}

func TestTheCodeOfAFailureIsLeftOut(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	eachMethod(t, func(t *testing.T, build builder) {
		for name, failed := range map[string]func(i int, x []float64) bool{
			"one sensor of six":    func(_ int, x []float64) bool { return x[0] == 0.4 },
			"all for a while":      func(_ int, x []float64) bool { return x[1] > 0.4 && x[1] < 0.6 },
			"every fourth reading": func(i int, _ []float64) bool { return i%4 == i/6%4 },
		} {
			samples, count := measure(lattice(6, 41), decay), 0
			for i, s := range samples {
				if failed(i, s.At) {
					s.Values[0], count = -9999, count+1
				}
			}
			model := build(heatSystem, samples)
			expectBelow(t, name+": the error", rmsError(t, model, decay), 1e-4)
			expectNear(t, name+": the number distrusted", float64(len(must(model.Audit(t.Context())).Distrusted)), float64(count), 0)
		}
	})
}

func TestACodeIsLeftOutBesideOthers(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	eachMethod(t, func(t *testing.T, build builder) {
		samples := measure(scattered(300, 2, 32), decay)
		for i := range 60 {
			samples[i].Values[0] = -999
		}
		for i := range 8 {
			samples[60+i].Values[0] = -9999
		}
		samples[70].Values[0] = -1e6
		expectBelow(t, "the error", rmsError(t, build(heatSystem, samples), decay), 1e-4)
	})
}

func TestAPlateauIsNoCode(t *testing.T) {
	front := func(x []float64) float64 {
		return 0.5 - 0.5*math.Tanh((x[0]-0.2-0.2*x[1])/0.004) + 1e-9*max(x[0]-0.5, 0)
	}
	model := modelOf(t, must(pde.Parse(rodVars, "u_t + 0.2*u_x = 0")), measure(scattered(400, 2, 23), front))
	expectNear(t, "u behind the front", answerAt(t, model, 0.05, 0.8).Values[0], 1, 0.02)
}

func TestAFrozenSensorIsLeftOut(t *testing.T) {
	const sensors, frozen, from = 11, 4, 12
	eachMethod(t, func(t *testing.T, build builder) {
		for _, c := range []struct{ noise, tolerance float64 }{{0, 1e-5}, {0.003, 2e-3}} {
			samples := measure(lattice(sensors, 41), noisy(decay, c.noise, 24))
			for i := from*sensors + frozen; i < len(samples); i += sensors {
				samples[i].Values[0] = samples[i-sensors].Values[0]
			}
			model := build(heatSystem, samples)
			expectBelow(t, "the error", rmsError(t, model, decay), c.tolerance)
			// The sensor on the wall is constant too, and right.
			expectNear(t, "the number distrusted", float64(len(must(model.Audit(t.Context())).Distrusted)), 41-from+1, 0)
		}
	})
}

func TestASensorThatWaitsForAFrontIsNotFrozen(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	ramp := func(x []float64) float64 { return max(0.1+0.6*x[1]-x[0], 0) }
	model := modelOf(t, must(pde.Parse(rodVars, "u_t + 0.6*u_x = 0")), measure(lattice(9, 21), ramp))
	if list := must(model.Audit(t.Context())).Distrusted; list != nil {
		t.Errorf("distrusted %v", list)
	}
}

func TestASampleFarAwayChangesNothing(t *testing.T) {
	spring := must(pde.Parse(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u"}}, "u_tt + 400*u = 0"))
	eachMethod(t, func(t *testing.T, build builder) {
		for _, far := range []float64{-1.7e9, 300} {
			series := measure(append(scattered(40, 1, 25), []float64{far}), func(x []float64) float64 { return math.Sin(20 * x[0]) })
			expectNear(t, "u in a series", answerAt(t, build(spring, series), 0.5).Values[0], math.Sin(10), 1e-5)

			samples := measure(scattered(100, 2, 26), decay)
			samples[0].At = []float64{far, far}
			expectBelow(t, "the error on a rod", rmsError(t, build(heatSystem, samples), decay), 1e-5)
		}
	})
}

func TestSamplesOnBothSidesOfAVoid(t *testing.T) {
	spring := must(pde.Parse(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u"}}, "u_tt + 400*u = 0"))
	wave := func(x []float64) float64 { return math.Sin(20 * x[0]) }
	eachMethod(t, func(t *testing.T, build builder) {
		times := scattered(70, 1, 27)
		for _, x := range times[:30] {
			x[0] += 5000
		}
		model := build(spring, measure(times, wave))
		for _, x := range [][]float64{{0.5}, {5000.5}} {
			expectNear(t, "u in one of two campaigns", answerAt(t, model, x...).Values[0], wave(x), 1e-4)
		}

		// These groups are too brief to show a scale of their own.
		scans := scattered(80, 2, 28)
		for i, x := range scans {
			x[1] = float64(i%2) + 1e-4*x[1]
		}
		expectBelow(t, "the error between two scans", rmsError(t, build(heatSystem, measure(scans, noisy(decay, 0.01, 29))), decay), 0.02)
	})
}
