package dcbr_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

// ring returns three species that diffuse in a plane and turn one into the next at some rate.
func ring(rate float64) (*pde.System, [3]field) {
	sys := must(pde.Parse(pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u", "v", "w"}, Params: map[string]float64{"r": rate}},
		"u_t = 0.02*lap(u) + r*(v - w)", "v_t = 0.02*lap(v) + r*(w - u)", "w_t = 0.02*lap(w) + r*(u - v)"))
	var species [3]field
	for f := range species {
		species[f] = func(x []float64) (sum float64) {
			// In each wave the species are a third of a turn apart, so v − w is i√3·u.
			for _, k := range [][2]float64{{3, 1}, {-2, 4}, {5, -3}} {
				phase := k[0]*x[0] + k[1]*x[1] + math.Sqrt(3)*rate*x[2] + 2*math.Pi/3*float64(f)
				sum += real(cmplx.Exp(complex(-0.02*(k[0]*k[0]+k[1]*k[1])*x[2], phase)))
			}
			return sum
		}
	}
	return sys, species
}

// Weakly tied species are solved one by one, and the others together. Both must get the equations' full help.
func TestSpeciesAreAsAccurateHoweverTheyAreTied(t *testing.T) {
	queries := scattered(60, 3, 2)
	for _, x := range queries {
		x[0], x[2] = 0.3+x[0]/4, 0.43
	}
	for _, c := range []struct {
		rate, tolerance float64
		every           int // v is measured at one in so many points
	}{{0.3, 3e-6, 1}, {1.5, 6e-6, 1}, {5, 5e-5, 1}, {1.5, 4e-5, 10}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			sys, species := ring(c.rate)
			samples := measure(scattered(500, 3, 1), species[:]...)
			for i := range samples {
				if i%c.every > 0 {
					samples[i].Values[1] = math.NaN()
				}
			}
			model := modelOf(t, sys, samples)
			for f, truth := range species {
				g := gradeOf(t, model, f, truth, queries)
				expectBelow(t, "the error", g.rms, c.tolerance)
				expectBelow(t, "the share beyond 2 Std", 1-g.covered, 0.1)
			}
		})
	}
}
