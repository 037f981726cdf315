package kernel

const longestLine = 24

// A Table has a row of up to 24 values for each of four points.
type Table = [4]line

type line = [longestLine]float64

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

// Series sets each entry of out to Σ cₖ·pₖ at its point, for the polynomials of [Recur].
func Series(out, at, c []float64, steps [][2]float64) {
	series(out, at[:len(out)], c[:len(steps)+1], steps)
}
