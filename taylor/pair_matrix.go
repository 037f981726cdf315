package taylor

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/james-bowman/sparse"
)

// ErrStencil reports points or values that make no [Stencil].
var ErrStencil = errors.New("taylor: invalid stencil")

// maxStencilPairs limits a stencil to a few hundred megabytes of rows, whose
// number grows with the square of the samples.
const maxStencilPairs = 1 << 18

// A Stencil is a query point with the samples around it. It writes out the
// bounds of every [Pair] as sparse inequalities Aθ ≤ b.
//
// Node 0 is the query, and node i+1 is sample i. The unknowns θ are the query's
// value of each field and then, for each node and each field in turn, the
// [PairTerms], ε_g and ε_Q. Each pair of nodes i < j gives four rows for each
// field: an upper and a lower bound with the ε_Q of i, then both with that of j.
type Stencil struct {
	axes, fields, terms int
	points, values      [][]float64 // by node; the query's values are zero
}

// NewStencil copies a query and the points and values of at least one sample.
// A NaN value marks a field that was not measured there, and has no rows.
func NewStencil(query []float64, points, values [][]float64) (*Stencil, error) {
	if len(query) < 1 || len(query) > MaxAxes {
		return nil, fmt.Errorf("%w: the query has %d axes, must have from 1 to %d", ErrStencil, len(query), MaxAxes)
	}
	if len(points) == 0 || len(values) != len(points) || len(values[0]) == 0 {
		return nil, fmt.Errorf("%w: %d points with %d sets of values, must be as many of each and not empty", ErrStencil, len(points), len(values))
	}
	s := &Stencil{axes: len(query), fields: len(values[0]), terms: len(PairTerms(len(query)))}
	if pairs := s.fields * len(points) * (len(points) + 1) / 2; pairs > maxStencilPairs {
		return nil, fmt.Errorf("%w: %d samples make %d pairs, must be at most %d", ErrStencil, len(points), pairs, maxStencilPairs)
	}
	s.points = slices.Concat([][]float64{query}, points)
	s.values = slices.Concat([][]float64{make([]float64, s.fields)}, values)
	infinite := func(v float64) bool { return math.IsInf(v, 0) }
	for node, at := range s.points {
		if len(at) != s.axes || slices.ContainsFunc(at, infinite) || slices.ContainsFunc(at, math.IsNaN) {
			return nil, fmt.Errorf("%w: node %d is at %v, must be %d finite numbers", ErrStencil, node, at, s.axes)
		}
		if v := s.values[node]; len(v) != s.fields || slices.ContainsFunc(v, infinite) {
			return nil, fmt.Errorf("%w: node %d has values %v, must be %d, each finite or NaN", ErrStencil, node, v, s.fields)
		}
		s.points[node], s.values[node] = slices.Clone(at), slices.Clone(s.values[node])
	}
	return s, nil
}

// Unknowns returns the length of θ.
func (s *Stencil) Unknowns() int { return s.Offset(len(s.points), 0) }

// Offset returns the position in θ of the first derivative of a field at a node.
func (s *Stencil) Offset(node, field int) int {
	return s.fields + (node*s.fields+field)*(s.terms+2)
}

// QueryBlock returns the rows that tie the query to each sample.
func (s *Stencil) QueryBlock() (a *sparse.CSR, b []float64) { return s.rows(0, 1) }

// SampleBlock returns the rows that tie the samples to one another.
func (s *Stencil) SampleBlock() (a *sparse.CSR, b []float64) { return s.rows(1, len(s.points)) }

// Matrix returns the query block above the sample block.
func (s *Stencil) Matrix() (a *sparse.CSR, b []float64) { return s.rows(0, len(s.points)) }

// rows returns the rows of the pairs whose first node is in [from, to).
func (s *Stencil) rows(from, to int) (*sparse.CSR, []float64) {
	m := pairRows{starts: []int{0}}
	for i := from; i < to; i++ {
		for j := i + 1; j < len(s.points); j++ {
			pair := NewPair(s.axes, Step(s.points[i], s.points[j]))
			for field := range s.fields {
				s.appendPair(&m, &pair, i, j, field)
			}
		}
	}
	return sparse.NewCSR(len(m.rhs), s.Unknowns(), m.starts, m.columns, m.values), m.rhs
}

func (s *Stencil) appendPair(m *pairRows, pair *Pair, i, j, field int) {
	rise := s.values[j][field] - s.values[i][field]
	if math.IsNaN(rise) {
		return
	}
	for _, owner := range [...]int{i, j} {
		for _, sign := range [...]float64{1, -1} {
			end := func(node int, coefficients []float64) {
				first := s.Offset(node, field)
				for k, c := range coefficients {
					m.add(first+k, sign*c)
				}
				m.add(first+s.terms, -pair.Gradient)
				if node == owner {
					m.add(first+s.terms+1, -pair.Quadrature)
				}
			}
			if i == 0 {
				m.add(field, sign)
			}
			end(i, pair.From[:s.terms])
			end(j, pair.To[:s.terms])
			m.starts, m.rhs = append(m.starts, len(m.columns)), append(m.rhs, sign*rise)
		}
	}
}

// pairRows holds the arrays of a CSR matrix under construction.
type pairRows struct {
	starts, columns []int
	values, rhs     []float64
}

func (m *pairRows) add(column int, value float64) {
	if value != 0 {
		m.columns, m.values = append(m.columns, column), append(m.values, value)
	}
}
