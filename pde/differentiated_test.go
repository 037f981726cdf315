package pde_test

import (
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

func TestDifferentiatedListsWholeCoefficientsByAxis(t *testing.T) {
	sys, err := pde.Parse(pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}, "D((1 + x^2)*u_x + 3*u, x) + y*u_yy = 0")
	if err != nil {
		t.Fatal(err)
	}
	equation, x := sys.Equations()[0], []float64{3, 5}
	if values, slopes := equation.Differentiated(x, 0); !slices.Equal(values, []float64{10}) || !slices.Equal(slopes, []float64{6}) {
		t.Errorf("along x: got %v with slopes %v", values, slopes)
	}
	if values, _ := equation.Differentiated(x, 1); values != nil {
		t.Errorf("along y: got %v", values)
	}
}
