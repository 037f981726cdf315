package blockchol

import "github.com/dcbr-go/dcbr/internal/kernel"

// Matrix holds a symmetric matrix, then its factor, then perhaps part of its
// inverse, each in place of the last. It is not safe for concurrent use.
type Matrix struct {
	plan *Plan
	data []float64

	product kernel.Matrix // workspace of Factor and Invert
	runs    []run
	vector  []float64 // workspace of the solves
}

// Reset gives m the pattern of p, in its old storage if that is large enough. The
// entries are unspecified until Zero.
func (m *Matrix) Reset(p *Plan) {
	if m.plan = p; cap(m.data) < p.entries {
		m.data = nil // so that the two are never held at once
		m.data = make([]float64, p.entries)
	}
	m.data = m.data[:p.entries]
}

// Zero clears the matrix for a new assembly.
func (m *Matrix) Zero() { clear(m.data) }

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

// halves returns a panel's diagonal block, and the blocks to the right of it.
func (m *Matrix) halves(pan *panel) (diagonal, right kernel.Matrix) {
	n := pan.rows()
	return m.view(pan, 0, 0, n, n), m.view(pan, 0, n, n, pan.width()-n)
}

// run is a stretch of columns that is unbroken in two panels.
type run struct{ from, to, length int }

// match returns the panel that holds the rows of the k-th block column of pan,
// and where pan's columns from that one on lie in it. The first run starts on
// the diagonal, so its target is also the first of those rows.
func (m *Matrix) match(pan *panel, k int) (*panel, []run) {
	target := &m.plan.panels[m.plan.panelOf[pan.ranks[k]]]
	runs, t := m.runs[:0], 0
	for ; k < len(pan.ranks); k++ {
		for target.ranks[t] != pan.ranks[k] {
			t++
		}
		size := m.plan.size[pan.ranks[k]]
		if last := len(runs) - 1; last >= 0 && runs[last].to+runs[last].length == target.column[t] {
			runs[last].length += size
		} else {
			runs = append(runs, run{pan.column[k], target.column[t], size})
		}
	}
	m.runs = runs
	return target, runs
}
