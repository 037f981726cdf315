package kernel

// Products are cut into blocks of this size, so that the part of B in use
// stays in the second-level cache.
const (
	blockDepth = 128
	blockWidth = 192
)

// panel is the number of rows that the blocked algorithms finish at a time:
// the height of the widest vector kernel.
const panel = 8

// MulAdd sets C = beta·C + alpha·A·B. When beta is zero, C is not read.
func MulAdd(c Matrix, beta, alpha float64, a, b Matrix) {
	blocked(c, beta, alpha, a, false, b)
}

// TMulAdd sets C = beta·C + alpha·Aᵀ·B. When beta is zero, C is not read.
func TMulAdd(c Matrix, beta, alpha float64, a, b Matrix) {
	blocked(c, beta, alpha, a, true, b)
}

func blocked(c Matrix, beta, alpha float64, a Matrix, transposed bool, b Matrix) {
	rows, depth := a.Rows, a.Cols
	if transposed {
		rows, depth = depth, rows
	}
	if rows != c.Rows || depth != b.Rows || b.Cols != c.Cols {
		panic("kernel: shapes do not match")
	}
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	if depth == 0 && beta == 0 {
		c.Zero()
	}
	buffer := blockFor(b, rows)
	defer buffer.release()
	for k := 0; k < max(depth, 1); k += blockDepth {
		n := min(blockDepth, depth-k)
		var left Matrix
		if transposed {
			left = a.View(k, 0, n, rows)
		} else {
			left = a.View(0, k, rows, n)
		}
		for j := 0; j < c.Cols; j += blockWidth {
			w := min(blockWidth, c.Cols-j)
			product(c.View(0, j, rows, w), beta, alpha, left, transposed, buffer.pack(b.View(k, j, n, w)))
		}
		beta = 1
	}
}

// RankUpdate adds alpha·AᵀA to the symmetric matrix C.
func RankUpdate(c Matrix, alpha float64, a Matrix) {
	for j := 0; j < c.Cols; j += blockWidth {
		updateColumns(c, alpha, a, j, min(blockWidth, c.Cols-j))
	}
}

// updateColumns is RankUpdate for w columns of C, from column j on.
func updateColumns(c Matrix, alpha float64, a Matrix, j, w int) {
	buffer := blockFor(a, c.Rows/2)
	defer buffer.release()
	for k := 0; k < a.Rows; k += blockDepth {
		depth := min(blockDepth, a.Rows-k)
		right := buffer.pack(a.View(k, j, depth, w))
		if j > 0 {
			product(c.View(0, j, j, w), 1, alpha, a.View(k, 0, depth, j), true, right)
		}
		for i := 0; i < w; i += panel {
			h := min(panel, w-i)
			product(c.View(j+i, j+i, h, w-i), 1, alpha, right.View(0, i, depth, h), true, right.View(0, i, depth, w-i))
		}
	}
}

// Dot returns the inner product of x and the first len(x) entries of y.
func Dot(x, y []float64) float64 {
	return dot(x, y[:len(x)])
}

// AddProduct adds x[i]·y[i] to each sum[i].
func AddProduct(sum, x, y []float64) {
	addProduct(sum, x[:len(sum)], y[:len(sum)])
}

// Axpy adds alpha·x to the first len(x) entries of y.
func Axpy(alpha float64, x, y []float64) {
	axpy(alpha, x, y[:len(x)])
}
