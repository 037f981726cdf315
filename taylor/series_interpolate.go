package taylor

import (
	"math"
	"sync"
)

// leja holds nested nodes on [-1, 1], each as far as it can be from those before
// it, and the factors LU of the matrix of Legendre polynomials at them.
var leja = sync.OnceValue(func() *lejaRule {
	// The candidates are Chebyshev points, which crowd where the nodes do.
	const candidates = 257
	var z, distance [candidates]float64
	for i := range z {
		z[i], distance[i] = math.Sin(math.Pi*float64(i-candidates/2)/(candidates-1)), 1
	}
	rule, next := new(lejaRule), candidates/2
	for k := range rule.nodes {
		rule.nodes[k] = z[next]
		for i := range z {
			distance[i] *= math.Abs(z[i] - rule.nodes[k])
		}
		for i := range z {
			if distance[i] > distance[next]*(1+1e-9) { // the margin settles mirror-image ties
				next = i
			}
		}
		row := rule.lu[k][:]
		Legendre(rule.nodes[k], 0, row)
		for j, pivot := range rule.lu[:k] {
			row[j] /= pivot[j]
			for c := j + 1; c < len(row); c++ {
				row[c] -= row[j] * pivot[c]
			}
		}
	}
	return rule
})

type lejaRule struct {
	nodes [MaxDegree + 1]float64
	lu    [MaxDegree + 1][MaxDegree + 1]float64
}

// Node sets z to the interpolation node that belongs to the multi-index m. The
// nodes of a Basis are those of its Indices, so they include the nodes of every
// lower degree.
func Node(m Index, z []float64) {
	nodes := &leja().nodes
	for a := range z {
		z[a] = nodes[m[a]]
	}
}

// Interpolate turns the values at the nodes of b (see [Node]) into the series
// that passes through them, in place.
//
// The tensor-product matrix is (L⊗…⊗L)(U⊗…⊗U), and triangular factors restrict
// to a set of total degree, so the work is one substitution along each line of
// the set: first L on every axis, then U.
func (b *Basis) Interpolate(values []float64) {
	lu := &leja().lu
	for _, lines := range b.lines {
		for _, line := range lines {
			for k, i := range line {
				for j, earlier := range line[:k] {
					values[i] -= lu[k][j] * values[earlier]
				}
			}
		}
	}
	for _, lines := range b.lines {
		for _, line := range lines {
			for k := len(line) - 1; k >= 0; k-- {
				for j := k + 1; j < len(line); j++ {
					values[line[k]] -= lu[k][j] * values[line[j]]
				}
				values[line[k]] /= lu[k][k]
			}
		}
	}
}

// Truncate returns a new series in the Basis of a lower degree, and that Basis.
func (b *Basis) Truncate(series []float64, degree int) ([]float64, *Basis) {
	lower := NewBasis(b.Axes, degree)
	short := make([]float64, 0, lower.Len())
	for i, m := range b.Indices {
		if m.Order() <= degree {
			short = append(short, series[i])
		}
	}
	return short, lower
}
