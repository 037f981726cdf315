// Soil estimates a coefficient: the thermal diffusivity of the ground, from four
// noisy thermometers that follow the day's warmth down. It also gives the
// temperature at every depth between them.
//
//	go run ./examples/soil
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/picture"
	"github.com/dcbr-go/dcbr/pde"
)

// Depths are in cm, times in hours and temperatures in °C.
const (
	trueDiffusivity = 18.0
	firstGuess      = 1.0
	noise           = 0.05
	hours, deepest  = 36, 30
)

// temperature is the exact field: a daily wave and its overtone, each damped and delayed with depth.
func temperature(depth, t float64) float64 {
	sum := 14.0
	for i, amplitude := range []float64{9, 2.5} {
		frequency := 2 * math.Pi * float64(i+1) / 24
		lag := depth * math.Sqrt(frequency/(2*trueDiffusivity))
		sum += amplitude * math.Exp(-lag) * math.Cos(frequency*(t-13)-lag)
	}
	return sum
}

func readings() (samples []dcbr.Sample) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, depth := range []float64{0, 7, 16, deepest} {
		for t := 0.0; t <= hours; t++ {
			samples = append(samples, dcbr.Sample{At: []float64{t, depth}, Values: []float64{temperature(depth, t) + noise*random.NormFloat64()}})
		}
	}
	return samples
}

func main() {
	out := flag.String("out", "soil.png", "the picture to write")
	flag.Parse()
	log.SetFlags(0)
	if _, _, err := run(*out); err != nil {
		log.Fatal(err)
	}
}

// run returns the estimate, and the root mean square error of the temperature.
func run(out string) (alpha dcbr.Param, miss float64, err error) {
	sys, err := pde.Parse(pde.Vars{
		Axes: []string{"t", "z"}, Time: "t", Fields: []string{"T"},
		Unknown: map[string]float64{"alpha": firstGuess},
	}, "T_t = alpha*T_zz")
	if err != nil {
		return alpha, 0, err
	}
	model, err := dcbr.New(sys, dcbr.Options{})
	if err != nil {
		return alpha, 0, err
	}
	samples := readings()
	if err := model.Add(samples...); err != nil {
		return alpha, 0, err
	}
	report, err := model.Refine(context.Background())
	if err != nil {
		return alpha, 0, err
	}
	alpha = report.Params["alpha"]
	fmt.Printf("diffusivity %.2f ± %.2f cm²/h, from a guess of %g; the truth is %g\n", alpha.Value, alpha.Std, firstGuess, trueDiffusivity)

	times, depths := floats.Span(make([]float64, 180), 0, hours), floats.Span(make([]float64, 120), 0, deepest)
	predicted := make([]float64, len(times)*len(depths))
	if err := model.FillGrid(context.Background(), [][]float64{times, depths}, predicted, nil); err != nil {
		return alpha, 0, err
	}
	truth := picture.Map{Title: "Truth (°C)", X: picture.Axis{Name: "t (h)", Ticks: times}, Y: picture.Axis{Name: "depth (cm)", Ticks: depths}}
	for i := range predicted {
		truth.Values = append(truth.Values, temperature(depths[i/len(times)], times[i%len(times)]))
	}
	for _, s := range samples {
		truth.Marks = append(truth.Marks, s.At)
	}
	miss = floats.Distance(predicted, truth.Values, 2) / math.Sqrt(float64(len(predicted)))
	fmt.Printf("temperature error %.3f °C, from readings with a noise of %g\nwriting %s\n", miss, noise, out)
	return alpha, miss, picture.Save(out, 3, picture.Compare(truth, fmt.Sprintf("Estimated, with α = %.2f ± %.2f", alpha.Value, alpha.Std), predicted)...)
}
