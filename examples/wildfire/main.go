// Wildfire reconstructs a spreading fire from a few scattered readings at each
// instant and the reaction-diffusion equation that it obeys.
//
//	go run ./examples/wildfire
//	go run ./examples/wildfire -pairwise
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/schollz/progressbar/v3"
	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/picture"
	"github.com/dcbr-go/dcbr/internal/wildfire"
	"github.com/dcbr-go/dcbr/pde"
)

const (
	readings = 100 // of each snapshot
	shown    = 25  // the snapshot to reconstruct
)

func main() {
	pairwise := flag.Bool("pairwise", false, "use the published method, which solves afresh for every point")
	size := flag.Int("size", 0, "points along each side of the snapshot (default 300, or 100 with -pairwise)")
	out := flag.String("out", "wildfire.png", "the picture to write")
	flag.Parse()
	log.SetFlags(0)

	method, side := dcbr.Local, cmp.Or(*size, 300)
	if *pairwise {
		method, side = dcbr.Pairwise, cmp.Or(*size, 100)
	}
	if side < 2 || side > 3000 {
		log.Fatalf("-size is %d, must be from 2 to 3000", side)
	}
	if _, err := run(wildfire.Simulate(), method, side, *out); err != nil {
		log.Fatal(err)
	}
}

// reconstruct returns the field on a square grid at one time.
func reconstruct(samples []dcbr.Sample, options dcbr.Options, ticks []float64, t float64) ([]float64, error) {
	sys, err := pde.Parse(pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}},
		"u_t = 0.02*(u_xx + u_yy) + u - 0.008*u^2 + 0.1*u_x - 0.06*u_y")
	if err != nil {
		return nil, err
	}
	model, err := dcbr.New(sys, options)
	if err != nil {
		return nil, err
	}
	if err := model.Add(samples...); err != nil {
		return nil, err
	}
	values := make([]float64, len(ticks)*len(ticks))
	return values, model.FillGrid(context.Background(), [][]float64{ticks, ticks, {t}}, values, nil)
}

// run prints and draws one reconstruction, and returns its relative error.
func run(fire *wildfire.Fire, method dcbr.Method, side int, out string) (float64, error) {
	samples, ticks, t := fire.RandomSamples(readings, 1), wildfire.Ticks(side), wildfire.Time(shown)
	fmt.Printf("%d samples: %d at each of %d times\n", len(samples), readings, wildfire.Last+1)

	bar := progressbar.Default(int64(side*side), method.String())
	options := dcbr.Options{Method: method, Progress: func(p dcbr.Progress) { _ = bar.Set(p.Done) }}
	start := time.Now()
	predicted, err := reconstruct(samples, options, ticks, t)
	if err != nil {
		return 0, err
	}
	elapsed := time.Since(start)

	truth := picture.Map{
		Title: fmt.Sprintf("Truth at t = %g", t), Values: fire.Snapshot(shown, side),
		X: picture.Axis{Name: "x", Ticks: ticks}, Y: picture.Axis{Name: "y", Ticks: ticks},
	}
	for _, s := range samples[shown*readings:][:readings] {
		truth.Marks = append(truth.Marks, s.At)
	}
	miss := floats.Distance(predicted, truth.Values, 2) / floats.Norm(truth.Values, 2)
	fmt.Printf("%d×%d snapshot at t = %g in %v, relative error %.1e\n", side, side, t, elapsed.Round(time.Millisecond), miss)
	fmt.Println("writing", out)
	return miss, picture.Save(out, 3, picture.Compare(truth, fmt.Sprintf("%v, from %d samples an instant", method, readings), predicted)...)
}
