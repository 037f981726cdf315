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

// dotPortable is written out because gonum's lets its arguments escape to the heap.
func dotPortable(x, y []float64) (sum float64) {
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}

func addProductPortable(sum, x, y []float64) {
	for i := range sum {
		sum[i] += x[i] * y[i]
	}
}

func simplexPortable(c, x, y, z []float64) (sum float64) {
	for i, u := range x {
		for j, v := range y[:len(z)-i] {
			line, inner := c[:len(z)-i-j], 0.0
			for k, w := range z[:len(line)] {
				inner += line[k] * w
			}
			sum, c = sum+u*v*inner, c[len(line):]
		}
	}
	return sum
}

func runPortable(code []int32, registers, scalars []float64, from, to int) {
	at := func(offset int32) []float64 { return registers[offset:][from:to] }
	for len(code) > 0 {
		sum := make([]float64, Lanes)[from:to]
		header := code[:headerWords]
		code = code[headerWords:]
		for range header[wordProducts] {
			addProductPortable(sum, at(code[0]), at(code[1]))
			code = code[2:]
		}
		for range header[wordMultiples] {
			floats.AddScaled(sum, scalars[code[0]], at(code[1]))
			code = code[2:]
		}
		if header[wordDecay] == 0 {
			copy(at(header[wordTo]), sum)
			continue
		}
		for i, s := range sum {
			g := math.Exp(max(-s/6, -60))
			for k := range int32(decays) {
				at(header[wordTo] + k*Lanes)[i], g = g, g*g*g
			}
		}
	}
}

func recurPortable(table *Table, at *[4]float64, steps [][2]float64) {
	for i, z := range at {
		RecurAt(table[i][:], z, steps)
	}
}
