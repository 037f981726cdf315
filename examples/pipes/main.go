// Pipes solves a problem from its conditions alone, with no samples: the steady
// temperature in a round duct that is packed with insulation. Two pipes run through
// it at fixed temperatures, a third hole is sealed, and the skin loses heat to the air.
//
//	go run ./examples/pipes
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/picture"
	"github.com/dcbr-go/dcbr/pde"
)

var (
	duct   = pde.Ball{Center: []float64{0, 0}, Radius: 1}
	supply = pde.Ball{Center: []float64{-0.4, -0.15}, Radius: 0.25}
	back   = pde.Ball{Center: []float64{0.45, -0.2}, Radius: 0.2}
	sealed = pde.Ball{Center: []float64{0, 0.5}, Radius: 0.2}
)

func main() {
	out := flag.String("out", "pipes.png", "the picture to write")
	flag.Parse()
	log.SetFlags(0)
	model, err := newModel()
	if err == nil {
		err = show(model, 240, *out)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func newModel() (*dcbr.Model, error) {
	sys, err := pde.Parse(pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"T"}}, "lap(T) = 0")
	if err != nil {
		return nil, err
	}
	sys, err = sys.Within(pde.Without(duct, supply, back, sealed),
		pde.On(supply.Surface(), "T = 90"),
		pde.On(back.Surface(), "T = 55"),
		pde.On(sealed.Surface(), "T_n = 0"),
		pde.On(duct.Surface(), "T_n = -4*(T - 10)"))
	if err != nil {
		return nil, err
	}
	return dcbr.New(sys, dcbr.Options{Tolerance: 1e-4}) // the default would go on to more digits
}

// show prints some temperatures, and draws them all. With no samples, the first
// prediction solves the whole problem.
func show(model *dcbr.Model, pixels int, out string) error {
	for _, place := range []struct {
		name string
		at   []float64
	}{{"on the supply pipe", []float64{-0.25, 0.05}}, {"between the pipes", []float64{0, -0.2}}, {"on top of the duct", []float64{0, 1}}} {
		p, err := model.Predict(place.at)
		if err != nil {
			return err
		}
		fmt.Printf("%-20s %.12f ± %.0e °C\n", place.name, p.Values[0], p.Std[0])
	}

	ticks := floats.Span(make([]float64, pixels), -1, 1)
	values, std := make([]float64, pixels*pixels), make([]float64, pixels*pixels)
	// The points of the grid that are outside the duct or in a hole come back as NaN.
	err := model.FillGrid(context.Background(), [][]float64{ticks, ticks}, values, std)
	if err != nil && !errors.Is(err, dcbr.ErrOutsideDomain) {
		return err
	}
	fmt.Println("writing", out)
	x, y := picture.Axis{Name: "x", Ticks: ticks}, picture.Axis{Name: "y", Ticks: ticks}
	return picture.Save(out, 2,
		picture.Map{Title: "Temperature (°C)", X: x, Y: y, Values: values},
		picture.Map{Title: "Standard error", X: x, Y: y, Values: std, Log: true})
}
