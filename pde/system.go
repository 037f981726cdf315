package pde

import (
	"fmt"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// System is a set of equations over declared variables, perhaps within a
// domain. It never changes, and is safe for concurrent use. Its methods return
// copies of slices, so keep the result rather than ask in a loop.
type System struct {
	scope     scope
	equations []*Equation
	outputs   []*Equation
	region    *Region
}

// NewSystem returns the system of the given constraints.
func NewSystem(vars Vars, constraints ...Constraint) (*System, error) {
	return newSystem(vars, len(constraints), func(_ *scope, i int) (Constraint, error) { return constraints[i], nil })
}

// Parse returns the system of the given equations, one string each, such as
// "u_t = 0.1*lap(u) - u*u_x". A fault in the text gives a [*ParseError].
func Parse(vars Vars, equations ...string) (*System, error) {
	return newSystem(vars, len(equations), func(s *scope, i int) (Constraint, error) { return s.compile(equations[i], equationText) })
}

// Compile returns an equation or a condition in text as a Constraint, for use
// beside plug-ins in a system that has the same Vars.
func Compile(vars Vars, text string) (Constraint, error) {
	s, err := newScope(vars)
	if err != nil {
		return nil, err
	}
	return s.compile(text, conditionText)
}

func newSystem(vars Vars, count int, constraint func(s *scope, i int) (Constraint, error)) (*System, error) {
	s, err := newScope(vars)
	switch {
	case err != nil:
		return nil, err
	case count == 0:
		return nil, invalid("a system needs at least one equation")
	case count > MaxEquations:
		return nil, pastLimit("the number of equations", count, MaxEquations)
	}
	sys := &System{scope: *s, equations: make([]*Equation, count), outputs: make([]*Equation, len(s.Outputs))}
	for i := range sys.equations {
		label := fmt.Sprintf("equation %d", i+1)
		c, err := constraint(s, i)
		if err == nil {
			sys.equations[i], err = s.resolve(c, label, nil)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
	}
	for i, o := range s.Outputs {
		if sys.outputs[i], err = s.resolveOutput(o); err != nil {
			return nil, fmt.Errorf("output %q: %w", o.Name, err)
		}
	}
	return sys, nil
}

func (s *scope) resolveOutput(o Output) (e *Equation, err error) {
	c := o.Constraint
	if (c == nil) == (o.Expr == "") {
		return nil, invalid("exactly one of Expr and Constraint must be set")
	}
	if c == nil {
		if c, err = s.compile(o.Expr, outputText); err != nil {
			return nil, err
		}
	}
	if e, err = s.resolve(c, o.Name, nil); err != nil {
		return nil, err
	}
	e.Name = o.Name
	return e, nil
}

// Vars returns a copy of the variables that s was built with.
func (s *System) Vars() Vars { return s.scope.clone() }

// Axes returns the names of the axes.
func (s *System) Axes() []string { return slices.Clone(s.scope.Axes) }

// Fields returns the names of the fields.
func (s *System) Fields() []string { return slices.Clone(s.scope.Fields) }

// TimeAxis returns the index of the time axis, or -1 if there is none.
func (s *System) TimeAxis() int { return s.scope.time }

// Equations returns the equations, in the order given.
func (s *System) Equations() []*Equation { return slices.Clone(s.equations) }

// Outputs returns Vars.Outputs in order. Eval gives the value of each.
func (s *System) Outputs() []*Equation { return slices.Clone(s.outputs) }

// Unknowns returns the constants to estimate, sorted by name.
func (s *System) Unknowns() []Unknown { return slices.Clone(s.scope.unknowns) }

// Bounds returns one Interval a field, infinite where none was declared.
func (s *System) Bounds() []Interval {
	bounds := make([]Interval, len(s.scope.Fields))
	for f, name := range s.scope.Fields {
		b, declared := s.scope.Bounds[name]
		if !declared {
			b = unbounded()
		}
		bounds[f] = b
	}
	return bounds
}

// Region returns the domain and its conditions, or nil without [System.Within].
func (s *System) Region() *Region { return s.region }

// Order returns the highest derivative along each axis in the equations.
func (s *System) Order() taylor.Index {
	var order taylor.Index
	for _, e := range s.equations {
		for _, slot := range e.Slots {
			for a, k := range slot.Order {
				order[a] = max(order[a], k)
			}
		}
	}
	return order
}
