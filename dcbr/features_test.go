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
func TestNarrowFeaturesAreFound(t *testing.T) {
	skipLongSolve(t)
	t.Parallel()
	line := spanning(0, 1)
	heater := posed("x", "u_xx = -50*heaviside(0.01 - abs(x - 0.37))", line, nil, onWalls("u = 0"))
	expectAt(t, heater.model(t, dcbr.Options{}), 0.37*0.2, 2e-5, 0.8)

	nearAFace := posed("x", "u_xx = heaviside(x - 0.499)", line, nil, onWalls("u = max(x - 0.499, 0)^2/2"))
	expectAt(t, nearAFace.model(t, dcbr.Options{}), 0, 1e-6, 0.4)

	kick := posed("t", "u_tt + u = exp(-((t - 3.3)/0.005)^2)/(0.005*sqrt(pi))", spanning(0, 10), nil, atStart("u = 0"), atStart("u_t = 0"))
	expectAt(t, kick.model(t, dcbr.Options{}), math.Sin(9-3.3)*math.Exp(-0.005*0.005/4), 1e-8, 9)

	pulse := posed("xt", "u_t = 0.01*u_xx", spanning(0, 1, 0, 0.2), nil, onWalls("u = 0"), atStart("u = exp(-((x - 0.43)/0.002)^2)"))
	expectAt(t, pulse.model(t, dcbr.Options{}), 0.002/math.Sqrt(0.002*0.002+0.004), 1e-5, 0.43, 0.1)
}

// Heat crosses two layers, which conduct in a ratio of 1 to 10 and meet at x = 0.4.
func TestALayeredWall(t *testing.T) {
	line := spanning(0, 1)
	wall := func(fields []string, equations ...string) *dcbr.Model {
		s := posed("x", "", line, nil, pde.On(line.Lower(0), "u = 0"), pde.On(line.Upper(0), "u = 0.46"))
		s.vars.Fields, s.equations = fields, equations
		s.vars.Funcs = map[string]func([]float64) float64{"k": func(x []float64) float64 { return 5.5 + math.Copysign(4.5, x[0]-0.4) }}
		return s.model(t, dcbr.Options{Tolerance: 1e-4})
	}
	expectNear(t, "u with a flux", answerAt(t, wall([]string{"u", "q"}, "q = k*u_x", "q_x = 0"), 0.3).Values[0], 0.3, 1e-4)
	expectAt(t, wall([]string{"u"}, "D((5.5 + 4.5*tanh((x - 0.4)/1e-4))*u_x, x) = 0"), 0.3, 1e-3, 0.3)
	for _, equation := range []string{"D(k*u_x, x) = 0", "k*u_xx + k_x*u_x = 0", "D((1 + 9*heaviside(x - 0.4))*u_x, x) = 0"} {
		if _, err := wall([]string{"u"}, equation).Predict([]float64{0.3}); !errors.Is(err, dcbr.ErrUnsupported) || !strings.Contains(err.Error(), "near [0.4]") {
			t.Errorf("%s: got %v", equation, err)
		}
	}
}
