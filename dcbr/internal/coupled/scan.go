package coupled

import (
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// A scan reads a law at zero fields: its coefficients, in the cell's own coordinates, and then its source.
type scan struct {
	*solve
	cell            *cell
	law             *law.Law
	terms, readings []float64
	panicked        error
}

func (s *solve) newScan(c *cell, l *law.Law) *scan {
	return &scan{solve: s, cell: c, law: l, terms: make([]float64, len(l.Slots)), readings: make([]float64, len(l.Slots)+1)}
}

// read returns nil where the law has no value. The next call overwrites the result.
func (s *scan) read(x tile.Point, normal []float64) []float64 {
	for k, slot := range s.law.Slots {
		if s.terms[k] = 0; slot.Field < 0 {
			s.terms[k] = s.params[slot.Unknown]
		}
	}
	s.point = x
	source, err := s.law.Eval(s.point[:s.axes], normal, s.terms, s.readings)
	if errors.Is(err, pde.ErrPanic) {
		s.panicked = err
	}
	if err != nil {
		return nil
	}
	for k, slot := range s.law.Slots {
		s.readings[k] *= s.cell.perUnit(slot.Order)
	}
	s.readings[len(s.terms)] = source
	return s.readings
}

// A spread is the range of one reading over some nodes, and where its ends are.
type spread struct {
	low, high       float64
	lowest, highest *pde.Node
}

func (s *scan) spreads(nodes []pde.Node) []spread {
	list := slices.Repeat([]spread{{low: math.Inf(1), high: math.Inf(-1)}}, len(s.readings))
	for i := range nodes {
		for k, v := range s.read(tile.PointOf(nodes[i].At), nodes[i].Normal) {
			if v < list[k].low {
				list[k].low, list[k].lowest = v, &nodes[i]
			}
			if v > list[k].high {
				list[k].high, list[k].highest = v, &nodes[i]
			}
		}
	}
	return list
}

// peak looks for a reading whose range the coarse nodes see less than half of.
func (s *scan) peak(coarse, fine []pde.Node) (axes []int, err error) {
	const rounding = 1e-6 // of the largest coefficient, or of the source
	seen, all := s.spreads(coarse), s.spreads(fine)
	size := 0.0
	for _, r := range all[:len(s.terms)] {
		size = max(size, -r.low, r.high)
	}
	for k, r := range all {
		if k == len(s.terms) {
			size = max(-r.low, r.high)
		}
		node, top, foot := r.highest, r.high, seen[k].high
		if seen[k].low-r.low > r.high-seen[k].high {
			node, top, foot = r.lowest, r.low, seen[k].low
		}
		if seen[k].lowest != nil && node != nil && math.Abs(top-foot) > max(seen[k].high-seen[k].low, rounding*size) {
			return s.narrowAxes(node, k, top, foot), s.panicked
		}
	}
	return nil, s.panicked
}

// narrowAxes returns the axes along which a reading soon falls halfway from its top at a node to its foot.
func (s *scan) narrowAxes(node *pde.Node, reading int, top, foot float64) (axes []int) {
	const soon = 1.0 / 6 // of the cell: a wide gap between nodes
	for a := range s.axes {
		x := tile.PointOf(node.At)
		x[a] += math.Copysign(soon*s.cell.box.Width(a), s.cell.box.Centre()[a]-x[a])
		if s.inside(&x) && (node.Normal == nil || math.Abs(node.Normal[a]) < 1) {
			if there := s.read(x, node.Normal); there != nil && math.Abs(there[reading]-top) > math.Abs(foot-top)/2 {
				axes = append(axes, a)
			}
		}
	}
	return axes
}
