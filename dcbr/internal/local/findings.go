package local

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// findings are what the solve of a tile learned besides the solution. They are
// the tile's Note.
type findings struct {
	wild      []blacklist // one a column
	amplitude []float64   // of each field's series
	slack     float64     // the variance of an equation's row, relative to its own size
	latest    float64     // the last time at which an equation was evaluated
	// violation is by how much the solution breaks the equations, in units of each field, or nil unless
	// the data contradict them. A forecast takes it over from the past, and adds it to each slab's error.
	violation []float64

	handed *mat.Dense // the covariance of the next state, if time is the only axis

	// failure is why some rows were left out, if any were.
	failure error
	// gap is the earliest point of the tile's future at which a coefficient had no frames.
	gap *tile.Point
}

// contradicted reports whether the data made the tile loosen its equations by
// more than a series that is merely too short for a steep front would need.
func (f *findings) contradicted() bool { return f.slack >= 1e-6 }

// noteViolation measures how far the last solve let the equations yield.
func (p *patch) noteViolation() {
	sum, total := 0.0, math.SmallestNonzeroFloat64
	for _, b := range p.physics {
		for i, size := range b.sizes {
			residual, weight := p.slack*math.Sqrt(size)*p.multipliers[b.first+i], p.site.relevance(&b.at[i])
			if b.doubts != nil {
				residual *= b.doubts[i]
			}
			sum, total = sum+weight*square(residual), total+weight
		}
	}
	p.violation = floats.ScaleTo(make([]float64, len(p.amplitude)), math.Sqrt(sum/total), p.amplitude)
}

// noteFailure records that a row had to be left out.
func (p *patch) noteFailure(x *tile.Point, err error) {
	if errors.Is(err, pde.ErrUndefined) {
		if t := p.view.time; t >= 0 && x[t] >= p.site.box.Lo[t] && (p.gap == nil || x[t] < p.gap[t]) {
			p.gap = new(*x)
		}
	} else if known := p.view.samples.Bounds(); p.site.slab >= 0 || known.Contains(x[:]) {
		p.broken++ // beyond the samples a field may well leave the range of a root or a logarithm
	}
	if p.failure == nil || errors.Is(p.failure, pde.ErrUndefined) || errors.Is(err, pde.ErrPanic) {
		p.failure = err
	}
}

// tooManyFailures tells a singular line, such as the axis of a cylinder, from an
// equation that is broken.
func (p *patch) tooManyFailures() error {
	const tolerated = 0.08
	rows := 0
	for _, b := range p.active {
		if b.column == nil || !slices.Contains(p.view.measures[:p.view.fields], b.relation) {
			rows += b.Len()
		}
	}
	if errors.Is(p.failure, pde.ErrPanic) || float64(p.broken) > tolerated*float64(rows) {
		return p.failure
	}
	return nil
}

// evaluable returns the first error of the equations at x, with terms from value.
func (v *View) evaluable(x tile.Point, value func(pde.Slot) float64) error {
	for _, r := range v.equations {
		if !v.usable(r) {
			continue
		}
		if _, err := v.residual(r, x, value); err != nil {
			return err
		}
	}
	return nil
}

// residual evaluates a relation at x, with the fields' terms from value.
func (v *View) residual(r *relation, x tile.Point, value func(pde.Slot) float64) (float64, error) {
	return r.At(x[:v.axes], nil, func(s pde.Slot) float64 {
		if s.Field < 0 {
			return v.unknowns[s.Unknown]
		}
		return v.within(s, value(s))
	})
}

// stale reports whether frames that a tile lacked have arrived since.
func (v *View) stale(f *findings) bool {
	return f.gap != nil && !errors.Is(v.evaluable(*f.gap, func(pde.Slot) float64 { return 1 }), pde.ErrUndefined)
}

// A Summary describes the tiles that are cached.
type Summary struct {
	Tiles, Bytes int
	Contradicted []tile.Box // those whose data contradict the equations
}

// Summary solves nothing.
func (v *View) Summary() Summary {
	s := Summary{}
	s.Tiles, s.Bytes = v.cache.size()
	if f := v.forest.Load(); f != nil {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		s.Contradicted = slices.SortedFunc(slices.Values(f.contradicted), compareBoxes)
	}
	return s
}

func compareBoxes(a, b tile.Box) int { return slices.Compare(a.Lo[:], b.Lo[:]) }

// Audit solves the tile of every sample. It returns the readings that were left
// out as wild, with their other values set to NaN, and the tiles whose data
// contradict the equations.
func (v *View) Audit(ctx context.Context) (wild []sample.Reading, contradicted []tile.Box, err error) {
	var b tile.Blend
	boxes := map[tile.Box]bool{}
	for r := range v.samples.All() {
		b.Reset(r.At)
		if err := errors.Join(ctx.Err(), v.gather(ctx, &b)); err != nil {
			return nil, nil, err
		}
		t := b.Leader()
		if t == nil {
			continue
		}
		f := t.Note.(*findings)
		if f.contradicted() && !boxes[t.Box] {
			boxes[t.Box], contradicted = true, append(contradicted, t.Box)
		}
		var values []float64
		for c, value := range r.Values {
			if f.wild[c].holds(reading{b.At, value}) {
				if values == nil {
					values = slices.Repeat([]float64{math.NaN()}, v.columns)
				}
				values[c] = value
			}
		}
		if values != nil {
			r.Values = values
			wild = append(wild, r)
		}
	}
	slices.SortFunc(wild, sample.Compare)
	slices.SortFunc(contradicted, compareBoxes)
	return wild, contradicted, nil
}
