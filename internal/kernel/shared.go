package kernel

import "github.com/dcbr-go/dcbr/internal/parallel"

// Shared does large operations on several cores, each with some blocks of columns. The
// blocks are the same however many cores there are, and so is the result.
type Shared parallel.Limit

// eachBlock visits the blocks from the last, which in a triangle is the most work.
func (s Shared) eachBlock(cols int, visit func(first, width int)) {
	n := (cols + blockWidth - 1) / blockWidth
	parallel.Limit(s).Each(n, func(_, i int) {
		first := (n - 1 - i) * blockWidth
		visit(first, min(blockWidth, cols-first))
	})
}

// MulAdd is the function of that name.
func (s Shared) MulAdd(c Matrix, beta, alpha float64, a, b Matrix) {
	s.eachBlock(c.Cols, func(j, w int) { MulAdd(c.View(0, j, c.Rows, w), beta, alpha, a, b.View(0, j, b.Rows, w)) })
}

// TMulAdd is the function of that name.
func (s Shared) TMulAdd(c Matrix, beta, alpha float64, a, b Matrix) {
	s.eachBlock(c.Cols, func(j, w int) { TMulAdd(c.View(0, j, c.Rows, w), beta, alpha, a, b.View(0, j, b.Rows, w)) })
}

// RankUpdate is the function of that name.
func (s Shared) RankUpdate(c Matrix, alpha float64, a Matrix) {
	s.eachBlock(c.Cols, func(j, w int) { updateColumns(c, alpha, a, j, w) })
}

// Cholesky is the function of that name.
func (s Shared) Cholesky(a Matrix) bool {
	n := a.Rows
	for top := 0; top < n; top += blockDepth {
		h := min(blockDepth, n-top)
		diagonal, right := a.View(top, top, h, h), a.View(top, top+h, h, n-top-h)
		if !Cholesky(diagonal) {
			return false
		}
		s.eachBlock(right.Cols, func(j, w int) { SolveUT(diagonal, right.View(0, j, h, w)) })
		s.RankUpdate(a.View(top+h, top+h, right.Cols, right.Cols), -1, right)
	}
	return true
}
