package coupled

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// matchWarmMesh halves the leaves of c until none is much wider than the tile of
// the earlier solution at its centre.
func (s *solve) matchWarmMesh(c *cell) {
	const muchWider = 1.5
	for leaf := range c.leaves() {
		old := gather(s.Warm.Tree, leaf.box.At(tile.Point{0.1, 0.1, 0.1, 0.1})).Leader()
		for a := 0; old != nil && a < s.axes; a++ {
			if leaf.box.Width(a) > muchWider*old.Box.Width(a) && leaf.divisible(a) {
				s.halve(leaf, a)
				s.matchWarmMesh(leaf)
				break
			}
		}
	}
}

// adoptWarm starts from the fields, coefficients and noise of the earlier solution.
func (s *solve) adoptWarm() {
	for k, p := range s.Warm.Params {
		s.params[k] = p.Value
	}
	for k, old := range s.Warm.columns {
		c := &s.columns[k]
		if !c.measured {
			c.offset, c.scale = old.offset, old.scale
		}
		if c.estimated {
			c.noise = old.noise
		}
	}
	for _, p := range s.patches {
		// New samples may disagree with the old solution, so its residual is too hopeful.
		p.level = math.Sqrt(firstLevel * max(s.Warm.Residual, firstLevel*firstLevel*firstLevel))
		for f, c := range s.columns[:s.fields] {
			interpolate(s.basis, &p.cell.box, s.field(p.series, f), func(x tile.Point) float64 {
				return (s.Warm.derivative(x, f, taylor.Index{}) - c.offset) / c.scale
			})
		}
	}
}
