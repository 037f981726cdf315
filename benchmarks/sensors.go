package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/benchmarks/internal/manufactured"
)

// sensors times a few fixed sensors that are read ever more often, so that every tile has
// most of the samples around it.
func (b *bench) sensors(most float64) error {
	b.table("Readings", "Exact: time, error", "Noisy", "Noisy, one in 300 wild")
	for n := 10_000; float64(n) <= min(most, 1e6); n *= 10 {
		cells := []string{scientific(float64(n))}
		for _, faults := range []struct{ noise, wild float64 }{{}, {0.03, 0}, {0.03, 1.0 / 300}} {
			c := sensorCase(n, faults.noise, faults.wild)
			a, err := local(c)
			if err != nil {
				return err
			}
			cells = append(cells, fmt.Sprintf("%s, %s", each(a.setup+a.querying, 1), errorOf(a, c)))
		}
		b.row(cells...)
	}
	return nil
}

// sensorCase has so many readings of the manufactured problem on three axes, with noise of
// some standard deviation, and a share of them wild.
func sensorCase(readings int, noise, wild float64) *casefile.Case {
	const sensors, queries = 100, 200
	p, random := manufactured.New(3, 1), rand.New(rand.NewPCG(4, 0))
	places, points := p.Points(sensors, 1), make([][]float64, readings)
	for i := range points {
		points[i] = slices.Clone(places[i%sensors])
		points[i][2] = float64(i/sensors) / float64(readings/sensors-1)
	}
	samples := p.Samples(points)
	for _, s := range samples {
		if s.Values[0] += noise * random.NormFloat64(); random.Float64() < wild {
			s.Values[0] = 20 + 80*random.Float64()
		}
	}
	return asking(casefile.Case{Name: "sensors", Spec: specOf(p), Samples: samples}, p.Samples(p.Points(queries, 2)))
}
