package pde

import (
	"reflect"
	"slices"
)

// Piece is a part of the boundary of a domain. It comes from a method of the
// shape that it bounds, or from [Initial] or [Walls].
type Piece struct {
	locate func(s *scope, r *Region) (placedPiece, error)
}

// placedPiece is a Piece that has been found on a Region.
type placedPiece struct {
	name  string
	parts []part
	whole bool // it is a whole surface, of which periodic faces are no part
}

// part is a facet, with the sign that turns its normal out of the domain.
type part struct {
	facet
	outward float64
}

func (p part) normalAt(x vector) vector { return p.normal(x).times(p.outward) }

// Initial is the first instant of a domain.
func Initial() Piece {
	return Piece{func(s *scope, r *Region) (placedPiece, error) { return r.instant(s, -1) }}
}

// Walls is the whole boundary of a domain in space, with that of its holes,
// save the faces across a [Periodic] axis.
func Walls() Piece {
	return Piece{func(_ *scope, r *Region) (placedPiece, error) {
		return placedPiece{"the walls", r.parts, true}, nil
	}}
}

func surfaceOf(name string, d Domain) Piece {
	return Piece{func(s *scope, r *Region) (placedPiece, error) {
		own, err := d.place(s)
		if err != nil {
			return placedPiece{}, err
		}
		p, err := r.pieceOf(name, own.solid, own.facets()...)
		p.whole = true
		return p, err
	}}
}

// pieceOf finds the solid among those of the domain, and orients its facets.
func (r *Region) pieceOf(name string, of solid, facets ...facet) (placedPiece, error) {
	i := slices.IndexFunc(r.walls, func(w wall) bool {
		l, isShape := w.solid.(*levelSet)
		return reflect.DeepEqual(w.solid, of) || isShape && reflect.DeepEqual(l.block, of)
	})
	if i < 0 {
		return placedPiece{}, invalid("%s belongs to a shape that is not part of the domain", name)
	}
	return placedPiece{name: name, parts: orient(facets, r.walls[i].outward)}, nil
}

func orient(facets []facet, outward float64) []part {
	parts := make([]part, len(facets))
	for i, f := range facets {
		parts[i] = part{f, outward}
	}
	return parts
}

// instant returns the face at the start or the end of time.
func (r *Region) instant(s *scope, side float64) (placedPiece, error) {
	if s.time < 0 {
		return placedPiece{}, invalid("an initial condition needs a time axis, and Vars.Time is empty")
	}
	if t := r.body.span.end(side); !finite(t) {
		return placedPiece{}, invalid("there is no face at time %g; give the domain finite times, with During or a Box over all axes", t)
	}
	times := everywhere()
	times.lo[s.time], times.hi[s.time] = r.body.span.Lo, r.body.span.Hi
	f := block{times}.face(s.time, side)
	return placedPiece{name: f.name(s), parts: []part{{f, 1}}}, nil
}

// Condition is an equation on a piece of boundary, or a periodic axis. It is
// checked by [System.Within].
type Condition struct {
	piece      Piece
	constraint func(s *scope) (Constraint, error)
	periodic   *ref
}

// On is the condition that an equation in text holds on a piece. In it, u_n is
// the derivative of u along the normal out of the domain, and n_x is a
// component of that normal.
func On(piece Piece, text string) Condition {
	return Condition{piece: piece, constraint: func(s *scope) (Constraint, error) { return s.compile(text, conditionText) }}
}

// Impose is the condition that any Constraint holds on a piece.
func Impose(piece Piece, c Constraint) Condition {
	return Condition{piece: piece, constraint: func(*scope) (Constraint, error) { return c, nil }}
}

// Periodic is the condition that all values and derivatives match across an
// axis. The domain must be a Box, which may have holes.
func Periodic[A Ref](axis A) Condition {
	r := refTo(axis)
	return Condition{periodic: &r}
}

// Dirichlet is the condition u = g(x). Here and in the other conditions, g
// takes the whole point, and must be pure and safe for concurrent use.
func Dirichlet[F Ref](piece Piece, field F, g func(x []float64) float64) Condition {
	return affine{"Dirichlet", []Term{Value(field)}, []float64{1}, g}.on(piece)
}

// Neumann is the condition u_n = g(x).
func Neumann[F Ref](piece Piece, field F, g func(x []float64) float64) Condition {
	return affine{"Neumann", []Term{Normal(field)}, []float64{1}, g}.on(piece)
}

// Robin is the condition a*u + b*u_n = g(x).
func Robin[F Ref](piece Piece, field F, a, b float64, g func(x []float64) float64) Condition {
	return affine{"Robin", []Term{Value(field), Normal(field)}, []float64{a, b}, g}.on(piece)
}

// InitialValue is the condition u = g(x) at the first instant.
func InitialValue[F Ref](field F, g func(x []float64) float64) Condition {
	return affine{"initial value", []Term{Value(field)}, []float64{1}, g}.on(Initial())
}

// InitialRate is the condition u_t = g(x) at the first instant.
func InitialRate[F Ref](field F, g func(x []float64) float64) Condition {
	// There the outward normal points into the past.
	return affine{"initial rate", []Term{Normal(field)}, []float64{-1}, g}.on(Initial())
}

// Constant returns the function that is value everywhere.
func Constant(value float64) func(x []float64) float64 {
	return func([]float64) float64 { return value }
}

// affine is the Constraint that a weighted sum of terms equals g(x).
type affine struct {
	name    string
	terms   []Term
	weights []float64
	g       func(x []float64) float64
}

// on drops the terms of no weight, so that a Robin condition may be Dirichlet.
func (c affine) on(piece Piece) Condition {
	return Condition{piece: piece, constraint: func(*scope) (Constraint, error) {
		kept := affine{name: c.name, g: c.g}
		for i, w := range c.weights {
			if w != 0 {
				kept.terms, kept.weights = append(kept.terms, c.terms[i]), append(kept.weights, w)
			}
		}
		switch {
		case c.g == nil:
			return nil, invalid("the function of the %s condition is nil", c.name)
		case len(kept.terms) == 0 || !allFinite(c.weights):
			return nil, invalid("the coefficients of the %s condition are %v; they must be finite and not both zero", c.name, c.weights)
		}
		return kept, nil
	}}
}

func (c affine) Name() string        { return c.name }
func (c affine) Terms() []Term       { return c.terms }
func (c affine) LinearTerms() []bool { return slices.Repeat([]bool{true}, len(c.terms)) }

func (c affine) Residual(x, terms, grad []float64) float64 {
	sum := 0.0
	for i, w := range c.weights {
		sum += w * terms[i]
	}
	copy(grad, c.weights)
	return sum - c.g(x)
}
