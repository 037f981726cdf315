package local

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// nugget is the share of a row's own variance that is added to it, so that the
// Gram matrix stays positive definite through rounding.
const nugget = 1e-12

// A column's data vary about their trend in three ways, each with a variance.
const (
	signal = iota // the field itself
	noise         // of a reading that states none
	offset        // shared by the readings of one site
	components
)

// A belief is a positive parameter, and what is expected of its logarithm.
type belief struct {
	value       float64
	expected    float64
	doubt       float64 // standard deviation of the logarithm; zero holds the value fixed
	least, most float64
	resolved    float64 // standard deviation of the logarithm, after a fit
}

func believe(value, doubt, least, most float64) belief {
	return belief{value: value, expected: value, doubt: doubt, least: least, most: most}
}

// A columnPrior is the data of one column and the sizes of their components.
type columnPrior struct {
	data      []datum
	trend     trend
	variances [components]belief
	// surprise holds the squared leave-one-out z-score of each datum that was fitted.
	surprise []float64
	// miss is the mean square by which leave-one-out misses them.
	miss float64
	// stated says that every reading states its noise, so any that a probe finds is not real.
	stated bool
}

func (c *columnPrior) errorVariance(d *datum) float64 {
	return d.stated + d.share*c.variances[noise].value
}

// size returns the variance of the data, or a positive floor.
func (c *columnPrior) size() float64 { return max(c.trend.variance, c.variances[signal].least) }

// residuals returns the first n data less the trend, and what each adds to the
// diagonal of their Gram matrix.
func (c *columnPrior) residuals(gram kernel.Matrix, n int) (y, diagonal []float64) {
	y, diagonal = make([]float64, n), make([]float64, n)
	for i := range y {
		d := &c.data[i]
		y[i] = d.value - c.trend.derivative(&d.at, taylor.Index{})
		diagonal[i] = nugget*gram.Row(i)[i] + c.errorVariance(d)/c.variances[signal].value
	}
	return y, diagonal
}

// A prior is one length an axis, and the columns that share them.
type prior struct {
	axes    int
	origin  tile.Point
	lengths [taylor.MaxAxes]belief
	columns []columnPrior
	banned  []blacklist // the readings that their data leave out
}

func (p *prior) metric() metric {
	m := metric{axes: p.axes, origin: p.origin}
	for a := range p.axes {
		m.lengths[a] = p.lengths[a].value
	}
	return m
}

// parameters lists the lengths, then each column's variances.
func (p *prior) parameters() (list []*belief) {
	for a := range p.axes {
		list = append(list, &p.lengths[a])
	}
	for c := range p.columns {
		for k := range components {
			list = append(list, &p.columns[c].variances[k])
		}
	}
	return list
}

// fit finds the most probable parameters from the first few data of each column,
// by Newton's method with the average information as curvature.
func (w *worker) fit(p *prior, few, iterations int) {
	const (
		worthwhile    = 0.5 // gain in log probability below which a step is not taken
		longestLength = 0.7 // step in the logarithm of a length
		longestSize   = 4.0 // and of a variance
	)
	list := p.parameters()
	n := len(list)
	best, bestCost, step := make([]float64, n), inf, make([]float64, n)
	move := func() {
		for i, b := range list {
			if b.doubt > 0 {
				b.value = min(max(best[i]*math.Exp(step[i]), b.least), b.most)
			}
		}
	}
	for iteration := 1; ; iteration++ {
		model := w.evidence(p, list, few)
		if !(model.cost < bestCost) {
			if bestCost == inf {
				return
			}
			for i := range step {
				if step[i] /= 3; iteration >= iterations {
					step[i] = 0
				}
			}
			if move(); iteration >= iterations {
				return
			}
			continue
		}
		bestCost = model.cost
		stiffness := make([]float64, n)
		for i, b := range list {
			best[i], stiffness[i] = b.value, 1/square(b.doubt)
			if pinned := b.value <= b.least && model.descent[i] < 0 || b.value >= b.most && model.descent[i] > 0; pinned || b.doubt == 0 {
				stiffness[i] = 1e30
			}
		}
		// Damping each parameter that oversteps keeps the others' steps whole.
		for pass := range 4 {
			copy(step, model.descent)
			if w.dual.Factor(model.curvature, stiffness) != nil || w.dual.Solve(step) != nil {
				return
			}
			precision := make([]float64, n)
			_ = w.dual.Precisions(0, precision)
			over := false
			for i, b := range list {
				if pass == 0 {
					b.resolved = math.Sqrt(precision[i])
				}
				longest := longestSize
				if i < p.axes {
					longest = longestLength
				}
				if excess := math.Abs(step[i]) / longest; excess > 1 {
					stiffness[i] += (excess - 1) / precision[i]
					step[i] /= excess
					over = over || excess > 1.2
				}
			}
			if !over {
				break
			}
		}
		if iteration >= iterations || kernel.Dot(step, model.descent)/2 < worthwhile {
			return
		}
		move()
	}
}
