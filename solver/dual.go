package solver

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Dual solves the least-squares problem
//
//	minimise  ‖z‖² + Σ (aᵢ·z − bᵢ)²/vᵢ
//
// from the Gram matrix K = AAᵀ of its rows alone, so z may have infinitely many
// entries. The optimum is z = Aᵀλ, where (K + V)λ = b. A row whose variance vᵢ is
// zero is an equality.
//
// The zero Dual is ready for Factor. It keeps its memory between problems, and is
// not safe for concurrent use.
type Dual struct {
	factor   Matrix    // U, where K + V = UᵀU
	whitened []float64 // U⁻ᵀb
	ends     []int     // of the runs of rows that are orthogonal to all others
	lower    Matrix    // U⁻ᵀ of some rows
	solver   Solver
}

// Room returns an n×n matrix in d's own memory, and ends the use of any earlier factor. A Gram
// matrix that is written there is overwritten by [Dual.Factor], which saves a copy.
func (d *Dual) Room(n int) Matrix {
	d.factor.Resize(n, n)
	room := d.factor
	d.factor.Resize(0, 0)
	d.ends = d.ends[:0]
	return room
}

// Factor factors K + V, reading the upper triangle of gram. Any ends cut the rows into runs that
// are orthogonal to each other. Each then costs what it would alone, and the entries between them
// are not read.
func (d *Dual) Factor(gram Matrix, variances []float64, ends ...int) error {
	n := len(variances)
	if n == 0 || !shaped(gram, n, n) {
		return fmt.Errorf("%w: a %d×%d Gram matrix with %d variances", ErrInvalid, gram.Rows, gram.Cols, n)
	}
	if !slices.IsSorted(ends) || len(ends) > 0 && (ends[0] < 0 || ends[len(ends)-1] > n) {
		return fmt.Errorf("%w: runs of %d rows end at %v", ErrInvalid, n, slices.Clone(ends))
	}
	d.factor.Resize(n, n)
	d.whitened, d.ends = filled(d.whitened, n, 0), append(append(d.ends[:0], ends...), n)
	for first, block := range d.blocks(0) {
		for i := range block.Rows {
			copy(block.Row(i)[i:], gram.Row(first + i)[first+i:])
			block.Row(i)[i] += variances[first+i]
		}
		if !kernel.Cholesky(block) {
			d.factor.Resize(0, 0)
			d.ends = d.ends[:0]
			return fmt.Errorf("%w: the Gram matrix plus the variances is not positive definite", ErrInfeasible)
		}
	}
	return nil
}

// blocks yields the first row and the entries of each block on the factor's diagonal,
// less the rows before a given one. All other entries count as zero.
func (d *Dual) blocks(first int) iter.Seq2[int, Matrix] {
	return func(yield func(int, Matrix) bool) {
		for _, end := range d.ends {
			if end > first && !yield(first, d.factor.View(first, first, end-first, end-first)) {
				return
			}
			first = max(first, end)
		}
	}
}

func shaped(m Matrix, rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && m.Stride >= cols && len(m.Data) >= (rows-1)*m.Stride+cols
}

// expect checks that a factor exists and has the given order.
func (d *Dual) expect(what string, order int) error {
	if order == 0 || order != d.factor.Rows {
		return fmt.Errorf("%w: %s is for %d rows, but %d are factored", ErrInvalid, what, order, d.factor.Rows)
	}
	return nil
}

// Solve overwrites b with the multipliers λ.
func (d *Dual) Solve(b []float64) error {
	if err := d.expect("the right-hand side", len(b)); err != nil {
		return err
	}
	for first, block := range d.blocks(0) {
		kernel.SolveVecUT(block, b[first:][:block.Rows])
	}
	copy(d.whitened, b)
	d.unwhiten(b)
	return nil
}

// unwhiten overwrites x with U⁻¹x.
func (d *Dual) unwhiten(x []float64) {
	for first, block := range d.blocks(0) {
		kernel.SolveVecU(block, x[first:][:block.Rows])
	}
}

// Evidence returns the two parts of −2 log p(b) for the last b that was solved,
// when z and the rows' errors are taken to be normal: bᵀ(K + V)⁻¹b, and
// log det(K + V).
func (d *Dual) Evidence() (misfit, logDet float64) {
	product, exponent := 1.0, 0
	for i := range d.factor.Rows {
		var e int
		product, e = math.Frexp(product * d.factor.Row(i)[i])
		exponent += e
	}
	return kernel.Dot(d.whitened, d.whitened), 2 * (math.Log(product) + float64(exponent)*math.Ln2)
}

// Precisions sets p to the diagonal of (K + V)⁻¹ from some row on, which is cheapest for the last
// rows of a run. It gives leave-one-out at the cost of one factor: without row i, the solution
// would miss bᵢ by λᵢ/pᵢ, and that miss has variance 1/pᵢ.
func (d *Dual) Precisions(from int, p []float64) error {
	if from < 0 || from > d.factor.Rows-len(p) {
		return fmt.Errorf("%w: %d precisions from row %d, but %d rows are factored", ErrInvalid, len(p), from, d.factor.Rows)
	}
	clear(p)
	for first, block := range d.blocks(from) {
		if first >= from+len(p) {
			break
		}
		kernel.InvertUT(&d.lower, block)
		for i, rest := 0, p[first-from:]; i < block.Rows; i++ {
			row := d.lower.Row(i)
			kernel.AddProduct(rest[:min(i+1, len(rest))], row, row)
		}
	}
	return nil
}

// Inverse resizes dst and sets its upper triangle to that of (K + V)⁻¹.
func (d *Dual) Inverse(dst *Matrix) {
	n := d.factor.Rows
	dst.Resize(n, n)
	for first, block := range d.blocks(0) {
		kernel.InvertUT(&d.lower, block)
		kernel.SquareLower(dst.View(first, first, block.Rows, block.Rows), d.lower)
		if end := first + block.Rows; end < n {
			dst.View(first, end, block.Rows, n-end).Zero()
		}
	}
}

// Explain takes cross, whose column j holds the inner products of the rows with
// some further row j. It subtracts from the upper triangle of gram, the further
// rows' own Gram matrix, the part that the problem's rows explain. What is left
// is their posterior covariance. Cross is overwritten with U⁻ᵀcross.
func (d *Dual) Explain(gram, cross Matrix) error {
	if !shaped(cross, d.factor.Rows, gram.Rows) || !shaped(gram, cross.Cols, cross.Cols) {
		return fmt.Errorf("%w: %d rows are factored, cross is %d×%d and gram is %d×%d",
			ErrInvalid, d.factor.Rows, cross.Rows, cross.Cols, gram.Rows, gram.Cols)
	}
	for first, block := range d.blocks(0) {
		// Rows of zeros at the top stay so.
		top := leadingZeros(cross.View(first, 0, block.Rows, cross.Cols))
		if rest := block.Rows - top; rest > 0 {
			part := cross.View(first+top, 0, rest, cross.Cols)
			kernel.SolveUT(block.View(top, top, rest, rest), part)
			kernel.RankUpdate(gram, -1, part)
		}
	}
	return nil
}

// leadingZeros returns how many of the first rows of m are zero.
func leadingZeros(m Matrix) int {
	for i := range m.Rows {
		if slices.ContainsFunc(m.Row(i), func(v float64) bool { return v != 0 }) {
			return i
		}
	}
	return m.Rows
}

// Restrict adds inequality rows gⱼ·z ≤ hⱼ to the problem that was last solved.
// Gram and cross describe them as for Explain, and are overwritten. On entry h
// holds their limits. On return the optimum is Aᵀλ + Gᵀμ, with λ in multipliers
// and μ in h.
func (d *Dual) Restrict(ctx context.Context, gram, cross Matrix, h, multipliers []float64) error {
	if err := d.expect("the list of multipliers", len(multipliers)); err != nil {
		return err
	}
	m := len(h)
	if m == 0 || !shaped(gram, m, m) {
		return fmt.Errorf("%w: a %d×%d Gram matrix with %d limits", ErrInvalid, gram.Rows, gram.Cols, m)
	}
	// Rounding leaves the posterior covariance this far from definite.
	const jitter = 1e-12
	for j := range m {
		gram.Row(j)[j] *= 1 + jitter
	}
	if err := d.Explain(gram, cross); err != nil {
		return err
	}
	if !kernel.Cholesky(gram) {
		return fmt.Errorf("%w: the inequality rows' Gram matrix is not positive definite", ErrInfeasible)
	}

	// With that covariance as RᵀR, moving the rows by Rᵀy costs ‖y‖².
	kernel.MulAdd(kernel.RowVector(h), 1, -1, kernel.RowVector(d.whitened), cross)
	p := NewProblem(m)
	rows := p.Inequalities.AddBlock(m, 0)
	copy(rows.RHS, h)
	for i := range m {
		p.Weights[i] = 1
		for j := i; j < m; j++ {
			rows.Row(j)[i] = gram.Row(i)[j]
		}
	}
	var solution Solution
	if _, err := d.solver.Solve(ctx, p, &solution); err != nil {
		return err
	}
	copy(h, solution.X)
	kernel.SolveVecU(gram, h)
	for i, w := range d.whitened {
		multipliers[i] = w - kernel.Dot(cross.Row(i), h)
	}
	d.unwhiten(multipliers)
	return nil
}
