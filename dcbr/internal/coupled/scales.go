package coupled

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/taylor"
)

// leastScale keeps squares from underflowing where all that drives a field is the far tail of a pulse.
const leastScale = 1e-100

// guessScales gives each field that the samples say too little about the scale
// at which it balances the other terms of the rows that it appears in. All
// series must be zero.
func (s *solve) guessScales() error {
	known := make([]bool, s.fields)
	for f := range known {
		if known[f] = s.columns[f].measured; !known[f] {
			s.columns[f].scale = 1
		}
	}
	for slices.Contains(known, false) {
		if _, err := s.measure(); err != nil {
			return err
		}
		balance := make([]float64, s.fields)
		for _, p := range s.patches {
			for _, r := range p.rows {
				r.balance(known, balance)
			}
		}
		if floats.Max(balance) < leastScale {
			break
		}
		for f, scale := range balance {
			if scale >= leastScale {
				s.columns[f].scale, known[f] = scale, true
			}
		}
	}
	return nil
}

// balance raises the scale of each field that is not yet known to the one at
// which it matches the misfit and the known fields in these rows.
func (r *rowSet) balance(known []bool, scales []float64) {
	drive, own := floats.Norm(r.misfit, math.Inf(1)), make([]float64, len(known))
	for k, slot := range r.law.Slots {
		switch {
		case slot.Field < 0:
		case known[slot.Field]:
			drive += r.sensitivity(k)
		default:
			own[slot.Field] += r.sensitivity(k)
		}
	}
	for f, sensitivity := range own {
		if sensitivity > 0 {
			scales[f] = max(scales[f], drive/sensitivity)
		}
	}
}

// rescale sets the scale of each field that the samples say too little about to
// the spread of its solution. It returns the largest factor of change.
func (s *solve) rescale() float64 {
	// A field that turns out to be constant keeps a scale that rounding cannot fill.
	const steepestFall = 1e-3
	// Nor may it fade from every equation, or it would seem to be free.
	const faintest = 0.1
	change := 1.0
	for f := range s.fields {
		if s.columns[f].measured || s.rounds > 1 {
			continue
		}
		square := 0.0
		for _, p := range s.patches {
			square += s.share(p.cell) * s.meanSquare(p, f)
		}
		factor := max(math.Sqrt(square), steepestFall)
		if s.before != nil {
			// A field that dies away is not chased down to the errors that it inherits.
			factor = max(factor, s.before.columns[f].scale/s.columns[f].scale)
		}
		factor = max(factor, min(faintest/s.prominence(f), 1))
		s.columns[f].scale *= factor
		for _, p := range s.patches {
			floats.Scale(1/factor, s.field(p.series, f))
		}
		change = max(change, factor, 1/factor)
	}
	return change
}

// meanSquare returns that of a field's series over a patch. Beyond a wall, a series may be of any size.
func (s *solve) meanSquare(p *patch, field int) (sum float64) {
	if !p.cell.cut {
		for j, c := range s.field(p.series, field) {
			sum += c * c * s.meanSquares[j]
		}
		return sum
	}
	t := s.bareTile(p, p.series)
	for _, x := range p.nodes.at {
		sum += square(t.Derivative(&x, field, taylor.Index{})) / float64(len(p.nodes.at))
	}
	return sum
}

// prominence returns the greatest share that a field has in the magnitude of any equation.
func (s *solve) prominence(field int) (greatest float64) {
	for _, p := range s.patches {
		for _, r := range p.rows[:len(s.equations)] {
			own := 0.0
			for k, slot := range r.law.Slots {
				if slot.Field == field {
					own += s.termSize(r, k)
				}
			}
			if own > 0 {
				greatest = max(greatest, own/r.magnitude)
			}
		}
	}
	return greatest
}
