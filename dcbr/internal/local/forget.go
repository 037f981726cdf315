package local

import (
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// Before returns the box of all points strictly earlier than a time.
func (m *Method) Before(t float64) tile.Box {
	box := tile.Everywhere()
	box.Hi[m.time] = math.Nextafter(t, -inf)
	return box
}

// Forget returns a View without the samples before a time, save for the state at
// the cut. A tile only ever reads the samples near it, so that state is simply the
// last layer of them: keeping it costs no solve, and changes no answer.
func (v *View) Forget(before float64) *View {
	const deepest = 2 // lengths
	keepFrom := before
	if f := v.Frame(); f != nil {
		var times []float64
		for r := range v.samples.In(v.Before(before)) {
			times = append(times, r.At[v.time])
		}
		if times == nil {
			return v
		}
		// Enough for every tile along the cut, if a tile is about a length wide.
		bounds, layer := v.samples.Bounds(), float64(v.noisyData)
		for a := range v.axes {
			if a != v.time && f.Lengths[a] > 0 {
				layer *= max(bounds.Width(a)/f.Lengths[a]/2, 2)
			}
		}
		slices.Sort(times)
		keepFrom = times[int(max(float64(len(times))-layer, 0))]
		keepFrom = min(max(keepFrom, min(before, bounds.Hi[v.time])-deepest*f.Lengths[v.time]), bounds.Hi[v.time])
	}
	return v.With(v.samples.Without(v.Before(keepFrom), func(sample.Reading) bool { return true }), 0)
}

// NeedsState reports whether the samples from a time on are too thin a layer to
// do without those before it.
func (v *View) NeedsState(cut float64) bool {
	const thin = 0.25 // lengths
	return v.time >= 0 && v.samples.Count(v.Before(cut), 1) > 0 && v.Frame() != nil &&
		v.samples.Bounds().Hi[v.time]-cut <= thin*v.Frame().Lengths[v.time] && v.samples.Count(v.Before(cut), v.samples.Len()) > v.samples.Len()*3/4
}

// State returns predictions on a lattice at and just after a time, from which
// another model can take over.
func (v *View) State(ctx context.Context, t float64) ([]sample.Reading, error) {
	frame := v.Frame()
	if frame == nil || slices.Contains(frame.Lengths[:v.axes], 0) {
		return nil, nil
	}
	f := v.newForest(frame)
	s := f.stateAt(t, f.step/2, v.gather)
	var readings []sample.Reading
	for _, x := range grid(s.box, s.counts) {
		x[v.time] = max(x[v.time], t) // whatever the rounding
		r, err := s.node(ctx, x)
		if err != nil {
			return nil, err
		}
		if r != nil {
			readings = append(readings, *r)
		}
	}
	return readings, nil
}
