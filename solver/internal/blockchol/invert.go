package blockchol

import (
	"context"
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Invert overwrites a factor with the entries of S = A⁻¹ that lie in its
// pattern, which Block then returns. It costs about two
// factorisations.
//
// This is Takahashi's recurrence, from the last panel up. With a panel [U B],
// Y = U⁻¹B, and S₂₂ the part of S already known in the columns of B,
//
//	S₁₂ = −Y S₂₂,    S₁₁ = U⁻¹U⁻ᵀ − Y S₁₂ᵀ.
func (m *Matrix) Invert(ctx context.Context) error {
	for i := range slices.Backward(m.plan.levels) {
		l := &m.plan.levels[i]
		if team := m.team(l); len(l.panels) >= 2*len(team) {
			each(ctx, team, l.panels, func(w *worker, pan *panel) { w.invert(ctx, pan, w.alone) })
		} else {
			// Near the root the panels are too few to share out, but each has many strips.
			each(ctx, team[:1], l.panels, func(w *worker, pan *panel) { w.invert(ctx, pan, team) })
		}
	}
	return ctx.Err()
}

// invert overwrites a panel with its part of S. The team includes w, and helps with the strips.
func (w *worker) invert(ctx context.Context, pan *panel, team []worker) {
	diagonal, n := w.diagonal(pan), pan.rows()
	kernel.InvertUT(&w.root, diagonal)
	kernel.SquareLower(diagonal, w.root)
	w.yT.Resize(pan.width()-n, n)
	w.s21.Resize(pan.width()-n, n)
	part := func(of kernel.Matrix, s strip) kernel.Matrix {
		left, rows := s.span()
		return of.View(left-n, 0, rows, n)
	}
	each(ctx, team, pan.strips, func(helper *worker, s strip) {
		b := w.columns(s)
		helper.product.Resize(b.Rows, b.Cols)
		kernel.LowerTMul(helper.product, w.root, b)
		transpose(part(w.yT, s), helper.product)
	})
	each(ctx, team, pan.strips, func(helper *worker, s strip) {
		helper.timesKnown(part(w.s21, s), s, w.yT)
		transpose(w.columns(s), part(w.s21, s))
	})
	if ctx.Err() == nil {
		kernel.UpperTMulAdd(diagonal, -1, w.yT, w.s21)
		diagonal.Mirror()
	}
}

// timesKnown sets out to the rows of −S₂₂Yᵀ that a strip names. Only the upper triangle
// of S₂₂ is stored, so the strip's columns stand in for its rows before the diagonal.
func (w *worker) timesKnown(out kernel.Matrix, s strip, yT kernel.Matrix) {
	after := w.gatherKnown(s, strip{s.panel, s.first, len(s.ranks)})
	after.Mirror()
	kernel.MulAdd(out, 0, -1, after, yT.View(yT.Rows-after.Cols, 0, after.Cols, yT.Cols))
	if s.first > s.own {
		before := w.gatherKnown(strip{s.panel, s.own, s.first}, s)
		kernel.TMulAdd(out, 1, -1, before, yT.View(0, 0, before.Rows, yT.Cols))
	}
}

// gatherKnown returns a block of S₂₂, in the workspace. What lies below the diagonal is unspecified.
func (w *worker) gatherKnown(rows, cols strip) kernel.Matrix {
	top, height := rows.span()
	left, width := cols.span()
	w.product.Resize(height, width)
	for k := rows.first; k < rows.end; k++ {
		source, runs := w.match(rows.panel, k, max(k, cols.first), cols.end)
		for r := range source.Rows {
			from, to := source.Row(r), w.product.Row(rows.column[k]-top+r)
			for _, run := range runs {
				copy(to[run.from-left:], from[run.to:][:run.length])
			}
		}
	}
	return w.product
}

// transpose sets dst to the transpose of src. Taking four rows at once is twice as fast.
func transpose(dst, src kernel.Matrix) {
	r := 0
	for ; r+4 <= src.Rows; r += 4 {
		first, second, third, fourth := src.Row(r), src.Row(r+1), src.Row(r+2), src.Row(r+3)
		for c, v := range first {
			to := (*[4]float64)(dst.Data[c*dst.Stride+r:])
			to[0], to[1], to[2], to[3] = v, second[c], third[c], fourth[c]
		}
	}
	for ; r < src.Rows; r++ {
		for c, v := range src.Row(r) {
			dst.Data[c*dst.Stride+r] = v
		}
	}
}
