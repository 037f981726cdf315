package dcbr_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// Each of these falls between the nodes of a plain first mesh.
func TestSlowNarrowFeaturesAreFound(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	line := spanning(0, 1)
	heater := posed("x", "u_xx = -50*heaviside(0.01 - abs(x - 0.37))", line, nil, onWalls("u = 0"))
	expectAt(t, heater.model(t, dcbr.Options{}), 0.37*0.2, 1e-8, 0.8)

	nearAFace := posed("x", "u_xx = heaviside(x - 0.499)", line, nil, onWalls("u = max(x - 0.499, 0)^2/2"))
	expectAt(t, nearAFace.model(t, dcbr.Options{}), 0, 1e-9, 0.4)

	kick := posed("t", "u_tt + u = exp(-((t - 3.3)/0.005)^2)/(0.005*sqrt(pi))", spanning(0, 10), nil, atStart("u = 0"), atStart("u_t = 0"))
	expectAt(t, kick.model(t, dcbr.Options{}), math.Sin(9-3.3)*math.Exp(-0.005*0.005/4), 1e-8, 9)

	// Nodes see some of these twenty doses, each of which adds 1 before it decays.
	doses := posed("t", "u_t = -0.1*u + exp(-(asin(sin(pi*(t - 3)/12))*12/pi/0.05)^2)/(0.05*sqrt(pi))", spanning(0, 240), nil, atStart("u = 0"))
	left := 0.0
	for dose := 3.0; dose < 190; dose += 12 {
		left += math.Exp(-0.1*(190-dose) + 0.005*0.005/4)
	}
	expectAt(t, doses.model(t, dcbr.Options{}), left, 1e-8, 190)

	pulse := posed("xt", "u_t = 0.01*u_xx", spanning(0, 1, 0, 0.2), nil, onWalls("u = 0"), atStart("u = exp(-((x - 0.43)/0.002)^2)"))
	expectAt(t, pulse.model(t, dcbr.Options{}), 0.002/math.Sqrt(0.002*0.002+0.004), 1e-5, 0.43, 0.1)
}

// A switch at a round time falls on a face between tiles.
func TestAKinkOnAFaceStaysSharp(t *testing.T) {
	heater := posed("t", "u_t + u = heaviside(t - 0.5)", spanning(0, 1), nil, atStart("u = 0")).model(t, dcbr.Options{})
	for _, after := range []float64{-1e-3, -1e-4, -1e-5, 1e-5, 1e-4, 1e-3} {
		expectAt(t, heater, 1-math.Exp(-max(after, 0)), 1e-10, 0.5+after)
	}
}

// A flow leaves against a wall of another value, in a layer 1e-6 thick.
func TestOutflowLayers(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const inLayer = 1 - 2e-6
	steady := posed("x", "u_x = 1e-6*u_xx", spanning(0, 1), nil, onWalls("u = 1 + x")).model(t, dcbr.Options{})
	expectAt(t, steady, 1, 1e-10, 0.5)
	expectAt(t, steady, 2, 1e-3, 1+5e-10) // on the wall, but for rounding
	expectAt(t, steady, 1+math.Exp(-2), 1e-9, inLayer)

	pipe := spanning(0, 1, 0, 2)
	pulse := posed("xt", "u_t + u_x = 1e-6*u_xx", pipe, nil,
		atStart("u = 0"), pde.On(pipe.Lower(0), "u = exp(-50*(t - 0.7)^2)"), pde.On(pipe.Upper(0), "u = 0")).model(t, dcbr.Options{})
	peak := func(x float64) float64 { return 1 / math.Sqrt(1+2e-4*x) } // of a Gaussian that spreads as it goes
	expectAt(t, pulse, peak(0.5), 1e-5, 0.5, 1.2)
	expectAt(t, pulse, peak(1)*(1-math.Exp(-2)), 1e-5, inLayer, 1.7)
}

// Heat crosses two layers, which conduct in a ratio of 1 to 10 and meet at x = 0.4.
func TestALayeredWall(t *testing.T) {
	line := spanning(0, 1)
	wall := func(fields []string, equations ...string) *dcbr.Model {
		s := posed("x", "", line, nil, pde.On(line.Lower(0), "u = 0"), pde.On(line.Upper(0), "u = 0.46"))
		s.vars.Fields, s.equations = fields, equations
		s.vars.Funcs = map[string]func([]float64) float64{"k": func(x []float64) float64 { return 5.5 + math.Copysign(4.5, x[0]-0.4) }}
		return s.model(t, dcbr.Options{})
	}
	expectNear(t, "u with a flux", answerAt(t, wall([]string{"u", "q"}, "q = k*u_x", "q_x = 0"), 0.3).Values[0], 0.3, 1e-9)
	resistance := 0.46 - 1e-4*0.45*math.Log(10) // the integral of 1/k, which smoothing lowers
	expectAt(t, wall([]string{"u"}, "D((5.5 + 4.5*tanh((x - 0.4)/1e-4))*u_x, x) = 0"), 0.3*0.46/resistance, 1e-9, 0.3)
	for _, equation := range []string{"D(k*u_x, x) = 0", "k*u_xx + k_x*u_x = 0", "D((1 + 9*heaviside(x - 0.4))*u_x, x) = 0"} {
		if _, err := wall([]string{"u"}, equation).Predict([]float64{0.3}); !errors.Is(err, dcbr.ErrUnsupported) || !strings.Contains(err.Error(), "near [0.4]") {
			t.Errorf("%s: got %v", equation, err)
		}
	}
}

// Inside the disc u is about x + √(1 − y²). Beyond its wall, the series grow a thousand times as large.
func TestALayerOnACurvedWallIsSolvedOrRefused(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	disc := pde.Ball{Center: []float64{0, 0}, Radius: 1}
	sys := must(must(pde.Parse(planeVars, "u_x = 1e-3*lap(u) + 1")).Within(disc, pde.On(disc.Surface(), "u = 0")))
	if p, err := modelOf(t, sys, nil).Predict([]float64{0, 0}); !errors.Is(err, dcbr.ErrOutOfReach) {
		expectNear(t, "u at the centre", p.Values[0], 1, 0.01)
	}
}

func TestASampleWhereTheEquationHasNoGradient(t *testing.T) {
	pyramid := func(x []float64) float64 { return min(x[0], x[1], 1-x[0], 1-x[1]) }
	model := modelOf(t, must(pde.Parse(planeVars, "u_x^2 + u_y^2 = 1")), measure(lattice(11, 11), pyramid))
	expectBelow(t, "the error", rmsError(t, model, pyramid), 0.015)
}
