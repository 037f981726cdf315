package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// Where a flow leaves against a condition, the field meets that in a layer as thin as diffusion
// over speed. A wide cell cannot tell such a layer from a contradiction: it spreads the misfit
// far upstream, and no split then seems to help. So the first mesh is graded toward it.

// exposeOutflows halves a leaf toward its outflow layers, as long as there is room for more cells.
func (s *solve) exposeOutflows(c *cell, room *int) {
	for a := range s.axes {
		if *room > 0 && c.divisible(a) && s.hidesOutflow(c, a) {
			*room--
			s.halve(c, a)
			s.exposeOutflows(c.low, room)
			s.exposeOutflows(c.high, room)
			return
		}
	}
}

// hidesOutflow reports whether a wall across an axis has a layer that is too thin for a cell.
func (s *solve) hidesOutflow(c *cell, axis int) bool {
	const thin = 4 // e-folds in half a cell
	for _, b := range s.conditions {
		for _, node := range b.Nodes(c.box.Lo[:s.axes], c.box.Hi[:s.axes], s.degree/2) {
			x := tile.PointOf(node.At)
			if math.Abs(node.Normal[axis]) != 1 || c.facesAway(x, node.Normal) {
				continue
			}
			for _, l := range s.equations {
				if s.newScan(c, l).steepestRise(x, axis, node.Normal[axis]) > thin {
					return true
				}
			}
		}
	}
	return false
}

// steepestRise returns the rate, in the cell's own coordinates, at which a field can grow along
// an axis in one direction: that at which the law's two highest derivatives of it balance.
func (s *scan) steepestRise(x tile.Point, axis int, direction float64) (rate float64) {
	readings := s.read(x, nil)
	coefficient := func(field int, order uint8) float64 {
		var index taylor.Index
		index[axis] = order
		for k, slot := range s.law.Slots {
			if slot.Field == field && slot.Order == index && readings != nil {
				return readings[k]
			}
		}
		return 0
	}
	for f, orders := range s.orders {
		if m := orders[axis]; m > 1 && coefficient(f, m) != 0 {
			rate = max(rate, -direction*coefficient(f, m-1)/coefficient(f, m))
		}
	}
	return rate
}
