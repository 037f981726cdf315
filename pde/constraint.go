package pde

import (
	"fmt"
	"strings"
)

// Constraint is an equation F(x, terms) = 0. It may also serve as a boundary
// condition or, with F as the value, as an [Output]. It must be safe for
// concurrent use, and may implement [Namer] and [LinearTermer].
type Constraint interface {
	// Terms lists the quantities that F depends on. It is read once.
	Terms() []Term
	// Residual returns F at the point x, which has one entry an axis, given
	// the value of each term, and writes dF/dterms to grad, which arrives
	// zeroed. It must neither change nor keep x and terms. A panic or a result
	// that is not finite fails the call that asked, and nothing else.
	Residual(x, terms, grad []float64) float64
}

// Namer is a Constraint with a name, which appears in errors.
type Namer interface {
	Name() string
}

// LinearTermer is a Constraint that knows which of its terms are linear. A
// solver needs only one step for an equation in which all are.
type LinearTermer interface {
	// LinearTerms has one entry a term: true if the term enters F only as
	// a(x)*term, added to the rest. The factor may hold known coefficients.
	LinearTerms() []bool
}

// Ref is a field or an axis, given by its index in [Vars] or by its name.
type Ref interface{ int | string }

// ref is a Ref of either type.
type ref struct {
	name  string
	index int
	named bool
}

func refTo[R Ref](r R) ref {
	name, named := any(r).(string)
	index, _ := any(r).(int)
	return ref{name, index, named}
}

func (r ref) String() string {
	if r.named {
		return r.name
	}
	return fmt.Sprint(r.index)
}

// find returns the position of r in names, which are the fields or the axes.
func (r ref) find(what string, names []string) (int, error) {
	for i, name := range names {
		if r.named && canonical(r.name) == canonical(name) || !r.named && r.index == i {
			return i, nil
		}
	}
	return 0, invalid("%s %v is not one of %q%s", what, r, names, suggestion(r.name, names))
}

type termKind uint8

const (
	derivativeTerm termKind = iota + 1
	normalTerm
	paramTerm
	outwardTerm
)

// Term is a quantity that a [Constraint] depends on.
type Term struct {
	kind termKind
	of   ref // the field, the coefficient or the axis
	axes []ref
}

// Value is the value of a field.
func Value[F Ref](field F) Term { return Term{kind: derivativeTerm, of: refTo(field)} }

// D is the derivative of a field, once along each listed axis.
func D[F, A Ref](field F, axes ...A) Term {
	t := Value(field)
	for _, a := range axes {
		t.axes = append(t.axes, refTo(a))
	}
	return t
}

// Normal is the derivative of a field along the outward normal, u_n in text.
// Only a condition may use it.
func Normal[F Ref](field F) Term { return Term{kind: normalTerm, of: refTo(field)} }

// Outward is one component of the outward unit normal, n_x in text. Only a
// condition may use it.
func Outward[A Ref](axis A) Term { return Term{kind: outwardTerm, of: refTo(axis)} }

// Param is the coefficient of that name in Vars.Params, Vars.Unknown or
// Vars.Funcs, so one plug-in serves whether it is known, sought or variable.
func Param(name string) Term { return Term{kind: paramTerm, of: refTo(name)} }

// String returns the call that makes t.
func (t Term) String() string {
	args := []string{t.of.String()}
	for _, a := range t.axes {
		args = append(args, a.String())
	}
	name := [...]string{"Term", "Value", "Normal", "Param", "Outward"}[t.kind]
	if len(t.axes) > 0 {
		name = "D"
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// nameOf returns the name of c, or fallback if it has none.
func nameOf(c Constraint, fallback string) string {
	if n, ok := c.(Namer); ok && n.Name() != "" {
		return n.Name()
	}
	return fallback
}
