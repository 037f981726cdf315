package main

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// memory is how many hours of readings the twin keeps.
const memory = 1.5

// A twin is a model that follows a stream of readings and a wind that is revised.
type twin struct {
	*dcbr.Model
	wind [2]*pde.Frames
}

func newTwin(windAtStart [2]float64) (w *twin, err error) {
	w = new(twin)
	vars := pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"c"}, Params: map[string]float64{"k": diffusivity}}
	// One node makes the wind uniform. A real weather model would fill a finer grid.
	grid := pde.Grid{Lo: []float64{0, 0}, Hi: []float64{side, side}, Count: []int{1, 1}}
	for a, speed := range windAtStart {
		if w.wind[a], err = pde.Gridded(vars, grid, pde.Frame{Time: 0, Values: []float64{speed}}); err != nil {
			return nil, err
		}
	}
	vars.Funcs = map[string]func([]float64) float64{"east": w.wind[0].At, "north": w.wind[1].At}
	sys, err := pde.Parse(vars, "c_t + east*c_x + north*c_y = k*lap(c)")
	if err != nil {
		return nil, err
	}
	w.Model, err = dcbr.New(sys, dcbr.Options{})
	return w, err
}

// advance takes the readings and the wind at time t, and readies the twin to
// forecast one interval ahead, on the guess that the wind will hold.
func (w *twin) advance(t float64, readings []dcbr.Sample, wind [2]float64) error {
	stale := math.Inf(1)
	for a, frames := range w.wind {
		from, err := frames.Revise(pde.Frame{Time: t, Values: wind[a : a+1]}) // the last step's guess
		if err != nil {
			return err
		}
		if err := frames.Append(pde.Frame{Time: t + interval, Values: wind[a : a+1]}); err != nil {
			return err
		}
		stale = min(stale, from)
	}
	if err := w.Invalidate(stale); err != nil {
		return err
	}
	if err := w.Add(readings...); err != nil {
		return err
	}
	_, err := w.Forget(t - memory)
	return err
}
