package wildfire

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/dcbr"
)

// Ticks returns n ≥ 2 evenly spaced coordinates across the square, its edges included.
func Ticks(n int) []float64 { return floats.Span(make([]float64, n), 0, Side) }

// Snapshot returns the field on the n×n grid of [Ticks], with x varying fastest.
func (f *Fire) Snapshot(snapshot, n int) []float64 {
	var u mat.Dense
	across := interpolation(Ticks(n))
	u.Product(across, f.snapshots[snapshot], across.T())
	return u.RawMatrix().Data
}

// GridSamples returns the n×n grid of every snapshot, in order of time.
func (f *Fire) GridSamples(n int) (samples []dcbr.Sample) {
	ticks := Ticks(n)
	for k := range f.snapshots {
		for i, u := range f.Snapshot(k, n) {
			samples = append(samples, dcbr.Sample{At: []float64{ticks[i%n], ticks[i/n], Time(k)}, Values: []float64{u}})
		}
	}
	return samples
}

// RandomSamples returns n ≥ 1 fresh uniform points of every snapshot, in order of time.
func (f *Fire) RandomSamples(n int, seed uint64) (samples []dcbr.Sample) {
	random := rand.New(rand.NewPCG(seed, 0))
	xs, ys := make([]float64, n), make([]float64, n)
	for k, u := range f.snapshots {
		for i := range n {
			xs[i], ys[i] = Side*random.Float64(), Side*random.Float64()
		}
		var lines mat.Dense
		lines.Mul(interpolation(ys), u)
		across := interpolation(xs)
		for i := range n {
			value := floats.Dot(lines.RawRowView(i), across.RawRowView(i))
			samples = append(samples, dcbr.Sample{At: []float64{xs[i], ys[i], Time(k)}, Values: []float64{value}})
		}
	}
	return samples
}
