package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/pde"
)

// unobserved returns the fields that evolve from a first state which nothing can reveal, since they act on
// nothing that is measured or prescribed. A tile would settle for their smoothest history, and be sure of it.
func (v *View) unobserved() (fields []int) {
	if v.time < 0 || v.region != nil && v.region.Periodic(v.time) {
		return nil
	}
	for f := range v.fields {
		fields = append(fields, f)
	}
	reveal := func(r *relation) {
		fields = slices.DeleteFunc(fields, r.Involves)
	}
	for c, r := range v.measures {
		if v.samples.Measured(c) > 0 {
			reveal(r)
		}
	}
	for _, r := range v.conditions {
		reveal(r)
	}
	evolves := func(s pde.Slot) bool { return s.Order[v.time] > 0 && slices.Contains(fields, s.Field) }
	for before := -1; before != len(fields); {
		before = len(fields)
		own := 0
		for _, r := range v.equations {
			if !v.usable(r) {
				continue
			}
			if slices.ContainsFunc(r.Slots, evolves) {
				own++
			} else {
				reveal(r)
			}
		}
		if before == len(fields) && own > len(fields) {
			return nil // two equations for one rate say something of the state
		}
	}
	return fields
}
