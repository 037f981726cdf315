package local

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/parallel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A View is the method applied to one version of the samples. It is safe for
// concurrent use, and its answers do not depend on what was asked before.
type View struct {
	*Method
	samples  *sample.Set
	unknowns []float64 // nil until they are estimated
	scales   *scales
	changes  int // samples added or withdrawn since scales were due
	cache    *cache
	takeover *takeover // nil unless the View only goes on from another method
	forest   atomic.Pointer[forest]
	stock    *stock
	earlier  predecessor[stock]
}

// scales is a Frame that is fitted when it is first needed.
type scales struct {
	once    sync.Once
	frame   atomic.Pointer[Frame]
	samples int
	bounds  tile.Box
	columns []bool // which were measured
}

// New returns the View of no samples. Noise has an entry for some or all columns:
// a standard deviation, or 0 to estimate it. The cache
// holds about cacheBytes at most.
func New(sys *pde.System, noise []float64, cacheBytes int, cores parallel.Limit) *View {
	m := newMethod(sys, noise, cores)
	return &View{Method: m, samples: sample.NewSet(m.axes, m.columns, cores), scales: new(scales), cache: newCache(cacheBytes), stock: new(stock)}
}

func (v *View) successor() *View {
	return &View{Method: v.Method, samples: v.samples, unknowns: v.unknowns, scales: v.scales, changes: v.changes, cache: v.cache, stock: v.stock, earlier: v.earlier}
}

// Samples returns the samples that v stands on.
func (v *View) Samples() *sample.Set { return v.samples }

// With returns the View of samples that come from v's by one change, of the given
// number of readings. It keeps v's frame, and so the tiles that are not affected,
// until the samples have changed enough to call the frame into doubt.
func (v *View) With(samples *sample.Set, changes int) *View {
	next := v.successor()
	next.samples, next.changes = samples, v.changes+changes
	next.stock, next.earlier = new(stock), v.bequest(samples.Changed())
	if !v.scales.suit(next) {
		return v.Refit(samples)
	}
	return next
}

// Refit returns the View of other samples, keeping nothing that v learned from its own.
func (v *View) Refit(samples *sample.Set) *View {
	return &View{Method: v.Method, samples: samples, unknowns: v.unknowns, scales: new(scales), cache: newCache(v.cache.budget), stock: new(stock)}
}

func (s *scales) suit(v *View) bool {
	if s.frame.Load() == nil || 4*v.changes >= s.samples {
		return false
	}
	bounds := v.samples.Bounds()
	for a := range v.axes {
		if bounds.Width(a) > 2*s.bounds.Width(a) || bounds.Width(a) < s.bounds.Width(a)/4 {
			return false
		}
	}
	return slices.Equal(s.columns, v.measured())
}

func (v *View) measured() []bool {
	list := make([]bool, v.columns)
	for c := range list {
		list[c] = v.samples.Measured(c) > 0
	}
	return list
}

// WithUnknowns returns a View that uses these values of the unknown coefficients.
// Without them, a View ignores the equations that name any.
func (v *View) WithUnknowns(values []float64) *View {
	next := v.successor()
	next.unknowns, next.cache = slices.Clone(values), newCache(v.cache.budget)
	return next
}

func (v *View) usable(r *relation) bool { return v.unknowns != nil || !r.HasUnknowns() }

// hasEquations reports whether any is usable.
func (v *View) hasEquations() bool { return slices.ContainsFunc(v.equations, v.usable) }

// Invalidate returns a View without the tiles that evaluated an equation at or
// after a time. With no time axis that is all of them.
func (v *View) Invalidate(from float64) *View {
	next := v.successor()
	next.cache = v.cache.filter(func(t *tile.Tile) bool { return v.time >= 0 && t.Note.(*findings).latest < from })
	return next
}

// Frame returns the scales of the samples, or nil if they hold no value.
func (v *View) Frame() *Frame {
	if v.samples.Blank() {
		return nil
	}
	s := v.scales
	s.once.Do(func() {
		s.samples, s.bounds, s.columns = v.samples.Len(), v.samples.Bounds(), v.measured()
		s.frame.Store(v.fitFrame())
		v.stock.roots.Clear() // they were for the lengths on trial
	})
	return s.frame.Load()
}

// extent returns a box around the samples and their periodic images.
func (v *View) extent() tile.Box {
	box := v.samples.Bounds()
	for a := range v.axes {
		period := 0.0
		for _, s := range v.shifts {
			period = max(period, s[a])
		}
		box.Lo[a], box.Hi[a] = box.Lo[a]-period, box.Hi[a]+period
	}
	return box
}

// within moves a field's value inside its declared bounds.
func (m *Method) within(s pde.Slot, value float64) float64 {
	if s.Order != (taylor.Index{}) {
		return value
	}
	return min(max(value, m.bounds[s.Field].Lo), m.bounds[s.Field].Hi)
}

// Gather adds to b the tiles that reach b.At, solving those that are new. It adds
// none if the point is far from every sample.
func (v *View) Gather(ctx context.Context, b *tile.Blend) error {
	if err := v.gather(ctx, b); err != nil || !v.flawed.Load() {
		return err
	}
	for _, part := range b.Parts() {
		if part.Tile.Note.(*findings).failure != nil {
			return v.recheck(ctx, b)
		}
	}
	return nil
}

// recheck deals with tiles that had to leave out rows: it solves them again if
// they lacked frames that have now arrived, and sees that the equations can be
// evaluated at the point itself.
func (v *View) recheck(ctx context.Context, b *tile.Blend) error {
	b.Span.Close()
	if slices.ContainsFunc(b.Parts(), func(p tile.Part) bool { return v.stale(p.Tile.Note.(*findings)) }) {
		v.forest.Store(nil)
		at := b.At
		b.Reset(at[:])
		if err := v.gather(ctx, b); err != nil || b.Leader() == nil {
			return err
		}
	}
	return v.evaluable(b.At, func(s pde.Slot) float64 { return b.Derivative(s.Field, s.Order) })
}

// ErrHorizon reports a forecast of more than MaxSlabs steps.
var ErrHorizon = errors.New("past the forecast horizon")

func (v *View) gather(ctx context.Context, b *tile.Blend) error {
	f := v.forest.Load()
	if f == nil {
		frame := v.Frame()
		if frame == nil {
			return nil
		}
		if f = v.newForest(frame); !v.forest.CompareAndSwap(nil, f) {
			return v.gather(ctx, b)
		}
	}
	if v.time >= 0 && b.At[v.time] > f.last {
		return f.forecast(ctx, b)
	}
	b.Span.End(v.time, f.last)
	return f.past.gather(ctx, b)
}

var inf = math.Inf(1)
