package local

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/taylor"
)

// A system is segregated by solving each equation for one field, with the others as coefficients.
// The fields' rows are then orthogonal, so n fields cost n small factors and not one that is n³
// times as dear. The chord method brings the coefficients up to date, until all equations hold.

// governs returns the field that alone has a relation's highest derivatives, or -1.
func (r *relation) governs() int {
	field, highest := -1, -1
	for _, t := range r.operator.Terms {
		if order := t.Order.Order(); order > highest {
			field, highest = t.Field, order
		} else if order == highest && t.Field != field {
			field = -1
		}
	}
	return field
}

// ties reports whether a relation's rows act on more than one field.
func (r *relation) ties() bool {
	terms := r.operator.Terms
	return slices.ContainsFunc(terms, func(t taylor.Term) bool { return t.Field != terms[0].Field })
}

// segregate returns some equations, each for the field that it governs. It returns nil if they are
// apart already, or if some field has no equation of its own.
func segregate(equations []*relation, fields int) (apart []*relation) {
	governed := map[int]bool{}
	for _, r := range equations {
		field, slots := r.governs(), slices.Clone(r.Slots)
		for i := range slots {
			slots[i].Linear = slots[i].Linear && slots[i].Field == field
		}
		own := newRelation(&law.Law{Slots: slots, Eval: r.Eval})
		own.operator.Terms = slices.DeleteFunc(own.operator.Terms, func(t taylor.Term) bool { return t.Field != field })
		apart, governed[field] = append(apart, own), true
	}
	if governed[-1] || len(governed) < fields || !slices.ContainsFunc(equations, (*relation).ties) {
		return nil
	}
	shareNonlinear(apart)
	return apart
}

// orthogonalRuns groups blocks by field, keeping their order, unless one of them ties fields.
func orthogonalRuns(blocks []*block) (runs [][]*block) {
	if slices.ContainsFunc(blocks, (*block).ties) {
		return [][]*block{blocks}
	}
	byField := func(a, b *block) int { return cmp.Compare(a.governs(), b.governs()) }
	for _, b := range slices.SortedStableFunc(slices.Values(blocks), byField) {
		if runs == nil || byField(runs[len(runs)-1][0], b) != 0 {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], b)
	}
	return runs
}

// separable reports whether a patch would gain time by segregation, and lose no accuracy. That needs
// the data to leave no field so much in doubt that it could learn from the others' equations.
func (p *patch) separable(errors func() []float64) bool {
	const (
		stride     = 8
		wavenumber = 3 // of the errors between samples, in a length
		tolerated  = 3 // times its own field's error that the others may bring to an equation
	)
	// On one axis a forecast carries the covariance between the fields.
	if p.view.apart == nil || p.tied || p.axes == 1 {
		return false
	}
	var equations []*block
	rows := 0
	for _, b := range p.all() {
		if rows += b.Len(); b.column == nil && b.boundary == nil {
			equations = append(equations, b)
		} else if b.ties() {
			return false
		}
	}
	if rows <= manyRows || equations == nil || slices.Contains(errors(), inf) {
		return false
	}
	few := equations[0].every(stride)
	for i, b := range equations {
		equations[i] = p.newBlock(b.relation, few)
	}
	p.nonlinearTerms(equations)
	for _, b := range equations {
		p.linearise(b, b.next)
		own, others := 0.0, 0.0
		for k, t := range b.Operator.Terms {
			brought := floats.Norm(b.Weights[k], 2) * math.Pow(wavenumber, float64(t.Order.Order())) * errors()[t.Field]
			if t.Field == b.governs() {
				own = math.Hypot(own, brought)
			} else {
				others = math.Hypot(others, brought)
			}
		}
		if !(others < tolerated*own) {
			return false
		}
	}
	return true
}
