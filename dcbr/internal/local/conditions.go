package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// onWalls returns the blocks of the conditions in a box, with up to so many nodes along each
// direction of a piece.
func (p *patch) onWalls(around tile.Box, across int) (blocks []*block) {
	owed := 0.0 // pieces that are due less than a node take turns
	for i, share := range p.view.rations(around) {
		owed += share * float64(across)
		r, n, edge := p.view.conditions[i], int(owed), &points{}
		owed -= float64(n)
		for _, node := range r.boundary.Nodes(around.Lo[:p.axes], around.Hi[:p.axes], n) {
			if p.site.sees == nil || p.site.sees(node.At) {
				edge.at, edge.normals = append(edge.at, tile.PointOf(node.At)), append(edge.normals, tile.PointOf(node.Normal))
			}
		}
		if len(edge.at) > 0 && p.view.usable(r) {
			blocks = append(blocks, p.newBlock(r, edge))
		}
	}
	return blocks
}

// rations returns the share of its nodes that each condition gets in a box. That is all of them,
// unless the box holds so many pieces that their rows would swamp the tile. Then the small ones
// get a share in proportion to their size.
func (m *Method) rations(around tile.Box) []float64 {
	const affordable = 20 // pieces a field
	shares := make([]float64, len(m.conditions))
	for i, r := range m.conditions {
		if !r.extent.Meets(&around) {
			continue
		}
		within := r.extent.Intersect(around)
		for a := range m.axes {
			if width := around.Width(a); a != m.time && width > 0 {
				shares[i] = max(shares[i], within.Width(a)/width)
			}
		}
	}
	// From the smallest up, find the size that earns a full share.
	full, small := inf, 0.0
	for i, size := range slices.Sorted(slices.Values(shares)) {
		small += size
		if left := affordable*m.fields - (len(shares) - 1 - i); left > 0 {
			full = min(full, small/float64(left))
		}
	}
	for i, size := range shares {
		if shares[i] = 1; size > 0 && size < full {
			shares[i] = size / full
		}
	}
	return shares
}
