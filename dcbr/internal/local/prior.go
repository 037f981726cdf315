package local

import (
	"math"
	"slices"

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

// A quadratic models −log p(data, parameters) in the parameters' logarithms.
type quadratic struct {
	cost      float64
	descent   []float64 // the negative gradient
	curvature kernel.Matrix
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
			_ = w.dual.Precisions(precision)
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

// evidence returns the model of the cost at p's parameters, which are in list.
func (w *worker) evidence(p *prior, list []*belief, few int) quadratic {
	model := quadratic{descent: make([]float64, len(list)), curvature: kernel.NewMatrix(len(list), len(list))}
	m := p.metric()
	for c := range p.columns {
		if column := &p.columns[c]; len(column.data) > 0 {
			w.addEvidence(&model, &m, column, p.axes+c*components, few)
		}
	}
	for i, b := range list {
		if b.doubt > 0 {
			z := math.Log(b.value/b.expected) / b.doubt
			model.cost += z * z / 2
			model.descent[i] -= z / b.doubt
		}
	}
	return model
}

// addEvidence adds one column, whose variances are the parameters from first on.
// With C the data's covariance, α = C⁻¹y, and Cᵢ its derivative by parameter i,
//
//	descentᵢ = ½(αᵀCᵢα − tr C⁻¹Cᵢ),   curvatureᵢⱼ = ½(Cᵢα)ᵀC⁻¹(Cⱼα).
func (w *worker) addEvidence(model *quadratic, m *metric, c *columnPrior, first, few int) {
	data := c.data[:min(few, len(c.data))]
	n, count := len(data), m.axes+components
	slopes := w.slopes[:m.axes]
	for a := range slopes {
		slopes[a].Resize(n, n)
	}
	gram := &w.matrix
	gram.Resize(n, n)
	w.gram.Values(*gram, slopes, m.columns(positions(data)))

	// Everything is divided by the signal's variance.
	size := c.variances[signal].value
	noiseRatio, offsetRatio := c.variances[noise].value/size, c.variances[offset].value/size
	y, diagonal := c.residuals(*gram, n)
	alpha, stated := slices.Clone(y), slices.ContainsFunc(data, func(d datum) bool { return d.stated > 0 })
	addOffsets(*gram, data, offsetRatio)
	if w.dual.Factor(*gram, diagonal) != nil || w.dual.Solve(alpha) != nil {
		model.cost = math.Inf(1)
		return
	}
	misfit, logDet := w.dual.Evidence()
	if !stated && (c.variances[noise].doubt > 0 || noiseRatio == 0) {
		// The best common factor of the variances is known in closed form.
		factor := max(misfit/float64(n), c.variances[signal].least) / size
		for k := range c.variances {
			c.variances[k].value *= factor
		}
		size *= factor
	}
	model.cost += (misfit/size + logDet + float64(n)*math.Log(size)) / 2

	inverse := &w.scratch
	w.dual.Inverse(inverse)
	moves, traces := kernel.NewMatrix(n, count), make([]float64, count) // Cᵢα and tr C⁻¹Cᵢ
	c.surprise, c.miss = slices.Grow(c.surprise[:0], n)[:n], 0
	for i := range data {
		row, move := inverse.Row(i), moves.Row(i)
		c.surprise[i] = square(alpha[i]) / row[i] / size
		c.miss += square(alpha[i]/row[i]) / float64(n)
		for a, s := range slopes {
			move[a] = kernel.Dot(alpha, s.Row(i))
			traces[a] += 2 * kernel.Dot(row[i:], s.Row(i)[i:]) // a slope's diagonal is zero
		}
		move, traces := move[m.axes:], traces[m.axes:]
		move[noise] = noiseRatio * data[i].share * alpha[i]
		traces[noise] += noiseRatio * data[i].share * row[i]
		for j := 0; j < n && offsetRatio > 0; j++ {
			if data[j].site == data[i].site {
				move[offset] += offsetRatio * alpha[j]
				traces[offset] += offsetRatio * inverse.Row(min(i, j))[max(i, j)]
			}
		}
		// The signal is what remains of C, and Cα = y.
		move[signal] = y[i] - move[offset] - c.errorVariance(&data[i])/size*alpha[i]
		traces[signal] += 1 - c.errorVariance(&data[i])/size*row[i]
	}
	traces[m.axes+signal] -= traces[m.axes+offset]

	gains, information := make([]float64, count), kernel.NewMatrix(count, count)
	kernel.MulAdd(kernel.RowVector(gains), 0, 1/size, kernel.RowVector(alpha), moves)
	_ = w.dual.Explain(information, moves)
	place := func(i int) int {
		if i < m.axes {
			return i
		}
		return first + i - m.axes
	}
	for i := range count {
		model.descent[place(i)] += (gains[i] - traces[i]) / 2
		for j := i; j < count; j++ {
			model.curvature.Row(place(i))[place(j)] -= information.Row(i)[j] / size / 2
		}
	}
}

// addOffsets adds a variance to the upper triangle wherever data share a site.
func addOffsets(gram kernel.Matrix, data []datum, variance float64) {
	for i := 0; i < len(data) && variance > 0; i++ {
		for j := i; j < len(data); j++ {
			if data[j].site == data[i].site {
				gram.Row(i)[j] += variance
			}
		}
	}
}
