package dcbr_test

import (
	"errors"
	"math"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// hiddenBeside returns a model of two fields in time, of which only the first is measured.
func hiddenBeside(build builder, measured field, bounds map[string]pde.Interval, equations ...string) *dcbr.Model {
	vars := pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"u", "v"}, Bounds: bounds}
	return build(must(pde.Parse(vars, equations...)), measure(scattered(40, 1, 3), measured, gap))
}

// A reactant gives away the temperature, which is far from zero, where the rate has vanished.
func TestAHiddenTemperatureIsFoundFromItsRate(t *testing.T) {
	// It cools so that 1/v rises steadily, and so the rate is exp(−t).
	temperature := func(x []float64) float64 { return 1e4 / (10 + x[0]) }
	reactant := func(x []float64) float64 { return math.Exp(math.Exp(-x[0]) - 1) }
	eachMethod(t, func(t *testing.T, build builder) {
		model := hiddenBeside(build, reactant, nil, "u_t = -u*exp(10 - 10000/v)", "v_t = -v^2/10000")
		g := gradeOf(t, model, 1, temperature, scattered(50, 1, 4))
		expectBelow(t, "the error of the temperature", g.rms, 0.01)
	})
}

func TestAHiddenFieldOfEitherSignNeedsABound(t *testing.T) {
	// With v = ±2·exp(−t), this solves both equations.
	u := func(x []float64) float64 { return 5*math.Exp(-x[0]) - 4*math.Exp(-2*x[0]) }
	equations := []string{"u_t = v^2 - u", "v_t = -v"}
	eachMethod(t, func(t *testing.T, build builder) {
		free := hiddenBeside(build, u, nil, equations...)
		for _, x := range scattered(20, 1, 4) {
			p, err := free.Predict(x)
			if !errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[1]) {
				t.Fatalf("at %v, v is %v with the error %v", x, p.Values[1], err)
			}
			expectNear(t, "u", p.Values[0], u(x), 1e-5)
		}
	})
	for sign, bound := range map[float64]pde.Interval{1: {Hi: math.Inf(1)}, -1: {Lo: math.Inf(-1)}} {
		eachMethod(t, func(t *testing.T, build builder) {
			bounded := hiddenBeside(build, u, map[string]pde.Interval{"v": bound}, equations...)
			g := gradeOf(t, bounded, 1, func(x []float64) float64 { return sign * 2 * math.Exp(-x[0]) }, scattered(50, 1, 4))
			expectBelow(t, "the error of v", g.rms, 1e-4)
		})
	}
}

// Nothing that is measured depends on v, so any multiple of exp(−3t) could be added to it.
func TestAFieldThatActsOnNothingMeasuredIsOutOfReach(t *testing.T) {
	u := func(x []float64) float64 { return math.Exp(-x[0] / 5) }
	eachMethod(t, func(t *testing.T, build builder) {
		model := hiddenBeside(build, u, nil, "u_t = -u/5", "v_t = u^2 - 3*v")
		p, err := model.Predict([]float64{0.4})
		if !errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[1]) {
			t.Errorf("v is %v with the error %v", p.Values[1], err)
		}
		expectNear(t, "u", p.Values[0], u([]float64{0.4}), 1e-6)
	})
}
