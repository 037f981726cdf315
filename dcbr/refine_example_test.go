package dcbr_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// Six thermometers on a rod tell its diffusivity.
func ExampleModel_Refine() {
	sys, err := pde.Parse(pde.Vars{
		Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}, Unknown: map[string]float64{"k": 1},
	}, "u_t = k*u_xx")
	if err != nil {
		log.Fatal(err)
	}
	model, err := dcbr.New(sys, dcbr.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for i := range 66 {
		x, t := float64(i%6)/5, float64(i/6)/10
		u := math.Exp(-0.1*math.Pi*math.Pi*t) * math.Sin(math.Pi*x)
		if err := model.Add(dcbr.Sample{At: []float64{x, t}, Values: []float64{u}}); err != nil {
			log.Fatal(err)
		}
	}

	report, err := model.Refine(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	p, err := model.Predict([]float64{0.5, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: k = %.6f, u(0.5, 0.5) = %.6f\n", report.Stop, report.Params["k"].Value, p.Values[0])
	// Output: Converged: k = 0.100000, u(0.5, 0.5) = 0.610498
}
