package kernel

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

func productPortable(c Matrix, beta, alpha float64, a Matrix, transposed bool, b Matrix) {
	// Row by row, because Dgemm starts goroutines of its own.
	next, step := a.Stride, 1
	if transposed {
		next, step = step, next
	}
	for i := range c.Rows {
		if b.Rows == 0 {
			floats.Scale(beta, c.Row(i))
			continue
		}
		gonum.Implementation{}.Dgemv(blas.Trans, b.Rows, b.Cols, alpha, b.Data, b.Stride, a.Data[i*next:], step, beta, c.Row(i), 1)
	}
}

func substitutePortable(u, b Matrix, i int, diagonal float64) {
	productPortable(b.View(i, 0, 1, b.Cols), 1/diagonal, -1/diagonal, u.View(0, i, i, 1), true, b.View(0, 0, i, b.Cols))
}

func runPortable(steps []step, registers, scalars []float64) {
	at := func(offset int32) *[Lanes]float64 { return (*[Lanes]float64)(registers[offset:]) }
	for _, s := range steps {
		to, a, b, c, k := at(s.to), at(s.a), at(s.b), at(s.c), scalars[s.scalar]
		switch s.op {
		case opMulAdd:
			for i := range to {
				to[i] = a[i]*b[i] + k*c[i]
			}
		case opExp:
			for i := range to {
				to[i] = math.Exp(k * a[i])
			}
		case opInvSqrt:
			for i := range to {
				to[i] = 1 / math.Sqrt(1+k*a[i])
			}
		}
	}
}
