package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr"
)

// The town is a square, in km. Time is in hours.
const (
	side        = 10.0
	diffusivity = 0.05
	interval    = 0.25 // between reports
)

// A host stands for the outside world: the real air, the sensors in it, and the
// weather model that supplies the wind.
type host struct {
	random  *rand.Rand
	sensors []sensor
}

type sensor struct {
	name      string
	x, y, std float64
}

// newHost scatters sensors, of which every fifth is precise.
func newHost(count int) *host {
	h := &host{random: rand.New(rand.NewPCG(1, 0))}
	for i := range count {
		s := sensor{fmt.Sprint("sensor-", i), side * h.random.Float64(), side * h.random.Float64(), 1}
		if i%5 == 0 {
			s.std = 0.1
		}
		h.sensors = append(h.sensors, s)
	}
	return h
}

// report returns a reading from each sensor.
func (h *host) report(t float64) (samples []dcbr.Sample) {
	for _, s := range h.sensors {
		reading := concentration(s.x, s.y, t) + s.std*h.random.NormFloat64()
		samples = append(samples, dcbr.Sample{At: []float64{s.x, s.y, t}, Values: []float64{reading}, Std: []float64{s.std}, Source: s.name})
	}
	return samples
}

func (h *host) retire(name string) {
	h.sensors = slices.DeleteFunc(h.sensors, func(s sensor) bool { return s.name == name })
}

// wind is the same all over town. It blows east, and veers to and fro.
func wind(t float64) [2]float64 { return [2]float64{1, 0.6 * math.Cos(0.8*t)} }

// concentration is the exact field, in µg/m³: three puffs that drift and spread.
func concentration(x, y, t float64) float64 {
	x, y = x-t, y-0.75*math.Sin(0.8*t) // the integral of the wind
	c := 10.0
	for _, puff := range []struct{ x, y, variance, mass float64 }{{3, 5.5, 1.2, 70}, {0, 3, 1.5, 60}, {-2, 7, 1.4, 80}} {
		r, variance := math.Hypot(x-puff.x, y-puff.y), puff.variance+2*diffusivity*t
		c += puff.mass / variance * math.Exp(-r*r/(2*variance))
	}
	return c
}
