package dcbr

import (
	"cmp"
	"context"
	"maps"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/dcbr-go/dcbr/internal/parallel"
)

// longestRun is the most queries that a worker takes at a time.
const longestRun = 256

// A batch is the queries of one call.
type batch struct {
	task  string
	count int
	// query returns a point, which it may write into room.
	query func(i int, room []float64) []float64
}

// A worker is what one goroutine of a batch owns.
type worker struct {
	scratch  Prediction
	room     []float64 // for a query
	failures map[int]error
	*rower   // made by the first run of a grid
}

// note records the outcome of a query.
func (w *worker) note(i int, err error) {
	if err != nil {
		w.failures[i] = err
	}
}

// each calls work for runs of queries that together are the batch, and gathers the failures.
func (m *Model) each(ctx context.Context, v *version, b batch, work func(w *worker, from, to int)) error {
	workers := parallel.Limit(m.options.Workers).Workers(b.count)
	run := min(b.count/(64*workers)+1, longestRun)
	queue := newStripes((b.count+run-1)/run, workers)
	failures := make([]map[int]error, workers)
	progress := tally{model: m, batch: b}

	group, stop := errgroup.WithContext(ctx)
	for id := range workers {
		group.Go(func() error {
			if workers > 1 && m.pairwise == nil {
				m.scout(stop, v, b, id)
			}
			w := &worker{scratch: Prediction{Values: padded(len(m.columns)), Std: padded(len(m.columns))}, room: padded(len(m.axes)), failures: map[int]error{}}
			failures[id] = w.failures
			for k := queue.take(id); k >= 0 && stop.Err() == nil; k = queue.take(id) {
				end := min((k+1)*run, b.count)
				work(w, k*run, end)
				if err := progress.add(end - k*run); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	failed := &BatchError{Errors: failures[0], Total: b.count}
	for _, more := range failures[1:] {
		maps.Copy(failed.Errors, more)
	}
	if err := m.report(Progress{b.task, b.count, b.count}); err != nil || len(failed.Errors) == 0 {
		return err
	}
	return failed
}

// A tally counts the queries of a batch that are done.
type tally struct {
	model *Model
	batch
	done      atomic.Int64
	reporting sync.Mutex
	reported  int
}

// add counts some more, and tells Progress of a rising count short of the end. Any worker may,
// since one can be held up for the whole batch, but none waits for another's report.
func (t *tally) add(queries int) error {
	now := int(t.done.Add(int64(queries)))
	if now == t.count || !t.reporting.TryLock() {
		return nil
	}
	defer t.reporting.Unlock()
	if now < t.reported {
		return nil
	}
	t.reported = now
	return t.model.report(Progress{t.task, now, t.count})
}

// padded returns a slice that shares no cache line with another worker's.
func padded(n int) []float64 {
	const line = 16
	return make([]float64, n+2*line)[line:][:n]
}

// scout solves the tiles of some queries from all over a batch, passing over those that
// another worker has in hand. Where a batch needs only a few tiles, the workers would
// otherwise queue for the same one.
func (m *Model) scout(ctx context.Context, v *version, b batch, worker int) {
	const visits, spacing = 256, 16 // at most, and the fewest queries to a visit
	var p Prediction
	p.blend.Scouting = true
	room := make([]float64, len(m.axes))
	for k := 0; k < min(visits, b.count/spacing) && ctx.Err() == nil; k++ {
		_, place := math.Modf(float64(worker*visits+k) * math.Phi)
		_ = m.predict(ctx, v, &p, b.query(int(place*float64(b.count)), room)) // its own turn will tell
	}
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
