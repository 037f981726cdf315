package blockchol

import (
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Solve overwrites x with A⁻¹x. The matrix must be factored.
func (m *Matrix) Solve(x []float64) {
	for i := range m.plan.panels {
		pan := &m.plan.panels[i]
		diagonal, right := m.halves(pan)
		own, rest := m.gather(pan, x)
		kernel.SolveVecUT(diagonal, own)
		for r, v := range own {
			kernel.Axpy(-v, right.Row(r), rest)
		}
		m.scatter(pan, len(pan.ranks), x)
	}
	for i := range slices.Backward(m.plan.panels) {
		pan := &m.plan.panels[i]
		diagonal, right := m.halves(pan)
		own, rest := m.gather(pan, x)
		for r := range own {
			own[r] -= kernel.Dot(right.Row(r), rest)
		}
		kernel.SolveVecU(diagonal, own)
		m.scatter(pan, pan.own, x)
	}
}

// gather copies the entries of x that a panel touches to the workspace, and
// returns those of its own rows and the rest.
func (m *Matrix) gather(pan *panel, x []float64) (own, rest []float64) {
	m.vector = m.vector[:0]
	for _, rank := range pan.ranks {
		m.vector = append(m.vector, x[m.plan.start[rank]:][:m.plan.size[rank]]...)
	}
	return m.vector[:pan.rows()], m.vector[pan.rows():]
}

// scatter copies the first groups that gather took back to x.
func (m *Matrix) scatter(pan *panel, groups int, x []float64) {
	for k, rank := range pan.ranks[:groups] {
		copy(x[m.plan.start[rank]:], m.vector[pan.column[k]:pan.column[k+1]])
	}
}
