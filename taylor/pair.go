package taylor

import "math"

// PairTerms lists the derivatives that a [Pair] relates, in the order of its
// coefficients: the gradient, then the upper triangle of the Hessian by rows.
// It returns nil unless there are from 1 to [MaxAxes] axes.
func PairTerms(axes int) []Index {
	if axes > MaxAxes {
		return nil
	}
	var terms []Index
	for a := range axes {
		terms = append(terms, Along(a))
	}
	for a := range axes {
		for b := a; b < axes; b++ {
			terms = append(terms, Along(a, b))
		}
	}
	return terms
}

// maxPairTerms is the length of PairTerms(MaxAxes).
const maxPairTerms = MaxAxes * (MaxAxes + 3) / 2

// A Pair is the Taylor relation between the values u, gradients g and Hessians
// H at two points i and j, a step ξ apart:
//
//	u_j − u_i = ½ (g_i + g_j)·ξ + (1/12) ξᵀ(H_i − H_j)ξ + remainder.
//
// It comes from Simpson's rule on the integral form of Taylor's theorem, and
// the remainder vanishes on polynomials of degree 4. Otherwise each point
// bounds it through two slacks, ε_g and ε_Q:
//
//	|remainder| ≤ |ξ|⁵ (ε_g,i + ε_g,j) + |ξ|⁴ ε_Q,
//
// once with the ε_Q of i and once with that of j.
type Pair struct {
	// From and To multiply the PairTerms at i and at j. The rest are zero.
	From, To [maxPairTerms]float64
	// Gradient and Quadrature multiply ε_g and ε_Q.
	Gradient, Quadrature float64
}

// NewPair returns the relation for a step, whose unused axes are ignored.
func NewPair(axes int, step [MaxAxes]float64) Pair {
	var p Pair
	xi := step[:min(max(axes, 0), MaxAxes)]
	k, squared := len(xi), 0.0
	for a, along := range xi {
		p.From[a], p.To[a] = along/2, along/2
		squared += along * along
		for b := a; b < len(xi); b++ {
			curvature := along * xi[b] / 12
			if b != a {
				curvature *= 2 // for the entry below the diagonal
			}
			p.From[k], p.To[k] = curvature, -curvature
			k++
		}
	}
	p.Quadrature = squared * squared
	p.Gradient = p.Quadrature * math.Sqrt(squared)
	return p
}

// Step returns to − from, over the axes that both have.
func Step(from, to []float64) (step [MaxAxes]float64) {
	for a := range min(len(from), len(to), MaxAxes) {
		step[a] = to[a] - from[a]
	}
	return step
}
