package dcbr_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/pde"
)

// These tests have so many readings near each tile that it takes them in sums.

func TestPlentifulReadingsAllCount(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const noise = 0.01
	for name, points := range map[string][][]float64{"sensors": lattice(12, 8000), "scattered": scattered(96000, 2, 1)} {
		// A few hundred readings would leave a tenth of the noise.
		g := gradeOf(t, modelOf(t, heatSystem, measure(points, noisy(decay, noise, 2))), 0, decay, scattered(200, 2, 3))
		expectBelow(t, name+": the error", g.rms, noise/40)
		expectBelow(t, name+": the share outside 2 Std", 1-g.covered, 0.1)
		expectBelow(t, name+": the error of exact ones", rmsError(t, modelOf(t, heatSystem, measure(points, decay)), decay), 1e-6)
	}
}

func TestPlentifulReadingsGiveTheSameAnswersWhateverWasAskedBefore(t *testing.T) {
	t.Parallel()
	samples, queries := measure(lattice(6, 4000), noisy(decay, 0.01, 4)), scattered(20, 2, 5)
	early, late := samples[:22000], samples[22000:]
	busy := modelOf(t, heatSystem, early)
	for batch := range slices.Chunk(late, 500) {
		must(busy.PredictAll(t.Context(), queries))
		if err := busy.Add(batch...); err != nil {
			t.Fatal(err)
		}
	}
	slices.Reverse(early)
	idle := modelOf(t, heatSystem, early)
	idle.Stats() // which finds the scales from the same samples
	if err := idle.Add(late...); err != nil {
		t.Fatal(err)
	}
	for _, x := range queries {
		expectNear(t, "the answer", answerAt(t, busy, x...).Values[0], answerAt(t, idle, x...).Values[0], 0)
	}
}

func TestPlentifulReadingsRespectTheDomain(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	wall := pde.Box{Lo: []float64{0.4995}, Hi: []float64{0.5005}}
	for name, c := range map[string]struct {
		sys   *pde.System
		truth field
	}{
		"a ring": {
			must(heatSystem.Within(pde.Box{Lo: []float64{0}, Hi: []float64{1}}, pde.Periodic("x"))),
			func(x []float64) float64 { return math.Exp(-0.4*math.Pi*math.Pi*x[1]) * math.Sin(2*math.Pi*x[0]+1) },
		},
		"two rooms": {
			must(heatSystem.Within(pde.Without(pde.Box{Lo: []float64{0}, Hi: []float64{1}}, wall))),
			func(x []float64) float64 { return decay(x) + math.Copysign(0.02, x[0]-0.5) },
		},
	} {
		points := lattice(12, 2500)
		for _, x := range points { // a pair of sensors goes right beside the wall
			if math.Abs(x[0]-0.5) < 0.05 {
				x[0] = 0.5 + math.Copysign(0.001, x[0]-0.5)
			}
		}
		model := modelOf(t, c.sys, measure(points, noisy(c.truth, 0.01, 6)))
		for _, x := range [][]float64{{0, 0.3}, {0.499, 0.5}, {0.501, 0.5}, {1, 0.8}} {
			expectNear(t, name+": u", answerAt(t, model, x...).Values[0], c.truth(x), 3e-3)
		}
	}
}

func TestManyWildReadingsSpoilNothing(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, c := range map[string]struct {
		points       [][]float64
		noise, limit float64
	}{
		"fast sensors":  {lattice(12, 3000), 0.01, 1e-3},
		"exact samples": {scattered(1500, 2, 7), 0, 1e-5},
	} {
		rng, samples, wild := rand.New(rand.NewPCG(8, 9)), measure(c.points, noisy(decay, c.noise, 10)), 0
		for i := range samples {
			switch draw := rng.Float64(); {
			case draw < 0.01:
				samples[i].Values[0], wild = 2+5*rng.Float64(), wild+1
			case draw < 0.02:
				samples[i].Values[0], wild = -9999, wild+1
			}
		}
		model := modelOf(t, heatSystem, samples)
		expectBelow(t, name+": the error", rmsError(t, model, decay), c.limit)
		expectNear(t, name+": the number distrusted", float64(len(must(model.Audit(t.Context())).Distrusted)), float64(wild), 0.02*float64(wild))
	}
}

func TestDenseSnapshotsAreNoWorseThanSparseOnes(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	sys := must(pde.Parse(pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}}, "u_t = 0.1*lap(u)"))
	truth := func(x []float64) float64 { return math.Exp(-1.3*x[2]) * math.Sin(2*x[0]+0.3) * math.Cos(3*x[1]) }
	points := scattered(100_000, 3, 11)
	for i, x := range points {
		x[2] = float64(i%5) / 4
	}
	expectBelow(t, "the error", gradeOf(t, modelOf(t, sys, measure(points, truth)), 0, truth, scattered(100, 3, 12)).rms, 4e-6)
}

func TestDenseNoisyReadingsKeepTheirScales(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	sys := must(pde.Parse(pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}}, "u_t = 0.1*lap(u)"))
	truth := func(x []float64) float64 { return math.Exp(-1.3*x[2]) * math.Sin(2*x[0]+0.3) * math.Cos(3*x[1]) }
	samples := measure(scattered(400_000, 3, 13), noisy(truth, 0.02, 14))
	few, all := modelOf(t, sys, samples[:10_000]).Stats(), modelOf(t, sys, samples).Stats()
	expectNear(t, "the noise", all.Noise[0], 0.02, 0.004)
	expectBelow(t, "the factor on the number of tiles", floats.Prod(few.Scales)/floats.Prod(all.Scales), 2)
}
