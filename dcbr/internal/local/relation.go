package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A relation is the law of an equation, a condition or a measured quantity, as the rows of a series need it.
type relation struct {
	*law.Law
	operator *taylor.Operator // the slots of the fields that it is solved for, in order
	boundary *pde.Boundary    // nil unless it is a condition
	extent   tile.Box         // around that
	// nonlinear holds the terms that it is not linear in. The equations stand at the
	// same points, and share one list.
	nonlinear *taylor.Operator
}

func newRelation(l *law.Law) *relation {
	r := &relation{Law: l, operator: new(taylor.Operator), nonlinear: nonlinearIn(l.Slots)}
	for _, s := range l.Slots {
		if s.Field >= 0 {
			r.operator.Terms = append(r.operator.Terms, taylor.Term{Field: s.Field, Order: s.Order})
		}
	}
	return r
}

func nonlinearIn(slots []pde.Slot) *taylor.Operator {
	op := new(taylor.Operator)
	for _, s := range slots {
		if t := (taylor.Term{Field: s.Field, Order: s.Order}); s.Field >= 0 && !s.Linear && !slices.Contains(op.Terms, t) {
			op.Terms = append(op.Terms, t)
		}
	}
	return op
}

func shareNonlinear(equations []*relation) {
	var slots []pde.Slot
	for _, r := range equations {
		slots = append(slots, r.Slots...)
	}
	nonlinear := nonlinearIn(slots)
	for _, r := range equations {
		r.nonlinear = nonlinear
	}
}
