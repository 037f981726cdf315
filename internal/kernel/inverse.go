package kernel

// strip is how many rows or columns of a triangle are handled at a time. Narrower
// strips skip more of its zeros, and wider ones suit the vector kernels better.
const strip = 24

// InvertUT resizes lower and sets it to U⁻ᵀ, for an upper triangular U.
func InvertUT(lower *Matrix, u Matrix) {
	n := u.Rows
	lower.Resize(n, n)
	lower.Zero()
	for j := range n {
		lower.Row(j)[j] = 1
	}
	for j := 0; j < n; j += 2 * strip {
		SolveUT(u.View(j, j, n-j, n-j), lower.View(j, j, n-j, min(2*strip, n-j)))
	}
}

// SquareLower sets the upper triangle of C to that of LᵀL, for a lower triangular L.
func SquareLower(c, l Matrix) {
	n := l.Rows
	for i := 0; i < n; i += strip {
		// In a strip of columns of C, the sums start at the row of the strip.
		end := min(i+strip, n)
		TMulAdd(c.View(0, i, end, end-i), 0, 1, l.View(i, 0, n-i, end), l.View(i, i, n-i, end-i))
	}
}

// LowerTMul sets C = Lᵀ·B, for a lower triangular L.
func LowerTMul(c, l, b Matrix) {
	n := l.Rows
	for i := 0; i < n; i += strip {
		h := min(strip, n-i)
		TMulAdd(c.View(i, 0, h, c.Cols), 0, 1, l.View(i, i, n-i, h), b.View(i, 0, n-i, b.Cols))
	}
}

// UpperTMulAdd adds alpha·Aᵀ·B to the upper triangle of C, and spoils the lower.
func UpperTMulAdd(c Matrix, alpha float64, a, b Matrix) {
	for i := 0; i < c.Cols; i += strip {
		end := min(i+strip, c.Cols)
		TMulAdd(c.View(0, i, end, end-i), 1, alpha, a.View(0, 0, a.Rows, end), b.View(0, i, b.Rows, end-i))
	}
}
