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

// NewMatrix returns a zero matrix with the plan's pattern.
func (p *Plan) NewMatrix() *Matrix {
	m := &Matrix{}
	m.Reset(p)
	return m
}

// Reset makes m a zero matrix with the pattern of p, in its old storage if that
// is large enough.
func (m *Matrix) Reset(p *Plan) {
	m.plan = p
	if cap(m.data) < p.entries {
		m.data = make([]float64, p.entries)
		return
	}
	m.data = m.data[:p.entries]
	m.Zero()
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

// Add adds b to the block of groups i and j, and so its transpose to the block
// of j and i. When i is j, only the upper triangle of b counts.
func (m *Matrix) Add(i, j int, b kernel.Matrix) {
	if m.Stored(i, j) {
		dst := m.Block(i, j)
		for r := range b.Rows {
			kernel.Axpy(1, b.Row(r), dst.Row(r))
		}
		return
	}
	dst := m.Block(j, i)
	for r := range b.Rows {
		for c, v := range b.Row(r) {
			dst.Data[c*dst.Stride+r] += v
		}
	}
}

// AddDiagonal adds d, which has an entry for each unknown, to the diagonal.
func (m *Matrix) AddDiagonal(d []float64) {
	m.eachDiagonal(func(unknown int, entry *float64) { *entry += d[unknown] })
}

// Diagonal copies the diagonal to d.
func (m *Matrix) Diagonal(d []float64) {
	m.eachDiagonal(func(unknown int, entry *float64) { d[unknown] = *entry })
}

func (m *Matrix) eachDiagonal(visit func(unknown int, entry *float64)) {
	for i := range m.plan.panels {
		pan := &m.plan.panels[i]
		for k, rank := range pan.ranks[:pan.own] {
			for c := range m.plan.size[rank] {
				visit(m.plan.start[rank]+c, &m.data[pan.offset+(pan.column[k]+c)*(pan.width()+1)])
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
