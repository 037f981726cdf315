package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A crosscheck is what the sensors around a suspect say of its readings about one time.
type crosscheck struct {
	miss float64
	// The miss in standard deviations, by those sensors alone and with the equations.
	alone, informed float64
	duration        float64   // their length of time
	odd             []reading // of those, not beside the suspect, that may be faulty and hide its fault
}

// crosscheck judges some readings of the suspect by the data that the blacklists leave.
func (s *suspect) crosscheck(own []datum, banned []blacklist) (c crosscheck) {
	const hint = 1 // standard deviations that call for the equations
	p := s.patchAround(own[0].at, banned)
	if p == nil {
		return c
	}
	c.duration = p.prior.lengths[s.view.time].value
	c.miss, c.alone = p.missOf(s.column, own)
	tight := s.view.hasEquations() && (c.alone > hint || s.column >= s.view.fields) && p.tighten()
	if tight {
		c.miss, c.informed = p.missOf(s.column, own)
	} else if !s.view.hasEquations() {
		c.informed = c.alone // a coefficient is to be estimated, which a faulty sensor would ruin
	}
	if c.convicts() || !s.matters(c.miss) {
		return c
	}
	if tight {
		c.odd = p.strainingSensors(s.column)
	}
	if c.odd == nil {
		c.odd = s.oddSensors(s.view, s.frame, p.prior, s.column)
	}
	c.odd = slices.DeleteFunc(c.odd, func(r reading) bool { return p.adjacent(s.column, s.at, r.at) })
	return c
}

// patchAround returns a patch that has fitted the data around a point of the suspect's history. It is nil unless
// there are sensors on every side: one at the edge may be in a boundary layer that no other can see.
func (s *suspect) patchAround(x tile.Point, banned []blacklist) *patch {
	const reach = 0.4                    // lengths
	const doubt, firm, steps = 1, 0.1, 8 // the doubts of the lengths and of the noise
	v, f, bounds := s.view, s.frame, s.view.extent()
	if !v.surrounds(bounds, x) {
		return nil
	}
	g := v.bareGrove(f)
	at := g.soundingSite(x, reach)
	if at == nil {
		return nil
	}
	q := v.probeRequest(metric{v.axes, x, f.Lengths})
	q.sees = at.sees
	data := s.dataAround(q, banned)
	if data == nil {
		return nil
	}
	// The frame's lengths are only a start, since the suspect may have shortened them.
	p := g.newPatch(s.worker, at, f.newPrior(v, x, doubt))
	for a := range v.axes {
		p.prior.lengths[a].most = max(p.prior.lengths[a].most, longestLength*bounds.Width(a))
	}
	for c := range data {
		if p.prior.columns[c] = s.newColumnPrior(&q.metric, &f.Columns[c], data[c]); f.Columns[c].Noise == 0 {
			p.prior.columns[c].suspectNoise() // the frame may not have found it yet
		} else {
			p.prior.columns[c].variances[noise].doubt = firm
		}
	}
	if s.fit(p.prior, v.fitted, steps); p.start(firstStretch) != nil {
		return nil
	}
	return p
}

// dataAround widens a request until enough sensors surround its origin, and returns their data, or nil.
func (s *suspect) dataAround(q request, banned []blacklist) [][]datum {
	const nearest, farthest, focus = 0.5, 8, 2 // the first two in lengths
	v := s.view
	q.count, q.focus = v.fitted, focus
	for q.least = nearest; q.least <= farthest; q.least *= 2 {
		data, box := s.gatherAll(v, s.frame, q, banned), tile.Nowhere()
		for _, x := range positions(data[s.column]) {
			box.Include(x[:v.axes])
		}
		if v.surrounds(box, q.origin) && len(v.sensorsOf(data[s.column])) >= 3*v.axes-2 {
			return data
		}
	}
	return nil
}

// surrounds reports whether a box reaches past x on both sides, along each axis of space on which the samples vary.
func (v *View) surrounds(box tile.Box, x tile.Point) bool {
	bounds := v.extent()
	for a := range v.axes {
		if a != v.time && bounds.Width(a) > 0 && !(box.Lo[a] < x[a] && x[a] < box.Hi[a]) {
			return false
		}
	}
	return true
}

// missOf returns by how much the solution usually misses some further data of a column, and that in standard
// deviations. Those widen if the column's own sensors miss each other. Where they do so by much, they show the
// foot of some feature, and the deviations widen all the more.
func (p *patch) missOf(column int, data []datum) (miss, sigmas float64) {
	const much = 16 // a ratio of variances
	standouts := p.standoutsOf(column)
	if standouts == nil {
		return 0, 0
	}
	widening := 1.0
	for _, s := range standouts {
		widening = max(widening, s.relief/float64(s.count))
	}
	widening *= max(1, widening/much)

	c := &p.prior.columns[column]
	misses, rows := p.missesAt(column, data)
	variances, _ := p.remaining(rows)
	variance := median(variances) + c.variances[offset].value + c.errorVariance(&data[0])/float64(len(data))
	miss = median(misses)
	return miss, math.Abs(miss) / math.Sqrt(widening*variance)
}

// missesAt returns by how much the solution misses some further data of a column, and the rows that they would have.
func (p *patch) missesAt(column int, data []datum) ([]float64, *taylor.Rows) {
	b := p.newBlock(p.view.measures[column], &points{at: positions(data)})
	p.nonlinearTerms([]*block{b})
	p.linearise(b, b.next)
	misses := p.apply(p.solution, &b.Rows)
	for i := range misses {
		misses[i] += b.constant[i] - data[i].value
	}
	return misses, &b.Rows
}

// adjacent reports whether a column has fewer than two sensors between two places.
func (p *patch) adjacent(column int, x, y tile.Point) bool {
	const inside = 0.99 // of the ball that has them as its poles
	apart := func(x, y tile.Point) float64 {
		x[p.view.time] = y[p.view.time]
		return square(distance(p.scaled(x[:]), p.scaled(y[:])))
	}
	data, between := p.prior.columns[column].data, 0
	for _, rows := range p.view.sensorsOf(data) {
		if z := data[rows[0]].at; apart(x, z)+apart(y, z) < inside*apart(x, y) {
			between++
		}
	}
	return between < 2
}
