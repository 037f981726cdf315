package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/wildfire"
)

const (
	// errorFloor is the ε of the paper's measure (12).
	errorFloor = 1e-6
	// pictured is the snapshot that the paper's figures 2 and 5 show.
	pictured = 25
)

// starts are the snapshots from which forecasts set out.
var starts = []int{10, 20, 30, 40}

var fireSpec = casefile.Spec{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}, Equations: []string{wildfire.Equation}}

// A layout is one of the paper's data sets, and the figures that it appears in.
type layout struct {
	name, title            string
	sample                 func(*wildfire.Fire) []dcbr.Sample
	maps, errors, forecast int // the numbers of the figures, or 0
}

var layouts = []layout{
	{"grid10", "10×10 grid", func(f *wildfire.Fire) []dcbr.Sample { return f.GridSamples(10) }, 2, 3, 0},
	{"grid20", "20×20 grid", func(f *wildfire.Fire) []dcbr.Sample { return f.GridSamples(20) }, 0, 3, 4},
	{"rand100", "100 random", func(f *wildfire.Fire) []dcbr.Sample { return f.RandomSamples(100, 1) }, 5, 6, 0},
	{"rand500", "500 random", func(f *wildfire.Fire) []dcbr.Sample { return f.RandomSamples(500, 2) }, 0, 6, 7},
}

// A study is the paper's case study under way.
type study struct {
	*bench
	fire        *wildfire.Fire
	side, every int
	figures     figures
}

// A series is what one method made of a run of snapshots.
type series struct {
	method          string
	setup, querying time.Duration
	side, queries   int
	times, errors   []float64 // one a snapshot
	shown           []float64 // the pictured snapshot
}

// study reproduces section 4 of the paper.
func (b *bench) study(only string, side, every int, folder string) error {
	chosen, err := selected(layouts, func(l layout) string { return l.name }, only)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	s := &study{bench: b, fire: wildfire.Simulate(), side: side, every: every, figures: figures{}}
	s.drawEvolution()
	b.table("Samples an instant", "Method", "Mean error", "Worst error", "Setup", "A query")
	for _, l := range chosen {
		s.interpolate(l)
	}
	if chosen = slices.DeleteFunc(slices.Clone(chosen), func(l layout) bool { return l.forecast == 0 }); len(chosen) > 0 {
		headings := []string{"Samples an instant", "Method"}
		for _, start := range starts {
			headings = append(headings, fmt.Sprintf("From t = %g: next, last", wildfire.Time(start)))
		}
		b.table(headings...)
	}
	for _, l := range chosen {
		s.forecast(l)
	}
	return s.figures.save(folder)
}

func (s *study) interpolate(l layout) {
	samples := l.sample(s.fire)
	var all []series
	for _, m := range s.methods {
		r := s.predict(m, l.name, samples, 0)
		s.row(l.title, m.name, scientific(stat.Mean(r.errors, nil)), scientific(slices.Max(r.errors)),
			each(r.setup, 1), each(r.querying, r.queries))
		all = append(all, r)
	}
	s.drawInterpolation(l, samples, all)
}

func (s *study) forecast(l layout) {
	samples := l.sample(s.fire)
	var all [][]series
	for _, m := range s.methods {
		var runs []series
		cells := []string{l.title, m.name}
		for _, start := range starts {
			past := samples[:len(samples)/(wildfire.Last+1)*(start+1)]
			r := s.predict(m, fmt.Sprintf("%s from t = %g", l.name, wildfire.Time(start)), past, start)
			runs, cells = append(runs, r), append(cells, scientific(r.errors[0])+", "+scientific(r.errors[len(r.errors)-1]))
		}
		s.row(cells...)
		all = append(all, runs)
	}
	s.drawForecasts(l, all)
}

// predict has one method answer the scored snapshots after a given one. A snapshot
// that it answers only in part has no error.
func (s *study) predict(m method, name string, samples []dcbr.Sample, after int) series {
	r, c := series{method: m.name, side: min(s.side, m.side)}, &casefile.Case{Name: name, Spec: fireSpec, Samples: samples}
	var snapshots []int
	for k := after + 1; k <= wildfire.Last; k++ {
		if k%s.every == 0 {
			snapshots = append(snapshots, k)
		}
	}
	askSnapshots(c, s.fire, r.side, snapshots...)
	a, size := m.attempt(c), r.side*r.side
	r.setup, r.querying, r.queries = a.setup, a.querying, c.Len()
	for i, k := range snapshots {
		values := a.values[i*size:][:size]
		result := scoreOf(values, nil, c.Truth[i*size:][:size], errorFloor)
		if result.missing > 0 {
			result.error = math.NaN()
		}
		r.times, r.errors = append(r.times, wildfire.Time(k)), append(r.errors, result.error)
		if k == pictured {
			r.shown = slices.Clone(values)
		}
	}
	return r
}

// askSnapshots makes the grids of some snapshots the queries of a case.
func askSnapshots(c *casefile.Case, fire *wildfire.Fire, side int, snapshots ...int) {
	var times []float64
	for _, k := range snapshots {
		times, c.Truth = append(times, wildfire.Time(k)), append(c.Truth, fire.Snapshot(k, side)...)
	}
	c.AskGrid(wildfire.Ticks(side), wildfire.Ticks(side), times)
}
