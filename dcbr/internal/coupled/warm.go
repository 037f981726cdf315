package coupled

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A memory is what a patch had learned when its tile was made. It is the tile's Note.
type memory struct {
	series, variance, prior []float64
	residual, level         float64
}

func (p *patch) remember() *memory {
	return &memory{slices.Clone(p.series), slices.Clone(p.variance), slices.Clone(p.prior), p.residual, p.level}
}

// resumable reports whether the warm solution's mesh can serve again: it was solved
// on tiles, from much the same number of samples, in a box that still fits. What the samples
// leave free shows only on a coarse mesh, so a solution that left anything free cannot.
func (e *evidence) resumable(box tile.Box) bool {
	const slack, growth = 2 * greatestMargin, 2
	w := e.Warm
	if w == nil || w.cells == (tile.Point{}) || w.samples*growth < e.Samples.Len() || w.loose {
		return false
	}
	tight, loose := e.extent(false).Intersect(box), box.Widen(slack)
	return w.box.Union(tight) == w.box && w.box.Union(loose) == loose
}

// copyMesh splits a cell of the first mesh as the same node of a tree is split.
func (s *solve) copyMesh(c *cell, n *tile.Node) {
	if n.Low == nil {
		return
	}
	if c.low == nil {
		s.halve(c, n.Axis)
	}
	s.copyMesh(c.low, n.Low)
	s.copyMesh(c.high, n.High)
}

// recall gives the patches below a cell what those of the same node had learned.
func (s *solve) recall(c *cell, n *tile.Node) {
	if c.low != nil {
		s.recall(c.low, n.Low)
		s.recall(c.high, n.High)
	}
	for k, p := range c.patches {
		if m, ok := n.Tiles[k].Note.(*memory); ok {
			p.series, p.variance, p.prior = slices.Clone(m.series), slices.Clone(m.variance), slices.Clone(m.prior)
			p.residual, p.level = m.residual, m.level
		}
	}
}

// resume takes up the warm solution, whose mesh the solve has.
func (s *solve) resume() {
	for k, old := range s.Warm.columns {
		c := &s.columns[k]
		if k < s.fields {
			c.offset, c.scale = old.offset, old.scale
		}
		if c.estimated {
			c.noise = old.noise
		}
	}
	s.recall(s.root, s.Warm.Tree.Root)
}

// upset reports whether the first round after resuming predicts the samples much
// worse than the warm solution did. What that had learned is then misleading.
func (s *solve) upset(first *Solution) bool {
	const worse = 10
	return first.score() > worse*max(s.Warm.ownScore, s.tolerance)
}
