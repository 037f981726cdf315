package dcbr_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func TestAForecastMarchesWithAGrowingStd(t *testing.T) {
	wave := func(x []float64) float64 { return math.Exp(-0.4*x[1]) * math.Sin(2*(x[0]-0.2*x[1])) }
	points := scattered(400, 2, 11)
	for _, x := range points {
		x[0] = 8*x[0] - 4
	}
	model := modelOf(t, must(pde.Parse(rodVars, "u_t + 0.2*u_x = 0.1*u_xx")), measure(points, wave))
	before := 0.0
	for _, time := range []float64{0.9, 1.5, 2.5, 4} {
		p := answerAt(t, model, 0.3, time)
		expectNear(t, fmt.Sprint("the forecast at ", time), p.Values[0], wave([]float64{0.3, time}), min(2*p.Std[0], 1e-3))
		expectBelow(t, "the earlier Std", before, p.Std[0])
		before = p.Std[0]
	}
	for _, x := range [][]float64{{0, 1e9}, {100, 0.5}, {0, -100}} {
		if p, err := model.Predict(x); !errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[0]) {
			t.Errorf("at %v: got %v and %v", x, p.Values, err)
		}
	}
}

// Nothing tells what comes in at x = 0, so the forecast must own to that wherever it spreads.
func TestAForecastIsHonestAboutAnOpenEdge(t *testing.T) {
	for equation, truth := range map[string]field{
		"u_t + u_x = 0":  func(x []float64) float64 { return math.Sin(9*(x[0]-x[1])) + math.Cos(14*(x[0]-x[1]))/2 },
		"u_tt = u_xx":    func(x []float64) float64 { return math.Sin(9*(x[0]-x[1])) + math.Cos(14*(x[0]+x[1]))/2 },
		"u_t = 0.1*u_xx": func(x []float64) float64 { return math.Exp(-6*x[0]) * math.Sin(7.2*x[1]-6*x[0]) },
	} {
		t.Run(equation, func(t *testing.T) {
			t.Parallel()
			model := modelOf(t, must(pde.Parse(rodVars, equation)), measure(scattered(400, 2, 1), truth))
			queries, outside, refused := scattered(200, 2, 2), 0.0, 0
			for _, x := range queries {
				x[1] = 1 + 1.5*x[1]
				if p, err := model.Predict(x); errors.Is(err, dcbr.ErrOutOfReach) {
					refused++
				} else if !(math.Abs(p.Values[0]-truth(x)) <= 2*p.Std[0]) {
					outside += 1 / float64(len(queries))
				}
			}
			if expectBelow(t, "the share outside 2 Std", outside, 0.05); refused == 0 {
				t.Error("nothing is out of reach")
			}
			expectBelow(t, "the Std where the samples still decide", answerAt(t, model, 0.6, 1.1).Std[0], 1e-3)
		})
	}
}

func TestAForecastWithAConditionAtTheInflowStaysSure(t *testing.T) {
	truth := func(x []float64) float64 { return math.Sin(9 * (x[0] - x[1])) }
	rod := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, math.Inf(1)}}
	sys := must(must(pde.Parse(rodVars, "u_t + u_x = 0")).Within(rod, pde.On(rod.Lower(0), "u = -sin(9*t)")))
	model := modelOf(t, sys, measure(scattered(300, 2, 1), truth))
	for _, x := range [][]float64{{0.1, 4}, {0.99, 4}} {
		p := answerAt(t, model, x...)
		expectNear(t, fmt.Sprint("the forecast at ", x), p.Values[0], truth(x), 2*p.Std[0])
		expectBelow(t, "its Std", p.Std[0], 2e-3)
	}
}

func TestAForecastsStdGrowsWithAnUnstableReaction(t *testing.T) {
	truth := func(x []float64) float64 { return math.Exp(x[1]*(8-0.2*4*math.Pi*math.Pi)) * math.Sin(2*math.Pi*x[0]) }
	ring := spanning(0, 1, 0, math.Inf(1))
	sys := must(must(pde.Parse(rodVars, "u_t = 0.2*u_xx + 8*u")).Within(ring, pde.Periodic(0)))
	model := modelOf(t, sys, measure(scattered(300, 2, 1), truth))
	early, late := answerAt(t, model, 0.3, 1.5), answerAt(t, model, 0.3, 2)
	expectNear(t, "the forecast", late.Values[0], truth([]float64{0.3, 2}), 2*late.Std[0])
	expectBelow(t, "the earlier Std", early.Std[0], late.Std[0]/5)
}

func TestAForecastOutputInheritsTheErrorOfItsField(t *testing.T) {
	vars := rodVars
	vars.Outputs = []pde.Output{{Name: "twice", Expr: "2*u"}}
	model := modelOf(t, must(pde.Parse(vars, "u_t = 0.1*u_xx")), measure(scattered(300, 2, 1), noisy(decay, 0.01, 1), gap))
	p := answerAt(t, model, 0.5, 2)
	expectNear(t, "the output's Std over the field's", p.Std[1]/p.Std[0], 2, 0.5)
}
