package pde

import (
	"fmt"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// resolve binds the terms of c to slots. For a condition, normalAxes lists the
// axes along which the normal may have a component; otherwise it is nil.
func (s *scope) resolve(c Constraint, fallbackName string, normalAxes []int) (e *Equation, err error) {
	if c == nil {
		return nil, invalid("the constraint is nil")
	}
	defer guard(&err, "the constraint")
	terms := c.Terms()
	if len(terms) > MaxTerms {
		return nil, pastLimit("the number of terms", len(terms), MaxTerms)
	}
	linear, err := linearTerms(c, len(terms))
	if err != nil {
		return nil, err
	}
	text, isText := c.(*tape)
	e = &Equation{Name: nameOf(c, fallbackName), constraint: c, axes: len(s.Axes), usesFuncs: !isText || len(text.funcs) > 0, direct: true}
	if isText && !slices.Equal(text.axes, s.Axes) {
		return nil, invalid("%q was compiled for the axes %q, not %q", e.Name, text.axes, s.Axes)
	}
	for i, t := range terms {
		in, err := s.bind(t, normalAxes, func(slot Slot) int { return e.claim(slot, linear[i]) })
		if err != nil {
			return nil, fmt.Errorf("term %d of %q, %v: %w", i, e.Name, t, err)
		}
		e.inputs = append(e.inputs, in)
		e.direct = e.direct && slices.Equal(in.shares, []share{{i, absent}})
		e.usesFuncs = e.usesFuncs || in.fn != nil
	}
	if !slices.ContainsFunc(e.Slots, func(s Slot) bool { return s.Field >= 0 }) {
		return nil, invalid("%q depends on none of the fields %q", e.Name, s.Fields)
	}
	return e, nil
}

// linearTerms returns what c declares of its n terms: by default, nothing.
func linearTerms(c Constraint, n int) ([]bool, error) {
	l, ok := c.(LinearTermer)
	if !ok {
		return make([]bool, n), nil
	}
	linear := l.LinearTerms()
	if len(linear) != n {
		return nil, invalid("LinearTerms has %d entries for %d terms", len(linear), n)
	}
	return linear, nil
}

// claim returns the index of slot in e, and adds it if it is new. A slot is
// linear only if every term that claims it is.
func (e *Equation) claim(slot Slot, linear bool) int {
	for i, have := range e.Slots {
		if slot.Linear = have.Linear; slot == have {
			e.Slots[i].Linear = have.Linear && linear
			return i
		}
	}
	slot.Linear = linear
	e.Slots = append(e.Slots, slot)
	return len(e.Slots) - 1
}

// bind returns the input that gives t, and claims the slots that it reads.
func (s *scope) bind(t Term, normalAxes []int, claim func(Slot) int) (input, error) {
	switch {
	case t.kind == derivativeTerm:
		slot, err := s.slotOf(t)
		return input{shares: []share{{claim(slot), absent}}}, err
	case t.kind == paramTerm:
		return s.bindParam(t.of.name, claim)
	case t.kind != normalTerm && t.kind != outwardTerm:
		return input{}, invalid("a Term must come from Value, D, Normal, Outward or Param")
	case normalAxes == nil:
		return input{}, invalid("only a boundary condition has a normal")
	case t.kind == outwardTerm:
		axis, err := t.of.find("axis", s.Axes)
		return input{shares: []share{{absent, axis}}}, err
	}
	field, err := t.of.find("field", s.Fields)
	var in input
	for _, a := range normalAxes {
		in.shares = append(in.shares, share{claim(Slot{Field: field, Order: taylor.Along(a)}), a})
	}
	return in, err
}

func (s *scope) slotOf(t Term) (slot Slot, err error) {
	if len(t.axes) > MaxOrder {
		return slot, pastLimit("the order of the derivative", len(t.axes), MaxOrder)
	}
	for _, r := range t.axes {
		axis, err := r.find("axis", s.Axes)
		if err != nil {
			return slot, err
		}
		slot.Order[axis]++
	}
	slot.Field, err = t.of.find("field", s.Fields)
	return slot, err
}

func (s *scope) bindParam(name string, claim func(Slot) int) (input, error) {
	switch sym := s.symbols[canonical(name)]; sym.role {
	case paramRole, funcRole:
		return input{constant: sym.value, fn: sym.fn}, nil
	case unknownRole:
		return input{shares: []share{{claim(Slot{Field: -1, Unknown: sym.index}), absent}}}, nil
	default:
		known := slices.Concat(sortedKeys(s.Params), sortedKeys(s.Unknown), sortedKeys(s.Funcs))
		return input{}, invalid("%q is not in Vars.Params, Vars.Unknown or Vars.Funcs%s", name, suggestion(name, known))
	}
}
