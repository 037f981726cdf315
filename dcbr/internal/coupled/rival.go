package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// A Gatherer adds to a blend the tiles that reach its point. It is safe for concurrent use.
type Gatherer interface {
	Gather(ctx context.Context, b *tile.Blend) error
}

// A Rival is the method that a solution has to match, given some of the samples and
// the unknown coefficients, which may be nil.
type Rival func(samples *sample.Set, params []float64) Gatherer

// A question is for the value of a column at a point.
type question struct {
	at     []float64
	column int
}

func questionsOf(checks []check) []question {
	questions := make([]question, len(checks))
	for i, c := range checks {
		questions[i] = question{c.at, c.column}
	}
	return questions
}

// A reply is a value and its standard error, or NaNs if the method has none.
type reply struct {
	value, std float64
	root       float64 // if it has none since it found several, one of those
}

var noReply = reply{value: math.NaN(), std: math.NaN()}

// ask puts some questions to a method, on every core. Only a panic or the end of the
// context is an error.
func (e *evidence) ask(ctx context.Context, method Gatherer, params []float64, questions ...question) ([]reply, error) {
	replies, errs := make([]reply, len(questions)), make([]error, len(questions))
	// Questions share tiles, so the workers first scout for tiles that no other has in hand.
	if e.Cores.Workers(len(questions)) > 1 {
		e.Cores.Each(len(questions), func(_, i int) {
			_ = method.Gather(ctx, &tile.Blend{At: tile.PointOf(questions[i].at), Scouting: true}) // asking will tell
		})
	}
	e.Cores.Each(len(questions), func(_, i int) { replies[i], errs[i] = e.askOne(ctx, method, params, questions[i]) })
	return replies, cmp.Or(errs...)
}

func (e *evidence) askOne(ctx context.Context, method Gatherer, params []float64, q question) (reply, error) {
	var b tile.Blend
	b.Reset(q.at)
	if err := cmp.Or(ctx.Err(), method.Gather(ctx, &b)); ctx.Err() != nil || errors.Is(err, pde.ErrPanic) {
		return noReply, cmp.Or(ctx.Err(), err)
	} else if err != nil || b.Leader() == nil {
		return noReply, nil
	}
	stds := make([]float64, len(e.columns))
	b.Evaluate(make([]float64, e.fields), stds)
	value, err := e.columns[q.column].law.At(b.At[:e.axes], nil, func(s pde.Slot) float64 {
		switch {
		case s.Field >= 0:
			return b.Derivative(s.Field, s.Order)
		case params != nil:
			return params[s.Unknown]
		}
		return math.NaN()
	})
	r := noReply
	if err == nil && !math.IsInf(stds[q.column], 1) {
		r.value, r.std = value, stds[q.column]
	} else if err == nil && b.Leader().Ambiguous {
		r.root = value
	}
	return r, nil
}
