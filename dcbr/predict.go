package dcbr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dcbr-go/dcbr/dcbr/internal/local"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// Predict returns the fields at a point, which has one coordinate an axis. A point
// after the last sample is a forecast. With [ErrOutOfReach], the Prediction still
// holds the fields and derivatives that are determined.
func (m *Model) Predict(query []float64) (p Prediction, err error) {
	err = m.PredictInto(&p, query)
	return p, err
}

// PredictContext is Predict, but gives up when ctx ends.
func (m *Model) PredictContext(ctx context.Context, query []float64) (p Prediction, err error) {
	v, err := m.snapshot()
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = m.predict(ctx, v, &p, query)
	}
	return p, err
}

// PredictInto is Predict into a Prediction whose memory it reuses, so that a query
// of a cached tile allocates nothing. Copies of *p are overwritten too.
func (m *Model) PredictInto(p *Prediction, query []float64) error {
	if p == nil {
		return invalid("the Prediction to fill is nil")
	}
	v, err := m.snapshot()
	if err != nil {
		return err
	}
	return m.predict(context.Background(), v, p, query)
}

// predict answers one query from one version of the model.
func (m *Model) predict(ctx context.Context, v *version, p *Prediction, query []float64) (err error) {
	defer contain(&err)
	if n := len(m.columns); len(p.Values) != n || len(p.Std) != n {
		both := make([]float64, 2*n)
		p.Values, p.Std = both[:n:n], both[n:]
	}
	p.schema, p.pairwise, p.bare = nil, nil, 0
	p.blend.Reset(query)
	if v, err = m.locate(ctx, v, query, &p.blend); err == nil {
		err = m.evaluate(ctx, v, p)
	}
	if err != nil {
		return m.refuse(p, err)
	}
	p.schema = m.schema
	return m.finish(v, p)
}

// refuse blanks a prediction that failed, and returns the error for the caller.
func (m *Model) refuse(p *Prediction, err error) error {
	for c := range p.Values {
		p.Values[c], p.Std[c] = math.NaN(), math.NaN()
	}
	return m.explain(err)
}

// locate checks a query and gathers its tiles, if the method has any, into a blend that
// was reset to it. It returns the version that answers.
func (m *Model) locate(ctx context.Context, v *version, x []float64, b *tile.Blend) (_ *version, err error) {
	if err = m.checkPoint(x); err == nil {
		v, err = m.refinedIfDue(ctx, v)
	}
	switch {
	case err != nil:
	case m.forgotten(v, x):
		err = fmt.Errorf("%w: %v is before %s = %v, and forgotten", ErrOutOfReach, slices.Clone(x), m.axes[m.time], v.cut)
	case v.empty():
		err = ErrEmpty
	case m.pairwise == nil:
		err = v.gather(ctx, b)
	}
	return v, err
}

// evaluate sets the fields' values and every column's standard error.
func (m *Model) evaluate(ctx context.Context, v *version, p *Prediction) error {
	if m.pairwise != nil {
		return m.evaluatePairwise(ctx, v, p)
	}
	if len(p.blend.Parts()) == 0 {
		if given, err := m.imposeAlone(p); given || err != nil {
			return err
		}
		return fmt.Errorf("%w: %v is too far from the samples", ErrOutOfReach, slices.Clone(p.blend.At[:len(m.axes)]))
	}
	p.blend.Evaluate(p.Values[:len(m.fields)], p.Std)
	return m.impose(p)
}

func (m *Model) evaluatePairwise(ctx context.Context, v *version, p *Prediction) (err error) {
	if p.pairwise, err = m.pairwise.Predict(ctx, v.local.Samples(), slices.Clone(p.blend.At[:len(m.axes)])); err != nil {
		return fromPairwise(err)
	}
	for f, jet := range p.pairwise.Query.Fields {
		p.Values[f], p.Std[f] = jet.Value, p.pairwise.Std[f]
	}
	return nil
}

// explain files the methods' own errors under this package's.
func (m *Model) explain(err error) error {
	switch {
	case errors.Is(err, local.ErrHorizon):
		return fmt.Errorf("%w: %w: %w", ErrOutOfReach, ErrLimit, err)
	case errors.Is(err, pde.ErrUndefined):
		return fmt.Errorf("%w: %w", ErrOutOfReach, err)
	}
	return err
}

// finish applies the bounds, computes the outputs, and blanks what is not determined.
func (m *Model) finish(v *version, p *Prediction) (err error) {
	var missing []string
	for c := range p.Values {
		if c >= len(m.fields) {
			err = errors.Join(err, m.output(v, p, c))
		} else if bound := m.bounds[c]; p.Values[c] < bound.Lo {
			p.Values[c] = bound.Lo // the inequality rows hold at points, and this between them
		} else if p.Values[c] > bound.Hi {
			p.Values[c] = bound.Hi
		}
		if !(math.Abs(p.Values[c])+p.Std[c] < math.Inf(1)) {
			p.Values[c], p.Std[c], missing = math.NaN(), math.NaN(), append(missing, m.columns[c])
		}
	}
	switch {
	case err != nil:
		return m.explain(err)
	case missing != nil:
		return fmt.Errorf("%w: nothing determines %s at %v", ErrOutOfReach, strings.Join(missing, ", "), slices.Clone(p.blend.At[:len(m.axes)]))
	}
	return nil
}

// output sets the value of an output from the fields, or NaN if they do not give it.
func (m *Model) output(v *version, p *Prediction, column int) (err error) {
	equation, axes := m.outputs[column-len(m.fields)], len(m.axes)
	n := axes + len(equation.Slots)
	p.scratch = slices.Grow(p.scratch[:0], n)[:n]
	x, terms := p.scratch[:axes], p.scratch[axes:]
	copy(x, p.blend.At[:])
	p.Values[column] = math.NaN()
	for i, slot := range equation.Slots {
		switch {
		case slot.Field < 0 && v.unknowns == nil, slot.Field >= 0 && !p.determined(slot.Field, slot.Order.Order()):
			return nil
		case slot.Field < 0:
			terms[i] = v.unknowns[slot.Unknown]
		case slot.Order == taylor.Index{}:
			terms[i] = p.Values[slot.Field]
		default:
			if terms[i], err = p.derivative(slot.Field, slot.Order); err != nil {
				return err
			}
		}
	}
	value, err := equation.Eval(x, terms, nil)
	if err == nil {
		p.Values[column] = value
	}
	return err
}
