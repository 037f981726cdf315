package dcbr_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// sensed returns 40 noisy readings of each of some evenly spaced sensors on a rod, and the
// root mean square of their offsets.
func (s scene) sensed(sensors int, noise, offset float64, seed uint64) (samples []dcbr.Sample, rms float64) {
	rng, offsets := rand.New(rand.NewPCG(seed, 0)), make([]float64, sensors)
	for k := range offsets {
		offsets[k] = offset * rng.NormFloat64()
		rms = math.Hypot(rms, offsets[k]/math.Sqrt(float64(sensors)))
	}
	samples = s.lattice(sensors, 40)
	for i := range samples {
		samples[i].Values[0] += offsets[i%sensors] + noise*rng.NormFloat64()
	}
	return samples, rms
}

func TestTheEquationsSeeThroughTheOffsetsOfSensors(t *testing.T) {
	s := coolingScene("0.1")
	for seed, noise := range []float64{0, 0.001, 0.003} {
		samples, offset := s.sensed(24, noise, 0.02, uint64(seed))
		for i := 0; noise == 0 && i < len(samples); i++ {
			samples[i].Source = fmt.Sprint("probe ", i%24)
		}
		m := s.model(t, dcbr.Options{}, samples...)
		expectNear(t, "the logarithm of the offsets' size", math.Log(m.Stats().Offsets[0]), math.Log(offset), math.Ln2)
		for _, method := range []string{"Local", "Refine"} {
			if method == "Refine" {
				refined(t, m)
			}
			g := gradeOf(t, m, 0, decay, scattered(200, 2, 99))
			expectBelow(t, fmt.Sprint(method, "'s error with a noise of ", noise), g.rms, offset/2)
			expectBelow(t, fmt.Sprint(method, "'s share outside 2 Std with a noise of ", noise), 1-g.covered, 0.1)
		}
	}
}

func TestFewSensorsWithOffsetsGetAWiderStd(t *testing.T) {
	s := coolingScene("0.1")
	std := func(offset float64) float64 {
		samples, _ := s.sensed(6, 0.001, offset, 1)
		return answerAt(t, s.model(t, dcbr.Options{}, samples...), 0.4, 0.5).Std[0]
	}
	expectBelow(t, "the Std without offsets", std(0), 0.002)
	expectBelow(t, "a quarter of the offsets", 0.005, std(0.02))
}

func TestOneReadingOfANamedSensorComesBack(t *testing.T) {
	s := coolingScene("0.1")
	s.domain, s.conditions = s.box, []pde.Condition{pde.Periodic(0)}
	expectAt(t, s.model(t, dcbr.Options{}, dcbr.Sample{At: []float64{0.3, 0}, Values: []float64{2}, Source: "probe"}), 2, 1e-6, 0.3, 0)
}

func TestLastingFeaturesAreNoOffsets(t *testing.T) {
	for equation, truth := range map[string]field{
		"u_t = 0.00045*u_xx + u - u^3": func(x []float64) float64 { return math.Tanh((x[0] - 0.03) / 0.03) },
		"u_t + u_x = 0.03*u_xx": func(x []float64) float64 {
			return math.Exp(-0.27*x[1])*math.Sin(3*(x[0]-x[1])) + 0.3*math.Exp((x[0]-1)/0.03)
		},
		// This one lacks a source.
		"u_t = 0.1*u_xx": func(x []float64) float64 { return decay(x) + 0.2*math.Exp(-70*x[0]*x[0]) },
	} {
		s := scene{vars: rodVars, equations: []string{equation}, box: spanning(-1, 1, 0, 1), truth: oneField(truth)}
		samples, _ := s.sensed(33, 0.002, 0, 1)
		m := s.model(t, dcbr.Options{}, samples...)
		if found := m.Stats().Offsets[0]; found != 0 {
			t.Errorf("%s: found offsets of %g", equation, found)
		}
		p := answerAt(t, m, -0.6, 0.5)
		expectNear(t, "u under "+equation, p.Values[0], truth([]float64{-0.6, 0.5}), 0.002)
		expectBelow(t, "its Std", p.Std[0], 0.005)
	}
}
