package taylor

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// AtNodes adds to out one field of the series that the multipliers of some rows
// stand for, at the nodes of a basis (see [Node]) on the box from lo to hi.
//
// It agrees with [Gram.Apply] but is far cheaper. The nodes lie on a tensor grid,
// and each Gaussian is a product of one factor an axis, so the factors are tabulated
// once and multiplied in axis by axis.
func (g *Gram) AtNodes(out []float64, basis *Basis, lo, hi []float64, a *Rows, multipliers []float64, field int) {
	s := &g.separated
	s.reset(basis, a, multipliers, field)
	if len(s.partials[0]) == 0 {
		return
	}
	level := 0.0
	for _, p := range s.partials[0] {
		for i := 0; p.remaining == (Index{}) && i < len(p.sum); i++ {
			level += constant * p.sum[i]
		}
	}
	for i := range out {
		out[i] += level
	}
	for gaussian, weight := range gaussianWeights {
		for axis := range basis.Axes {
			s.tabulate(axis, gaussian, lo[axis], hi[axis], a.Points[axis])
		}
		s.descend(out, weight, 0, basis.Degree)
	}
}

// separated is the working memory of AtNodes. Its vectors have an entry for each row.
type separated struct {
	*Basis
	memory, free []float64
	// factors[axis][order][node] is a derivative of a Gaussian along one axis.
	factors [MaxAxes][][][]float64
	// partials[axis] holds the terms, times their factors on the earlier axes.
	partials [MaxAxes][]partial
	// hermites[gaussian][highest order] is written when it is first needed.
	hermites [len(gaussianWeights)][MaxOrder + 1]hermite
}

// A partial sums the terms that have the same orders on the remaining axes.
type partial struct {
	remaining Index
	sum       []float64
	into      int // the partial of the next axis that it adds to
}

func (s *separated) vector(n int) []float64 {
	if len(s.free) < n {
		s.memory = make([]float64, 2*len(s.memory)+n)
		s.free = s.memory
	}
	v := s.free[:n:n]
	s.free = s.free[n:]
	return v
}

func (s *separated) reset(basis *Basis, a *Rows, multipliers []float64, field int) {
	s.Basis, s.free, s.partials = basis, s.memory, [MaxAxes][]partial{}
	for t, term := range a.Operator.Terms {
		if term.Field == field {
			p := partial{remaining: term.Order, sum: s.vector(a.Len())}
			clear(p.sum)
			kernel.AddProduct(p.sum, a.Weights[t], multipliers)
			s.partials[0] = append(s.partials[0], p)
		}
	}
	for axis := range s.Axes {
		s.factors[axis] = s.factors[axis][:0]
		for i := range s.partials[axis] {
			p := &s.partials[axis][i]
			for len(s.factors[axis]) <= int(p.remaining[axis]) {
				nodes := make([][]float64, s.Degree+1)
				for k := range nodes {
					nodes[k] = s.vector(a.Len())
				}
				s.factors[axis] = append(s.factors[axis], nodes)
			}
			if axis == s.Axes-1 {
				continue
			}
			later, next := p.remaining, &s.partials[axis+1]
			later[axis] = 0
			if p.into = slices.IndexFunc(*next, func(q partial) bool { return q.remaining == later }); p.into < 0 {
				p.into, *next = len(*next), append(*next, partial{remaining: later, sum: s.vector(a.Len())})
			}
		}
	}
}

// tabulate sets the factors of an axis for one Gaussian.
func (s *separated) tabulate(axis, gaussian int, lo, hi float64, points []float64) {
	factors := s.factors[axis]
	h := &s.hermites[gaussian][len(factors)-1]
	if h.derivatives == nil {
		h.write(gaussian, len(factors)-1)
	}
	for from := 0; from < len(points); from += kernel.Lanes {
		n := copy(h.Lanes(h.point), points[from:])
		for k := range s.Degree + 1 {
			h.Set(h.node, lo+(leja().nodes[k]+1)/2*(hi-lo))
			h.Run(0, n)
			for order, r := range h.derivatives {
				copy(factors[order][k][from:], h.Lanes(r))
			}
		}
	}
}

// A hermite is a vector program for one Gaussian along one axis, between a node and
// some points, and for its derivatives by the point.
type hermite struct {
	kernel.Program
	node        kernel.Scalar
	point       kernel.Register
	derivatives []kernel.Register
}

// write follows the recurrence of the Hermite functions up to an order.
func (h *hermite) write(gaussian, highest int) {
	r := rate * math.Pow(3, float64(gaussian))
	h.node, h.point = h.NewScalar(0), h.NewRegister(0)
	z := h.Sum(nil, kernel.Multiple{K: h.node, C: h.NewRegister(1)}, h.Times(-1, h.point))
	slope := h.Sum(nil, h.Times(r, z))
	h.derivatives = []kernel.Register{h.Decay([]kernel.Product{{A: z, B: z}})[gaussian]}
	for order := range highest {
		before, now := h.derivatives[max(order-1, 0)], h.derivatives[order]
		h.derivatives = append(h.derivatives, h.Sum([]kernel.Product{{A: slope, B: now}}, h.Times(-r*float64(order), before)))
	}
	h.Finish()
}

// descend visits the nodes whose degree from an axis on is at most the given one, and
// returns what is left of out.
func (s *separated) descend(out []float64, weight float64, axis, degree int) []float64 {
	for k := range degree + 1 {
		if axis == s.Axes-1 {
			for _, p := range s.partials[axis] {
				out[0] += weight * kernel.Dot(p.sum, s.factors[axis][p.remaining[axis]][k])
			}
			out = out[1:]
			continue
		}
		next := s.partials[axis+1]
		for _, q := range next {
			clear(q.sum)
		}
		for _, p := range s.partials[axis] {
			kernel.AddProduct(next[p.into].sum, p.sum, s.factors[axis][p.remaining[axis]][k])
		}
		out = s.descend(out, weight, axis+1, degree-k)
	}
	return out
}
