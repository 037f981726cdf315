package coupled

import (
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A source that jumps between a cell's outermost nodes and its face seems to jump on the face,
// and leaves no residual. So the equations are also read just inside the faces between cells.

// rimRules returns the rules for that: the lower and the upper face of one axis after another.
func (s *solve) rimRules() (rules []rule) {
	const inside = 1 - 1e-6
	face := newRule(s.basis, s.axes-1, s.degree)
	for k := range 2 * s.axes {
		r := rule{Collocation: &taylor.Collocation{Basis: s.basis}, weights: face.weights}
		for _, z := range face.Z {
			r.Z = append(r.Z, insertAxis(z, k/2, float64(2*(k%2)-1)*inside))
		}
		rules = append(rules, r)
	}
	return rules
}

// inspectRim raises a patch's residual to that in the rim along its faces, if that is far larger.
// It then notes the axis to split. The rows must have been measured.
func (s *solve) inspectRim(p *patch) error {
	const far = 30
	share := (1 - math.Abs(s.interior.Z[0][0])) / 2 // of the cell, that a rim has
	p.frayed = nil
	for k, rim := range s.rims {
		a, span := k/2, &p.cell.span
		if p.cell.cut || !p.cell.divisible(a) || k%2 == 0 && span.Lo[a] == 0 || k%2 == 1 && span.Hi[a] == s.cells[a] {
			continue
		}
		sites := rim.in(p.cell)
		for _, inner := range p.rows[:len(s.equations)] {
			r := newRowSet(equationRole, inner.law, sites)
			r.magnitude = inner.magnitude
			if err := s.evaluate(r, p.cell, p.series, s.params); errors.Is(err, pde.ErrPanic) {
				return err
			} else if err != nil {
				continue // no row stands there, so the law need have no value
			}
			if residual := math.Sqrt(share * r.square()); residual > max(far*p.residual, s.tolerance) {
				p.residual, p.frayed = residual, []int{a}
			}
		}
	}
	return nil
}
