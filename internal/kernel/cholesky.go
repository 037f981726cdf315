package kernel

import "math"

// Cholesky overwrites the symmetric matrix A with U, where A = UᵀU. It reports
// false, leaving A spoiled, if A is not positive definite.
func Cholesky(a Matrix) bool {
	n := a.Rows
	for top := 0; top < n; top += blockDepth {
		h := min(blockDepth, n-top)
		if !factorRows(a.View(top, top, h, n-top)) {
			return false
		}
		rest := n - top - h
		RankUpdate(a.View(top+h, top+h, rest, rest), -1, a.View(top, top+h, h, rest))
	}
	return true
}

// factorRows finds the leading rows of a Cholesky factor, a panel at a time.
func factorRows(a Matrix) bool {
	for top := 0; top < a.Rows; top += panel {
		h, w := min(panel, a.Rows-top), a.Cols-top
		rows := a.View(top, top, h, w)
		if top > 0 {
			product(rows, 1, -1, a.View(0, top, top, h), true, a.View(0, top, top, w))
		}
		for i := range h {
			pivot := rows.Data[i*rows.Stride+i]
			for k := range i {
				u := rows.Data[k*rows.Stride+i]
				pivot -= u * u
			}
			if !(pivot > 0) || math.IsInf(pivot, 0) {
				return false
			}
			root := math.Sqrt(pivot)
			substitute(rows, rows, i, root)
			rows.Data[i*rows.Stride+i] = root
		}
	}
	return true
}

// SolveUT overwrites B with U⁻ᵀB, for an upper triangular U.
func SolveUT(u, b Matrix) {
	if b.Cols == 0 {
		return
	}
	for top := 0; top < u.Rows; top += blockDepth {
		h := min(blockDepth, u.Rows-top)
		solved, rest := b.View(top, 0, h, b.Cols), u.Rows-top-h
		solveRows(u.View(top, top, h, h), solved)
		TMulAdd(b.View(top+h, 0, rest, b.Cols), 1, -1, u.View(top, top+h, h, rest), solved)
	}
}

// solveRows is SolveUT for a few rows, a panel at a time.
func solveRows(u, b Matrix) {
	for top := 0; top < u.Rows; top += panel {
		h := min(panel, u.Rows-top)
		rows, diagonal := b.View(top, 0, h, b.Cols), u.View(top, top, h, h)
		if top > 0 {
			TMulAdd(rows, 1, -1, u.View(0, top, top, h), b.View(0, 0, top, b.Cols))
		}
		for i := range h {
			substitute(diagonal, rows, i, diagonal.Data[i*u.Stride+i])
		}
	}
}

// SolveVecUT overwrites x with U⁻ᵀx, for an upper triangular U.
func SolveVecUT(u Matrix, x []float64) {
	n := u.Rows
	for top := 0; top < n; top += panel {
		end := min(top+panel, n)
		for i := top; i < end; i++ {
			row := u.Row(i)
			x[i] /= row[i]
			for j := i + 1; j < end; j++ {
				x[j] -= x[i] * row[j]
			}
		}
		if end < n {
			product(RowVector(x[end:n]), 1, -1, RowVector(x[top:end]), false, u.View(top, end, end-top, n-end))
		}
	}
}

// SolveVecU overwrites x with U⁻¹x, for an upper triangular U.
func SolveVecU(u Matrix, x []float64) {
	n := u.Rows
	for end := n; end > 0; end -= panel {
		top := max(end-panel, 0)
		// The long sums of a panel do not wait for each other.
		for i := top; i < end; i++ {
			x[i] -= dot(u.Row(i)[end:n], x[end:n])
		}
		for i := end - 1; i >= top; i-- {
			row, sum := u.Row(i), x[i]
			for j := i + 1; j < end; j++ {
				sum -= row[j] * x[j]
			}
			x[i] = sum / row[i]
		}
	}
}
