package dcbr_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// TestMain makes the property tests repeatable and quick, unless flags say otherwise.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "12"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func drawSamples(t *rapid.T, noise float64) []dcbr.Sample {
	seed := rapid.Uint64().Draw(t, "seed")
	points := scattered(rapid.IntRange(20, 80).Draw(t, "samples"), 2, seed)
	if rapid.Bool().Draw(t, "regular") {
		points = lattice(rapid.IntRange(5, 9).Draw(t, "across"), rapid.IntRange(5, 12).Draw(t, "up"))
	}
	return measure(points, noisy(decay, noise, seed))
}

func TestOrderDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples, queries := drawSamples(t, rapid.SampledFrom([]float64{0, 0.01}).Draw(t, "noise")), scattered(6, 2, 23)
		options := dcbr.Options{Method: rapid.SampledFrom([]dcbr.Method{dcbr.Local, dcbr.Local, dcbr.Pairwise}).Draw(t, "method")}
		want := must(modelWith(t, heatSystem, options, samples).PredictAll(t.Context(), queries))

		options.Workers = 1
		model := modelWith(t, heatSystem, options, nil)
		for batch := range slices.Chunk(rapid.Permutation(samples).Draw(t, "order"), rapid.IntRange(1, 30).Draw(t, "batch")) {
			if err := model.Add(batch...); err != nil {
				t.Fatal(err)
			}
		}
		for i, x := range slices.Backward(queries) {
			p := answerAt(t, model, x...)
			expectNear(t, "the value", p.Values[0], want[i].Values[0], 1e-9)
			expectNear(t, "the Std", p.Std[0], want[i].Std[0], 1e-9)
		}
	})
}

func TestCoresDoNotMatter(t *testing.T) {
	samples, queries := measure(scattered(120, 2, 26), noisy(decay, 1e-3, 26)), lattice(20, 20)
	samples[7].Values[0] = -9999
	answers := func(workers int) (numbers []float64) {
		model := modelWith(t, heatSystem, dcbr.Options{Workers: workers}, samples)
		local := must(model.PredictAll(t.Context(), queries))
		numbers = append(numbers, must(model.Refine(t.Context())).LocalHeldOut)
		for _, p := range slices.Concat(local, must(model.PredictAll(t.Context(), queries))) {
			numbers = append(numbers, p.Values[0], p.Std[0])
		}
		return numbers
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	if !slices.Equal(answers(1), answers(0)) {
		t.Error("one core and four give different answers")
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		power := func(name string, most float64) float64 {
			return math.Pow(10, rapid.Float64Range(-most, most).Draw(t, name))
		}
		length, factor := power("length", 4), power("factor", 9)
		shift, level := rapid.Float64Range(-1e4, 1e4).Draw(t, "shift"), rapid.Float64Range(-300, 300).Draw(t, "level")
		// The heat equation keeps its form when time scales as the square of length.
		move := func(x []float64) []float64 {
			return []float64{length * (x[0] + shift), length * length * (x[1] - shift)}
		}

		samples := drawSamples(t, 0)
		plain := modelOf(t, heatSystem, samples)
		for i, s := range samples {
			samples[i] = dcbr.Sample{At: move(s.At), Values: []float64{factor * (s.Values[0] + level)}}
		}
		changed := modelOf(t, heatSystem, samples)
		for _, x := range scattered(6, 2, 24) {
			want := answerAt(t, plain, x...).Values[0]
			expectNear(t, "the value", answerAt(t, changed, move(x)...).Values[0]/factor-level, want, max(1e-6, math.Abs(want-decay(x))/10))
		}
	})
}

func TestConcurrentUse(t *testing.T) {
	model := modelOf(t, heatSystem, measure(lattice(8, 8), decay))
	ctx, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	for _, call := range []func() error{
		func() error { return errorOf(model.Refine(ctx)) },
		func() error { return errorOf(model.PredictAll(ctx, [][]float64{{0.2, 0.9}, {0.5, 1.1}})) },
		func() error {
			model.Stats()
			return errorOf(model.Remove(func(s dcbr.Sample) bool { return s.Source == "late" }))
		},
	} {
		others.Go(func() {
			for range 20 {
				if err := call(); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			}
		})
	}
	for i, s := range measure(scattered(20, 2, 25), decay) {
		s.Source = []string{"", "late"}[i%2]
		if err := errors.Join(model.Add(s), errorOf(model.Forget(float64(i)/100)), model.Invalidate(0.95)); err != nil {
			t.Error(err)
		}
		expectNear(t, "u", answerAt(t, model, 0.5, 0.5).Values[0], 0.610498, 1e-4)
	}
	stop()
	others.Wait()
}

// The equations choose the scales here, by a search that must be as indifferent as the rest.
func TestUnitsAndOrderDoNotMatterToSparseSamples(t *testing.T) {
	wave := func(x []float64) float64 { return math.Sin(7 * (x[0] - 5*x[1])) }
	move := func(x []float64) []float64 { return []float64{1e3*x[0] - 40, 1e-2*x[1] + 7} }
	samples := measure(scattered(70, 2, 1), wave)
	plain := modelOf(t, must(pde.Parse(rodVars, "u_t + 5*u_x = 0")), samples)
	slices.Reverse(samples)
	for i, s := range samples {
		samples[i] = dcbr.Sample{At: move(s.At), Values: []float64{300 + 1e-3*s.Values[0]}}
	}
	changed := modelWith(t, must(pde.Parse(rodVars, "u_t + 5e5*u_x = 0")), dcbr.Options{Workers: 1}, samples)
	for a, unit := range []float64{1e3, 1e-2} {
		expectNear(t, "the ratio of the lengths", changed.Stats().Scales[a]/unit/plain.Stats().Scales[a], 1, 1e-6)
	}
	for _, x := range inner(6) {
		expectNear(t, "the value", (answerAt(t, changed, move(x)...).Values[0]-300)/1e-3, answerAt(t, plain, x...).Values[0], 1e-5)
	}
}
