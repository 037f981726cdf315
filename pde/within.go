package pde

import (
	"fmt"
	"reflect"
	"slices"
)

// Within returns the same equations on a domain, under the given conditions,
// of which there may be none. It replaces any domain that s has.
func (s *System) Within(domain Domain, conditions ...Condition) (within *System, err error) {
	if s == nil || len(s.equations) == 0 {
		return nil, invalid("the system is nil or empty")
	}
	if len(conditions) > MaxConditions {
		return nil, pastLimit("the number of conditions", len(conditions), MaxConditions)
	}
	defer guard(&err, "the domain")
	b, err := place(domain, &s.scope)
	if err != nil {
		return nil, err
	}
	r := newRegion(b, &s.scope)
	// The periodic axes come first, since they decide what a surface holds.
	for _, add := range []func(*scope, Condition) error{r.addPeriodic, r.addBoundaries} {
		for i, c := range conditions {
			if err := add(&s.scope, c); err != nil {
				return nil, fmt.Errorf("condition %d: %w", i+1, err)
			}
		}
	}
	if !r.hasInterior() {
		return nil, invalid("the domain is empty")
	}
	return &System{s.scope, s.equations, s.outputs, r}, nil
}

// presenceNodes is how finely a surface is first searched for any point at all.
const presenceNodes = 4

// reaches reports whether any of p is on the boundary of the domain.
func (r *Region) reaches(p part) bool { return len(r.points(p, r.box, presenceNodes)) > 0 }

func (r *Region) hasInterior() bool { return r.IsBox() || slices.ContainsFunc(r.parts, r.reaches) }

func (r *Region) addPeriodic(s *scope, c Condition) error {
	if c.periodic == nil {
		return nil
	}
	axis, err := c.periodic.find("axis", s.Axes)
	if err != nil {
		return err
	}
	if _, isBlock := r.body.solid.(block); !isBlock && axis != s.time || r.box.widths()[axis] == 0 {
		return invalid("to be periodic along %q, the domain must be a Box that is finite along it", s.Axes[axis])
	}
	r.periodic[axis] = true
	return nil
}

// isSeam reports whether p is one of the faces that a periodic axis joins.
func (r *Region) isSeam(p part) bool {
	f, ok := p.facet.(face)
	return ok && p.outward > 0 && r.periodic[f.axis]
}

// addBoundaries adds one Boundary for each part of the condition's piece.
func (r *Region) addBoundaries(s *scope, c Condition) error {
	if c.periodic != nil {
		return nil
	}
	if c.piece.locate == nil {
		return invalid("the condition or its piece is the zero value")
	}
	piece, err := c.piece.locate(s, r)
	if err != nil {
		return err
	}
	constraint, err := c.constraint(s)
	if err != nil {
		return err
	}
	parts := slices.DeleteFunc(slices.Clone(piece.parts), r.isSeam)
	if len(parts) < len(piece.parts) && !piece.whole {
		return invalid("%s is across a periodic axis, so it is no boundary", piece.name)
	}
	if !slices.ContainsFunc(parts, r.reaches) {
		return invalid("no part of %s is on the boundary of the domain", piece.name)
	}
	for _, p := range parts {
		if err := r.addBoundary(s, constraint, piece.name, p); err != nil {
			return err
		}
	}
	return nil
}

func (r *Region) addBoundary(s *scope, c Constraint, where string, p part) error {
	normalAxes := s.space
	if f, ok := p.facet.(face); ok {
		normalAxes, where = []int{f.axis}, f.name(s)
	}
	e, err := s.resolve(c, "condition", normalAxes)
	if err != nil {
		return err
	}
	e.Name += " on " + where
	b := &Boundary{Name: e.Name, Slots: e.Slots, equation: e, region: r, part: p, box: p.bounds()}
	if field, fixes := b.Dirichlet(); fixes {
		for _, other := range r.conditions {
			if f, ok := other.Dirichlet(); ok && f == field && other.box == b.box && reflect.DeepEqual(other.part, p) {
				return invalid("%q and %q fix the same field on the same piece", other.Name, b.Name)
			}
		}
	}
	r.conditions = append(r.conditions, b)
	return nil
}
