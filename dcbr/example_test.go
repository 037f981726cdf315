package dcbr_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func Example() {
	sys, _ := pde.Parse(pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}, "lap(u) = 0")
	model, _ := dcbr.New(sys, dcbr.Options{})
	for i := range 36 {
		x, y := float64(i%6)/5, float64(i/6)/5
		_ = model.Add(dcbr.Sample{At: []float64{x, y}, Values: []float64{x*x - y*y}})
	}

	p, _ := model.Predict([]float64{0.3, 0.7})
	gradient, _ := p.Gradient("u")
	fmt.Printf("%.5f %.4f\n", p.Values[0], gradient)

	_, err := model.Predict([]float64{50, 50})
	fmt.Println(errors.Is(err, dcbr.ErrOutOfReach))
	// Output:
	// -0.40000 [0.6000 -1.4000]
	// true
}

func ExampleModel_FillGrid() {
	sys, _ := pde.Parse(pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}}, "u_t = u_xx")
	model, _ := dcbr.New(sys, dcbr.Options{})
	for i := range 36 {
		x, t := float64(i%6)/5, float64(i/6)/5
		_ = model.Add(dcbr.Sample{At: []float64{x, t}, Values: []float64{x*x + 2*t}})
	}

	values := make([]float64, 6)
	_ = model.FillGrid(context.Background(), [][]float64{{0.1, 0.5, 0.9}, {0.5, 1.25}}, values, nil)
	fmt.Printf("%.2f\n", values)
	// Output: [1.01 1.25 1.81 2.51 2.75 3.31]
}

func ExampleModel_Forget() {
	sys, _ := pde.Parse(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"height"}}, "height_tt = -2")
	model, _ := dcbr.New(sys, dcbr.Options{})
	for t := range 10 {
		_ = model.Add(dcbr.Sample{At: []float64{float64(t)}, Values: []float64{float64(200 - t*t)}})
	}

	dropped, _ := model.Forget(8)
	p, _ := model.Predict([]float64{10})
	fmt.Printf("%d dropped, and then %.1f\n", dropped, p.Values[0])
	// Output: 8 dropped, and then 100.0
}
