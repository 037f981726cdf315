package dcbr

import (
	"context"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/local"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// empty reports whether v has nothing to answer from.
func (v *version) empty() bool { return v.refined.solution == nil && v.local.Samples().Blank() }

// gather adds to b the tiles that answer at b.At: Refine's, Local's, or, where one
// hands over to the other, both.
func (v *version) gather(ctx context.Context, b *tile.Blend) error {
	r := &v.refined
	if r.solution == nil {
		return v.local.Gather(ctx, b)
	}
	share := r.mask.Share(&b.At)
	r.mask.Shorten(b.Span, &b.At)
	if share < 1 {
		if err := r.gather(ctx, b); err != nil || share == 0 && (len(b.Parts()) > 0 || b.Scouting) {
			return err
		}
	}
	if len(b.Parts()) == 0 {
		return v.local.Gather(ctx, b)
	}
	b.Reset(b.At[:])
	if err := v.local.Gather(ctx, b); err != nil {
		return err
	}
	refined := b.Blank()
	err := r.gather(ctx, &refined)
	b.Mix(&refined, 1-share)
	return err
}

// gather adds to b the tiles of the solution, or those of the forecast that goes on from it.
func (r *refinement) gather(ctx context.Context, b *tile.Blend) error {
	if err := r.solution.Gather(ctx, b); err != nil || r.onward == nil || len(b.Parts()) > 0 {
		return fromCoupled(err)
	}
	if b.At[r.onward.time] <= r.onward.end {
		b.Span.End(r.onward.time, r.onward.end)
		return nil
	}
	b.Span.Close()
	err := r.onward.view.Gather(ctx, b)
	if !b.Determined() {
		b.Reset(b.At[:]) // Local reaches a little further from the samples themselves
	}
	return err
}

// onward is the forecast that goes on from the end of a solution.
type onward struct {
	view *local.View
	time int
	end  float64
}

// lookAhead lets forecasts start from the solution, as long as that knows all the samples.
func (v *version) lookAhead(time int) {
	r := &v.refined
	if r.onward = nil; r.solution == nil || !r.solution.SelfContained || r.solved != v.local.Samples() || r.solved.Blank() {
		return
	}
	if end := r.solution.End(r.mask); !math.IsInf(end, 1) {
		r.onward = &onward{v.local.Onward(new(*v).gather, end), time, end}
	}
}
