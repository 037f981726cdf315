package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/benchmarks/internal/manufactured"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/wildfire"
)

// An input is some samples to race on. It has two sets of queries: a snapshot of so
// many points a side, and points all over the region in random order.
type input struct {
	name  string
	cases func(side int) (snapshot, scattered *casefile.Case)
}

// enoughSamples resolve a manufactured solution, by its number of axes.
var enoughSamples = []int{100, 1000, 10_000, 10_000}

func inputs() []input {
	list := []input{{"fire", fireCases}}
	for a, samples := range enoughSamples {
		list = append(list, waves(a+1, 1, samples), waves(a+1, 3, samples))
	}
	return append(list, waves(3, 1, 100), waves(3, 1, 1000), waves(3, 1, 100_000))
}

// fireCases has the study's 100 random samples an instant.
func fireCases(side int) (snapshot, scattered *casefile.Case) {
	fire := wildfire.Simulate()
	base := casefile.Case{Name: "fire", Spec: fireSpec, Samples: fire.RandomSamples(100, 1)}
	points := fire.RandomSamples(40, 3)
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	snapshot = new(base)
	askSnapshots(snapshot, fire, side, pictured)
	return snapshot, asking(base, points)
}

// waves is a manufactured problem. Its snapshot is the middle slice along the first
// two axes, or as many points on the only one.
func waves(axes, fields, samples int) input {
	name := fmt.Sprintf("axes=%d fields=%d samples=%d", axes, fields, samples)
	return input{name, func(side int) (snapshot, scattered *casefile.Case) {
		p := manufactured.New(axes, fields)
		base := casefile.Case{Name: name, Spec: specOf(p), Samples: p.Samples(p.Points(samples, 1))}
		if axes == 1 {
			side *= side
		}
		snapshot = new(base)
		askSlice(snapshot, side, 0.5)
		for _, s := range p.Samples(slices.Collect(slices.Chunk(snapshot.Queries, axes))) {
			snapshot.Truth = append(snapshot.Truth, s.Values...)
		}
		return snapshot, asking(base, p.Samples(p.Points(2040, 2)))
	}}
}

func specOf(p *manufactured.Problem) casefile.Spec {
	return casefile.Spec{Axes: p.Axes, Time: p.Time, Fields: p.Fields, Equations: p.Equations()}
}

// askSlice makes the queries of a case a grid across the first two axes of the unit cube,
// at a coordinate on the others.
func askSlice(c *casefile.Case, side int, at float64) {
	ticks := floats.Span(make([]float64, side), 0.5/float64(side), 1-0.5/float64(side))
	grid := slices.Repeat([][]float64{{at}}, len(c.Axes))
	copy(grid, [][]float64{ticks, ticks})
	c.AskGrid(grid...)
}

// asking returns a case with the given queries and their answers.
func asking(c casefile.Case, points []dcbr.Sample) *casefile.Case {
	for _, p := range points {
		c.Queries, c.Truth = append(c.Queries, p.At...), append(c.Truth, p.Values...)
	}
	return &c
}
