package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// grid returns the nodes of a regular grid over a box, the last axis fastest.
func grid(box tile.Box, counts []int) []tile.Point {
	nodes := []tile.Point{{}}
	for a, n := range counts {
		longer := make([]tile.Point, 0, n*len(nodes))
		for _, z := range nodes {
			for k := range n {
				if n > 1 {
					z[a] = 2*float64(k)/float64(n-1) - 1
				}
				longer = append(longer, z)
			}
		}
		nodes = longer
	}
	for i, z := range nodes {
		nodes[i] = box.At(z)
	}
	return nodes
}

// remaining returns the posterior and the prior variance of each of some rows.
func (p *patch) remaining(rows *taylor.Rows) (posterior, prior []float64) {
	gram, cross := p.cross(rows)
	posterior, prior = make([]float64, rows.Len()), make([]float64, rows.Len())
	for i := range prior {
		prior[i] = gram.Row(i)[i]
	}
	_ = p.dual.Explain(gram, cross) // cross gave the shapes
	for i := range posterior {
		posterior[i] = max(gram.Row(i)[i], nugget*prior[i]/10)
	}
	return posterior, prior
}

// mapErrors writes into t the standard error of each column, and where it is out
// of reach. The posterior variance gives the error's shape, and leave-one-out its size.
func (p *patch) mapErrors(t *tile.Tile) {
	v := p.view
	t.StdNodes, t.Std, t.Limit = v.stdNodes, make([][]float64, v.columns), make([]float64, v.columns)
	nodes := &points{at: grid(t.Box, slices.Repeat([]int{v.stdNodes}, p.axes))}
	share, own := p.leastError(), make([]float64, v.columns)
	for c, r := range v.measures {
		std := make([]float64, len(nodes.at))
		if t.Std[c] = std; !v.usable(r) {
			continue // a limit of zero puts it out of reach
		}
		b := p.newBlock(r, nodes)
		p.nonlinearTerms([]*block{b})
		p.linearise(b, b.next)
		posterior, prior := p.remaining(&b.Rows)
		scale, usual := 0.0, median(posterior)
		for i := range std {
			here := max(p.calibration(r, &nodes.at[i]), p.untested(c, usual))
			scale = max(scale, here)
			// A node may sit on a sample, where the variance is lower than anywhere near.
			// No error is less than what the nugget leaves.
			std[i] = math.Sqrt(here*(posterior[i]+min(usual, 30*posterior[i])/10) + nugget*prior[i]/20)
		}
		p.addUnseen(c, nodes.at, std, share)
		if own[c] = std[len(std)-1]; p.site.resumes() {
			for i, inherited := range p.inheritedErrors(b) {
				std[i] = math.Hypot(std[i], inherited)
			}
		}

		column := &p.prior.columns[c]
		excursion := math.Abs(column.trend.mean - p.frame.Columns[c].high)
		if p.covariance != nil {
			excursion /= 2 // a field that grows may keep half its size as error
		} else if p.site.resumes() {
			excursion /= 10 // it may be nothing but the error itself
		}
		t.Limit[c] = max(p.frame.Columns[c].Spread, excursion)
		if v.samples.Measured(c) == 0 || c >= v.fields {
			t.Limit[c] = max(t.Limit[c]*float64(min(v.samples.Measured(c), 1)), math.Sqrt(scale*floats.Max(prior)), math.SmallestNonzeroFloat64)
		}
		if slices.Contains(p.latency.fields, c) {
			t.Limit[c] = max(t.Limit[c], math.Abs(column.trend.mean))
		}
		if n := v.samples.Measured(c); n > 0 && !p.site.resumes() {
			// A handful of samples says little even about how much the column varies.
			const handful = 30
			ignorance := 1 + handful/math.Pow(float64(max(n-1, 1)), 1.5)
			t.Limit[c] *= ignorance
			floats.Scale(ignorance, std)
			own[c] *= ignorance
		}
		for i := range std {
			if !p.site.resumes() {
				std[i] = min(std[i], t.Limit[c]/2)
			}
			if unexplained := ramp(posterior[i]/prior[i], 0.15, 0.45); unexplained > 0 {
				std[i] = max(std[i], 2*t.Limit[c]*unexplained*p.remoteness(r, &nodes.at[i]))
			}
		}
		if c < v.fields && len(column.data) == 0 && (p.astray() || slices.Contains(v.unobserved(), c)) {
			floats.AddConst(2*t.Limit[c], std)
		} else if c < v.fields && floats.Max(std) >= t.Limit[c] && p.slopesAreKnown(c) {
			if t.Floating == nil {
				t.Floating = make([]bool, v.fields)
			}
			t.Floating[c] = true
		}
	}
	if v.ordinary() && p.site.slab >= 0 {
		p.handOn(own[:v.fields])
	}
}

// addUnseen adds to a column's errors at some points those that no posterior variance shows.
// Share is the patch's [patch.leastError].
func (p *patch) addUnseen(column int, at []tile.Point, std []float64, share float64) {
	scale, least := &p.frame.Columns[column], 0.0
	if p.scores[column] != nil {
		least = share * scale.Spread
	}
	for i := range std {
		std[i] = math.Hypot(max(std[i], least), scale.aliased+scale.suspected+scale.Rounding)
		if p.axes == 1 && column < p.view.fields {
			std[i] = math.Hypot(std[i], p.strayError(column, &at[i]))
		}
		if p.site.slab >= 0 && column < len(p.violation) {
			std[i] = math.Hypot(std[i], p.violation[column]*p.site.elapsed(&at[i], p.view.time))
		}
	}
}

// strayError returns what nonlinear equations add to a field's error on one axis. They leave little
// posterior variance about any path, be it one that has not converged or one that is far from all data.
func (p *patch) strayError(field int, x *tile.Point) float64 {
	const times = 3 // the misses of leave-one-out
	if p.site.resumes() || !slices.ContainsFunc(p.physics, func(b *block) bool { return len(b.nonlinear.Terms) > 0 }) {
		return 0
	}
	// A path that it takes an effort to fit to the data may go anywhere beyond them.
	effort := ramp(math.Log(p.tightStrain), math.Log(uneasy), math.Log(strained))
	stray := max(times*p.misses[field], effort*p.frame.Columns[field].Spread)
	return max(p.unsettled*p.amplitude[field], stray*p.remoteness(p.view.measures[field], x))
}

// calibration returns the factor from a posterior variance at x to an honest one.
func (p *patch) calibration(r *relation, x *tile.Point) float64 {
	scale := 0.0
	for _, term := range r.operator.Terms {
		c := &p.prior.columns[term.Field]
		scale = max(scale, p.surprise(term.Field, x))
		if len(c.data) == 0 || c.variances[noise].value > 0 || c.data[0].stated > 0 && !p.site.resumes() {
			scale = max(scale, 1) // misses that are mostly noise say little about the signal
		} else if c.trend.flat {
			// Nothing tested the missing direction, so expect as much there as anywhere.
			size := max(c.trend.variance, square(p.frame.Columns[term.Field].Spread)/12)
			for a, slope := range c.trend.slope {
				size = max(size, square(slope*p.lengths[a]))
			}
			scale = max(scale, 1, size/square(p.amplitude[term.Field]))
		}
	}
	if t, s := p.view.time, p.site; s.slab == 0 && !s.restart {
		// That the samples predict each other far better than the prior expects says
		// less and less of the times after them.
		const atTheEnd = 0.15
		scale = max(scale, atTheEnd*s.elapsed(x, t))
	}
	return square(p.site.inflation) * scale
}

// untested returns the least calibration where a column's posterior variance is far above that
// of the misses. A fixed sensor's readings predict each other, as do those along a characteristic,
// and say little of the gaps.
func (p *patch) untested(column int, posterior float64) float64 {
	const most, from, to = 0.4, 1, 4 // the last two are in powers of ten
	if p.site.resumes() || p.scores[column] == nil {
		return 0
	}
	return most * square(p.site.inflation) * ramp(math.Log10(posterior/p.tested[column]), from, to)
}

// leastError returns the smallest error, as a share of the spread, that noisy data can vouch
// for: twice that of their mean. Conditions or solutions that are too fine for the series, such as
// kinks or stiff decays, pin it down whatever the data say, and then the posterior variance vanishes.
func (p *patch) leastError() float64 {
	if p.site.resumes() {
		return 0 // something other than the data holds the solution
	}
	best := 0.0 // the precision of any one column
	for c, column := range p.prior.columns {
		precision := 0.0
		for i := range column.data {
			precision += square(p.frame.Columns[c].Spread) / column.errorVariance(&column.data[i])
		}
		best = max(best, precision)
	}
	return 2 / math.Sqrt(best)
}

// remoteness rises from 0 to 1 as x gets far from the data of a relation's fields.
func (p *patch) remoteness(r *relation, x *tile.Point) (worst float64) {
	z, unit := p.site.scaled(x[:]), max(1, 4*p.frame.spacing)
	for _, term := range r.operator.Terms {
		nearest := math.Inf(1)
		for i := range p.prior.columns[term.Field].data {
			nearest = min(nearest, distance(z, p.prior.columns[term.Field].data[i].z))
		}
		worst = max(worst, ramp(nearest/unit, 0.7, 1.5))
	}
	return worst
}

// slopesAreKnown reports whether a field's gradient in space is determined at the
// middle of the tile, whatever its value.
func (p *patch) slopesAreKnown(field int) bool {
	const known = 0.02 // share of the prior variance
	z := p.columns([]tile.Point{p.site.box.Centre()})
	for a := range p.axes {
		if a != p.view.time || p.axes == 1 {
			if posterior, prior := p.remaining(p.termRows(p.view.operator(taylor.Term{Field: field, Order: taylor.Along(a)}), z)); posterior[0] > known*prior[0] {
				return false
			}
		}
	}
	return true
}

// ramp rises smoothly from 0 at lo to 1 at hi.
func ramp(v, lo, hi float64) float64 {
	s := min(max((v-lo)/(hi-lo), 0), 1)
	return s * s * (3 - 2*s)
}
