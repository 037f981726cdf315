package main

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/benchmarks/internal/manufactured"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// A size is one manufactured problem to time a call on.
type size struct {
	axes, fields, samples int
	plugIn                bool
}

// shapes has every count of axes and fields, in text and in Go, with enough
// samples to resolve the solution.
func shapes() (sizes []size) {
	for axes, samples := range enoughSamples {
		for _, fields := range []int{1, 3} {
			sizes = append(sizes, size{axes + 1, fields, samples, false}, size{axes + 1, fields, samples, true})
		}
	}
	return sizes
}

// inText is the shapes for a call that evaluates no equation.
func inText() []size { return slices.DeleteFunc(shapes(), func(s size) bool { return s.plugIn }) }

// growing adds the other counts of samples on three axes.
func growing(sizes []size) []size {
	for _, samples := range []int{100, 1000, 100_000, 1_000_000} {
		sizes = append(sizes, size{3, 1, samples, false})
	}
	return sizes
}

type fixture struct {
	*manufactured.Problem
	b       *testing.B
	system  *pde.System
	samples []dcbr.Sample
	queries [][]float64
}

func forEach(b *testing.B, sizes []size, benchmark func(*testing.B, *fixture)) {
	for _, s := range sizes {
		form := map[bool]string{false: "text", true: "go"}[s.plugIn]
		b.Run(fmt.Sprintf("axes=%d/fields=%d/samples=%d/form=%s", s.axes, s.fields, s.samples, form), func(b *testing.B) {
			p := manufactured.New(s.axes, s.fields)
			sys, err := pde.Parse(p.Vars, p.Equations()...)
			if s.plugIn {
				sys, err = pde.NewSystem(p.Vars, p.Constraints()...)
			}
			must(b, err)
			benchmark(b, &fixture{p, b, sys, p.Samples(p.Points(s.samples, 1)), p.Points(64, 2)})
		})
	}
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func (f *fixture) model(method dcbr.Method, samples []dcbr.Sample) *dcbr.Model {
	m, err := dcbr.New(f.system, dcbr.Options{Method: method})
	must(f.b, err)
	must(f.b, m.Add(samples...))
	return m
}

// warm returns a model that has answered the queries.
func (f *fixture) warm() *dcbr.Model {
	m := f.model(dcbr.Local, f.samples)
	_, err := m.PredictAll(f.b.Context(), f.queries)
	must(f.b, err)
	return m
}

// untimed makes a fresh model in the middle of a loop.
func (f *fixture) untimed() *dcbr.Model {
	f.b.StopTimer()
	defer f.b.StartTimer()
	return f.model(dcbr.Local, f.samples)
}

// slice returns the queries of a slice of the cube, along one or two axes.
func (f *fixture) slice(side int) *casefile.Case {
	c := &casefile.Case{Spec: casefile.Spec{Axes: f.Axes}}
	askSlice(c, side, 0.4)
	return c
}

// reportDigits puts the count of correct digits beside the time, since a wrong answer can be quick.
func (f *fixture) reportDigits(m *dcbr.Model, queries [][]float64) {
	predictions, err := m.PredictAll(f.b.Context(), queries)
	must(f.b, err)
	var values, truth []float64
	for i, s := range f.Samples(queries) {
		values, truth = append(values, predictions[i].Values...), append(truth, s.Values...)
	}
	f.b.ReportMetric(-math.Log10(scoreOf(values, nil, truth, 0).error), "digits")
}

func (f *fixture) reportEach(count int, unit string) {
	f.b.ReportMetric(float64(f.b.Elapsed())/float64(f.b.N*count), "ns/"+unit)
}
