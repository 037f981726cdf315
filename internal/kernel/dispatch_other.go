//go:build !amd64 || purego

package kernel

import "gonum.org/v1/gonum/floats"

func product(c Matrix, beta, alpha float64, a Matrix, transposed bool, b Matrix) {
	productPortable(c, beta, alpha, a, transposed, b)
}

func substitute(u, b Matrix, i int, diagonal float64) { substitutePortable(u, b, i, diagonal) }

func dot(x, y []float64) float64 { return dotPortable(x, y) }

func axpy(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

func addProduct(sum, x, y []float64) { addProductPortable(sum, x, y) }

func staircase(s *Staircase, out []float64, weight float64, c []float64, at *[4]float64, r *Recurrence) {
	staircasePortable(s, out, weight, c, at, r)
}

func run(code []int32, registers, scalars []float64, from, to int) {
	runPortable(code, registers, scalars, from, to)
}

func recur(table *Table, at *[4]float64, r *Recurrence, n int) { recurPortable(table, at, r, n) }

func series(out, at, c []float64, steps [][2]float64) { seriesPortable(out, at, c, steps) }
