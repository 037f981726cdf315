package kernel

const longestLine = 24

// A Table has a row of up to 24 values for each of four points.
type Table = [4]line

type line = [longestLine]float64

// A Recurrence defines four families of polynomials, pₖ = aₖ·z·pₖ₋₁ − bₖ·pₖ₋₂ + cₖ, where
// those before p₀ are zero.
type Recurrence [longestLine]struct{ A, B, C [4]float64 }

// Fill sets each row of a table to the first n polynomials of its family, at its point.
// It may set up to three more.
func (r *Recurrence) Fill(table *Table, at *[4]float64, n int) {
	_ = r[n-1]
	recur(table, at, r, n)
}

// RecurAt fills a row with the polynomials p₀ = 1, pₖ₊₁ = aₖ·z·pₖ − bₖ·pₖ₋₁. Steps holds the
// pairs (aₖ, bₖ).
func RecurAt(row []float64, z float64, steps [][2]float64) {
	before, now := 0.0, 1.0
	row[0] = 1
	for k, c := range steps {
		before, now = now, c[0]*z*now-c[1]*before
		row[k+1] = now
	}
}

// Series sets each entry of out to Σ cₖ·pₖ at its point, for the polynomials of [RecurAt].
func Series(out, at, c []float64, steps [][2]float64) {
	series(out, at[:len(out)], c[:len(steps)+1], steps)
}
