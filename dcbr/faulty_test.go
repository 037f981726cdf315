package dcbr_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// rodSensors is how many sensors these tests have on a rod, and faultyAt the place of one of them.
const rodSensors, faultyAt = 11, 0.4

// spoil changes the readings of the sensor at faultyAt.
func spoil(samples []dcbr.Sample, fault func(value, time float64) float64) []dcbr.Sample {
	for _, s := range samples {
		if s.At[0] == faultyAt {
			s.Values[0] = fault(s.Values[0], s.At[1])
		}
	}
	return samples
}

// distrustedPlaces returns where on a rod the model distrusts a sample.
func distrustedPlaces(t *testing.T, model *dcbr.Model) (places []float64) {
	t.Helper()
	for _, s := range must(model.Audit(t.Context())).Distrusted {
		places = append(places, s.At[0])
	}
	return slices.Compact(slices.Sorted(slices.Values(places)))
}

func TestAFaultySensorIsLeftOut(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	eachMethod(t, func(t *testing.T, build builder) {
		for name, c := range map[string]struct {
			fault            func(value, time float64) float64
			noise, tolerance float64
		}{
			"a bias":       {func(u, _ float64) float64 { return u + 0.2 }, 0, 1e-5},
			"a wrong gain": {func(u, _ float64) float64 { return 0.7 * u }, 0.003, 2e-3},
			"a late fault": {func(u, t float64) float64 { return u + 0.3*math.Round(t) }, 0.003, 2e-3},
		} {
			model := build(heatSystem, spoil(measure(lattice(rodSensors, 21), noisy(decay, c.noise, 30)), c.fault))
			expectBelow(t, name+": the error", rmsError(t, model, decay), c.tolerance)
			if places := distrustedPlaces(t, model); !slices.Equal(places, []float64{faultyAt}) {
				t.Errorf("%s: distrusted the sensors at %v", name, places)
			}
		}
	})
}

func TestAFaultySensorDoesNotSpoilACoefficient(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	vars := rodVars
	vars.Unknown = map[string]float64{"k": 0.3}
	samples := spoil(measure(lattice(rodSensors, 21), noisy(decay, 0.003, 31)), func(u, _ float64) float64 { return u + 0.2 })
	report := must(modelOf(t, must(pde.Parse(vars, "u_t = k*u_xx")), samples).Refine(t.Context()))
	expectNear(t, "k", report.Params["k"].Value, 0.1, 2e-3)
}

func TestWhatOneSensorSeesMayBeTrue(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	spot := func(x []float64) float64 { return math.Exp(-400 * (x[0] - faultyAt) * (x[0] - faultyAt)) }
	for name, c := range map[string]struct {
		equation string
		field    func(x []float64) float64
	}{
		"a spot that stays put": {"u_t = -u", func(x []float64) float64 { return math.Exp(-x[1]) * (math.Sin(3*x[0]) + spot(x)) }},
		"a peak that spreads": {"u_t = 0.1*u_xx", func(x []float64) float64 {
			age := 1 + 160*x[1]
			return decay(x) + math.Pow(spot(x), 1/age)/math.Sqrt(age)
		}},
		"a source that the equation lacks": {"u_t = 0.1*u_xx", func(x []float64) float64 { return decay(x) - math.Abs(x[0]-faultyAt) }},
	} {
		model := modelOf(t, must(pde.Parse(rodVars, c.equation)), measure(lattice(rodSensors, 21), c.field))
		x := []float64{faultyAt, 0.5}
		if expectNear(t, name+": u at the sensor", answerAt(t, model, x...).Values[0], c.field(x), 1e-3); len(must(model.Audit(t.Context())).Distrusted) > 1 {
			t.Errorf("%s: distrusted the sensors at %v", name, distrustedPlaces(t, model))
		}
	}
}

func TestAFaultySensorAtAPeriodicSeam(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	ring := must(heatSystem.Within(pde.Box{Lo: []float64{faultyAt}, Hi: []float64{faultyAt + 1}}, pde.Periodic("x")))
	wave := func(x []float64) float64 { return math.Exp(-0.4*math.Pi*math.Pi*x[1]) * math.Sin(2*math.Pi*x[0]) }
	points := lattice(rodSensors, 21)
	for _, x := range points {
		x[0] = faultyAt + 0.9*x[0]
	}
	model := modelOf(t, ring, spoil(measure(points, wave), func(u, _ float64) float64 { return u + 0.5 }))
	for _, x := range [][]float64{{faultyAt + 0.02, 0.3}, {faultyAt + 0.98, 0.7}} {
		expectNear(t, "u beside the seam", answerAt(t, model, x...).Values[0], wave(x), 1e-4)
	}
}

func TestAStreamOutlivesAFaultySensor(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const sensor, fails, steps = 5, 25, 40
	model := modelOf(t, heatSystem, nil)
	for step := range steps {
		batch := readings(step, tide)
		if step >= fails {
			batch[sensor].Values[0] += 0.4
		}
		if err := model.Add(batch...); err != nil {
			t.Fatal(err)
		}
		x := []float64{batch[sensor].At[0], tick * float64(step+1)}
		if u := answerAt(t, model, x...).Values[0]; step >= fails+10 {
			expectNear(t, fmt.Sprint("the forecast at step ", step), u, tide(x), 1e-3)
		}
	}
}
