package coupled

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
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
	if !s.prescribed() {
		return nil
	}
	room := int(s.affordable() / 4)
	for c := range s.root.leaves() {
		if err := s.exposePeaks(c, &room); err != nil {
			return err
		}
	}
	for c := range s.root.leaves() {
		s.exposeOutflows(c, &room)
	}
	return s.exposeSteps(&room)
}

// exposePeaks halves a leaf around its peaks, as long as there is room for more cells.
func (s *solve) exposePeaks(c *cell, room *int) error {
	const narrowest = 1e-4 // of a first cell
	if !s.prescribed() || *room <= 0 {
		return nil
	}
	axes, err := s.hiddenPeak(c)
	axes = slices.DeleteFunc(axes, func(a int) bool { return c.span.Width(a) < narrowest || !c.divisible(a) })
	if err != nil || len(axes) == 0 {
		return err
	}
	return s.halveAndSearch(c, axes, room)
}

// halveAndSearch halves a leaf across some axes, and searches the parts: a peak that its nodes saw may have hidden others.
func (s *solve) halveAndSearch(c *cell, axes []int, room *int) error {
	for _, a := range axes {
		s.halve(c, a)
	}
	*room -= 1<<len(axes) - 1
	for _, part := range slices.Collect(c.leaves()) {
		if err := s.exposePeaks(part, room); err != nil {
			return err
		}
	}
	return nil
}

// hiddenPeak searches a grid for a peak of some law that a cell's nodes miss, and returns the axes
// across which it is narrow.
func (s *solve) hiddenPeak(c *cell) (axes []int, err error) {
	count := scanPoints[s.axes-1]
	for _, l := range s.varying {
		if axes, err = s.newScan(c, l).peak(s.interiorNodes(c, s.interior.Z), s.interiorNodes(c, s.searched)); axes != nil || err != nil {
			return axes, err
		}
	}
	for _, b := range s.conditions {
		on := func(n int) []pde.Node { return b.Nodes(c.box.Lo[:s.axes], c.box.Hi[:s.axes], n) }
		if axes, err = s.newScan(c, law.Condition(b)).peak(on(s.degree+2), on(2*count)); axes != nil || err != nil {
			return axes, err
		}
	}
	return nil, nil
}

// varyingEquations returns those equations that are not the same all over each first cell.
func (s *solve) varyingEquations() []*law.Law {
	return slices.DeleteFunc(slices.Clone(s.equations), func(l *law.Law) bool {
		for c := range s.root.leaves() {
			scan := s.newScan(c, l)
			spreads := scan.spreads(s.interiorNodes(c, s.searched))
			if scan.panicked != nil || slices.ContainsFunc(spreads, func(r spread) bool { return r.low < r.high }) {
				return false
			}
		}
		return true
	})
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
		if at[i] = c.box.At(z); s.boxed() || s.inside(&at[i]) {
			nodes = append(nodes, pde.Node{At: at[i][:s.axes]})
		}
	}
	return nodes
}
