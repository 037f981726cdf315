package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// setUnits scales a face's normal derivatives by the narrower of its patches, whose rows must have been measured.
func (s *solve) setUnits(f *face) {
	const wavenumber = 1.5 // relative to that of the equations: derivatives are largest at a tile's faces
	narrower := math.Inf(1)
	for _, side := range f.sides {
		c := side.patch.cell
		narrower = min(narrower, c.span.Width(f.axis)*min(s.stretch(c, f.axis), side.patch.leverage))
	}
	for _, side := range f.sides {
		unit := narrower / side.patch.cell.span.Width(f.axis) / (wavenumber * s.wavenumber)
		for order := range side.units {
			side.units[order] = math.Pow(unit, float64(order))
		}
	}
}

// measureJumps sets the jumps of a face for the series that seriesOf returns,
// and returns the sum of their squares.
func (s *solve) measureJumps(f *face, seriesOf func(*patch) []float64) float64 {
	low, high, sum := &f.sides[0], &f.sides[1], 0.0
	for field, jumps := range f.jumps {
		below, above := s.field(seriesOf(low.patch), field), s.field(seriesOf(high.patch), field)
		row := 0
		for order := range s.continuity(field, f.axis) {
			for r := range low.traces[order].Rows {
				jumps[row] = low.units[order]*kernel.Dot(below, low.traces[order].Row(r)) -
					high.units[order]*kernel.Dot(above, high.traces[order].Row(r))
				row++
			}
		}
		sum += kernel.Dot(jumps, jumps)
	}
	return sum
}

// weight returns the weight of a jump.
func (f *face) weight() float64 {
	return math.Sqrt2 / math.Hypot(f.sides[0].patch.level, f.sides[1].patch.level)
}

// emitFace adds the rows of one field on a face, whose own unknowns are in the
// given group. Those start midway between the sides, so each side misses them
// by half the jump, and weighs twice as much in squares.
func (s *solve) emitFace(f *face, field, group int) {
	weight, rows := math.Sqrt2*f.weight(), &s.problem.Residuals
	for k, side := range f.sides {
		own, row, half := s.group(side.patch, field), 0, weight*(float64(k)-0.5)
		for order, t := range side.traces[:s.continuity(field, f.axis)] {
			factor := weight * side.units[order]
			if t.nonzeros == nil {
				block := rows.AddBlock(t.Rows, own, group)
				for r := range t.Rows {
					kernel.Axpy(factor, t.Row(r), block.Row(r))
					block.Row(r)[t.Cols+row], block.RHS[r] = -weight, half*f.jumps[field][row]
					row++
				}
				continue
			}
			for r, nonzeros := range t.nonzeros {
				s.rowColumns, s.rowValues = s.rowColumns[:0], s.rowValues[:0]
				for _, c := range nonzeros {
					s.rowColumns, s.rowValues = append(s.rowColumns, own*t.Cols+c), append(s.rowValues, factor*t.Row(r)[c])
				}
				s.rowColumns, s.rowValues = append(s.rowColumns, s.problem.Offset(group)+row), append(s.rowValues, -weight)
				rows.AddRow(s.rowColumns, s.rowValues, half*f.jumps[field][row])
				row++
			}
		}
	}
}
