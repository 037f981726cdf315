package coupled

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
)

// The solutions of u′ = −u² are the curve 1/(t + c) in the space of series. When the
// samples move along it, a straight step leaves the curve by 1e4 times the rows' level.
func TestOneLinearisationFollowsACurvedValley(t *testing.T) {
	const level, before, after = 1e-8, 2.0, 2.02
	sys, err := pde.Parse(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u"}}, "u_t = -u^2")
	if err != nil {
		t.Fatal(err)
	}
	var readings []sample.Reading
	for i := range leastReadings {
		x := float64(i) / (leastReadings - 1)
		readings = append(readings, sample.Reading{At: []float64{x}, Values: []float64{1 / (x + before)}})
	}
	e := newEvidence(Problem{System: sys, Samples: sample.NewSet(1, 1, 1).With(slices.Values(readings)), Noise: []float64{1e-3}, MaxBytes: defaultMaxBytes})
	if err := e.enclose(t.Context(), e.extent(false)); err != nil {
		t.Fatal(err)
	}
	s, err := newSolve(e)
	if err != nil {
		t.Fatal(err)
	}
	err = s.begin(t.Context())
	p := s.patches[0]
	p.level = level
	err = errors.Join(err, s.descend(t.Context(), 1, 10))
	samples := p.rows[len(p.rows)-1]
	for i, r := range samples.readings {
		samples.targets[i] = 1 / (r.At[0] + after)
	}
	err = errors.Join(err, s.descend(t.Context(), 1, 1))
	squares, failure := s.measure()
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	if miss, residual := math.Abs(samples.misfit[0]), math.Sqrt(squares[0]); !(miss < 1e-4 && residual < level) {
		t.Errorf("a sample is missed by %.2g, and the equation by %.2g", miss, residual)
	}
}
