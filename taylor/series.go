package taylor

import (
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// MaxDegree is the highest degree of a [Basis].
const MaxDegree = 23

// recurrence holds (2k+1)/(k+1) and k/(k+1), to keep divisions out of Legendre.
var recurrence = func() (c [MaxDegree][2]float64) {
	for k := range c {
		c[k] = [2]float64{float64(2*k+1) / float64(k+1), float64(k) / float64(k+1)}
	}
	return c
}()

// Legendre sets out[k] to the derivative of the given order of the Legendre
// polynomial Pₖ at z. It takes up to MaxDegree+1 entries.
func Legendre(z float64, order int, out []float64) {
	kernel.RecurAt(out, z, recurrence[:len(out)-1])
	differentiate(out, order)
}

// differentiate turns the values of the Legendre polynomials into a derivative, by
// P′ₖ₊₁ = P′ₖ₋₁ + (2k+1)Pₖ.
func differentiate(p []float64, order int) {
	for range order {
		before, now := 0.0, 0.0
		for k, lower := range p {
			p[k] = now
			before, now = now, before+float64(2*k+1)*lower
		}
	}
}

// Gauss returns the n Gauss-Legendre nodes on [-1, 1] and their weights.
func Gauss(n int) (nodes, weights []float64) {
	nodes, weights = make([]float64, n), make([]float64, n)
	quad.Legendre{}.FixedLocations(nodes, weights, -1, 1)
	return nodes, weights
}

// A Basis is the products of Legendre polynomials of total degree up to Degree
// on [-1, 1]^Axes. A truncated series is a slice of coefficients in the order
// of Indices. A Basis is shared, and must not be modified.
type Basis struct {
	Axes, Degree int
	Indices      []Index

	// lines[a] lists the runs of basis functions that differ only along axis a.
	lines [MaxAxes][][]int32
	// layout is that of [Polynomials], and places has each basis function's entry in it.
	layout *kernel.Staircase
	places []int32
}

var bases [MaxAxes][MaxDegree + 1]struct {
	once  sync.Once
	basis Basis
}

// NewBasis returns the Basis for 1 to MaxAxes axes and a degree up to MaxDegree.
func NewBasis(axes, degree int) *Basis {
	shared := &bases[axes-1][degree]
	shared.once.Do(func() {
		b := Basis{Axes: axes, Degree: degree, Indices: Indices(axes, degree), layout: kernel.NewStaircase(axes, degree)}
		for _, m := range b.Indices {
			b.places = append(b.places, int32(b.layout.Place(m)))
		}
		for a := range axes {
			line := map[Index]int{}
			for i, m := range b.Indices {
				if m[a] == 0 {
					line[m] = len(b.lines[a])
					b.lines[a] = append(b.lines[a], make([]int32, 0, degree-m.Order()+1))
				}
				m[a] = 0
				b.lines[a][line[m]] = append(b.lines[a][line[m]], int32(i))
			}
		}
		shared.basis = b
	})
	return &shared.basis
}

// Len returns the number of basis functions.
func (b *Basis) Len() int { return len(b.Indices) }

// tabulate sets f to the one-axis factors of a derivative of every basis function at z.
func (b *Basis) tabulate(f *kernel.Table, z *[MaxAxes]float64, derivative Index) {
	kernel.Recur(f, z, recurrence[:b.Degree])
	if derivative == (Index{}) {
		return
	}
	for a, order := range derivative {
		differentiate(f[a][:b.Degree+1], int(order))
	}
}

// Row sets out to the given derivative of every basis function at z.
func (b *Basis) Row(z []float64, derivative Index, out []float64) {
	var f kernel.Table
	var at [MaxAxes]float64
	copy(at[:], z)
	b.tabulate(&f, &at, derivative)
	last := b.Axes - 1
	for _, line := range b.lines[last] {
		first, scale := int(line[0]), 1.0
		for a, k := range b.Indices[first][:last] {
			scale *= f[a][k]
		}
		run := out[first : first+len(line)]
		for k, v := range f[last][:len(run)] {
			run[k] = scale * v
		}
	}
}
