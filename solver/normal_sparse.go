package solver

import (
	"context"
	"fmt"
	"slices"

	"github.com/dcbr-go/dcbr/solver/internal/blockchol"
)

// sparseMatrix stores the blocks of those groups that share a row, and their fill.
type sparseMatrix struct {
	blocks  blockchol.Matrix
	plan    *blockchol.Plan
	layout  layout // that the plan was made for
	planned pattern
	pattern pattern
	groupOf []int // of each unknown
	stages  []int // nil, or as in [Posterior]
	helpers int   // cores that it may use beside the caller's
}

// pattern lists the groups that each block or sparse row couples.
type pattern struct{ groups, ends []int }

// close ends a list, and drops it if it repeats the one before.
func (p *pattern) close(from int) {
	if n := len(p.ends); n > 1 && slices.Equal(p.groups[p.ends[n-2]:from], p.groups[from:]) {
		p.groups = p.groups[:from]
		return
	}
	p.ends = append(p.ends, len(p.groups))
}

// load lays the matrix out for the given rows. It keeps the last plan if their
// pattern has not changed, as between the steps of a nonlinear solve.
func (m *sparseMatrix) load(maxBytes int64, sets ...*Rows) error {
	l := sets[0].layout
	m.findPattern(l, sets)
	if m.plan == nil || !slices.Equal(l, m.layout) ||
		!slices.Equal(m.pattern.groups, m.planned.groups) || !slices.Equal(m.pattern.ends, m.planned.ends) {
		if err := m.analyse(l, maxBytes); err != nil {
			return err
		}
	}
	if err := checkMemory(m.plan.Bytes(), maxBytes); err != nil {
		return err
	}
	m.blocks.Reset(m.plan, m.helpers+1)
	return nil
}

func (m *sparseMatrix) findPattern(l layout, sets []*Rows) {
	m.groupOf = m.groupOf[:0]
	for g := range l.groups() {
		for range l.size(g) {
			m.groupOf = append(m.groupOf, g)
		}
	}
	p := &m.pattern
	p.groups, p.ends = p.groups[:0], append(p.ends[:0], 0)
	for _, rows := range sets {
		for _, b := range rows.blocks {
			from := len(p.groups)
			p.groups = append(p.groups, b.groups...)
			p.close(from)
		}
		for _, row := range rows.sparse.rows {
			from := len(p.groups)
			for columns, _ := rows.sparse.entries(row); len(columns) > 0; columns = columns[m.run(columns):] {
				p.groups = append(p.groups, m.groupOf[columns[0]])
			}
			p.close(from)
		}
	}
}

// run returns how many of the sorted columns lie in the group of the first.
func (m *sparseMatrix) run(columns []int) int {
	n := 1
	for n < len(columns) && m.groupOf[columns[n]] == m.groupOf[columns[0]] {
		n++
	}
	return n
}

func (m *sparseMatrix) analyse(l layout, maxBytes int64) error {
	sizes := l.sizes()
	cliques := make([][]int, len(m.pattern.ends)-1)
	for k := range cliques {
		cliques[k] = m.pattern.groups[m.pattern.ends[k]:m.pattern.ends[k+1]]
		// One long row fills the matrix, and ordering it would take as much memory.
		width := int64(len(cliques[k]))
		if err := checkMemory(8*width*width, maxBytes); err != nil {
			return err
		}
	}
	m.plan, m.layout = blockchol.Analyse(sizes, cliques, m.stages), slices.Clone(l)
	m.planned = pattern{slices.Clone(m.pattern.groups), slices.Clone(m.pattern.ends)}
	return nil
}

func checkMemory(bytes, maxBytes int64) error {
	if bytes > maxBytes {
		return fmt.Errorf("%w: the factor needs %d bytes, and MaxBytes is %d", ErrTooLarge, bytes, maxBytes)
	}
	return nil
}

func (m *sparseMatrix) zero()                           { m.blocks.Zero() }
func (m *sparseMatrix) addDiagonal(d []float64)         { m.blocks.AddDiagonal(d) }
func (m *sparseMatrix) factor(ctx context.Context) bool { return m.blocks.Factor(ctx) == nil }
func (m *sparseMatrix) solve(x []float64)               { m.blocks.Solve(x) }

func (m *sparseMatrix) addProduct(i, j int, left, right Matrix) {
	if !m.blocks.Stored(i, j) {
		i, j, left, right = j, i, right, left
	}
	accumulate(m.blocks.Block(i, j), left, right, i == j)
}

func (m *sparseMatrix) addRows(rows *sparseRows, w []float64) {
	for _, row := range rows.rows {
		columns, values := rows.entries(row)
		weight := weightOf(w, row.number)
		for p := 0; p < len(columns); {
			pEnd := p + m.run(columns[p:])
			for q := 0; q < len(columns); {
				qEnd := q + m.run(columns[q:])
				m.addOuter(weight, columns[p:pEnd], values[p:pEnd], columns[q:qEnd], values[q:qEnd])
				q = qEnd
			}
			p = pEnd
		}
	}
}

// addOuter adds weight·uvᵀ, for sparse vectors that each lie in one group,
// unless it is the transpose of that block that is stored.
func (m *sparseMatrix) addOuter(weight float64, rows []int, u []float64, columns []int, v []float64) {
	i, j := m.groupOf[rows[0]], m.groupOf[columns[0]]
	if !m.blocks.Stored(i, j) {
		return
	}
	block := m.blocks.Block(i, j)
	for p, row := range rows {
		target, factor := block.Row(row-m.layout[i]), weight*u[p]
		for q, column := range columns {
			target[column-m.layout[j]] += factor * v[q]
		}
	}
}
