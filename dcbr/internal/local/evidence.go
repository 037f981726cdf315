package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
)

// A quadratic models −log p(data, parameters) in the parameters' logarithms.
type quadratic struct {
	cost      float64
	descent   []float64 // the negative gradient
	curvature kernel.Matrix
}

// evidence returns the model of the cost at p's parameters, which are in list.
func (w *worker) evidence(p *prior, list []*belief, few int) quadratic {
	model := quadratic{descent: make([]float64, len(list)), curvature: kernel.NewMatrix(len(list), len(list))}
	m, held := p.metric(), new(covariance)
	for c := range p.columns {
		if column := &p.columns[c]; len(column.data) > 0 {
			w.addEvidence(&model, &m, held, column, p.axes+c*components, few)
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

// A covariance says what a worker's Gram matrix, factor and inverse are of. Columns that
// were measured together share the first, and without noise all three.
type covariance struct {
	at       []tile.Point
	diagonal []float64
}

// addEvidence adds one column, whose variances are the parameters from first on.
// With C the data's covariance, α = C⁻¹y, and Cᵢ its derivative by parameter i,
//
//	descentᵢ = ½(αᵀCᵢα − tr C⁻¹Cᵢ),   curvatureᵢⱼ = ½(Cᵢα)ᵀC⁻¹(Cⱼα).
func (w *worker) addEvidence(model *quadratic, m *metric, held *covariance, c *columnPrior, first, few int) {
	data := c.data[:min(few, len(c.data))]
	n, count := len(data), m.axes+components
	gram, slopes, inverse := &w.matrix, w.slopes[:m.axes], &w.scratch
	if at := positions(data); !slices.Equal(at, held.at) {
		for a := range slopes {
			slopes[a].Resize(n, n)
		}
		gram.Resize(n, n)
		w.gram.Values(*gram, slopes, m.columns(at))
		*held = covariance{at: at}
	}

	// Everything is divided by the signal's variance.
	size := c.variances[signal].value
	noiseRatio, offsetRatio := c.variances[noise].value/size, c.variances[offset].value/size
	y, diagonal := c.residuals(*gram, n)
	alpha, stated := slices.Clone(y), slices.ContainsFunc(data, func(d datum) bool { return d.stated > 0 })
	if offsetRatio > 0 {
		addOffsets(*gram, data, offsetRatio)
		*held = covariance{}
	}
	if !slices.Equal(diagonal, held.diagonal) {
		if w.dual.Factor(*gram, diagonal) != nil {
			model.cost, held.diagonal = math.Inf(1), nil
			return
		}
		w.dual.Inverse(inverse)
		held.diagonal = diagonal
	}
	_ = w.dual.Solve(alpha) // the factor is of this size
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

	moves, traces := kernel.NewMatrix(n, count), make([]float64, count) // Cᵢα and tr C⁻¹Cᵢ
	for a, s := range slopes {
		product := make([]float64, n)
		for i := range n {
			right := s.Row(i)[i:] // a slope's diagonal is zero
			kernel.Axpy(alpha[i], right, product[i:])
			moves.Row(i)[a] = product[i] + kernel.Dot(right, alpha[i:])
			traces[a] += 2 * kernel.Dot(right, inverse.Row(i)[i:])
		}
	}
	c.surprise, c.miss = slices.Grow(c.surprise[:0], n)[:n], 0
	for i := range data {
		row, move, traces := inverse.Row(i), moves.Row(i)[m.axes:], traces[m.axes:]
		c.surprise[i] = square(alpha[i]) / row[i] / size
		c.miss += square(alpha[i]/row[i]) / float64(n)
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
