package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// Offsets are sought between these shares of a column's spread. Larger ones are more
// likely a fault of the equations.
const leastOffset, mostOffset = 4e-4, 0.1

// findOffsets asks whether the sensors have fixed offsets, and reports whether it found any.
// To the data alone those look like part of the field, so it takes the equations to tell.
func (f *Frame) findOffsets(v *View, centres []tile.Point) (found bool) {
	const (
		probes   = 4
		supposed = 0.02 // share of the spread; the estimates hardly depend on it
		hint     = 4    // gain in cost, from a first probe, that calls for a closer look
	)
	if !v.mayHaveOffsets(f, centres) {
		return false
	}
	trial := f.clone()
	trial.noisy = true
	for c := range trial.Columns {
		trial.Columns[c].Offset = supposed * f.Columns[c].Spread
	}
	hinted := false
	for c, d := range v.bareGrove(&trial).discrepanciesAt(centres[0]) {
		if fit := f.Columns[c].fitOffsets([]discrepancy{d}, 0); fit.gain > hint {
			trial.Columns[c].Offset, hinted = fit.best, true
		}
	}
	if !hinted {
		return false
	}
	// Offsets that were taken for the field have shrunk the lengths to the sensors' spacing.
	trial.settle(v, centres)
	g, all := v.bareGrove(&trial), make([][]discrepancy, v.columns)
	for _, centre := range centres[:min(len(centres), probes)] {
		for c, d := range g.discrepanciesAt(centre) {
			all[c] = append(all[c], d)
		}
	}
	for c, list := range all {
		found = f.Columns[c].blame(list) || found
	}
	return found
}

// mayHaveOffsets reports whether a sample near some centre names its source, or is one of many
// noisy ones at its place. Exact ones on a grid come from a simulation, which has no offsets.
func (v *View) mayHaveOffsets(f *Frame, centres []tile.Point) bool {
	lengths, bounds := f.Lengths[:v.axes], v.samples.Bounds()
	if !v.admitsSensors() || bounds.Width(v.time) == 0 || slices.Contains(lengths, 0) {
		return false
	}
	noisy := slices.ContainsFunc(f.Columns, func(s ColumnScale) bool { return s.Noise > 0 || s.stated > 0 })
	return slices.ContainsFunc(centres, func(x tile.Point) bool {
		r := v.samples.Nearest(nil, x[:v.axes], lengths, 1, nil)[0]
		return r.Source != "" || noisy && v.isOftenRead(r.At)
	})
}

// Bias returns the standard error that the sensors' offsets and rounding leave in a fit that ignores them.
func (s *ColumnScale) Bias() float64 { return s.Offset/2 + s.suspected + s.Rounding }

// blame decides what a column's discrepancies are due to, and reports whether it is offsets.
// A steady source that the equations lack shifts the readings too, but those of neighbours
// alike. Where the sensors are too few to tell which it is, only the standard errors grow.
func (s *ColumnScale) blame(list []discrepancy) bool {
	const (
		significant, convincing = 12, 8 // differences of cost
		explained               = 3     // strain
		few                     = 10    // sensors, of which none can be spared
	)
	var strains []float64
	var trimmed []discrepancy
	for _, d := range list {
		strains, trimmed = append(strains, d.strain), append(trimmed, d.trimmed())
	}
	plain := s.fitOffsets(list, 0)
	if !(plain.gain > significant) || median(strains) > explained {
		return false
	}
	smooth := ladder(leastOffset*s.Spread, s.Spread/2, 2)
	whole, rest := s.fitOffsets(list, smooth...), s.fitOffsets(trimmed, smooth...)
	if whole.best > mostOffset*s.Spread || plain.cost-whole.cost > significant {
		return false
	}
	if rest.gain > convincing {
		s.Offset = min(whole.best, rest.largest)
		return true
	}
	s.suspected = whole.largest
	for i, d := range list {
		if len(d.shifts) > few {
			d = trimmed[i]
		}
		s.suspected = min(s.suspected, s.fitOffsets([]discrepancy{d}, 0).best)
	}
	s.suspected -= leastOffset * s.Spread
	return false
}

// An offsetFit is the standard deviation of the offsets that best explains some discrepancies.
type offsetFit struct {
	best, largest float64 // the second is the most that is plausible
	cost, gain    float64 // at the best, and how much less that is than with none
}

// fitOffsets allows for a smooth part of any of the given sizes.
func (s *ColumnScale) fitOffsets(list []discrepancy, smooth ...float64) offsetFit {
	const plausible = 2 // difference of cost
	sizes := ladder(leastOffset*s.Spread, 2*mostOffset*s.Spread, math.Sqrt2)
	costs := slices.Repeat([]float64{inf}, len(sizes))
	for i, own := range sizes {
		for _, size := range smooth {
			sum := 0.0
			for _, d := range list {
				sum += d.cost(own, size)
			}
			costs[i] = min(costs[i], sum)
		}
	}
	best := floats.MinIdx(costs)
	largest := best
	for largest+1 < len(costs) && costs[largest+1] < costs[best]+plausible {
		largest++
	}
	return offsetFit{sizes[best], sizes[largest], costs[best], costs[0] - costs[best]}
}

// ladder returns a geometric sequence that stays below an end.
func ladder(first, end, ratio float64) (rungs []float64) {
	for v := first; v < end; v *= ratio {
		rungs = append(rungs, v)
	}
	return rungs
}
