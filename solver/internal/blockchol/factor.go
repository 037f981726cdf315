package blockchol

import (
	"context"
	"errors"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// ErrNotPositiveDefinite reports a pivot that is not positive.
var ErrNotPositiveDefinite = errors.New("blockchol: the matrix is not positive definite")

// stripRows is the least height of a strip of a panel's update: enough rows to
// keep the multiplication kernel busy, few enough to stay in cache until they
// are scattered.
const stripRows = 96

// Factor overwrites the matrix with its Cholesky factor. After an error, which
// is ErrNotPositiveDefinite or the context's, the matrix must be assembled anew.
//
// Each panel [D B] becomes [U U⁻ᵀB] with D = UᵀU, and the square of its right
// part is then subtracted from the panels below.
func (m *Matrix) Factor(ctx context.Context) error {
	for i := range m.plan.panels {
		if err := ctx.Err(); err != nil {
			return err
		}
		pan := &m.plan.panels[i]
		diagonal, right := m.halves(pan)
		if !kernel.Cholesky(diagonal) {
			return ErrNotPositiveDefinite
		}
		if right.Cols > 0 {
			kernel.SolveUT(diagonal, right)
		}
		for k := pan.own; k < len(pan.ranks); {
			end := pan.stripEnd(k)
			m.subtractStrip(pan, k, end)
			k = end
		}
	}
	return nil
}

// stripEnd returns the block column that ends the strip starting at k.
func (p *panel) stripEnd(k int) int {
	end := k + 1
	for end < len(p.ranks) && p.column[end]-p.column[k] < stripRows {
		end++
	}
	return end
}

// subtractStrip applies the block rows first to end of a panel's update.
func (m *Matrix) subtractStrip(pan *panel, first, end int) {
	left := pan.column[first]
	rows, cols := pan.column[end]-left, pan.width()-left
	m.product.Resize(rows, cols)
	kernel.TMulAdd(m.product, 0, 1, m.view(pan, 0, left, pan.rows(), rows), m.view(pan, 0, left, pan.rows(), cols))
	for k := first; k < end; k++ {
		target, runs := m.match(pan, k)
		dst := m.view(target, runs[0].to, 0, m.plan.size[pan.ranks[k]], target.width())
		for r := range dst.Rows {
			from, to := m.product.Row(pan.column[k]-left+r), dst.Row(r)
			for _, s := range runs {
				kernel.Axpy(-1, from[s.from-left:][:s.length], to[s.to:][:s.length])
			}
		}
	}
}
