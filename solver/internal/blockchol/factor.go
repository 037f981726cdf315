package blockchol

import (
	"context"
	"errors"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// ErrNotPositiveDefinite reports a pivot that is not positive.
var ErrNotPositiveDefinite = errors.New("blockchol: the matrix is not positive definite")

// Factor overwrites the matrix with its Cholesky factor. After an error, which
// is ErrNotPositiveDefinite or the context's, the matrix must be assembled anew.
//
// Each panel [D B] becomes [U U⁻ᵀB] with D = UᵀU, and the square of its right
// part is then subtracted from the panels below.
func (m *Matrix) Factor(ctx context.Context) error {
	for w := range m.workers {
		m.workers[w].indefinite = false
	}
	for i := range m.plan.levels {
		l := &m.plan.levels[i]
		team := m.team(l)
		each(ctx, team, l.panels, (*worker).factorDiagonal)
		for w := range team {
			if team[w].indefinite {
				return ErrNotPositiveDefinite
			}
		}
		each(ctx, team, l.strips, (*worker).divide)
		each(ctx, team, l.updates, (*worker).subtract)
	}
	return ctx.Err()
}

func (w *worker) factorDiagonal(pan *panel) {
	if !kernel.Cholesky(w.diagonal(pan)) {
		w.indefinite = true
	}
}

// divide overwrites a strip of B with that of U⁻ᵀB.
func (w *worker) divide(s strip) {
	kernel.SolveUT(w.diagonal(s.panel), w.columns(s))
}

// subtract takes those rows of some panels' squares that the strips name from the panel that holds them.
func (w *worker) subtract(strips []strip) {
	for _, s := range strips {
		left, rows := s.span()
		w.product.Resize(rows, s.width()-left)
		kernel.TMulAdd(w.product, 0, 1, w.columns(s), w.columns(strip{s.panel, s.first, len(s.ranks)}))
		for k := s.first; k < s.end; k++ {
			target, runs := w.match(s.panel, k, k, len(s.ranks))
			for r := range target.Rows {
				from, to := w.product.Row(s.column[k]-left+r), target.Row(r)
				for _, run := range runs {
					kernel.Axpy(-1, from[run.from-left:][:run.length], to[run.to:])
				}
			}
		}
	}
}
