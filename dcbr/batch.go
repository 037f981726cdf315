package dcbr

import (
	"context"
)

// PredictAll answers many queries on every core, from one version of the model. If
// some fail it returns a *[BatchError] with the answers to the others. If ctx ends
// it returns that error, and the queries that were not reached have no Values.
func (m *Model) PredictAll(ctx context.Context, queries [][]float64) ([]Prediction, error) {
	v, err := m.snapshot()
	if err != nil {
		return nil, err
	}
	n := len(m.columns)
	predictions, numbers := make([]Prediction, len(queries)), make([]float64, 2*n*len(queries))
	all := batch{"PredictAll", len(queries), func(i int, _ []float64) []float64 { return queries[i] }}
	return predictions, m.each(ctx, v, all, func(w *worker, from, to int) {
		for i := from; i < to; i++ {
			p, own := &predictions[i], numbers[2*n*i:]
			p.Values, p.Std = own[:n:n], own[n:2*n:2*n]
			w.note(i, m.predict(ctx, v, p, queries[i]))
		}
	})
}

// Fill is PredictAll into flat slices, with no allocation per point. Points holds
// the coordinates of one query after another. Values gets the fields and outputs
// of one after another, and so does std unless it is nil. What fails is NaN.
func (m *Model) Fill(ctx context.Context, points, values, std []float64) error {
	v, err := m.snapshot()
	if err != nil {
		return err
	}
	axes := len(m.axes)
	if len(points)%axes != 0 {
		return invalid("points has %d entries, must have a multiple of the %d axes", len(points), axes)
	}
	f := filling{m, v, values, std, batch{"Fill", len(points) / axes, func(i int, _ []float64) []float64 {
		return points[i*axes : (i+1)*axes]
	}}}
	return f.run(ctx, f.pointwise)
}

// A filling is a batch whose answers go to flat slices.
type filling struct {
	*Model
	version     *version
	values, std []float64
	batch
}

func (f *filling) run(ctx context.Context, work func(ctx context.Context, w *worker, from, to int)) error {
	n := len(f.columns)
	if len(f.values) != f.count*n || f.std != nil && len(f.std) != len(f.values) {
		return invalid("values has %d entries and std %d, must have %d for each of %d points (std may be nil)", len(f.values), len(f.std), n, f.count)
	}
	return f.each(ctx, f.version, f.batch, func(w *worker, from, to int) { work(ctx, w, from, to) })
}

// pointwise answers a run of queries, each on its own.
func (f *filling) pointwise(ctx context.Context, w *worker, from, to int) {
	p, n := &w.scratch, len(f.columns)
	for i := from; i < to; i++ {
		w.note(i, f.predict(ctx, f.version, p, f.query(i, w.room)))
		for c, value := range p.Values { // faster than copy, on so few
			if f.values[i*n+c] = value; f.std != nil {
				f.std[i*n+c] = p.Std[c]
			}
		}
	}
}
