package dcbr

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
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
	return predictions, m.each(ctx, "PredictAll", len(queries), func(_ *Prediction, i int) error {
		p, own := &predictions[i], numbers[2*n*i:]
		p.Values, p.Std = own[:n:n], own[n:2*n:2*n]
		return m.predict(ctx, v, p, queries[i])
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
	return m.fill(ctx, v, "Fill", len(points)/axes, values, std, func(i int) (x tile.Point) {
		copy(x[:], points[i*axes:(i+1)*axes])
		return x
	})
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
	return m.fill(ctx, v, "FillGrid", int(min(count, math.MaxInt/256)), values, std, func(i int) (x tile.Point) {
		for a, ticks := range grid {
			x[a], i = ticks[i%len(ticks)], i/len(ticks)
		}
		return x
	})
}

func (m *Model) fill(ctx context.Context, v *version, task string, count int, values, std []float64, at func(i int) tile.Point) error {
	n := len(m.columns)
	if len(values) != count*n || std != nil && len(std) != len(values) {
		return invalid("values has %d entries and std %d, must have %d for each of %d points (std may be nil)", len(values), len(std), n, count)
	}
	return m.each(ctx, task, count, func(p *Prediction, i int) error {
		x := at(i)
		err := m.predict(ctx, v, p, x[:len(m.axes)])
		copy(values[i*n:], p.Values)
		if std != nil {
			copy(std[i*n:], p.Std)
		}
		return err
	})
}

// each calls work for every index below count, with a Prediction that its goroutine
// may use as scratch, and gathers the failures.
func (m *Model) each(ctx context.Context, task string, count int, work func(scratch *Prediction, i int) error) error {
	const longestRun = 256
	workers := max(min(cmp.Or(m.options.Workers, math.MaxInt), runtime.GOMAXPROCS(0), count), 1)
	run := min(count/(64*workers)+1, longestRun)
	queue := newStripes((count+run-1)/run, workers)
	failed := &BatchError{Errors: map[int]error{}, Total: count}
	var failing sync.Mutex
	var done atomic.Int64

	group, stop := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			var scratch Prediction
			for k := queue.take(worker); k >= 0 && stop.Err() == nil; k = queue.take(worker) {
				end := min((k+1)*run, count)
				for i := k * run; i < end; i++ {
					if err := work(&scratch, i); err != nil {
						failing.Lock()
						failed.Errors[i] = err
						failing.Unlock()
					}
				}
				// One worker reports, so that the counts only rise.
				if now := int(done.Add(int64(end - k*run))); worker == 0 && now < count {
					if err := m.report(Progress{task, now, count}); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	if err := m.report(Progress{task, count, count}); err != nil || len(failed.Errors) == 0 {
		return err
	}
	return failed
}

// stripes deals out work so that neighbouring queries, which share tiles, go to the
// same worker, and workers seldom wait for a tile that another is solving.
type stripes struct {
	mutex  sync.Mutex
	ranges [][2]int
}

func newStripes(count, workers int) *stripes {
	s := &stripes{ranges: make([][2]int, workers)}
	for w := range s.ranges {
		s.ranges[w] = [2]int{w * count / workers, (w + 1) * count / workers}
	}
	return s
}

// take returns the first item of a worker's stripe, or else the last of another's,
// or -1 when none is left.
func (s *stripes) take(worker int) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for k := range s.ranges {
		r := &s.ranges[(worker+k)%len(s.ranges)]
		switch {
		case r[0] == r[1]:
		case k == 0:
			r[0]++
			return r[0] - 1
		default:
			r[1]--
			return r[1]
		}
	}
	return -1
}
