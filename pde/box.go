package pde

import (
	"math"
	"slices"
)

// Box is the domain between two corners, given over all axes or over the space
// axes only. Only time may be infinite.
type Box struct{ Lo, Hi []float64 }

// Lower is the face at Lo[axis]. Along time, it is the first instant.
func (b Box) Lower(axis int) Piece { return b.face(axis, -1) }

// Upper is the face at Hi[axis].
func (b Box) Upper(axis int) Piece { return b.face(axis, 1) }

// Surface is every face in space, save those across a [Periodic] axis.
func (b Box) Surface() Piece { return surfaceOf("the box's surface", b.clone()) }

func (b Box) clone() Box { return Box{slices.Clone(b.Lo), slices.Clone(b.Hi)} }

func (b Box) face(index int, side float64) Piece {
	b = b.clone()
	return Piece{func(s *scope, r *Region) (placedPiece, error) {
		own, err := b.place(s)
		if err != nil {
			return placedPiece{}, err
		}
		if index < 0 || index >= len(b.Lo) {
			return placedPiece{}, invalid("a face names axis %d of a box with %d axes", index, len(b.Lo))
		}
		axis := b.axis(s, index)
		if axis != s.time {
			f := own.solid.(block).face(axis, side)
			return r.pieceOf(f.name(s), own.solid, f)
		}
		if own.span.end(side) != r.body.span.end(side) {
			return placedPiece{}, invalid("the face at time %g is not an end of the domain's times %v", own.span.end(side), r.body.span)
		}
		return r.instant(s, side)
	}}
}

// axis returns the system's axis for an index into Lo and Hi.
func (b Box) axis(s *scope, index int) int {
	if len(b.Lo) == len(s.Axes) {
		return index
	}
	return s.space[index]
}

func (b Box) place(s *scope) (body, error) {
	if n := len(b.Lo); n == 0 || n != len(b.Hi) || n != len(s.Axes) && n != len(s.space) {
		return body{}, invalid("Box.Lo and Box.Hi have %d and %d entries; each needs one for every axis of %q, or for every space axis", n, len(b.Hi), s.Axes)
	}
	e, span := everywhere(), unbounded()
	for i, lo := range b.Lo {
		switch a, hi := b.axis(s, i), b.Hi[i]; {
		case !(lo < hi):
			return body{}, invalid("the box runs from %g to %g along %q; Lo must be below Hi", lo, hi, s.Axes[a])
		case a == s.time:
			span = Interval{lo, hi}
		case !finite(hi - lo):
			return body{}, invalid("the box runs from %g to %g along %q; only time may be infinite", lo, hi, s.Axes[a])
		default:
			e.lo[a], e.hi[a] = lo, hi
		}
	}
	return body{solid: block{e}, span: span}, nil
}

// end returns Lo for a negative side, and otherwise Hi.
func (i Interval) end(side float64) float64 {
	if side < 0 {
		return i.Lo
	}
	return i.Hi
}

// block is the solid of a Box.
type block struct{ box extent }

func (b block) bounds() extent { return b.box }

func (b block) distance(p vector, _ float64) float64 { return b.box.distance(&p) }

func (b block) facets() []facet {
	var faces []facet
	for a, width := range b.box.widths() {
		if width > 0 {
			faces = append(faces, b.face(a, -1), b.face(a, 1))
		}
	}
	return faces
}

func (b block) face(axis int, side float64) face {
	f := face{b.box, axis, side}
	at := Interval{b.box.lo[axis], b.box.hi[axis]}.end(side)
	f.box.lo[axis], f.box.hi[axis] = at, at
	return f
}

// face is a rectangle across one axis.
type face struct {
	box  extent
	axis int
	side float64 // the sign of the normal
}

func (f face) name(s *scope) string    { return s.Axes[f.axis] + " = " + formatNumber(f.box.lo[f.axis]) }
func (f face) bounds() extent          { return f.box }
func (f face) nearest(p vector) vector { return f.box.clamp(p) }
func (f face) normal(vector) vector    { return unit(f.axis).times(f.side) }

func (f face) gap(cell extent) float64 { return f.box.distance(new(cell.centre())) - cell.radius() }

// crossing is that of the whole plane. A crossing too many does no harm.
func (f face) crossing(from, along vector, after, _ float64) float64 {
	return firstAfter(after, (f.box.lo[f.axis]-from[f.axis])/along[f.axis])
}

// firstAfter returns the least candidate above after, or +Inf. It skips NaN.
func firstAfter(after float64, candidates ...float64) float64 {
	first := math.Inf(1)
	for _, s := range candidates {
		if s > after && s < first {
			first = s
		}
	}
	return first
}
