package pde

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// id is the position of a node in its graph. A node comes after its operands.
type id int32

// Every graph starts with these two constants.
const (
	zero id = iota
	one
)

// node is a leaf, or an operation on earlier nodes.
type node struct {
	op    op
	a, b  id           // operands; zero where there is none
	value float64      // of a constant
	index int          // of an axis, a field or an unknown
	name  string       // of a Func
	order taylor.Index // of a derivative of a field or a Func

	sought     bool // it depends on a field or an unknown
	usesNormal bool
}

// graph is a set of expressions in which constants are folded and equal
// subexpressions are shared. Once past a limit it records which, and yields zeros.
type graph struct {
	nodes       []node
	ids         map[node]id
	derivatives map[[2]id]id

	exceeded string
	limit    int
}

func newGraph() *graph {
	g := &graph{ids: map[node]id{}, derivatives: map[[2]id]id{}}
	g.constant(0)
	g.constant(1)
	return g
}

func (g *graph) exceed(what string, limit int) {
	if g.exceeded == "" {
		g.exceeded, g.limit = what, limit
	}
}

func (g *graph) intern(n node) id {
	if i, ok := g.ids[n]; ok {
		return i
	}
	if len(g.nodes) == MaxOperations {
		g.exceed("the number of operations after expansion", MaxOperations)
		return zero
	}
	g.ids[n] = id(len(g.nodes))
	g.nodes = append(g.nodes, n)
	return id(len(g.nodes) - 1)
}

func (g *graph) constant(value float64) id { return g.intern(node{op: opConstant, value: value}) }

func (g *graph) valueOf(i id) (value float64, isConstant bool) {
	return g.nodes[i].value, g.nodes[i].op == opConstant
}

func (g *graph) leaf(n node) id {
	if n.order.Order() > MaxOrder {
		g.exceed("the order of the derivative", MaxOrder)
		return zero
	}
	n.sought = n.op.isTerm() && n.op != opOutward
	n.usesNormal = n.op == opNormal || n.op == opOutward
	return g.intern(n)
}

// apply returns the node for o of a and b, in its simplest form.
func (g *graph) apply(o op, a, b id) id {
	na, nb := g.nodes[a], g.nodes[b]
	if na.op == opConstant && nb.op == opConstant {
		return g.constant(o.value(na.value, nb.value))
	}
	if o == opChain && (na.op == opConstant || nb.op == opConstant) {
		o = opMul
	}
	if (o == opAdd || o == opMul || o == opChain) && a > b {
		a, b = b, a // so that zero and one come first
	}
	if simpler, ok := g.simplify(o, a, b); ok {
		return simpler
	}
	return g.intern(node{op: o, a: a, b: b, sought: na.sought || nb.sought, usesNormal: na.usesNormal || nb.usesNormal})
}

// maxMultipliedPower is the highest power that is worked by multiplication,
// which is several times faster than math.Pow.
const maxMultipliedPower = 8

func (g *graph) simplify(o op, a, b id) (simpler id, ok bool) {
	switch o {
	case opAdd:
		return b, a == zero
	case opSub:
		if a == b {
			return zero, true
		}
		return a, b == zero
	case opMul:
		if a == zero {
			return zero, true
		}
		return b, a == one
	case opDiv:
		return a, a == zero || b == one
	case opPow:
		if p, ok := g.valueOf(b); ok && p >= 0 && p <= maxMultipliedPower && p == math.Trunc(p) {
			return g.multiplyOut(a, int(p)), true
		}
	}
	return zero, false
}

func (g *graph) multiplyOut(a id, power int) id {
	product := one
	for range power {
		product = g.mul(product, a)
	}
	return product
}

func (g *graph) add(a, b id) id           { return g.apply(opAdd, a, b) }
func (g *graph) sub(a, b id) id           { return g.apply(opSub, a, b) }
func (g *graph) mul(a, b id) id           { return g.apply(opMul, a, b) }
func (g *graph) div(a, b id) id           { return g.apply(opDiv, a, b) }
func (g *graph) of(o op, a id) id         { return g.apply(o, a, zero) }
func (g *graph) neg(a id) id              { return g.mul(g.constant(-1), a) }
func (g *graph) square(a id) id           { return g.mul(a, a) }
func (g *graph) times(c float64, a id) id { return g.mul(g.constant(c), a) }

// reach marks the nodes that the marked ones depend on.
func (g *graph) reach(marked []bool) {
	for i, m := range slices.Backward(marked) {
		if n := g.nodes[i]; m && !n.op.isLeaf() {
			marked[n.a], marked[n.b] = true, true
		}
	}
}
