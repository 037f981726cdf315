package kernel

// Matrix is a row-major view of Data: entry (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// NewMatrix returns a zero matrix.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, cols, make([]float64, rows*cols)}
}

// RowVector views x as a matrix of one row.
func RowVector(x []float64) Matrix {
	return Matrix{1, len(x), len(x), x}
}

// Resize gives m a new shape, reusing its storage if it can. The entries are
// left unspecified.
func (m *Matrix) Resize(rows, cols int) {
	if n := rows * cols; n > cap(m.Data) {
		m.Data = make([]float64, max(n, cap(m.Data)+cap(m.Data)/4)) // slices.Grow would copy the old entries
	}
	*m = Matrix{rows, cols, cols, m.Data[:rows*cols]}
}

// Row returns row i, sharing storage with m.
func (m Matrix) Row(i int) []float64 {
	if m.Cols == 0 {
		return nil
	}
	return m.Data[i*m.Stride : i*m.Stride+m.Cols]
}

// View returns the block of the given size at (i, j), sharing storage with m.
func (m Matrix) View(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{rows, cols, m.Stride, nil}
	}
	first := i*m.Stride + j
	return Matrix{rows, cols, m.Stride, m.Data[first : first+(rows-1)*m.Stride+cols]}
}

// Zero clears every entry.
func (m Matrix) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Copy overwrites m with src, which has the same shape.
func (m Matrix) Copy(src Matrix) {
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Mirror copies the upper triangle of the leading square to the lower.
func (m Matrix) Mirror() {
	for r := range m.Rows {
		for c := range r {
			m.Data[r*m.Stride+c] = m.Data[c*m.Stride+r]
		}
	}
}
