package taylor

import (
	"sync/atomic"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// step returns a and b in pₖ₊₁ = a·z·pₖ − b·pₖ₋₁, where pₖ is a derivative of the Legendre
// polynomial Pₖ. The order of the derivative must not exceed k.
func step(k, order int) (a, b float64) {
	return float64(2*k+1) / float64(k+1-order), float64(k+order) / float64(k+1-order)
}

// recurrence holds the steps of the polynomials themselves.
var recurrence = func() (c [MaxDegree][2]float64) {
	for k := range c {
		c[k][0], c[k][1] = step(k, 0)
	}
	return c
}()

// newRecurrence returns the recurrence of a derivative of the Legendre polynomials along
// each axis. The first of order m that is not zero is that of Pₘ, which is 1·3·…·(2m−1).
func newRecurrence(derivative Index) *kernel.Recurrence {
	r := new(kernel.Recurrence)
	for a, order := range derivative {
		first := 1.0
		for k := range r {
			switch m := int(order); {
			case k < m:
				first *= float64(2*k + 1)
			case k == m:
				r[k].C[a] = first
			default:
				r[k].A[a], r[k].B[a] = step(k-1, m)
			}
		}
	}
	return r
}

var (
	ofValues    = newRecurrence(Index{})
	recurrences [MaxOrder + 1][MaxOrder + 1][MaxOrder + 1][MaxOrder + 1]atomic.Pointer[kernel.Recurrence]
)

// recurrenceOf is newRecurrence, but keeps those that an equation can name.
func recurrenceOf(m Index) *kernel.Recurrence {
	if m.Order() > MaxOrder {
		return newRecurrence(m)
	}
	kept := &recurrences[m[0]][m[1]][m[2]][m[3]]
	if kept.Load() == nil {
		kept.Store(newRecurrence(m))
	}
	return kept.Load()
}

// Legendre sets out[k] to the derivative of the given order of the Legendre
// polynomial Pₖ at z. It takes up to MaxDegree+1 entries.
func Legendre(z float64, order int, out []float64) {
	var f kernel.Table
	recurrenceOf(Index{uint8(min(order, MaxDegree+1))}).Fill(&f, &[MaxAxes]float64{z}, len(out))
	copy(out, f[0][:])
}

// Gauss returns the n Gauss-Legendre nodes on [-1, 1] and their weights.
func Gauss(n int) (nodes, weights []float64) {
	nodes, weights = make([]float64, n), make([]float64, n)
	quad.Legendre{}.FixedLocations(nodes, weights, -1, 1)
	return nodes, weights
}
