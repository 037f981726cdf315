package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A check is what leave-one-out says of a solution, weighted toward the tile.
type check struct {
	miss   float64     // mean square, relative to the columns' variances
	noise  float64     // the part of that which is the data's own noise
	loss   float64     // −2 log density of a datum, with the variances at their best scale
	excess float64     // the largest miss of a column that noise cannot explain, over its spread
	strain float64     // the squared norm of the series over what the prior expects
	misses []float64   // the root mean square of each column
	tested []float64   // the usual variance of each column's misses, as the prior has it
	noises []float64   // the noise that each column's residuals imply, or zero if they cannot tell
	scores [][]float64 // the squared z-score of each column's data
}

// unsolved is the check of a problem that has no solution.
var unsolved = check{miss: inf, loss: inf, strain: inf, excess: inf}

// beats reports whether c's error, noise aside, is less than d's by a factor, and
// by more than chance would give.
func (c check) beats(d check, factor float64) bool {
	const chance = 0.1
	return d.miss-c.miss > (square(factor)-1)*max(c.miss-c.noise, 0)+chance*c.noise
}

// leaveOneOut checks the problem that was last solved.
func (p *patch) leaveOneOut() {
	size, _ := p.dual.Evidence()
	p.check = check{strain: size / float64(max(p.dataRows(), 1)), scores: make([][]float64, p.view.columns)}
	each := table(3, p.view.columns)
	p.misses, p.tested, p.noises = each[0], each[1], each[2]
	for _, b := range p.active {
		if b.column == nil {
			continue
		}
		c := slices.Index(p.view.measures, b.relation)
		p.scores[c] = make([]float64, b.Len())
		var logVariance, score, miss, errors, total, pulls, freedom float64
		for i := range b.Len() {
			multiplier, precision := p.multipliers[b.first+i], p.precisions[b.first+i]
			weight := p.site.relevance(&b.at[i])
			p.scores[c][i] = square(multiplier) / precision
			score += weight * p.scores[c][i]
			logVariance -= weight * math.Log(precision)
			miss += weight * square(multiplier/precision)
			errors += weight * b.column.errorVariance(&b.column.data[i])
			total += weight
			share := b.column.data[i].share
			pulls, freedom = pulls+share*square(multiplier), freedom+share*precision
		}
		// MacKay's estimate, if the other rows leave the noise a few degrees of freedom.
		if given := b.column.variances[noise].value; given*freedom > 2 {
			p.noises[c] = math.Sqrt(given * pulls / freedom)
		}
		p.misses[c], p.tested[c] = math.Sqrt(miss/total), math.Exp(logVariance/total)
		p.excess = max(p.excess, math.Sqrt(max(miss-2*errors, 0)/total)/p.frame.Columns[c].Spread)
		p.loss += logVariance/total + math.Log(score/total+math.SmallestNonzeroFloat64)
		if c < p.view.fields {
			size := b.column.size()
			p.miss, p.noise = p.miss+miss/total/size, p.noise+errors/total/size
		}
	}
}

// expectedMiss is the counterpart of miss for points all over the tile, as the
// posterior variance has it.
func (p *patch) expectedMiss() (sum float64) {
	const points = 16
	at := make([]tile.Point, points)
	for i := range at {
		at[i] = p.site.box.At(spreadPoint(i, p.axes))
	}
	for f := range p.view.fields {
		if c := &p.prior.columns[f]; len(c.data) > 0 {
			posterior, _ := p.remaining(p.termRows(p.view.operator(taylor.Term{Field: f}), p.columns(at)))
			sum += median(posterior) * p.surprise(f, &p.site.origin) / c.size()
		}
	}
	return sum
}

// surprise returns the mean squared z-score of a column's data near x.
func (p *patch) surprise(column int, x *tile.Point) float64 {
	const near = 0.7 // share of the tile's radius
	z, data := p.site.scaled(x[:]), p.prior.columns[column].data
	sum, total := 0.0, math.SmallestNonzeroFloat64
	for i, score := range p.scores[column] {
		weight := falloff(distance(z, data[i].z) / (near * p.site.core))
		sum, total = sum+weight*score, total+weight
	}
	return sum / total
}
