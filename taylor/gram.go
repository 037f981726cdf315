package taylor

import (
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Matrix is a dense row-major view: entry (i, j) is Data[i*Stride+j].
type Matrix = kernel.Matrix

// A Term is one derivative of one field.
type Term struct {
	Field int
	Order Index
}

// An Operator is a list of terms, to be weighted and summed. A [Gram] knows it by
// its address, so make each once and do not modify it.
type Operator struct{ Terms []Term }

// Rows is one Operator at many points: row i is Σₜ Weights[t][i]·Terms[t] at the
// point (Points[0][i], Points[1][i], …). Points are in units of the length over
// which the series decays, and derivatives are taken in those units.
type Rows struct {
	Operator *Operator
	Points   [][]float64 // one slice an axis
	Weights  [][]float64 // one slice a term
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Points[0]) }

// A Gram computes inner products between rows that act on untruncated series,
// one series a field, whose coefficients shrink with their order.
//
// Summed over all orders, the inner product of the values at x and y is a radial
// kernel k(x − y), and that of two derivatives is a derivative of k. Different
// fields are orthogonal.
//
// The zero Gram is ready to use. It is not safe for concurrent use.
type Gram struct {
	formulas  map[pairing]*formula
	separated separated
}

type pairing struct {
	row, column *Operator
	axes        int
	accumulate  bool
}

func (g *Gram) formula(key pairing) *formula {
	f := g.formulas[key]
	if f == nil {
		if g.formulas == nil {
			g.formulas = map[pairing]*formula{}
		}
		f = newFormula(key)
		g.formulas[key] = f
	}
	return f
}

// Block sets dst[i][j] to the inner product of row i of a and row j of b. If a
// and b are the same, only the upper triangle is sure to be set.
func (g *Gram) Block(dst Matrix, a, b *Rows) {
	f := g.formula(pairing{a.Operator, b.Operator, len(a.Points), false})
	if f.orthogonal {
		dst.Zero()
		return
	}
	for j := 0; j < b.Len(); j += kernel.Lanes {
		n, rows := f.loadColumns(b, j), a.Len()
		if a == b {
			rows = j + n
		}
		for i := range rows {
			from := 0
			if a == b {
				from = i - j
			}
			f.run(a, i, 1, from, n)
			copy(dst.Row(i)[j:j+n], f.Lanes(f.out))
		}
	}
}

// Apply adds to out[j] the sum over i of multipliers[i] times the inner product
// of row i of a and row j of b: the rows of b, applied to the series that the
// multipliers stand for.
func (g *Gram) Apply(out []float64, a *Rows, multipliers []float64, b *Rows) {
	g.ApplyTerms(slices.Repeat([][]float64{out}, len(b.Weights)), a, multipliers, b)
}

// ApplyTerms is [Gram.Apply] with a sum of its own for each term of b. The terms
// share the exponentials, which are most of the cost.
func (g *Gram) ApplyTerms(out [][]float64, a *Rows, multipliers []float64, b *Rows) {
	f := g.formula(pairing{a.Operator, b.Operator, len(a.Points), true})
	if f.orthogonal {
		return
	}
	for j := 0; j < b.Len(); j += kernel.Lanes {
		n := f.loadColumns(b, j)
		for i, m := range multipliers[:a.Len()] {
			f.run(a, i, m, 0, n)
		}
		for t, total := range f.totals {
			for k, v := range f.Lanes(total)[:n] {
				out[t][j+k] += v * b.Weights[t][j+k]
			}
		}
	}
}

// Values sets the upper triangle of k to the Gram matrix of a field's values at the
// points, and that of slopes[a] to its derivative by the logarithm of the length of
// axis a. Slopes may be empty.
func (g *Gram) Values(k Matrix, slopes []Matrix, points [][]float64) {
	f, rows := g.formula(pairing{axes: len(points)}), &Rows{Points: points}
	for j := 0; j < rows.Len(); j += kernel.Lanes {
		n := f.loadColumns(rows, j)
		for i := range j + n {
			f.run(rows, i, 1, i-j, n)
			copy(k.Row(i)[j:j+n], f.Lanes(f.out))
			for a, s := range slopes {
				copy(s.Row(i)[j:j+n], f.Lanes(f.slopes[a]))
			}
		}
	}
}

// Covariance returns the inner product of two derivatives of a field at one point.
func Covariance(p, q Index) float64 {
	m := p.Plus(q)
	product := sign(p) * profileAtZero[m.Order()/2]
	for _, k := range m {
		if k%2 == 1 {
			return 0
		}
		for ; k > 1; k -= 2 {
			product *= float64(k - 1)
		}
	}
	return product
}

// sign is the factor that a derivative gains when it acts on y in k(x − y).
func sign(m Index) float64 { return float64(1 - m.Order()%2*2) }
