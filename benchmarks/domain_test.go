package main

import (
	"math"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/benchmarks/internal/manufactured"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func regularPolygon(round pde.Ball, sides int) (p pde.Polygon) {
	for i := range sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		p.Vertices = append(p.Vertices, []float64{round.Center[0] + round.Radius*cos, round.Center[1] + round.Radius*sin})
	}
	return p
}

// BenchmarkWithin times scattered queries on a plate whose walls have prescribed values, with
// the same round hole described in several ways.
func BenchmarkWithin(b *testing.B) {
	plate, hole := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, 1}}, pde.Ball{Center: []float64{0.3, 0.3}, Radius: 0.1}
	shape := pde.NewShape(plate, func(x []float64) float64 { return math.Hypot(x[0]-hole.Center[0], x[1]-hole.Center[1]) - hole.Radius })
	for _, c := range []struct {
		name   string
		domain pde.Domain
	}{
		{"none", plate},
		{"ball", pde.Without(plate, hole)},
		{"40-gon", pde.Without(plate, regularPolygon(hole, 40))},
		{"4000-gon", pde.Without(plate, regularPolygon(hole, 4000))},
		{"shape", pde.Without(plate, shape)},
	} {
		b.Run("hole="+c.name, func(b *testing.B) { timeWithin(b, c.domain) })
	}
}

func timeWithin(b *testing.B, domain pde.Domain) {
	p := manufactured.New(3, 1)
	sys, err := pde.Parse(p.Vars, p.Equations()...)
	must(b, err)
	sys, err = sys.Within(domain, pde.Dirichlet(pde.Walls(), "u", func(x []float64) float64 { return p.Value(0, x) }))
	must(b, err)
	inside := func(n int, seed uint64) [][]float64 {
		return slices.DeleteFunc(p.Points(n, seed), func(x []float64) bool { return !sys.Region().Contains(x) })
	}
	f := &fixture{p, b, sys, p.Samples(inside(1000, 1)), inside(256, 2)}
	m := f.warm()
	answers, err := m.PredictAll(b.Context(), f.queries)
	must(b, err)
	b.Run("Cold", func(b *testing.B) {
		for b.Loop() {
			_, err := f.model(dcbr.Local, f.samples).PredictAll(b.Context(), f.queries)
			must(b, err)
		}
	})
	b.Run("Cached", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, err := m.Predict(f.queries[i%len(f.queries)])
			must(b, err)
		}
	})
	b.Run("Hessian", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, err := answers[i%len(answers)].Hessian("u")
			must(b, err)
		}
	})
}
