package dcbr

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// FillGrid is Fill for every combination of the given coordinates, which are one
// slice an axis. The first axis varies fastest: a snapshot of axes x, y and t comes
// out in rows of x, as an image does. It is several times faster than Fill on long
// rows in rising order, and agrees with it to within rounding.
func (m *Model) FillGrid(ctx context.Context, grid [][]float64, values, std []float64) error {
	const longRow = 48 // points, from which on enough of them share a tile
	v, err := m.snapshot()
	if err != nil {
		return err
	}
	if len(grid) != len(m.axes) {
		return invalid("the grid has %d slices of coordinates, must have one for each axis of %v", len(grid), m.axes)
	}
	count := 1.0
	var varying []int
	for a, ticks := range grid {
		if count *= float64(len(ticks)); len(ticks) > 1 {
			varying = append(varying, a)
		}
	}
	f := filling{m, v, values, std, batch{"FillGrid", int(min(count, math.MaxInt/256)), func(i int, x []float64) []float64 {
		for a, ticks := range grid {
			x[a], i = ticks[i%len(ticks)], i/len(ticks)
		}
		return x
	}}}
	if m.pairwise != nil || varying == nil || len(grid[varying[0]]) < longRow || !slices.IsSorted(grid[varying[0]]) {
		return f.run(ctx, f.pointwise)
	}
	varying = append(varying, (varying[0]+1)%taylor.MaxAxes) // a lone row lies in any plane
	bounded := slices.ContainsFunc(m.bounds, func(b pde.Interval) bool { return !math.IsInf(b.Lo, -1) || !math.IsInf(b.Hi, 1) })
	r := rows{f, grid[varying[0]], varying[0], varying[1], m.region == nil && len(m.outputs) == 0 && !bounded}
	return f.run(ctx, r.spanwise)
}

// rows is a filling of a grid whose rows run along one axis and follow one another across a second.
type rows struct {
	filling
	ticks         []float64 // of a row
	along, across int
	bare          bool // there is no domain, bound or output to see to at each point
}

// A rower is what a worker needs to fill rows.
type rower struct {
	sweep tile.Sweep
	span  tile.Span
	point Prediction // whose Values and Std are windows on the results
	spare []float64  // takes the errors if the caller wants none
}

// spanwise answers a run of queries, taking together those that have the same blend.
func (r *rows) spanwise(ctx context.Context, w *worker, from, to int) {
	n := len(r.columns)
	if w.rower == nil {
		w.rower = &rower{sweep: tile.Sweep{Along: r.along, Across: r.across}, spare: make([]float64, longestRun*n)}
		w.point.schema, w.point.blend.Span = r.schema, &w.span
	}
	for from < to {
		values, std := r.values[from*n:to*n], w.spare
		if r.std != nil {
			std = r.std[from*n:]
		}
		done, err := r.answer(ctx, w, from, values, std)
		if from += done; err != nil {
			w.point.Values, w.point.Std = values[done*n:][:n], std[done*n:][:n]
			w.note(from, r.refuse(&w.point, err))
			from++
		}
	}
}

// answer fills in the queries from i on that share its blend, as far as values has room.
// It returns how many it did, and the error of the next if that is why it stopped.
func (r *rows) answer(ctx context.Context, w *worker, i int, values, std []float64) (done int, err error) {
	defer contain(&err)
	p, x, n := &w.point, r.query(i, w.room), len(r.columns)
	p.blend.Reset(x)
	w.span = tile.Span{Axis: r.along, Until: MaxMagnitude}
	v, err := r.locate(ctx, r.version, x, &p.blend)
	if err != nil {
		return 0, err
	}
	if len(p.blend.Parts()) == 0 {
		r.pointwise(ctx, w, i, i+1)
		return 1, nil
	}
	ticks := r.ticks[i%len(r.ticks):]
	count, _ := slices.BinarySearch(ticks[:min(len(ticks), len(values)/n)], w.span.Until)
	count = max(count, 1)
	w.sweep.Evaluate(&p.blend, ticks[:count], values[:count*n], std[:count*n])
	if r.bare && floats.Norm(values[:count*n], 1)+floats.Sum(std[:count*n]) < math.Inf(1) {
		return count, nil
	}
	for ; done < count; done++ {
		x[r.along], p.blend.At[r.along] = ticks[done], ticks[done]
		p.Values, p.Std = values[done*n:][:n], std[done*n:][:n]
		if r.region != nil {
			if err = r.checkPoint(x); err == nil {
				err = r.impose(p)
			}
			if err != nil {
				return done, err
			}
		}
		w.note(i+done, r.finish(v, p))
	}
	return done, nil
}
