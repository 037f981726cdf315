package pde_test

import (
	"math"
	"sync"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

var windGrid = pde.Grid{Lo: []float64{0, 1}, Hi: []float64{1, 3}, Count: []int{2, 3}}

// windFrame samples t*(1 + x*y), which interpolation reproduces.
func windFrame(t float64) pde.Frame {
	return pde.Frame{Time: t, Values: []float64{t, t, t, 2 * t, 3 * t, 4 * t}}
}

func TestGridded(t *testing.T) {
	v, given := over("t", "x", "y"), windFrame(1)
	wind := must(pde.Gridded(v, windGrid, given, windFrame(2), windFrame(4)))
	clear(given.Values)
	near(t, "inside", wind.At([]float64{1.5, 0.3, 2.5}), 1.5*1.75, 1e-15)
	near(t, "beyond the grid", wind.At([]float64{3, 9, -9}), 6, 1e-15)
	near(t, "at the end, by rounding", wind.At([]float64{4 + 1e-15, 0, 1}), 4, 0)

	v.Funcs = funcs{"w": wind.At}
	closure := pde.Func([]pde.Term{pde.Value(0)}, func(x, u []float64) float64 { return -(u[0] - 2*wind.At(x)) / 3 })
	for _, e := range must(pde.NewSystem(v, closure, must(pde.Compile(v, "u*pow(w, 0.3)")), must(pde.Compile(v, "u*w_t")))).Equations() {
		for _, time := range []float64{0.99, 4.01} {
			refused(t, failure(e.Eval([]float64{time, 0, 1}, []float64{1}, []float64{0})), pde.ErrUndefined, e.Name)
		}
	}
	for _, time := range []float64{1, 2, 4 - 1e-6, 4} {
		x := []float64{time, 0.5, 2}
		near(t, "w_t", must(first(v, "u*w_t").Eval(x, []float64{1}, nil)), 2, 1e-8)
		near(t, "w_xt", must(first(v, "u*w_xt").Eval(x, []float64{1}, nil)), 2, 1e-6)
		noAllocation(t, "At", func() { wind.At(x) })
	}

	near(t, "revised from", must(wind.Revise(pde.Frame{Time: 4, Values: make([]float64, 6)})), 2, 0)
	near(t, "revised", wind.At([]float64{3, 0, 1}), 1, 0)
	dropped := wind.Forget(3)
	if span, _ := wind.Span(); dropped != 1 || span != (pde.Interval{Lo: 2, Hi: 4}) {
		t.Errorf("Forget dropped %d and left %v", dropped, span)
	}
}

func TestGriddedRefusals(t *testing.T) {
	wind := must(pde.Gridded(over("x", "y", "t"), windGrid, windFrame(1)))
	refused(t, wind.Append(windFrame(2), windFrame(2)), pde.ErrInvalid, "not after")
	refused(t, wind.Append(pde.Frame{Time: 2}), pde.ErrInvalid, "6 values")
	refused(t, wind.Append(pde.Frame{Time: 2, Values: windFrame(math.NaN()).Values}), pde.ErrInvalid, "finite")
	refused(t, failure(wind.Revise(windFrame(3))), pde.ErrInvalid, "no frame")
	if !pde.IsUndefined(wind.At([]float64{0, 1, 2})) || pde.IsUndefined(math.NaN()) {
		t.Error("a refused Append left a frame, or a plain NaN is Undefined")
	}
	refused(t, failure(pde.Gridded(over("x", "t"), windGrid)), pde.ErrInvalid, "space axes")
	steady := must(pde.Gridded(over("x", "y"), windGrid, windFrame(1)))
	near(t, "steady", steady.At([]float64{1, 2}), 3, 0)
	refused(t, steady.Append(windFrame(2)), pde.ErrInvalid, "only one frame")
}

func TestGriddedIsReadWhileItGrows(t *testing.T) {
	wind := must(pde.Gridded(over("x", "y", "t"), windGrid, windFrame(1)))
	var writer sync.WaitGroup
	writer.Go(func() {
		for time := 2.0; time <= 2000; time++ {
			if err := wind.Append(windFrame(time)); err != nil {
				t.Error(err)
			}
			must(wind.Revise(windFrame(time)))
			wind.Forget(time - 5)
		}
	})
	for range 5000 {
		span, _ := wind.Span()
		if got := wind.At([]float64{0, 1, span.Hi}); !pde.IsUndefined(got) {
			near(t, "wind", got, span.Hi, 0)
		}
	}
	writer.Wait()
	if span, _ := wind.Span(); span != (pde.Interval{Lo: 1995, Hi: 2000}) {
		t.Errorf("the frames span %v", span)
	}
}
