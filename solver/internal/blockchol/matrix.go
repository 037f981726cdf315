package blockchol

import (
	"context"
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Matrix holds a symmetric matrix, then its factor, then perhaps part of its
// inverse, each in place of the last. It is not safe for concurrent use.
type Matrix struct {
	plan *Plan
	data []float64

	workers []worker
	vector  []float64 // workspace of the solves
}

// A worker is one core's workspace for Factor and Invert.
type worker struct {
	*Matrix
	alone []worker // a team of itself

	product, root, yT, s21 kernel.Matrix
	runs                   []run
	indefinite             bool // it met a pivot that is not positive
}

// Reset gives m the pattern of p, in its old storage if that is large enough. The
// entries are unspecified until Zero. Its work is shared among so many cores, at least one.
func (m *Matrix) Reset(p *Plan, cores int) {
	m.workers = slices.Grow(m.workers[:0], cores)[:cores]
	for w := range m.workers {
		m.workers[w].Matrix, m.workers[w].alone = m, m.workers[w:w+1]
	}
	if m.plan = p; cap(m.data) < p.entries {
		m.data = nil // so that the two are never held at once
		m.data = make([]float64, p.entries)
	}
	m.data = m.data[:p.entries]
}

// Zero clears the matrix for a new assembly.
func (m *Matrix) Zero() {
	for i := range m.plan.levels {
		l := &m.plan.levels[i]
		each(context.Background(), m.team(l), l.panels, (*worker).zero)
	}
}

func (w *worker) zero(pan *panel) { clear(w.data[pan.offset:][:pan.rows()*pan.width()]) }

// Stored reports whether the block in the rows of group i and the columns of
// group j is the one that is stored, rather than its transpose.
func (m *Matrix) Stored(i, j int) bool { return m.plan.rank[i] <= m.plan.rank[j] }

// Block returns a view of a block in the pattern for which Stored holds. The
// strict lower triangle of a diagonal block is scratch.
func (m *Matrix) Block(i, j int) kernel.Matrix {
	ri, rj := m.plan.rank[i], m.plan.rank[j]
	pan := &m.plan.panels[m.plan.panelOf[ri]]
	return m.view(pan, pan.columnOf(ri), pan.columnOf(rj), m.plan.size[ri], m.plan.size[rj])
}

// AddDiagonal adds d, which has an entry for each unknown, to the diagonal.
func (m *Matrix) AddDiagonal(d []float64) {
	for i := range m.plan.panels {
		pan := &m.plan.panels[i]
		for k, rank := range pan.ranks[:pan.own] {
			for c := range m.plan.size[rank] {
				m.data[pan.offset+(pan.column[k]+c)*(pan.width()+1)] += d[m.plan.start[rank]+c]
			}
		}
	}
}

// view returns part of a panel.
func (m *Matrix) view(pan *panel, row, col, rows, cols int) kernel.Matrix {
	end := pan.offset + pan.rows()*pan.width()
	return kernel.Matrix{Rows: rows, Cols: cols, Stride: pan.width(), Data: m.data[pan.offset+row*pan.width()+col : end]}
}

// diagonal returns a panel's diagonal block.
func (m *Matrix) diagonal(pan *panel) kernel.Matrix { return m.columns(strip{pan, 0, pan.own}) }

// halves returns a panel's diagonal block, and the blocks to the right of it.
func (m *Matrix) halves(pan *panel) (diagonal, right kernel.Matrix) {
	return m.diagonal(pan), m.columns(strip{pan, pan.own, len(pan.ranks)})
}

// columns returns the entries of a strip.
func (m *Matrix) columns(s strip) kernel.Matrix {
	left, cols := s.span()
	return m.view(s.panel, 0, left, s.rows(), cols)
}

// run is a stretch of columns that is unbroken in two panels.
type run struct{ from, to, length int }

// match returns the rows of the group that is the k-th block column of pan, and where
// in them pan's block columns first to end lie. None of those may come before the k-th.
func (w *worker) match(pan *panel, k, first, end int) (rows kernel.Matrix, runs []run) {
	rank := pan.ranks[k]
	target := &w.plan.panels[w.plan.panelOf[rank]]
	t, _ := slices.BinarySearch(target.ranks, pan.ranks[first])
	runs = w.runs[:0]
	for j := first; j < end; j++ {
		for target.ranks[t] != pan.ranks[j] {
			t++
		}
		size := w.plan.size[pan.ranks[j]]
		if last := len(runs) - 1; last >= 0 && runs[last].to+runs[last].length == target.column[t] {
			runs[last].length += size
		} else {
			runs = append(runs, run{pan.column[j], target.column[t], size})
		}
	}
	w.runs = runs
	return w.view(target, target.columnOf(rank), 0, w.plan.size[rank], target.width()), runs
}
