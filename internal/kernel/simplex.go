package kernel

const longestLine = 24

// SimplexSum returns the sum of c·x[i]·y[j]·z[k] over all i + j + k < len(z), with
// i < len(x). The coefficients c are in lexicographic order of (i, j, k). It is how
// a series of bounded total degree is evaluated. Y is as long as z, which has at most
// 24 entries, and x no longer.
func SimplexSum(c, x, y, z []float64) float64 {
	n, rest := len(z), len(z)-len(x)
	_, _, _ = c[(n*(n+1)*(n+2)-rest*(rest+1)*(rest+2))/6-1], y[n-1], z[len(x)-1] // the kernels check no bounds
	_ = [longestLine]struct{}{}[n-1]
	return simplex(c, x, y, z)
}

// A Table has a row of up to 24 values for each of four points.
type Table = [4][longestLine]float64

// Recur fills each row with the polynomials p₀ = 1, pₖ₊₁ = aₖ·z·pₖ − bₖ·pₖ₋₁ at its
// point z. Steps holds the pairs (aₖ, bₖ), at most 23 of them.
func Recur(table *Table, at *[4]float64, steps [][2]float64) {
	_ = table[0][len(steps)]
	recur(table, at, steps)
}

// RecurAt is Recur for one point, with a row of any length.
func RecurAt(row []float64, z float64, steps [][2]float64) {
	before, now := 0.0, 1.0
	row[0] = 1
	for k, c := range steps {
		before, now = now, c[0]*z*now-c[1]*before
		row[k+1] = now
	}
}
