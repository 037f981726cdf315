package pde

import (
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/taylor"
)

// tape is an equation in text, compiled to straight-line code for its residual
// and gradient. Its registers hold the constants, the terms, the coordinates,
// the Funcs and then the result of each step.
type tape struct {
	name   string
	axes   []string
	terms  []Term
	linear []bool

	constants []float64
	funcs     []funcRead
	steps     []step
	registers int
	residual  int32   // its register
	gradient  []int32 // one register a term

	differentiated [MaxAxes]*tape // see coefficientTapes
}

type funcRead struct {
	fn    func(x []float64) float64
	order taylor.Index
}

type step struct {
	op   op
	a, b int32
}

// newTape differentiates root by each of its terms, and lays out the result.
func newTape(g *graph, root id, s *scope) *tape {
	used, underJump := make([]bool, len(g.nodes)), make([]bool, len(g.nodes))
	used[root] = true
	g.reach(used)
	var terms []id
	for i, n := range g.nodes {
		underJump[i] = used[i] && n.op.jumps()
		if used[i] && n.op.isTerm() {
			terms = append(terms, id(i))
		}
	}
	g.reach(underJump)
	if len(terms) > MaxTerms {
		g.exceed("the number of terms", MaxTerms)
	}

	t := &tape{axes: s.Axes}
	results := []id{root}
	for _, term := range terms {
		slope := g.derive(root, term)
		results = append(results, slope)
		t.terms = append(t.terms, s.termOf(g.nodes[term]))
		t.linear = append(t.linear, !g.nodes[slope].sought && !underJump[term])
	}
	t.layOut(g, s, results)
	return t
}

func (s *scope) termOf(n node) Term {
	switch n.op {
	case opField:
		return D(s.Fields[n.index], s.axesOf(n.order)...)
	case opNormal:
		return Normal(s.Fields[n.index])
	case opOutward:
		return Outward(s.Axes[n.index])
	default:
		return Param(s.unknowns[n.index].Name)
	}
}

// layOut gives a register to each node that the results need.
func (t *tape) layOut(g *graph, s *scope, results []id) {
	used, register := make([]bool, len(g.nodes)), make([]int32, len(g.nodes))
	for _, r := range results {
		used[r] = true
	}
	g.reach(used)
	place := func(wanted func(op) bool, record func(node)) {
		for i, n := range g.nodes {
			if used[i] && wanted(n.op) {
				register[i] = int32(t.registers)
				t.registers++
				record(n)
			}
		}
	}
	place(func(o op) bool { return o == opConstant }, func(n node) { t.constants = append(t.constants, n.value) })
	place(op.isTerm, func(node) {})
	for i, n := range g.nodes {
		if n.op == opAxis {
			register[i] = int32(t.registers + n.index)
		}
	}
	t.registers += len(t.axes)
	place(func(o op) bool { return o == opFunc }, func(n node) { t.funcs = append(t.funcs, funcRead{s.symbols[n.name].fn, n.order}) })
	place(func(o op) bool { return !o.isLeaf() }, func(n node) { t.steps = append(t.steps, step{n.op, register[n.a], register[n.b]}) })

	t.residual = register[results[0]]
	for _, r := range results[1:] {
		t.gradient = append(t.gradient, register[r])
	}
}

// Name returns the text of the equation.
func (t *tape) Name() string { return t.name }

// Terms implements Constraint.
func (t *tape) Terms() []Term { return slices.Clone(t.terms) }

// LinearTerms implements LinearTermer.
func (t *tape) LinearTerms() []bool { return slices.Clone(t.linear) }

// stackRegisters is enough for Navier-Stokes in three dimensions, and few
// enough that zeroing them costs little. A longer tape borrows its registers.
const stackRegisters = 64

var registerFiles = sync.Pool{New: func() any { return new([]float64) }}

// Residual implements Constraint.
func (t *tape) Residual(x, terms, grad []float64) float64 {
	if t.registers <= stackRegisters {
		var registers [stackRegisters]float64
		return t.run(registers[:], x, terms, grad)
	}
	registers := registerFiles.Get().(*[]float64)
	defer registerFiles.Put(registers)
	*registers = slices.Grow(*registers, t.registers)
	return t.run((*registers)[:t.registers], x, terms, grad)
}

func (t *tape) run(r, x, terms, grad []float64) float64 {
	next := copy(r, t.constants)
	next += copy(r[next:], terms[:len(t.terms)])
	next += copy(r[next:], x[:len(t.axes)])
	for _, f := range t.funcs {
		if r[next] = funcDerivative(f.fn, x, f.order); IsUndefined(r[next]) {
			return r[next]
		}
		next++
	}
	results := r[next:][:len(t.steps)]
	for i, s := range t.steps {
		// The commonest operations are spared a call.
		switch a, b := r[s.a], r[s.b]; s.op {
		case opMul:
			results[i] = a * b
		case opAdd:
			results[i] = a + b
		case opSub:
			results[i] = a - b
		default:
			results[i] = s.op.value(a, b)
		}
	}
	for i := range grad {
		grad[i] = r[t.gradient[i]]
	}
	return r[t.residual]
}
