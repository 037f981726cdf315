package dcbr_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

type builder = func(*pde.System, []dcbr.Sample) *dcbr.Model

func TestDuplicates(t *testing.T) {
	grid := measure(lattice(6, 6), saddle)
	high, low := dcbr.Sample{At: []float64{0.5, 0.5}, Values: []float64{0.1}, Source: "a"}, dcbr.Sample{At: []float64{0.5, 0.5}, Values: []float64{-0.1}, Source: "b"}
	eachMethod(t, func(t *testing.T, build builder) {
		expectNear(t, "u from triple samples", answerAt(t, build(laplaceSystem, slices.Repeat(grid, 3)), 0.3, 0.7).Values[0], -0.4, 1e-6)
		expectNear(t, "u between two readings", answerAt(t, build(laplaceSystem, append(grid[:36:36], high, low)), 0.5, 0.5).Values[0], 0, 1e-4)
	})
	pairwise := dcbr.Options{Method: dcbr.Pairwise}
	expectNear(t, "Pairwise from triple samples", answerAt(t, modelWith(t, laplaceSystem, pairwise, slices.Repeat(grid, 3)), 0.3, 0.7).Values[0],
		answerAt(t, modelWith(t, laplaceSystem, pairwise, grid), 0.3, 0.7).Values[0], 1e-9)

	model := modelWith(t, laplaceSystem, dcbr.Options{Noise: []float64{dcbr.Exact}}, append(slices.Repeat(grid, 2), high))
	if err := model.Add(low); !errors.Is(err, dcbr.ErrConflict) || !strings.Contains(err.Error(), `0.1 from "a"`) || !strings.Contains(err.Error(), `-0.1 from "b"`) {
		t.Errorf("exact readings that differ gave %v", err)
	}
}

// expectHonest accepts a refusal, or an answer whose Std covers its error.
func expectHonest(t *testing.T, model *dcbr.Model, truth field, x ...float64) {
	t.Helper()
	if p, err := model.Predict(x); err == nil {
		expectNear(t, fmt.Sprint("u at ", x), p.Values[0], truth(x), 4*p.Std[0]+1e-12)
	} else if !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("at %v: %v", x, err)
	}
}

func TestDegenerateLayouts(t *testing.T) {
	var line, snapshot [][]float64
	for i := range 11 {
		line, snapshot = append(line, []float64{float64(i) / 10, 0.5}), append(snapshot, []float64{float64(i) / 10, 0})
	}
	// On the line this is 1 + 2x, so nothing there tells of its slope across.
	tilted := func(x []float64) float64 { return 1 + 2*x[0] + (x[1] - 0.5) }
	eachMethod(t, func(t *testing.T, build builder) {
		model := build(laplaceSystem, measure(line, tilted))
		expectNear(t, "u on the line", answerAt(t, model, 0.35, 0.5).Values[0], 1.7, 1e-6)
		expectHonest(t, model, tilted, 0.35, 0.8)

		for n := 1; n <= 5; n++ {
			points := scattered(n, 2, 15)
			model = build(laplaceSystem, measure(points, ripples))
			expectNear(t, fmt.Sprint("the first of ", n, " samples"), answerAt(t, model, points[0]...).Values[0], ripples(points[0]), 1e-4)
			for _, x := range lattice(3, 3) {
				expectHonest(t, model, ripples, x...)
			}
		}

		model = build(heatSystem, measure(snapshot, decay))
		expectNear(t, "u in the snapshot", answerAt(t, model, 0.45, 0).Values[0], decay([]float64{0.45, 0}), 1e-4)
		expectNear(t, "u soon after it", answerAt(t, model, 0.5, 0.05).Values[0], decay([]float64{0.5, 0.05}), 1e-3)
		expectHonest(t, model, decay, 0.5, 0.5)
	})
}

func TestUnitsAndOffsets(t *testing.T) {
	type change struct {
		system       *pde.System
		truth        field
		scale, shift [2]float64 // of the axes
		factor       float64    // of the values
		original     *pde.System
	}
	one := [2]float64{1, 1}
	eachMethod(t, func(t *testing.T, build builder) {
		for name, c := range map[string]change{
			"millimetres":     {must(pde.Parse(rodVars, "u_t = 1e5*u_xx")), decay, [2]float64{1000, 1}, [2]float64{}, 1, heatSystem},
			"tiny values":     {heatSystem, decay, one, [2]float64{}, 1e-9, heatSystem},
			"huge values":     {heatSystem, decay, one, [2]float64{}, 1e9, heatSystem},
			"Unix times":      {heatSystem, decay, one, [2]float64{0, 1.7e9}, 1, heatSystem},
			"map coordinates": {laplaceSystem, saddle, one, [2]float64{5e5, 7.5e6}, 1, laplaceSystem},
		} {
			move := func(x []float64) []float64 {
				return []float64{c.scale[0]*x[0] + c.shift[0], c.scale[1]*x[1] + c.shift[1]}
			}
			samples := measure(lattice(6, 6), c.truth)
			plain := build(c.original, samples)
			for i, s := range samples {
				samples[i] = dcbr.Sample{At: move(s.At), Values: []float64{c.factor * s.Values[0]}}
			}
			changed := build(c.system, samples)
			for _, x := range [][]float64{{0.5, 0.5}, {0.3, 0.7}, {0.9, 0.1}} {
				want := answerAt(t, plain, x...).Values[0]
				expectNear(t, "u with "+name, answerAt(t, changed, move(x)...).Values[0]/c.factor, want, max(1e-6, math.Abs(want-c.truth(x))/10))
			}
		}
	})
}

func TestConstantData(t *testing.T) {
	eachMethod(t, func(t *testing.T, build builder) {
		for _, level := range []float64{7, 0} {
			p := answerAt(t, build(frontSystem, measure(scattered(40, 2, 16), pde.Constant(level))), 0.3, 0.7)
			expectNear(t, "u", p.Values[0], level, 1e-12)
			for _, d := range slices.Concat(append(must(p.Hessian("u")), must(p.Gradient("u")), p.Std)...) {
				expectNear(t, "a derivative or the Std", d, 0, 1e-8)
			}
		}
	})
}

func TestFastFixedSensors(t *testing.T) {
	eachMethod(t, func(t *testing.T, build builder) {
		for _, c := range []struct {
			times            int
			noise, tolerance float64
		}{{11, 0, 1e-5}, {2001, 0, 1e-5}, {2001, 0.01 * 0.3, 1e-3}, {2001, 0.01, 1e-3}} {
			model := build(heatSystem, measure(lattice(6, c.times), noisy(decay, c.noise, 17)))
			expectNear(t, fmt.Sprintf("u from %+v", c), answerAt(t, model, 0.5, 0.5).Values[0], 0.610498, c.tolerance)
			expectNear(t, "the noise that was found", model.Stats().Noise[0], c.noise, c.noise/4)
		}
	})
}

func TestClustersMeansAndTrendsDoNoHarm(t *testing.T) {
	spread, cluster := scattered(60, 2, 18), scattered(500, 2, 19)
	for _, x := range cluster {
		x[0], x[1] = 0.4+0.01*x[0], 0.6+0.01*x[1]
	}
	eachMethod(t, func(t *testing.T, build builder) {
		// These errors are near the floor that rounding sets, and scatter twofold.
		limit := max(2.5*rmsError(t, build(heatSystem, measure(spread, decay)), decay), 1e-8)
		expectBelow(t, "the error with a cluster", rmsError(t, build(heatSystem, measure(slices.Concat(spread, cluster), decay)), decay), limit)
		for name, truth := range map[string]field{
			"a mean":  func(x []float64) float64 { return 300 + decay(x) },
			"a trend": func(x []float64) float64 { return 1000*x[0] + decay(x) },
		} {
			expectBelow(t, "the error with "+name, rmsError(t, build(heatSystem, measure(spread, truth)), truth), limit)
		}
	})
}

func TestRoundedAndBiasedSensorsBeatLinearInterpolation(t *testing.T) {
	const sensors, times = 6, 101
	truth, offsets := func(x []float64) float64 { return 20 + 10*decay(x) }, []float64{0.1, -0.15, 0.05, 0.2, -0.1, -0.05}
	samples := measure(lattice(sensors, times), truth)
	for i, s := range samples {
		s.Values[0] = math.Round(10*(s.Values[0]+offsets[i%sensors])) / 10
	}
	linear, queries := 0.0, scattered(200, 2, 99)
	for _, x := range queries {
		i, a := math.Modf(x[0] * (sensors - 1))
		j, b := math.Modf(x[1] * (times - 1))
		at := func(di, dj int) float64 { return samples[(int(j)+dj)*sensors+int(i)+di].Values[0] }
		linear += math.Pow((1-b)*((1-a)*at(0, 0)+a*at(1, 0))+b*((1-a)*at(0, 1)+a*at(1, 1))-truth(x), 2) / float64(len(queries))
	}
	eachMethod(t, func(t *testing.T, build builder) {
		for _, equation := range []string{"u_t = 0.13*u_xx", "u_t = 0.07*u_xx"} {
			expectBelow(t, "the error under "+equation, rmsError(t, build(must(pde.Parse(rodVars, equation)), samples), truth), math.Sqrt(linear))
		}
	})
}

func TestBoundsShapeTheSolution(t *testing.T) {
	puff := func(x []float64) float64 {
		return math.Exp(-(x[0]-0.5)*(x[0]-0.5)/(0.004*(x[1]+1))) / math.Sqrt(x[1]+1)
	}
	bounded := rodVars
	bounded.Bounds = map[string]pde.Interval{"u": pde.AtLeast(0)}
	samples := measure(lattice(12, 3), noisy(puff, 0.01, 25))
	eachMethod(t, func(t *testing.T, build builder) {
		free, held := build(must(pde.Parse(rodVars, "u_t = 0.001*u_xx")), samples), build(must(pde.Parse(bounded, "u_t = 0.001*u_xx")), samples)
		lowest, moved := 0.0, 0.0
		for _, x := range lattice(101, 5) {
			without, with := answerAt(t, free, x...).Values[0], answerAt(t, held, x...).Values[0]
			expectBelow(t, "the depth below the bound", -with, 0)
			lowest, moved = min(lowest, without), max(moved, math.Abs(with-max(without, 0)))
		}
		if lowest > -1e-3 || moved < 1e-4 {
			t.Errorf("the free solution dips to %g, and the bounded one differs from its clamp by %g", lowest, moved)
		}
	})
}

// Each of these could pass for a smooth field under heavy noise, or for wrong physics.
func TestLayoutsThatHideTheScale(t *testing.T) {
	wave := func(x []float64) float64 { return math.Sin(30*x[0] - 15*x[1]) }
	twoSites := scattered(300, 2, 34)
	for _, x := range twoSites[:150] {
		x[0] += 1000
	}
	rim := slices.DeleteFunc(lattice(15, 15), func(x []float64) bool { return min(x[0], x[1], 1-x[0], 1-x[1]) > 0 })
	for name, c := range map[string]struct {
		system *pde.System
		points [][]float64
		truth  field
	}{
		"a stray coordinate": {heatSystem, append(scattered(200, 2, 35), []float64{-9999, 0.5}), decay},
		"two distant sites":  {heatSystem, twoSites, decay},
		"short waves":        {must(pde.Parse(rodVars, "u_t + 0.5*u_x = 0")), scattered(500, 2, 36), wave},
		"only the rim":       {laplaceSystem, rim, ripples},
	} {
		expectBelow(t, "the error with "+name, gradeOf(t, modelOf(t, c.system, measure(c.points, c.truth)), 0, c.truth, scattered(10, 2, 37)).rms, 1e-3)
	}
}

func TestAnOscillatorKeepsGoing(t *testing.T) {
	swing := func(x []float64) float64 { return math.Cos(100 * x[0]) }
	sys := must(pde.Parse(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u"}}, "u_tt + 1e4*u = 0"))
	expectBelow(t, "the error", gradeOf(t, modelOf(t, sys, measure(scattered(200, 1, 38), swing)), 0, swing, [][]float64{{0.5}, {1.05}, {1.2}}).rms, 1e-3)

	// With three samples a period it cannot be told from noise, and the Std says so.
	g := gradeOf(t, modelOf(t, sys, measure(scattered(48, 1, 38), swing)), 0, swing, scattered(50, 1, 39))
	expectBelow(t, "the share outside 2 Std", 1-g.covered, 0.1)
}

func TestVeryDenseSamplesKeepTheirScales(t *testing.T) {
	const count = 100_000
	exact := modelOf(t, heatSystem, measure(scattered(count, 2, 40), decay))
	expectBelow(t, "the error", rmsError(t, exact, decay), 1e-7)
	expectBelow(t, "the noise found in exact samples", exact.Stats().Noise[0], 1e-9)

	rough := modelOf(t, heatSystem, measure(scattered(count/10, 2, 41), noisy(decay, 1e-3, 41)))
	answerAt(t, rough, 0.5, 0.5)
	expectNear(t, "the noise found", rough.Stats().Noise[0], 1e-3, 5e-4)

	spring := must(pde.Parse(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u"}}, "u_tt + 25*u = 0"))
	series := modelOf(t, spring, measure(scattered(count, 1, 42), func(x []float64) float64 { return math.Sin(5 * x[0]) }))
	expectNear(t, "the forecast", answerAt(t, series, 1.5).Values[0], math.Sin(7.5), 1e-4)
}

// Four readings cannot show their own noise, and they alone fix the level of h.
func TestAFewNoisyGaugesAreNotTakenForExact(t *testing.T) {
	const noise = 0.01
	vars := rodVars
	vars.Fields = []string{"e", "h"}
	sys := must(pde.Parse(vars, "e_t = h_x", "h_t = e_x"))
	e := func(x []float64) float64 { return math.Sin(3*(x[0]+x[1])) + math.Cos(2*(x[0]-x[1])) }
	h := func(x []float64) float64 { return math.Sin(3*(x[0]+x[1])) - math.Cos(2*(x[0]-x[1])) }
	eachMethod(t, func(t *testing.T, build builder) {
		const draws = 4
		outside := 0.0
		for seed := range uint64(draws) {
			model := build(sys, slices.Concat(measure(scattered(200, 2, seed), noisy(e, noise, seed), gap), measure(scattered(4, 2, 10+seed), gap, noisy(h, noise, 10+seed))))
			expectNear(t, "the noise of the gauges", model.Stats().Noise[1], noise, 0.9*noise)
			outside += (1 - gradeOf(t, model, 1, h, inner(50)).covered) / draws
		}
		expectBelow(t, "the share outside 2 Std", outside, 0.15)
	})
}
