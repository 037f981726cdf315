package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/taylor"
)

// Rows are scaled by a cell's own widths, so an error in a slope counts for as little as it
// changes the field across that cell. But a kink in a sliver tilts the field far to either side. So
// in a slender cell every derivative but one is scaled by a longer width.

// slenderness is how many times narrower than it is long a cell may be, and still set its own scale.
const slenderness = 64

// stretch returns the factor by which a cell's width along an axis counts for more than it is.
func (s *solve) stretch(c *cell, axis int) float64 {
	length := 0.0
	for a := range s.axes {
		if a != axis {
			length = max(length, c.span.Width(a))
		}
	}
	if s.axes == 1 {
		length = 1
	}
	return max(length/slenderness/c.span.Width(axis), 1)
}

// leverage returns the factor by which a misfit in a derivative counts for more in a cell.
func (s *solve) leverage(c *cell, order taylor.Index) float64 {
	factor := 1.0
	for a, k := range order {
		if k > 1 {
			factor *= math.Pow(s.stretch(c, a), float64(k-1))
		}
	}
	return factor
}
