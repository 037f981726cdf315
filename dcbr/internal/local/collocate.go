package local

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// collocate returns the blocks of the equations and conditions. They stand at the
// nearer samples, and at evenly spread points between those and over the tile.
func (p *patch) collocate() (blocks []*block) {
	v, s := p.view, p.site
	var densest []datum
	for _, c := range p.prior.columns {
		if len(c.data) > len(densest) {
			densest = c.data
		}
	}
	// A system has more rows a point, so it gets fewer points.
	between := int(float64(v.between) / math.Pow(float64(max(len(v.equations), 1)), 0.33))
	densest = densest[:min(len(densest), int(K.atS*float64(v.data)))]
	radius, area := s.farthest(s.box), s.box
	inner := &points{}
	for i := range densest {
		x := densest[i].at[:p.axes]
		radius = max(radius, K.colR*norm(s.scaled(x)))
		area.Include(x)
		if _, ok := v.wrap(densest[i].at); ok {
			inner.at = append(inner.at, densest[i].at)
		}
	}
	area = area.Intersect(s.cube(radius))
	need := K.dens
	for a := range p.axes {
		need *= area.Width(a) / p.lengths[a]
	}
	between = int(min(max(need, float64(between)), K.most*float64(between)))
	const tries = 30 // for each point, since a wall may hide most of the area
	for i, wanted := 0, len(inner.at)+between; len(inner.at) < wanted && i < tries*between; i++ {
		x := area.At(spreadPoint(i, p.axes))
		if z := s.scaled(x[:]); norm(z) <= radius {
			pull := (1 + K.colPow*norm(z)/radius) / (1 + K.colPow)
			if K.colPow > 0 && i%1 == 0 {
				// toward the centre, along the ray
				reach := 0.0
				for a := range p.axes {
					reach = max(reach, (x[a]-s.origin[a])/(area.Hi[a]-s.origin[a]), (x[a]-s.origin[a])/(area.Lo[a]-s.origin[a]))
				}
				pull = (1 + K.colPow*max(reach, norm(z)/radius)) / (1 + K.colPow)
			}
			x = s.unscaled(tile.Point{z[0] * pull, z[1] * pull, z[2] * pull, z[3] * pull})
		}
		if _, ok := v.wrap(x); ok && norm(s.scaled(x[:])) <= radius && (s.sees == nil || s.sees(x[:p.axes])) {
			inner.at = append(inner.at, x)
		}
	}
	for _, r := range v.equations {
		if len(inner.at) > 0 && v.usable(r) {
			blocks = append(blocks, p.newBlock(r, inner))
		}
	}

	across := int(math.Ceil(math.Pow(float64(between), 1/float64(p.axes))))
	for _, r := range v.conditions {
		edge, near := &points{}, s.cube(radius)
		if v.time >= 0 {
			near.Hi[v.time] = area.Hi[v.time]
		}
		for _, node := range r.boundary.Nodes(near.Lo[:p.axes], near.Hi[:p.axes], across) {
			if s.sees == nil || s.sees(node.At) {
				edge.at, edge.normals = append(edge.at, tile.PointOf(node.At)), append(edge.normals, tile.PointOf(node.Normal))
			}
		}
		if len(edge.at) > 0 && v.usable(r) {
			blocks = append(blocks, p.newBlock(r, edge))
		}
	}
	return blocks
}

// wrap returns the point of the domain that x is, or is a periodic image of.
func (m *Method) wrap(x tile.Point) (inside tile.Point, ok bool) {
	if m.region == nil {
		return x, true
	}
	for _, shift := range m.shifts {
		for a, s := range shift {
			inside[a] = x[a] - s
		}
		if m.region.Contains(inside[:m.axes]) {
			return inside, true
		}
	}
	return x, false
}
