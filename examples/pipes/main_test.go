package main

import (
	"math"
	"math/cmplx"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/pde"
)

func centre(b pde.Ball) complex128 { return complex(b.Center[0], b.Center[1]) }

// harmonics returns, at z, the functions of a multipole expansion about each circle.
func harmonics(z complex128) []float64 {
	row := []float64{1}
	for i, b := range []pde.Ball{duct, supply, back, sealed} {
		base := (z - centre(b)) / complex(b.Radius, 0)
		if i > 0 {
			row, base = append(row, math.Log(cmplx.Abs(base))), 1/base
		}
		for power, k := base, 0; k < 24; power, k = power*base, k+1 {
			row = append(row, real(power), imag(power))
		}
	}
	return row
}

// multipoles solves the problem independently, by fitting harmonics to the conditions.
func multipoles(t *testing.T) func(z complex128) float64 {
	const nodes, step = 96, 1e-5
	var rows, right []float64
	// Each is value·T + slope·∂T/∂r = g.
	for _, c := range []struct {
		pde.Ball
		value, slope, g float64
	}{{duct, 4, 1, 40}, {supply, 1, 0, 90}, {back, 1, 0, 55}, {sealed, 0, 1, 0}} {
		for i := range nodes {
			at := func(r float64) []float64 {
				return harmonics(centre(c.Ball) + cmplx.Rect(r, 2*math.Pi*float64(i)/nodes))
			}
			above, below := at(c.Radius+step), at(c.Radius-step)
			for k, v := range at(c.Radius) {
				rows = append(rows, c.value*v+c.slope*(above[k]-below[k])/(2*step))
			}
			right = append(right, c.g)
		}
	}
	var weights mat.VecDense
	if err := weights.SolveVec(mat.NewDense(len(right), len(rows)/len(right), rows), mat.NewVecDense(len(right), right)); err != nil {
		t.Fatal(err)
	}
	return func(z complex128) float64 { return mat.Dot(&weights, mat.NewVecDense(weights.Len(), harmonics(z))) }
}

func TestTheTemperatureIsThatOfAMultipoleExpansion(t *testing.T) {
	if testing.Short() {
		t.Skip("refines")
	}
	model, err := newModel()
	if err != nil {
		t.Fatal(err)
	}
	want := multipoles(t)
	for _, z := range []complex128{0, 1i, -1, -0.25 + 0.05i, 0.7i, 0.7 - 0.2i, -0.6i, 0.5 + 0.5i} {
		if p, err := model.Predict([]float64{real(z), imag(z)}); err != nil || !(math.Abs(p.Values[0]-want(z)) < 0.01) {
			t.Errorf("at %v the temperature is %v, want %g; error %v", z, p.Values, want(z), err)
		}
	}
	if err := show(model, 20, filepath.Join(t.TempDir(), "pipes.png")); err != nil {
		t.Error(err)
	}
}
