package pde

import (
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// Boundary is a condition resolved on one smooth piece of a [Region]. It is
// like an [Equation]: u_n is expanded into first derivatives, so its Slots are
// ordinary ones. Its fields are read-only.
type Boundary struct {
	Name  string
	Slots []Slot

	equation *Equation
	region   *Region
	part     part
	box      extent // around the part
}

// Eval is [Equation.Eval] at a point with the given outward unit normal.
func (b *Boundary) Eval(x, normal, terms, grad []float64) (float64, error) {
	if len(normal) != b.region.axes {
		return 0, invalid("the normal of %q has %d components, not %d", b.Name, len(normal), b.region.axes)
	}
	return b.equation.eval(x, normal, terms, grad)
}

// Linear is [Equation.Linear].
func (b *Boundary) Linear() bool { return b.equation.Linear() }

// UsesFuncs is [Equation.UsesFuncs].
func (b *Boundary) UsesFuncs() bool { return b.equation.UsesFuncs() }

// Face reports whether the piece is a face of a box or an instant, and if so
// the axis that it lies across and its coordinate there.
func (b *Boundary) Face() (axis int, at float64, ok bool) {
	f, ok := b.part.facet.(face)
	return f.axis, f.box.lo[f.axis], ok
}

// Bounds returns a Box around the piece, over all axes. It is infinite along time, or for an
// instant along space.
func (b *Boundary) Bounds() Box { return b.box.over(b.region.axes) }

// Dirichlet reports whether the condition is proven to fix the value of one
// field, as "u = g" and "2*u - 1 = 0" do.
func (b *Boundary) Dirichlet() (field int, ok bool) {
	if slot := b.Slots[0]; len(b.Slots) == 1 && slot.Linear && slot.Order == (taylor.Index{}) {
		return slot.Field, true
	}
	return 0, false
}

// Value returns the value that a Dirichlet condition gives its field at x. It
// does not allocate.
func (b *Boundary) Value(x []float64) (float64, error) {
	if _, ok := b.Dirichlet(); !ok {
		return 0, invalid("%q does not fix the value of a field", b.Name)
	}
	room := vectors.Get().(*vector)
	defer vectors.Put(room)
	*room = vector{}
	var normal vector
	if !b.equation.direct {
		normal = b.part.normalAt(b.region.timeless(vectorOf(x)))
	}
	atZero, err := b.equation.eval(x, normal[:], room[:1], room[1:2])
	if err != nil {
		return 0, err
	}
	if value := (0 - atZero) / room[1]; finite(value) {
		return value, nil
	}
	return 0, fmt.Errorf("%w: %q at %v multiplies its field by %g", ErrEvaluation, b.Name, x, room[1])
}

// Nearest writes the point of the piece that is nearest to x to foot, which may
// be nil, and returns the distance. For an instant only time moves, and for any
// other piece only space. It takes no account of parts that a hole cuts away,
// and does not allocate.
func (b *Boundary) Nearest(x, foot []float64) (distance float64) {
	r := b.region
	var p, q vector
	for a := range min(len(x), r.axes) { // faster than copy, on so few
		p[a] = x[a]
	}
	if _, flat := b.part.facet.(face); flat {
		b.box.project(&q, &p)
	} else if q = b.part.nearest(r.timeless(p)); r.time >= 0 {
		q[r.time] = p[r.time]
	}
	for a := range min(len(foot), r.axes) {
		foot[a] = q[a]
	}
	return q.apart(&p)
}

// Node is a point of a boundary, with the unit normal out of the domain.
type Node struct{ At, Normal []float64 }

// maxNodes bounds the n of Nodes, far above the degree of any polynomial.
const maxNodes = 256

// Nodes returns about n points in each direction along the piece, time
// included, that are in the box from lo to hi and on the true boundary of the
// domain. On an uncut face they are the Gauss points. It returns none if the
// box meets the piece only at its rim, or is infinite along it.
func (b *Boundary) Nodes(lo, hi []float64, n int) []Node {
	r := b.region
	if len(lo) != r.axes || len(hi) != r.axes || n < 1 {
		return nil
	}
	n = min(n, maxNodes)
	tile, times := extent{vectorOf(lo), vectorOf(hi)}, []int(nil)
	if r.time >= 0 && !r.isInstant(b.part) {
		if !r.overlap(&tile, r.box, r.time) || math.IsInf(tile.hi[r.time]-tile.lo[r.time], 0) {
			return nil
		}
		times = []int{r.time}
	}
	points, instants := r.points(b.part, tile, n), tile.gaussGrid(times, n)
	nodes := make([]Node, 0, len(points)*len(instants))
	room := make([]float64, 0, 2*r.axes*cap(nodes))
	keep := func(v vector) []float64 {
		room = append(room[len(room):], v[:r.axes]...)
		return slices.Clip(room)
	}
	for _, p := range points {
		normal := b.part.normalAt(p)
		for _, t := range instants {
			nodes = append(nodes, Node{keep(p.plus(1, t)), keep(normal)})
		}
	}
	return nodes
}
