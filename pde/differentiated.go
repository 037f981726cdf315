package pde

import (
	"math"
	"slices"
)

// Differentiated returns the value at x of each coefficient that the text of an equation
// differentiates along an axis, as D(k*u_x, x) does k, and its slope there. A slope cannot show a
// jump, so a solver needs these to tell whether it has lost one. They are NaN if a Func panics.
func (e *Equation) Differentiated(x []float64, axis int) (values, slopes []float64) {
	t, ok := e.constraint.(*tape)
	if !ok || axis < 0 || axis >= e.axes || len(x) != e.axes || t.differentiated[axis] == nil {
		return nil, nil
	}
	t = t.differentiated[axis]
	both := make([]float64, len(t.gradient))
	if !finite(attempt(func() float64 { return t.Residual(slices.Clone(x), nil, both) })) {
		both = slices.Repeat([]float64{math.NaN()}, len(both))
	}
	return both[:len(both)/2], both[len(both)/2:]
}

// noteDifferentiated lists the coefficients of an expression that is differentiated along an
// axis: its largest parts that are not constant, and depend on nothing that is sought.
func (c *compiler) noteDifferentiated(of id, axis int) {
	n := c.nodes[of]
	if n.op == opConstant || c.noted[[2]id{of, id(axis)}] {
		return
	}
	if c.noted[[2]id{of, id(axis)}] = true; !n.sought {
		c.differentiated[axis] = append(c.differentiated[axis], of)
	} else if !n.op.isLeaf() {
		c.noteDifferentiated(n.a, axis)
		c.noteDifferentiated(n.b, axis)
	}
}

// coefficientTapes returns for each axis a tape whose gradient is the coefficients that were
// noted, and then their slopes.
func (c *compiler) coefficientTapes() (tapes [MaxAxes]*tape) {
	for axis, list := range c.differentiated {
		if list == nil {
			continue
		}
		results := append([]id{zero}, list...)
		for _, coefficient := range list {
			results = append(results, c.derive(coefficient, c.leaf(node{op: opAxis, index: axis})))
		}
		tapes[axis] = &tape{axes: c.scope.Axes}
		tapes[axis].layOut(c.graph, c.scope, results)
	}
	return tapes
}
