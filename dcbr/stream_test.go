package dcbr_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

var streamSteps = flag.Int("steps", 300, "the length of the stream in TestAStreamStaysFlat")

// tide is a wave that enters at x = 0 and dies away, for ever.
func tide(x []float64) float64 { return math.Exp(-2*x[0]) * math.Sin(0.8*x[1]-2*x[0]) }

const tick = 0.1

// readings returns what twelve sensors report at a step.
func readings(step int, truth field) (samples []dcbr.Sample) {
	for i := range 12 {
		at := []float64{float64(i) / 11, tick * float64(step)}
		samples = append(samples, dcbr.Sample{At: at, Values: []float64{truth(at)}, Source: fmt.Sprint("sensor ", i)})
	}
	return samples
}

func TestAStreamStaysFlat(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const window, phases = 20, 3
	model, steps := modelOf(t, heatSystem, nil), *streamSteps
	var now, ahead, bytes [phases]float64
	for step := range steps {
		time, phase := tick*float64(step), phases*step/steps
		if err := errors.Join(model.Add(readings(step, tide)...), errorOf(model.Forget(time-window*tick))); err != nil {
			t.Fatal(err)
		}
		if step >= window {
			now[phase] = max(now[phase], gradeOf(t, model, 0, tide, [][]float64{{0.4, time}}).rms)
			ahead[phase] = max(ahead[phase], gradeOf(t, model, 0, tide, [][]float64{{0.4, time + 2*tick}}).rms)
			bytes[phase] = max(bytes[phase], float64(model.Stats().CacheBytes))
			expectBelow(t, "the samples held", float64(model.Stats().Samples), 12*(window+1))
		}
	}
	t.Logf("by thirds: error %.2g, forecast error %.2g, cache %.0f", now, ahead, bytes)
	expectBelow(t, "the last error", now[phases-1], min(3*now[0], 1e-5))
	expectBelow(t, "the last forecast error", ahead[phases-1], min(3*ahead[0], 1e-3))
	expectBelow(t, "the last cache", bytes[phases-1], 2*bytes[0])
}

func expectAgreement(t *testing.T, what string, a, b *dcbr.Model, queries [][]float64) {
	t.Helper()
	for _, x := range queries {
		p, q := answerAt(t, a, x...), answerAt(t, b, x...)
		expectNear(t, fmt.Sprint(what, " at ", x), p.Values[0], q.Values[0], max(p.Std[0], q.Std[0]))
	}
}

func TestAStreamAgreesWithABatchAndARestart(t *testing.T) {
	for _, noise := range []float64{0, 0.01} {
		truth, streamed := noisy(tide, noise, 26), modelOf(t, heatSystem, nil)
		var all []dcbr.Sample
		for step := range 41 {
			batch := readings(step, truth)
			if all = append(all, batch...); streamed.Add(batch...) != nil {
				t.Fatal("Add failed")
			}
			answerAt(t, streamed, 0.4, tick*float64(step))
		}
		queries := [][]float64{{0.05, 3.3}, {0.4, 3.55}, {0.7, 4}, {0.5, 4.2}}
		atOnce := modelOf(t, heatSystem, all)
		expectAgreement(t, "the stream", streamed, atOnce, queries)

		if dropped := must(streamed.Forget(2.95)); dropped != 30*12 {
			t.Errorf("Forget dropped %d", dropped)
		}
		expectAgreement(t, "the stream after Forget", streamed, atOnce, queries)
		expectAgreement(t, "the restart", modelOf(t, heatSystem, slices.Collect(streamed.Samples())), streamed, queries)

		must(streamed.Forget(4.05))
		expectAgreement(t, "a forecast from the state", streamed, atOnce, queries[3:])
		expectAgreement(t, "a restart from the state", modelOf(t, heatSystem, slices.Collect(streamed.Samples())), atOnce, queries[3:])

		expectRefusal(t, errorOf(streamed.Predict(queries[0])), dcbr.ErrOutOfReach, "forgotten")
		if err := streamed.Add(all[:5]...); err != nil || streamed.Stats().Late != 5 || streamed.Stats().Samples != 0 {
			t.Errorf("late samples gave %v and %+v", err, streamed.Stats())
		}
	}
}

func TestReplayAndRemove(t *testing.T) {
	var samples []dcbr.Sample
	for step := range 11 {
		samples = append(samples, readings(step, tide)...)
	}
	clean := modelOf(t, heatSystem, samples)
	model := modelOf(t, heatSystem, append(readings(5, pde.Constant(3)), dcbr.Sample{At: []float64{0.42, 0.5}, Values: []float64{0.1}, Source: "broken"}))
	if err := errors.Join(model.Add(samples...), model.Add(samples...)); err != nil {
		t.Fatal(err)
	}
	answerAt(t, model, 0.4, 0.5)
	if removed := must(model.Remove(func(s dcbr.Sample) bool { return s.Source == "broken" })); removed != 1 || model.Stats().Samples != len(samples) {
		t.Errorf("removed %d, leaving %d", removed, model.Stats().Samples)
	}
	expectNear(t, "u", answerAt(t, model, 0.4, 0.5).Values[0], answerAt(t, clean, 0.4, 0.5).Values[0], 1e-12)
}

func TestARevisedWindLeavesNoStaleAnswer(t *testing.T) {
	frame := func(time, speed float64) pde.Frame { return pde.Frame{Time: time, Values: []float64{speed}} }
	drift := func(x []float64) float64 { return math.Sin(2 * (x[0] - 0.2*x[1])) }
	eachMethod(t, func(t *testing.T, build builder) {
		wind, vars := must(pde.Gridded(rodVars, pde.Grid{Lo: []float64{0}, Hi: []float64{0}, Count: []int{1}}, frame(0, 0.2), frame(1, 0.2), frame(1.5, 0.2))), rodVars
		vars.Funcs = map[string]func([]float64) float64{"w": wind.At}
		sys, samples, ahead := must(pde.Parse(vars, "u_t + w*u_x = 0")), measure(lattice(12, 6), drift), []float64{0.6, 1.4}
		model := build(sys, samples)
		expectNear(t, "the first forecast", answerAt(t, model, ahead...).Values[0], drift(ahead), 1e-3)

		if err := model.Invalidate(must(wind.Revise(frame(1.5, 0.7)))); err != nil {
			t.Fatal(err)
		}
		expectAgreement(t, "the revised forecast", model, modelOf(t, sys, samples), [][]float64{ahead, {0.5, 0.5}})
		expectNear(t, "the revised forecast", answerAt(t, model, ahead...).Values[0], drift([]float64{0.6 - 0.08, 1.4}), 5e-3)

		expectRefusal(t, errorOf(model.Predict([]float64{0.8, 1.6})), dcbr.ErrOutOfReach, "frames")
		if err := wind.Append(frame(2, 0.7)); err != nil {
			t.Fatal(err)
		}
		expectNear(t, "the forecast into a new frame", answerAt(t, model, 0.8, 1.6).Values[0], drift([]float64{0.8 - 0.175, 1.6}), 1e-2)
	})
}

// One draw of the noise may favour any set, so the errors are pooled over a few.
func TestMixedSensorsBeatEitherKind(t *testing.T) {
	graded := func(count int, std float64, seed uint64) []dcbr.Sample {
		samples := measure(scattered(count, 2, seed), noisy(tide, std, seed))
		for i := range samples {
			samples[i].Std = []float64{std}
		}
		return samples
	}
	eachMethod(t, func(t *testing.T, build builder) {
		var pooled [3]float64
		for seed := range uint64(3) {
			precise, coarse := graded(8, 0.001, 2*seed), graded(300, 0.03, 2*seed+1)
			for i, samples := range [][]dcbr.Sample{precise, coarse, slices.Concat(precise, coarse)} {
				pooled[i] = math.Hypot(pooled[i], rmsError(t, build(heatSystem, samples), tide))
			}
		}
		t.Logf("precise, coarse and both: %.2g", pooled)
		expectBelow(t, "the error of both", pooled[2], 0.9*min(pooled[0], pooled[1]))
	})
}

func TestFluxReadings(t *testing.T) {
	flux := func(x []float64) float64 { return -0.1 * math.Pi * decay([]float64{x[0] + 0.5, x[1]}) }
	vars := rodVars
	vars.Outputs, vars.Params = []pde.Output{{Name: "q", Expr: "-k*u_x"}}, map[string]float64{"k": 0.1}
	sys := must(pde.Parse(vars, "u_t = k*u_xx"))
	eachMethod(t, func(t *testing.T, build builder) {
		const draws = 8 // one draw has too few independent errors to show the coverage
		outside := 0.0
		for seed := range uint64(draws) {
			temperatures := measure(scattered(10, 2, 30+2*seed), decay, gap)
			model := build(sys, slices.Concat(temperatures, measure(scattered(20, 2, 31+2*seed), gap, flux)))
			expectBelow(t, "the error with fluxes", rmsError(t, model, decay), rmsError(t, build(sys, temperatures), decay)/2)
			g := gradeOf(t, model, 1, flux, scattered(100, 2, 32))
			expectBelow(t, "the error of the flux", g.rms, 1e-4)
			outside += (1 - g.covered) / draws
		}
		expectBelow(t, "the share outside 2 Std", outside, 0.1)
	})

	// In a steady rod only the flux can tell the conductivity.
	steady := pde.Vars{Axes: []string{"x"}, Fields: []string{"u"}, Outputs: vars.Outputs, Unknown: map[string]float64{"k": 1}}
	model := modelOf(t, must(pde.Parse(steady, "k*u_xx = 0")), measure(scattered(6, 1, 33), func(x []float64) float64 { return 2 * x[0] }, pde.Constant(-7)))
	expectNear(t, "the flux", answerAt(t, model, 0.5).Values[1], -7, 1e-6)
	expectNear(t, "the conductivity", model.Params()["k"].Value, 3.5, 1e-6)
}

// The last samples lie beyond the cell of the lattice that the earlier ones chose.
func TestAStreamThatOutgrowsItsFrame(t *testing.T) {
	sys := must(pde.Parse(planeVars, "u_xx*u_yy - u_xy^2 = 81*(1 + 9*(x-0.5)^2 + 9*(y-0.5)^2)*exp(9*(x-0.5)^2 + 9*(y-0.5)^2)"))
	bowl := func(x []float64) float64 { return math.Exp(4.5 * ((x[0]-0.5)*(x[0]-0.5) + (x[1]-0.5)*(x[1]-0.5))) }
	samples := measure(scattered(60, 2, 1), bowl)
	slices.SortFunc(samples, func(a, b dcbr.Sample) int { return cmp.Compare(a.At[1], b.At[1]) })
	model := modelOf(t, sys, samples[:50])
	answerAt(t, model, 0.5, 0.5)
	if err := model.Add(samples[50:]...); err != nil {
		t.Fatal(err)
	}
	expectBelow(t, "the error among the new samples", gradeOf(t, model, 0, bowl, [][]float64{{0.3, 0.9}, {0.5, 0.93}, {0.7, 0.95}}).rms, 0.05)
}
