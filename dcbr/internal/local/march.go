package local

import (
	"context"
	"fmt"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// MaxSlabs is the most steps that a forecast may march.
const MaxSlabs = 500

const (
	// slabLength is the step of a march, and latticeSpacing that of a state, in lengths.
	slabLength, latticeSpacing = 0.2, 0.3
	// A slab takes over from the one before between these shares of its length. The
	// delay lets a query that is barely past the last sample do without a forecast.
	delay, handover = 0.025, 0.1
)

// start returns the time at which a slab starts.
func (f *forest) start(slab int) float64 { return f.last + float64(slab)*f.step }

func (f *forest) grove(slab int) *grove {
	if slab < 0 {
		return f.past
	}
	kept := &f.slabs[slab]
	if kept.Load() == nil {
		kept.CompareAndSwap(nil, f.newGrove(slab))
	}
	return kept.Load()
}

// forecast gathers the tiles at a time after the last sample. The first slab is
// solved from the samples, and each later one from the end of the one before, so
// only the tiles upstream of the point are ever solved.
func (f *forest) forecast(ctx context.Context, b *tile.Blend) error {
	if f.step == 0 {
		return nil
	}
	steps := (b.At[f.view.time] - f.last) / f.step
	if steps >= MaxSlabs || f.first >= MaxSlabs {
		return fmt.Errorf("%w, which is at %g", ErrHorizon, f.start(MaxSlabs))
	}
	slab := max(int(steps), f.first)
	share, before := 1-ramp(steps-float64(slab), delay, handover), b.Blank()
	b.Span.End(f.view.time, b.At[f.view.time])
	if share > 0 && !f.takesOver(slab) {
		if err := f.grove(slab-1).gather(ctx, &before); err != nil {
			return err
		}
	}
	if share < 1 || before.Leader() == nil {
		if err := f.grove(slab).gather(ctx, b); err != nil {
			return err
		}
	}
	if before.Leader() != nil {
		b.Mix(&before, share)
	}
	return nil
}

// origin returns what was found at the last samples below a site.
func (f *forest) origin(ctx context.Context, s *site) (*findings, error) {
	b := tile.Blend{At: s.origin}
	b.At[f.view.time] = f.last
	if err := f.past.gather(ctx, &b); err != nil || b.Leader() == nil {
		return new(findings), err
	}
	return b.Leader().Note.(*findings), nil
}
