package pde

import "math"

// maxDerivatives bounds the work of differentiation, which could otherwise
// grow as the product of the numbers of operations and of terms.
const maxDerivatives = 16 * MaxOperations

// derive differentiates an expression by a leaf. By an axis the derivative is
// total, so that u becomes u_x. By a term it is partial.
func (g *graph) derive(of, by id) id {
	n := g.nodes[of]
	switch {
	case g.exceeded != "", g.nodes[by].sought && !n.sought:
		return zero
	case of == by:
		return one
	case (n.op == opField || n.op == opFunc) && g.nodes[by].op == opAxis:
		n.order[g.nodes[by].index]++
		return g.leaf(n)
	case n.op.isLeaf(), n.op.jumps():
		return zero
	}
	if d, ok := g.derivatives[[2]id{of, by}]; ok {
		return d
	}
	// The chain rule. Where the inner derivative vanishes, so does the product,
	// though the outer be infinite: u*sqrt(u^2 + v^2) has no slope at rest.
	sum := zero
	for k, operand := range [2]id{n.a, n.b} {
		if inner := g.derive(operand, by); inner != zero {
			sum = g.add(sum, g.apply(opChain, g.partial(of, k == 0), inner))
		}
	}
	if g.derivatives[[2]id{of, by}] = sum; len(g.derivatives) > maxDerivatives {
		g.exceed("the number of steps of differentiation", maxDerivatives)
	}
	return sum
}

// partial returns the derivative of the operation f by one of its operands.
func (g *graph) partial(f id, first bool) id {
	n := g.nodes[f]
	own, other, side := n.a, n.b, one
	if !first {
		own, other, side = n.b, n.a, g.neg(one)
	}
	switch n.op {
	case opAdd:
		return one
	case opSub:
		return side
	case opMul, opChain:
		return other
	case opDiv:
		if first {
			return g.div(one, n.b)
		}
		return g.neg(g.div(f, n.b))
	case opPow:
		if first {
			return g.apply(opChain, n.b, g.apply(opPow, n.a, g.sub(n.b, one)))
		}
		return g.apply(opChain, f, g.of(opLog, n.a))
	case opMin:
		return g.of(opHeaviside, g.sub(other, own))
	case opMax:
		return g.of(opHeaviside, g.sub(own, other))
	case opAtan2:
		return g.div(g.mul(side, other), g.add(g.square(n.a), g.square(n.b)))
	default:
		return g.slope(n.op, n.a, f)
	}
}

// slope returns the derivative of f, which is the function o of a.
func (g *graph) slope(o op, a, f id) id {
	switch o {
	case opAbs:
		return g.of(opSign, a)
	case opSqrt:
		return g.div(g.constant(0.5), f)
	case opExp:
		return f
	case opLog:
		return g.div(one, a)
	case opLog10:
		return g.div(g.constant(1/math.Ln10), a)
	case opSin:
		return g.of(opCos, a)
	case opCos:
		return g.neg(g.of(opSin, a))
	case opTan:
		return g.add(one, g.square(f))
	case opAsin:
		return g.div(one, g.of(opSqrt, g.sub(one, g.square(a))))
	case opAcos:
		return g.neg(g.slope(opAsin, a, f))
	case opAtan:
		return g.div(one, g.add(one, g.square(a)))
	case opSinh:
		return g.of(opCosh, a)
	case opCosh:
		return g.of(opSinh, a)
	case opTanh:
		return g.square(g.of(opSech, a))
	case opSech:
		return g.neg(g.mul(f, g.of(opTanh, a)))
	case opErf:
		return g.times(2/math.SqrtPi, g.of(opExp, g.neg(g.square(a))))
	default: // opErfc
		return g.neg(g.slope(opErf, a, f))
	}
}
