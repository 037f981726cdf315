package coupled

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// Rows are held only at nodes, so a source, a pulse or a layer that falls between those leaves no
// residual, and would never draw a split. Where conditions set the solution, the first mesh is
// therefore searched for such things. Elsewhere the samples judge the solution.

// scanPoints is how many points along each axis of a cell are searched, by the number of axes.
var scanPoints = [taylor.MaxAxes]int{1024, 64, 24, 10}

// exposeFeatures halves the first cells until their nodes see what is narrow or steep in the laws.
func (s *solve) exposeFeatures() error {
	if len(s.conditions) == 0 {
		return nil
	}
	room, grid := int(s.affordable()/4), s.scanned()
	for c := range s.root.leaves() {
		if err := s.exposePeaks(c, grid, &room); err != nil {
			return err
		}
	}
	for c := range s.root.leaves() {
		s.exposeOutflows(c, &room)
	}
	return s.exposeSteps(&room)
}

// exposePeaks halves a leaf around its peaks, as long as there is room for more cells.
func (s *solve) exposePeaks(c *cell, grid [][taylor.MaxAxes]float64, room *int) error {
	const narrowest = 1e-4 // of a first cell
	axes, err := s.hiddenPeak(c, grid)
	axes = slices.DeleteFunc(axes, func(a int) bool { return c.span.Width(a) < narrowest || !c.divisible(a) })
	if err != nil || len(axes) == 0 || *room <= 0 {
		return err
	}
	for _, a := range axes {
		s.halve(c, a)
	}
	*room -= 1<<len(axes) - 1
	for _, part := range slices.Collect(c.leaves()) {
		if err := s.exposePeaks(part, grid, room); err != nil {
			return err
		}
	}
	return nil
}

// hiddenPeak searches a grid for a peak of some law that a cell's nodes miss, and returns the axes
// across which it is narrow.
func (s *solve) hiddenPeak(c *cell, grid [][taylor.MaxAxes]float64) (axes []int, err error) {
	count := scanPoints[s.axes-1]
	nodes, fine := s.interiorNodes(c, s.interior.Z), s.interiorNodes(c, grid)
	for _, l := range s.equations {
		if axes, err = s.newScan(c, l).peak(nodes, fine); axes != nil || err != nil {
			return axes, err
		}
	}
	for _, b := range s.conditions {
		on := func(n int) []pde.Node { return b.Nodes(c.box.Lo[:s.axes], c.box.Hi[:s.axes], n) }
		if axes, err = s.newScan(c, conditionLaw(b)).peak(on(s.degree+2), on(2*count)); axes != nil || err != nil {
			return axes, err
		}
	}
	return nil, nil
}

// scanned returns a fine grid in a cell's own coordinates. It stops at the outermost nodes, since
// a law may well be singular on the edge of the domain.
func (s *solve) scanned() [][taylor.MaxAxes]float64 {
	grid, reach := regularGrid(s.basis, scanPoints[s.axes-1]).Z, math.Abs(s.interior.Z[0][0])
	for i := range grid {
		floats.Scale(reach, grid[i][:])
	}
	return grid
}

// interiorNodes places points in a cell, and keeps those in the domain.
func (s *solve) interiorNodes(c *cell, own [][taylor.MaxAxes]float64) []pde.Node {
	nodes, at := make([]pde.Node, 0, len(own)), make([]tile.Point, len(own))
	for i, z := range own {
		if at[i] = c.box.At(z); s.region.IsBox() || s.region.Contains(at[i][:s.axes]) {
			nodes = append(nodes, pde.Node{At: at[i][:s.axes]})
		}
	}
	return nodes
}

// A scan reads a law at zero fields: its coefficients, in the cell's own coordinates, and then its source.
type scan struct {
	*solve
	cell            *cell
	law             *law
	terms, readings []float64
	panicked        error
}

func (s *solve) newScan(c *cell, l *law) *scan {
	return &scan{solve: s, cell: c, law: l, terms: make([]float64, len(l.slots)), readings: make([]float64, len(l.slots)+1)}
}

// read returns nil where the law has no value. The next call overwrites the result.
func (s *scan) read(x tile.Point, normal []float64) []float64 {
	for k, slot := range s.law.slots {
		if s.terms[k] = 0; slot.Field < 0 {
			s.terms[k] = s.params[slot.Unknown]
		}
	}
	s.point = x
	source, err := s.law.eval(s.point[:s.axes], normal, s.terms, s.readings)
	if errors.Is(err, pde.ErrPanic) {
		s.panicked = err
	}
	if err != nil {
		return nil
	}
	for k, slot := range s.law.slots {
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
		if s.region.Contains(x[:s.axes]) && (node.Normal == nil || math.Abs(node.Normal[a]) < 1) {
			if there := s.read(x, node.Normal); there != nil && math.Abs(there[reading]-top) > math.Abs(foot-top)/2 {
				axes = append(axes, a)
			}
		}
	}
	return axes
}
