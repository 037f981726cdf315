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

func staircasePortable(s *Staircase, out []float64, weight float64, c []float64, at *[4]float64, r *Recurrence) {
	var table Table
	var room [2][longestLine * (longestLine + 1) / 2]float64
	recurPortable(&table, at, r, s.n)
	down := table[:]
	if s.down == 0 {
		down = table[1:]
	}
	rows, columns := s.down.factors(room[0][:], down, s.n), s.across.factors(room[1][:], table[s.down:], s.n)
	for i := range out {
		sum := 0.0
		for k, f := range s.flights {
			row, factors := 0, columns[k*flightWidth*stairLanes:]
			for width := flightWidth; width > 0; width-- {
				for range f[width] {
					sum += rows[row] * dotPortable(c[:width*stairLanes], factors)
					row, c = row+1, c[width*stairLanes:]
				}
			}
		}
		out[i] += weight * sum
	}
}

// factors returns the values of a side's terms, from the table's rows for its axes.
func (s side) factors(room []float64, axes []line, n int) []float64 {
	if s < 2 {
		return axes[0][:]
	}
	for degree := range n {
		for i := range degree + 1 {
			room[s.terms(degree)+i] = axes[0][i] * axes[1][degree-i]
		}
	}
	return room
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

func recurPortable(table *Table, at *[4]float64, r *Recurrence, n int) {
	for i, z := range at {
		before, now := 0.0, 0.0
		for k := range r[:n] {
			before, now = now, r[k].A[i]*z*now+(r[k].C[i]-r[k].B[i]*before)
			table[i][k] = now
		}
	}
}

func seriesPortable(out, at, c []float64, steps [][2]float64) {
	var row line
	for i := range out {
		RecurAt(row[:], at[i], steps)
		out[i] = dotPortable(c, row[:])
	}
}
