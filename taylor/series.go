package taylor

import (
	"sync"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// MaxDegree is the highest degree of a [Basis].
const MaxDegree = 23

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

// Row sets out to the given derivative of every basis function at z.
func (b *Basis) Row(z []float64, derivative Index, out []float64) {
	var f kernel.Table
	var at [MaxAxes]float64
	copy(at[:], z)
	recurrenceOf(derivative).Fill(&f, &at, b.Degree+1)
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
