package wildfire

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/pde"
)

func (f *Fire) at(snapshot int, x, y float64) float64 {
	return mat.Inner(interpolation([]float64{y}).RowView(0), f.snapshots[snapshot], interpolation([]float64{x}).RowView(0))
}

func TestSimulation(t *testing.T) {
	fire := Simulate()
	t.Run("obeys the equation", func(t *testing.T) {
		sys, err := pde.Parse(pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}}, Equation)
		if err != nil {
			t.Fatal(err)
		}
		equation := sys.Equations()[0]
		// Central differences of order 8, for derivatives of order 0, 1 and 2.
		stencils := [3][9]float64{
			{4: 1},
			{1. / 280, -4. / 105, 1. / 5, -4. / 5, 0, 4. / 5, -1. / 5, 4. / 105, -1. / 280},
			{-1. / 560, 8. / 315, -1. / 5, 8. / 5, -205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560},
		}
		for k := 10; k <= Last-4; k += 4 {
			const h = 0.01
			x, y := 0.5+0.15*float64(k), 2+0.13*float64(k)
			terms := make([]float64, len(equation.Slots))
			for i, slot := range equation.Slots {
				o := slot.Order
				for j, weight := range stencils[o.Order()] {
					s := j - 4
					u := fire.at(k+s*int(o[2]), x+h*float64(s*int(min(o[0], 1))), y+h*float64(s*int(min(o[1], 1))))
					terms[i] += weight * u / math.Pow(h, float64(o[0]+o[1])) / math.Pow(Time(1), float64(o[2]))
				}
			}
			if residual, err := equation.Eval([]float64{x, y, Time(k)}, terms, nil); err != nil || math.Abs(residual) > 1e-6 {
				t.Errorf("snapshot %d: residual %g, error %v", k, residual, err)
			}
		}
	})
	t.Run("starts from the peaks", func(t *testing.T) {
		if u := fire.at(0, 5, 7); math.Abs(u-25.0002) > 1e-4 {
			t.Errorf("the third peak is %v high", u)
		}
	})
	t.Run("is sampled where it says", func(t *testing.T) {
		for _, s := range append(fire.GridSamples(4), fire.RandomSamples(3, 1)...) {
			if want := fire.at(int(math.Round(10*s.At[2])), s.At[0], s.At[1]); math.Abs(s.Values[0]-want) > 1e-10 {
				t.Fatalf("the sample at %v is %v, not %v", s.At, s.Values[0], want)
			}
		}
	})
}
