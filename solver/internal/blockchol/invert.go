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
	var root, y, yT, s21 kernel.Matrix
	for i := range slices.Backward(m.plan.panels) {
		if err := ctx.Err(); err != nil {
			return err
		}
		pan := &m.plan.panels[i]
		diagonal, right := m.halves(pan)
		kernel.InvertUT(&root, diagonal)
		kernel.SquareLower(diagonal, root)
		if right.Cols > 0 {
			y.Resize(right.Rows, right.Cols)
			kernel.LowerTMul(y, root, right)
			transpose(&yT, y)
			m.timesKnown(pan, y, yT, right, &s21)
			transpose(&s21, right)
			kernel.UpperMulAdd(diagonal, -1, y, s21)
		}
		diagonal.Mirror()
	}
	return nil
}

// timesKnown sets out to −Y S₂₂. S₂₂ can be far larger than any panel, so it is
// gathered in strips of its upper triangle, and each strip serves for its
// transpose too; lower is the workspace for that half.
func (m *Matrix) timesKnown(pan *panel, y, yT, out kernel.Matrix, lower *kernel.Matrix) {
	n, width := y.Rows, y.Cols
	lower.Resize(width, n)
	out.Zero()
	for k := pan.own; k < len(pan.ranks); {
		end := pan.stripEnd(k)
		strip := m.gatherStrip(pan, k, end)
		left, rows, beyond := pan.column[k]-n, strip.Rows, strip.Cols-strip.Rows
		kernel.MulAdd(out.View(0, left, n, strip.Cols), 1, -1, y.View(0, left, n, rows), strip)
		if beyond > 0 {
			mirrored := lower.View(left, 0, rows, n)
			kernel.MulAdd(mirrored, 0, 1, strip.View(0, rows, rows, beyond), yT.View(left+rows, 0, beyond, n))
			for r := range rows {
				for c, v := range mirrored.Row(r) {
					out.Data[c*out.Stride+left+r] -= v
				}
			}
		}
		k = end
	}
}

// gatherStrip returns the block rows first to end of S₂₂, from the diagonal on.
func (m *Matrix) gatherStrip(pan *panel, first, end int) kernel.Matrix {
	left := pan.column[first]
	m.product.Resize(pan.column[end]-left, pan.width()-left)
	strip := m.product
	for k := first; k < end; k++ {
		source, runs := m.match(pan, k)
		src := m.view(source, runs[0].to, 0, m.plan.size[pan.ranks[k]], source.width())
		for r := range src.Rows {
			from, to := src.Row(r), strip.Row(pan.column[k]-left+r)
			for _, s := range runs {
				copy(to[s.from-left:], from[s.to:][:s.length])
			}
		}
	}
	strip.Mirror()
	return strip
}

// transpose resizes dst and sets it to the transpose of src.
func transpose(dst *kernel.Matrix, src kernel.Matrix) {
	dst.Resize(src.Cols, src.Rows)
	for r := range src.Rows {
		for c, v := range src.Row(r) {
			dst.Data[c*dst.Stride+r] = v
		}
	}
}
