package local

import (
	"context"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A source adds to a blend the tiles that answer at its point.
type source func(context.Context, *tile.Blend) error

// A takeover is another method's answers up to some time, from which a march goes on.
type takeover struct {
	from source
	end  float64
}

// Onward returns a View that forecasts from another method's answers, which end at a time. It
// must be asked only about later times.
func (v *View) Onward(from func(context.Context, *tile.Blend) error, end float64) *View {
	next := v.successor()
	next.takeover = &takeover{from, end}
	return next
}

// align moves the slabs so that one starts at the end of a takeover. They keep their count from
// about the last sample, by which errors at an open edge grow.
func (f *forest) align(t *takeover) {
	f.first = max(int(math.Ceil((t.end-f.last)/f.step)), 1)
	f.last = t.end - float64(f.first)*f.step
}

func (f *forest) takesOver(slab int) bool { return slab == f.first && f.view.takeover != nil }

// preceding returns the answers that a slab goes on from.
func (f *forest) preceding(slab int) source {
	if f.takesOver(slab) {
		return f.view.takeover.from
	}
	return func(ctx context.Context, b *tile.Blend) error { return f.grove(slab-1).gather(ctx, b) }
}

// doubtEdge raises the errors of another method's state, on the edge of its lattice, to Local's own
// at the last samples. The law by which they grow there was set on those.
func (s *state) doubtEdge(ctx context.Context, x tile.Point, std []float64) error {
	if s.past == nil {
		return nil
	}
	v, edge := s.view, false
	for a := range v.axes {
		edge = edge || a != v.time && min(x[a]-s.box.Lo[a], s.box.Hi[a]-x[a]) < s.spacing(a)/2
	}
	if !edge {
		return nil
	}
	b := tile.Blend{At: x}
	b.At[v.time] = v.samples.Bounds().Hi[v.time]
	if err := s.past(ctx, &b); err != nil || b.Leader() == nil {
		return err
	}
	own := make([]float64, v.columns)
	b.Evaluate(make([]float64, v.fields), own)
	for c := range std {
		if own[c] < inf { // the other method may have found a field that Local has not
			std[c] = max(std[c], own[c])
		}
	}
	return nil
}
