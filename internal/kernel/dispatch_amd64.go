//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/floats"
)

type instructionSet int

const (
	portable instructionSet = iota
	avx2
	avx512
)

var active = detect()

func detect() instructionSet {
	switch {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return avx512
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return avx2
	}
	return portable
}

// product sets C = beta·C + alpha·A·B, or the same with Aᵀ. C is not empty.
func product(c Matrix, beta, alpha float64, a Matrix, transposed bool, b Matrix) {
	next, step := a.Stride, 1
	if transposed {
		next, step = step, next
	}
	pc, pa, pb := unsafe.SliceData(c.Data), unsafe.SliceData(a.Data), unsafe.SliceData(b.Data)
	switch active {
	case avx512:
		productAVX512(pc, pa, pb, c.Rows, c.Cols, b.Rows, c.Stride, next, step, b.Stride, beta, alpha)
	case avx2:
		productAVX2(pc, pa, pb, c.Rows, c.Cols, b.Rows, c.Stride, next, step, b.Stride, beta, alpha)
	default:
		productPortable(c, beta, alpha, a, transposed, b)
	}
}

// substitute does step i of the forward substitution that solves UᵀX = B in place.
func substitute(u, b Matrix, i int, diagonal float64) {
	row, column, above, scale := &b.Data[i*b.Stride], &u.Data[i], &b.Data[0], 1/diagonal
	switch active {
	case avx512:
		productAVX512(row, column, above, 1, b.Cols, i, 0, 0, u.Stride, b.Stride, scale, -scale)
	case avx2:
		productAVX2(row, column, above, 1, b.Cols, i, 0, 0, u.Stride, b.Stride, scale, -scale)
	default:
		substitutePortable(u, b, i, diagonal)
	}
}

func dot(x, y []float64) float64 {
	switch active {
	case avx512:
		return dotAVX512(x, y)
	case avx2:
		return dotAVX2(x, y)
	}
	return dotPortable(x, y)
}

func axpy(alpha float64, x, y []float64) {
	switch active {
	case avx512:
		axpyAVX512(alpha, x, y)
	case avx2:
		axpyAVX2(alpha, x, y)
	default:
		floats.AddScaled(y, alpha, x)
	}
}

func addProduct(sum, x, y []float64) {
	switch active {
	case avx512:
		addProductAVX512(sum, x, y)
	case avx2:
		addProductAVX2(sum, x, y)
	default:
		addProductPortable(sum, x, y)
	}
}

func staircase(s *Staircase, out []float64, weight float64, c []float64, at *[4]float64, r *Recurrence) {
	if active == portable {
		staircasePortable(s, out, weight, c, at, r)
		return
	}
	staircaseAVX2(out, weight, &c[0], &at[0], &r[0].A[0], int(s.down+s.across), s.n, &s.flights[0][0], len(s.flights))
}

func run(code []int32, registers, scalars []float64, from, to int) {
	switch active {
	case avx512:
		runAVX512(code, &registers[0], &scalars[0], Lanes)
	case avx2:
		from -= from % (Lanes / 2) // it takes half the lanes at a time
		runAVX2(code, &registers[from], &scalars[0], to-from)
	default:
		runPortable(code, registers, scalars, from, to)
	}
}

func recur(table *Table, at *[4]float64, r *Recurrence, n int) {
	if active == portable {
		recurPortable(table, at, r, n)
		return
	}
	recurAVX2(&table[0][0], &at[0], &r[0].A[0], n)
}

func series(out, at, c []float64, steps [][2]float64) {
	if active == portable {
		seriesPortable(out, at, c, steps)
		return
	}
	seriesAVX2(out, at, &c[0], steps)
}
