package dcbr

import (
	"context"
	"math"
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
	return predictions, m.each(ctx, v, all, func(_ *Prediction, i int, x []float64) error {
		p, own := &predictions[i], numbers[2*n*i:]
		p.Values, p.Std = own[:n:n], own[n:2*n:2*n]
		return m.predict(ctx, v, p, x)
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
	return m.fill(ctx, v, values, std, batch{"Fill", len(points) / axes, func(i int, _ []float64) []float64 {
		return points[i*axes : (i+1)*axes]
	}})
}

// FillGrid is Fill for every combination of the given coordinates, which are one
// slice an axis. The first axis varies fastest: a snapshot of axes x, y and t comes
// out in rows of x, as an image does.
func (m *Model) FillGrid(ctx context.Context, grid [][]float64, values, std []float64) error {
	v, err := m.snapshot()
	if err != nil {
		return err
	}
	if len(grid) != len(m.axes) {
		return invalid("the grid has %d slices of coordinates, must have one for each axis of %v", len(grid), m.axes)
	}
	count := 1.0
	for _, ticks := range grid {
		count *= float64(len(ticks))
	}
	return m.fill(ctx, v, values, std, batch{"FillGrid", int(min(count, math.MaxInt/256)), func(i int, x []float64) []float64 {
		for a, ticks := range grid {
			x[a], i = ticks[i%len(ticks)], i/len(ticks)
		}
		return x
	}})
}

func (m *Model) fill(ctx context.Context, v *version, values, std []float64, b batch) error {
	n := len(m.columns)
	if len(values) != b.count*n || std != nil && len(std) != len(values) {
		return invalid("values has %d entries and std %d, must have %d for each of %d points (std may be nil)", len(values), len(std), n, b.count)
	}
	return m.each(ctx, v, b, func(p *Prediction, i int, x []float64) error {
		err := m.predict(ctx, v, p, x)
		for c, value := range p.Values { // faster than copy, on so few
			if values[i*n+c] = value; std != nil {
				std[i*n+c] = p.Std[c]
			}
		}
		return err
	})
}
