package solver

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/internal/parallel"
)

// symmetric is a positive definite matrix over the groups of a problem, which
// is assembled and then replaced by its Cholesky factor.
type symmetric interface {
	zero()
	// addProduct adds LᵀR to the block of groups i and j, and so its
	// transpose to that of j and i. If i is j, L is R.
	addProduct(i, j int, left, right Matrix)
	// addRows adds Mᵀ diag(w) M.
	addRows(m *sparseRows, w []float64)
	addDiagonal(d []float64)
	factor(ctx context.Context) bool
	solve(x []float64)
}

// denseLimit is the most unknowns for which a dense factor, at about a
// millisecond, is cheaper than looking for sparsity.
const denseLimit = 400

// normalEquations holds AᵀA + EᵀPE + GᵀDG + diagonal.
type normalEquations struct {
	symmetric
	form   *standardForm
	dense  denseMatrix
	sparse sparseMatrix

	// objective is a dense AᵀA, kept because it is the same in every factor.
	objective []float64
	scaled    Matrix
}

func (n *normalEquations) load(f *standardForm, maxBytes int64) error {
	n.form, n.objective = f, n.objective[:0]
	if len(f.w) > denseLimit {
		n.symmetric = &n.sparse
		return n.sparse.load(maxBytes, f.a, &f.e, &f.g)
	}
	n.symmetric = &n.dense
	n.dense.layout = f.a.layout
	n.dense.Resize(len(f.w), len(f.w))
	return nil
}

// build assembles the matrix and factors it.
func (n *normalEquations) build(ctx context.Context, diagonal, penalty, curvature []float64) bool {
	if len(n.objective) > 0 {
		copy(n.dense.Data, n.objective)
	} else {
		n.zero()
		n.add(n.form.a, nil)
		if n.symmetric == &n.dense {
			n.objective = append(n.objective, n.dense.Data...)
		}
	}
	n.add(&n.form.e, penalty)
	n.add(&n.form.g, curvature)
	n.addDiagonal(diagonal)
	return n.factor(ctx)
}

// add adds Mᵀ diag(w) M. A nil w is all ones.
func (n *normalEquations) add(m *Rows, w []float64) {
	if cores := n.sparse.helpers + 1; cores > 1 && w == nil && n.symmetric == &n.sparse {
		parallel.Limit(cores).Each(cores, func(_, share int) { n.addBlocks(m, nil, share, cores) })
	} else {
		n.addBlocks(m, w, 0, 1)
	}
	n.addRows(&m.sparse, w)
}

// addBlocks adds one of several shares of the products of M's blocks. Those for one
// pair of groups are all in the same share, so their order is fixed.
func (n *normalEquations) addBlocks(m *Rows, w []float64, share, shares int) {
	for k := range m.blocks {
		b := &m.blocks[k]
		rows := b.Matrix
		if w != nil {
			n.scaled.Resize(b.Rows, b.Cols)
			for i := range b.Rows {
				floats.ScaleTo(n.scaled.Row(i), math.Sqrt(w[b.first+i]), b.Row(i))
			}
			rows = n.scaled
		}
		from := 0
		for p, i := range b.groups {
			left, at := rows.View(0, from, b.Rows, m.layout.size(i)), from
			for _, j := range b.groups[p:] {
				if min(i, j)%shares == share {
					n.addProduct(i, j, left, rows.View(0, at, b.Rows, m.layout.size(j)))
				}
				at += m.layout.size(j)
			}
			from += left.Cols
		}
	}
}

// accumulate adds LᵀR to a block.
func accumulate(block, left, right Matrix, onDiagonal bool) {
	if onDiagonal {
		kernel.RankUpdate(block, 1, left)
	} else {
		kernel.TMulAdd(block, 1, 1, left, right)
	}
}

// denseMatrix stores the whole upper triangle.
type denseMatrix struct {
	Matrix
	layout layout
}

func (d *denseMatrix) zero() { clear(d.Data) }

func (d *denseMatrix) addProduct(i, j int, left, right Matrix) {
	if i > j {
		i, j, left, right = j, i, right, left
	}
	accumulate(d.View(d.layout[i], d.layout[j], left.Cols, right.Cols), left, right, i == j)
}

func (d *denseMatrix) addRows(m *sparseRows, w []float64) {
	for _, row := range m.rows {
		columns, values := m.entries(row)
		weight := weightOf(w, row.number)
		for p, i := range columns {
			target, factor := d.Data[i*d.Stride:], weight*values[p]
			for q := p; q < len(columns); q++ {
				target[columns[q]] += factor * values[q]
			}
		}
	}
}

func (d *denseMatrix) addDiagonal(diagonal []float64) {
	for i, v := range diagonal {
		d.Data[i*(d.Stride+1)] += v
	}
}

func (d *denseMatrix) factor(context.Context) bool { return kernel.Cholesky(d.Matrix) }

func (d *denseMatrix) solve(x []float64) {
	kernel.SolveVecUT(d.Matrix, x)
	kernel.SolveVecU(d.Matrix, x)
}
