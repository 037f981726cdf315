package local

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// fitSteps is enough to fit a tile's prior, starting from the frame.
const fitSteps = 4

// solve returns the outcome of a site, from the cache if its data have been seen.
func (g *grove) solve(ctx context.Context, s *site) (outcome, error) {
	v := g.view
	data, err := g.data(ctx, s)
	if err != nil || !slices.ContainsFunc(data, func(d []datum) bool { return len(d) > 0 }) {
		return outcome{axis: -1}, err
	}
	key := g.digest(s, data)
	if o, ok := v.cache.get(key); ok && (o.tile == nil || !v.stale(o.tile.Note.(*findings))) {
		return o, nil
	}
	w := v.workers.Get().(*worker)
	defer v.workers.Put(w)
	p := g.newPatch(w, s, g.newPrior(s))
	if s.resumes() {
		past, err := g.origin(ctx, s)
		if err == nil {
			err = p.resume(ctx, g.state, data, past)
		}
		if err != nil {
			return outcome{}, err
		}
	} else {
		w.study(v, g.frame, p.prior, g.request(s), data, fitSteps, nil)
	}
	o, err := g.build(ctx, p)
	for errors.Is(err, errBanned) {
		prior := g.newPrior(s)
		prior.banned = p.prior.banned
		w.study(v, g.frame, prior, g.request(s), w.gatherAll(v, g.frame, g.request(s), prior.banned), fitSteps, nil)
		p = g.newPatch(w, s, prior)
		o, err = g.build(ctx, p)
	}
	if err == nil {
		v.cache.put(key, o)
	}
	return o, err
}

// newPrior returns the prior that a site's fit starts from.
func (g *grove) newPrior(s *site) *prior {
	doubt := g.view.doubt
	if g.frame.sparse {
		doubt = 0
	}
	return g.frame.newPrior(g.view, s.origin, doubt)
}

func (g *grove) newPatch(w *worker, s *site, prior *prior) *patch {
	return &patch{worker: w, view: g.view, frame: g.frame, site: s, prior: prior}
}

func (g *grove) request(s *site) request {
	q := request{metric: s.metric, core: s.core, least: 1.2 * s.core, count: s.data, focus: g.view.focus, sees: s.sees}
	if g.frame.noisy {
		q.count, q.least = g.view.noisyData, 1.6*s.core
	}
	if g.slab < 0 && g.view.admitsSensors() {
		q.least = max(q.least, g.view.bracket(s))
	}
	return q
}

// data returns each column's data for a site.
func (g *grove) data(ctx context.Context, s *site) ([][]datum, error) {
	if s.resumes() {
		return g.state.around(ctx, s)
	}
	w := g.view.workers.Get().(*worker)
	defer g.view.workers.Put(w)
	return w.gatherAll(g.view, g.frame, g.request(s), make([]blacklist, g.view.columns)), nil
}

// digest sums up all that a site's outcome depends on, the frame aside.
func (g *grove) digest(s *site, data [][]datum) (h digest) {
	h.number(s.box.Lo[:]...)
	h.number(s.box.Hi[:]...)
	h.number(float64(s.slab), float64(s.side), float64(s.data))
	if s.restart {
		h.word(1)
	}
	for _, column := range data {
		h.word(uint64(len(column)))
		for i := range column {
			d := &column[i]
			h.number(d.at[:]...)
			h.number(d.value, d.stated, d.share)
			h.word(d.site)
		}
	}
	// The samples in the cell are checked against the tile, picked or not.
	var sum digest
	for r := range g.view.samples.In(s.cell) {
		var one digest
		one.number(r.At...)
		one.number(r.Values...)
		sum += one
	}
	h.word(uint64(sum))
	return h
}

// build solves a patch whose prior is fitted, and makes its tile, unless it finds
// that the site should be split.
func (g *grove) build(ctx context.Context, p *patch) (outcome, error) {
	const (
		widest = 3.2 // local lengths that a series of the highest degree can span
		// A series is cut off well within the tile's error, so that it returns the samples.
		cutoff, rounding = 0.01, 1e-9
		noticeable       = 0.05 // share of the error at which a series' tail makes the tile split
	)
	v, s := g.view, p.site
	axis, width := g.widest(s, p.prior.metric().lengths)
	divisible := !s.final && s.cell.Width(axis) > narrowest*s.lengths[axis]
	if divisible && width > widest {
		return outcome{axis: axis}, nil
	}
	if err := p.solve(ctx); err != nil {
		return outcome{}, err
	}
	if g.slab >= 0 && !s.restart && (p.slack > tightSlack || p.strain > strained) {
		// Equations that fit the past are believed, even where they now break with it.
		past, err := g.origin(ctx, s)
		if err != nil || !past.contradicted() {
			return outcome{axis: -1, restart: true}, err
		}
		p.violation = past.violation
	}
	if g.slab < 0 && p.contradicted() {
		p.noteViolation()
	}
	t := &tile.Tile{Box: s.box, Covers: s.only, Ambiguous: p.latency.ambiguous}
	p.mapErrors(t)
	if p.deservesMore(t) {
		return outcome{axis: -1, rough: true}, nil
	}
	if err := p.restrict(ctx); err != nil {
		return outcome{}, err
	}
	// The error is least among the samples, where leave-one-out measures it.
	tolerance := make([]float64, v.fields)
	for f := range tolerance {
		if tolerance[f] = min(stat.Mean(t.Std[f], nil), 3*floats.Min(t.Std[f])); p.scores[f] != nil {
			tolerance[f] = min(tolerance[f], 3*p.misses[f])
		}
		if tolerance[f] *= cutoff; !g.frame.noisy {
			tolerance[f] = min(tolerance[f], smallMiss*g.frame.Columns[f].Spread)
		}
		if g.slab >= 0 && v.ordinary() {
			tolerance[f] = 0 // the next slab takes it as exact
		}
		tolerance[f] = max(tolerance[f], rounding*p.amplitude[f])
	}
	short := false // the series is, even at the highest degree
	for f, left := range p.expand(t, tolerance) {
		short = short || left > max(tolerance[f], noticeable*median(t.Std[f]))
		floats.AddConst(2*left+1e-15*math.Abs(p.prior.columns[f].trend.mean), t.Std[f])
	}
	if divisible && (short || g.slab < 0 && p.overlooks(t)) {
		return outcome{axis: axis}, nil
	}
	if v.time >= 0 {
		p.latest = s.until
		for _, b := range p.active {
			for i := range b.at {
				p.latest = max(p.latest, b.at[i][v.time])
			}
		}
		// No row need lie at the tile's very ends, but frames must cover them too.
		for _, end := range []float64{s.box.Lo[v.time], s.until} {
			x := s.origin
			x[v.time] = end
			if err := v.evaluable(x, func(slot pde.Slot) float64 { return t.Derivative(&x, slot.Field, slot.Order) }); err != nil {
				p.noteFailure(&x, err)
			}
		}
	}
	p.wild = p.prior.banned
	if t.Note = new(p.findings); p.failure != nil {
		v.flawed.Store(true)
	}
	t.Seal()
	return outcome{tile: t, axis: -1}, nil
}

// overlooks reports whether t misses a sample in its cell that thinning left out.
// That happens where the samples are dense because a feature is fine. It notes those that are wild.
func (p *patch) overlooks(t *tile.Tile) bool {
	const sigmas, floor = 6, 1e-7
	for f := range p.view.fields {
		c, banned := &p.prior.columns[f], &p.prior.banned[f]
		allowed, used := max(floor*p.frame.Columns[f].Spread, stat.Mean(t.Std[f], nil)/5), 0
		for i := range c.data {
			if d := &c.data[i]; p.site.cell.Contains(d.at[:]) {
				used++
				allowed = max(allowed, 3*math.Abs(t.Derivative(&d.at, f, taylor.Index{})-d.value))
			}
		}
		if p.view.samples.Count(p.site.cell, used+1) <= used {
			continue
		}
		for r := range p.view.samples.In(p.site.cell) {
			own := reading{tile.PointOf(r.At), r.Values[f]}
			if math.IsNaN(own.value) {
				continue
			}
			variance := max(p.view.statedVariance(&r, f), c.variances[noise].value) + c.variances[offset].value
			if !(math.Abs(t.Derivative(&own.at, f, taylor.Index{})-own.value) > allowed+sigmas*math.Sqrt(variance)) ||
				banned.holds(own) || p.site.sees != nil && !p.site.sees(r.At) ||
				slices.ContainsFunc(c.data[:min(2*used, len(c.data))], func(d datum) bool { return d.at == own.at }) {
				continue
			}
			if !p.isWild(p.view, p.frame, f, own, banned.standardFor(c.data)) {
				return true
			}
			banned.add(own, &p.frame.Columns[f], c.data)
		}
	}
	return false
}
