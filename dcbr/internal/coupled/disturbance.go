package coupled

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// An unstable system magnifies the error that a slab inherits. So a march carries a disturbance
// beside the fields: each slab adds its own standard error to it, and the linearised equations of
// the next take it on. As in a power iteration, it turns into the mode that grows fastest.

// disturbance returns a derivative of the disturbance that s hands on at a point of its end.
func (s *Solution) disturbance(x tile.Point, field int, order taylor.Index) float64 {
	const ample = 1e30 // scales: far past mattering, and far short of overflow
	b := gather(s.sequel.disturbed, s.box.Nearest(x))
	if b.Leader() == nil {
		return 0
	}
	size := b.Derivative(field, order)
	if order.Order() == 0 {
		std := make([]float64, len(s.columns))
		b.Evaluate(make([]float64, b.Leader().Count()), std)
		size += min(std[field], s.columns[field].scale)
	}
	limit := ample * s.columns[field].scale
	return min(max(size, -limit), limit)
}

// respond returns the change in all unknowns that the inherited disturbance makes. It needs the last step's factor.
func (s *solve) respond() ([]float64, error) {
	response := make([]float64, s.problem.Unknowns())
	if s.before == nil {
		return response, nil
	}
	for _, p := range s.patches {
		for _, r := range p.rows {
			for i, size := range r.disturbances[:min(len(r.disturbances), r.linearised.Rows)] {
				kernel.Axpy(r.weights[i]*size, r.linearised.Row(i), s.field(response, s.group(p, r.law.Slots[0].Field)))
			}
		}
	}
	return response, s.posterior.Solve(response)
}

// disturbedTree returns the response as tiles, with the standard errors that a solution has so far.
func (s *solve) disturbedTree(out *Solution, response []float64) *tile.Tree {
	tree := s.tree(func(p *patch) *tile.Tile {
		t := s.bareTile(p, s.unscaled(response[p.number*len(p.series):]))
		t.Std, t.StdNodes = out.tiles[p.number].Std, s.stdNodes
		return t
	})
	tree.Root.Seal()
	return tree
}

// inheritErrors gives a solution its sequel, and raises its standard errors to what the slabs before it may have left.
func (s *solve) inheritErrors(out *Solution, response []float64) {
	// An error of this many scales goes its own way, and the linearisation may then wrongly see it fade.
	const saturated = 0.1
	var disturbed *tile.Tree
	if s.before != nil || s.continues() {
		disturbed = s.disturbedTree(out, response)
	}
	for f := 0; f < s.fields && s.before != nil; f++ {
		for _, t := range out.tiles {
			floats.AddConst(s.before.sequel.carried[f], t.Std[f])
		}
	}
	if out.sequel = s.sequelOf(out); out.sequel != nil {
		out.sequel.disturbed = disturbed
	}
	if s.before == nil {
		return
	}
	for _, p := range s.patches {
		t, grid := s.bareTile(p, response[p.number*len(p.series):][:len(p.series)]), s.stdGrid(p)
		for f, c := range s.columns[:s.fields] {
			std := out.tiles[p.number].Std[f]
			for i, x := range grid.at {
				size := min(math.Abs(t.Derivative(&x, f, taylor.Index{})), 1)
				std[i] = max(std[i], size*c.scale)
				out.inherited += s.share(p.cell) * square(size) / float64(s.fields*len(std))
				if size > saturated && out.sequel != nil {
					out.sequel.carried[f] = max(out.sequel.carried[f], size*c.scale)
				}
			}
		}
	}
	out.inherited = math.Sqrt(out.inherited)
}
