package coupled

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// An equation such as D(k*u_x, x) = 0 is held at nodes, as k·u_xx + k_x·u_x. A step in k that
// falls between the nodes is lost, and the solve converges without a residual to a wrong answer.

// ErrJump reports a coefficient that jumps where an equation differentiates it.
var ErrJump = errors.New("a coefficient jumps under a derivative")

// A watch is the differentiated coefficients of one equation along one axis.
type watch struct {
	equation *pde.Equation
	axis     int
	largest  map[int]float64 // of each, so far

	nodes, weights []float64 // of the tiles' own Gauss rule
}

// exposeSteps halves cells until their nodes see the whole rise of every differentiated
// coefficient.
func (s *solve) exposeSteps(room *int) error {
	nodes, weights := taylor.Gauss(s.degree + 1)
	for _, equation := range s.System.Equations() {
		for axis := range s.axes {
			w := &watch{equation: equation, axis: axis, largest: map[int]float64{}, nodes: nodes, weights: weights}
			for c := range s.root.leaves() {
				if err := s.expose(w, c, room); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// expose does so for one leaf. Once there is no room for more, it only looks for jumps.
func (s *solve) expose(w *watch, c *cell, room *int) error {
	const narrowest = 1e-7 // of a first cell
	at, lost := s.lostStep(w, c)
	if !lost {
		return nil
	}
	if c.span.Width(w.axis) < narrowest || !c.divisible(w.axis) {
		return fmt.Errorf("%w, in %q near %.6g: smooth the jump over a small width, or make the flux a field of its own", ErrJump, w.equation.Name, at[:s.axes])
	}
	if *room--; *room < 0 {
		c = s.newCell(c.span)
	}
	s.halve(c, w.axis)
	if err := s.expose(w, c.low, room); err != nil {
		return err
	}
	return s.expose(w, c.high, room)
}

// lostStep looks for a line across a cell on which a coefficient rises by more or less than its
// slopes at the nodes add up to. It returns the middle of that line.
func (s *solve) lostStep(w *watch, c *cell) (middle tile.Point, lost bool) {
	const (
		tolerance = 1e-3 // of a coefficient's size
		faint     = 1e-2 // of its largest, below which its size does not count
		inset     = 1e-3 // of the box, on whose edge a coefficient may well be singular
	)
	within := s.box.Widen(-inset)
	from, to := max(c.box.Lo[w.axis], within.Lo[w.axis]), min(c.box.Hi[w.axis], within.Hi[w.axis])
	for i := 0; i < len(w.nodes) && from < to && (i == 0 || s.axes > 1); i++ {
		z := w.nodes[i]
		middle = c.box.At(tile.Point{z, -z, z, -z})
		middle[w.axis] = (from + to) / 2
		reached, last := s.follow(w, middle, from, to)
		for k := range reached {
			size := max(math.Abs(reached[k]), math.Abs(last[k]))
			if size < math.Inf(1) {
				w.largest[k] = max(w.largest[k], math.Abs(last[k]))
			}
			if math.Abs(last[k]-reached[k]) > tolerance*max(size, faint*w.largest[k]) {
				return middle, true
			}
		}
	}
	return middle, false
}

// follow returns the coefficients at the end of a line through x, as their slopes lead to them from
// its start, and as they are. Both are nil if there are none, or the line leaves the domain.
func (s *solve) follow(w *watch, x tile.Point, from, to float64) (reached, last []float64) {
	at := func(z float64) (values, slopes []float64) {
		if x[w.axis] = ((1-z)*from + (1+z)*to) / 2; !s.inside(&x) {
			return nil, nil
		}
		return w.equation.Differentiated(x[:s.axes], w.axis)
	}
	if reached, _ = at(-1); reached == nil {
		return nil, nil
	}
	for i, z := range w.nodes {
		_, slopes := at(z)
		if slopes == nil {
			return nil, nil
		}
		floats.AddScaled(reached, w.weights[i]*(to-from)/2, slopes)
	}
	if last, _ = at(1); last == nil {
		return nil, nil
	}
	return reached, last
}
