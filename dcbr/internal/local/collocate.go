package local

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// collocate returns the blocks of the equations and conditions. The equations stand
// at the nearer samples, densely over the tile, and more thinly between the samples
// around it.
func (p *patch) collocate() (blocks []*block) {
	v, s := p.view, p.site
	inner, area, radius := p.atSamples()
	between, near := p.between(area), s.box.Widen(s.margin).Intersect(area)
	across := int(math.Ceil(math.Pow(float64(between), 1/float64(p.axes))))
	between, inner.at = between-int(p.spared*float64(between)), inner.at[:len(inner.at)-int(p.spared*float64(len(inner.at)))]
	close := int(max(s.close, p.volume(near)/(p.volume(area)+math.SmallestNonzeroFloat64)) * float64(between))
	p.scatter(inner, close, near, func([]float64) bool { return true })
	p.scatter(inner, between-close, area, func(x []float64) bool { return !near.Contains(x) && norm(s.scaled(x)) <= radius })
	equations := v.equations
	if p.segregated {
		equations = v.apart
	}
	for _, r := range equations {
		if len(inner.at) > 0 && v.usable(r) {
			blocks = append(blocks, p.newBlock(r, inner))
		}
	}

	around := s.cube(radius)
	if v.time >= 0 {
		around.Hi[v.time] = area.Hi[v.time]
	}
	return append(blocks, p.onWalls(around, across)...)
}

// atSamples returns the points of the nearer data, and a box and a radius that take
// in the tile and most of those points.
func (p *patch) atSamples() (inner *points, area tile.Box, radius float64) {
	const inward = 0.9 // rows beyond the outermost data would have nothing to hold to
	s := p.site
	var densest []datum
	for _, c := range p.prior.columns {
		if len(c.data) > len(densest) {
			densest = c.data
		}
	}
	inner, area, radius = &points{}, s.box, s.core
	if t := p.view.time; t >= 0 {
		area.Hi[t] = s.until
	}
	for i := range min(len(densest), s.atSamples) {
		x := densest[i].at
		radius = max(radius, inward*norm(s.scaled(x[:])))
		area.Include(x[:p.axes])
		if _, ok := p.view.wrap(x); ok {
			inner.at = append(inner.at, x)
		}
	}
	return inner, area.Intersect(s.cube(radius)), radius
}

// between returns how many points an area needs besides the samples.
func (p *patch) between(area tile.Box) int {
	const most, rows = 3, 1400 // times the least, and for all the equations together
	// A system has more rows a point, so it gets fewer points.
	equations := float64(max(len(p.view.equations), 1))
	least := float64(p.site.between) / math.Cbrt(equations)
	return int(max(min(p.site.density*p.volume(area), most*least, rows/equations), least))
}

// scatter adds evenly spread points of a box that the site can use.
func (p *patch) scatter(to *points, count int, box tile.Box, accept func(x []float64) bool) {
	const tries = 30 // for each point, since a wall may hide most of the box
	for i, wanted := 0, len(to.at)+count; len(to.at) < wanted && i < tries*count; i++ {
		to.at = append(to.at, box.At(spreadPoint(i, p.axes)))
		x := &to.at[len(to.at)-1]
		if _, ok := p.view.wrap(*x); !ok || !accept(x[:]) || p.site.sees != nil && !p.site.sees(x[:p.axes]) {
			to.at = to.at[:len(to.at)-1]
		}
	}
}

// wrap returns the point of the domain that x is, or is a periodic image of.
func (m *Method) wrap(x tile.Point) (tile.Point, bool) {
	if m.region == nil {
		return x, true
	}
	var inside tile.Point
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
