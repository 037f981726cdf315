package taylor

import (
	"math"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// A Part is a box inside [-1, 1] on each axis: its ends, axis by axis. Where
// the two ends of an axis coincide, it is part of a face.
type Part [MaxAxes][2]float64

// Restriction returns the matrix that takes a series on [-1, 1] on each axis to
// the same polynomial as a series on the part.
func (b *Basis) Restriction(part Part) kernel.Matrix {
	return b.restrict(part, b.Indices, Index{})
}

// Trace returns the matrix that takes a series to a normal derivative on part
// of a face across the axis. The result is a series on that part in orthonormal
// polynomials, so the sum of its squares is the derivative's mean square. Two
// tiles agree on a part that they share exactly if their traces are equal.
func (b *Basis) Trace(part Part, axis, order int) kernel.Matrix {
	var modes []Index
	for _, m := range b.Indices {
		if m[axis] == 0 && m.Order() <= b.Degree-order {
			modes = append(modes, m)
		}
	}
	var derivative Index
	derivative[axis] = uint8(order)
	trace := b.restrict(part, modes, derivative)
	for r, m := range modes {
		square := 1.0
		for _, k := range m {
			square *= float64(2*k + 1)
		}
		for c := range trace.Row(r) {
			trace.Row(r)[c] /= math.Sqrt(square)
		}
	}
	return trace
}

// restrict returns the given modes, on the part, of a derivative of every basis
// function. Only axes on which the part is flat may be differentiated along.
func (b *Basis) restrict(part Part, modes []Index, derivative Index) kernel.Matrix {
	var along [MaxAxes]kernel.Matrix
	for a := range b.Axes {
		along[a] = restrictLine(b.Degree, part[a][0], part[a][1], int(derivative[a]))
	}
	out := kernel.NewMatrix(len(modes), b.Len())
	for r, mode := range modes {
		for c, m := range b.Indices {
			v := 1.0
			for a := 0; a < b.Axes && v != 0; a++ {
				v *= along[a].Row(int(mode[a]))[m[a]]
			}
			out.Row(r)[c] = v
		}
	}
	return out
}

// restrictLine returns the matrix whose column k is the Legendre series on
// [lo, hi] of Pₖ, or of a derivative of Pₖ if lo is hi. It runs the three-term
// recurrence on series, which leaves exact zeros where there should be.
func restrictLine(degree int, lo, hi float64, order int) kernel.Matrix {
	out := kernel.NewMatrix(degree+1, degree+1)
	if lo == hi {
		Legendre(lo, order, out.Row(0))
		return out
	}
	if lo == -1 && hi == 1 {
		for k := range out.Rows {
			out.Row(k)[k] = 1
		}
		return out
	}
	centre, half := (lo+hi)/2, (hi-lo)/2
	out.Row(0)[0] = 1
	for k, c := range recurrence[:degree] {
		for j := range k + 1 {
			// (centre + half·z)Pⱼ = centre·Pⱼ + half·((j+1)Pⱼ₊₁ + jPⱼ₋₁)/(2j+1)
			v := c[0] * out.Row(j)[k]
			share := v * half / float64(2*j+1)
			out.Row(j)[k+1] += v * centre
			out.Row(j + 1)[k+1] += share * float64(j+1)
			if j > 0 {
				out.Row(j - 1)[k+1] += share * float64(j)
			}
			if k > 0 {
				out.Row(j)[k+1] -= c[1] * out.Row(j)[k-1]
			}
		}
	}
	return out
}
