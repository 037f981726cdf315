package local

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// unresolved reports whether, in most probes, some column's data vary and yet hardly predict
// each other. A front or a quiet tail does that only in a few.
func (f *Frame) unresolved(priors []*prior) bool {
	const hardly, quiet = 0.15, 0.02 // shares of their standard deviation, and of the spread
	count := 0
	for _, p := range priors {
		for c, column := range p.columns {
			if variance := column.trend.variance; len(column.data) >= 8*p.axes && column.miss > square(hardly)*variance && variance > square(quiet*f.Columns[c].Spread) {
				count++
				break
			}
		}
	}
	return 3*count > 2*len(priors)
}

// inform finds the lengths and the noise with the help of the equations. With two or three
// samples to a wave, the data alone give lengths that are too short, or look like mere noise.
// The frame changes only if leave-one-out clearly gains.
func (f *Frame) inform(v *View, centres []tile.Point) {
	const loud, supposed = 0.05, 0.01 // noise, as shares of the spread
	s := search{v, centres[:min(len(centres), v.soundings)]}
	start, noise := f.clone(), 0.0
	start.sparse, start.noisy = true, false
	for c, scale := range f.Columns {
		noise = max(noise, max(scale.Noise, scale.aliased)/scale.Spread)
		start.Columns[c].Noise, start.Columns[c].aliased = supposed*scale.Spread, 0
	}
	var alone, best trial
	switch {
	case noise > loud: // then the lengths may mean nothing
		start.Lengths = f.balancedLengths(v)
		if alone, best = s.try(*f), s.try(start); !(best.loss < alone.loss-clearGain) {
			return
		}
		best = s.stretch(best, 1/math.Sqrt2)
	case noise == 0: // then no shorter lengths are tried: where those help, each tile finds its own
		alone, best = s.try(*f), s.try(start)
	default:
		return
	}
	best = s.stretch(s.settleNoise(s.stretch(best, math.Sqrt2)), math.Sqrt2)
	if best.judgeNoise(); best.loss < alone.loss-clearGain && (best.Lengths != f.Lengths || best.noisy != f.noisy) {
		*f = best.Frame
		f.complete(v)
	}
}

// balancedLengths returns lengths at which the equations' terms along every axis are about as
// large, and a cube of which holds a sample or two.
func (f Frame) balancedLengths(v *View) tile.Point {
	const rounds, samples = 12, 1.5
	bounds := v.samples.Bounds()
	for range rounds {
		next, cubes := f.Lengths, 1.0
		for a := range v.axes {
			if implied := f.impliedLength(v, a); implied > 0 {
				next[a] = math.Pow(f.Lengths[a], 2.0/3) * math.Cbrt(min(implied, max(bounds.Width(a), f.Lengths[a])))
			}
			cubes *= max(bounds.Width(a)/next[a], 1)
		}
		for a := range v.axes {
			f.Lengths[a] = next[a] * math.Pow(cubes*samples/float64(v.samples.Len()), 1/float64(v.axes))
		}
	}
	return f.Lengths
}
