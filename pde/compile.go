package pde

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/dcbr-go/dcbr/taylor"
)

// textUse is what a text is for, which settles what it may hold.
type textUse int

const (
	equationText  textUse = iota
	conditionText         // may use the normal
	outputText            // has no "="
)

// compiler turns a syntax tree into a graph. After its first fault it only
// returns zeros, so its methods need not pass errors up.
type compiler struct {
	*graph
	scope  *scope
	tokens []token
	use    textUse
	fault  *ParseError

	differentiated [MaxAxes][]id  // the coefficients that are, along each axis
	noted          map[[2]id]bool // the nodes and axes that have been searched for them
}

func (s *scope) compile(text string, use textUse) (Constraint, error) {
	if len(text) > MaxLength {
		return nil, pastLimit("the length of the text", len(text), MaxLength)
	}
	c := compiler{graph: newGraph(), scope: s, use: use, noted: map[[2]id]bool{}}
	t := c.run(text)
	if c.fault != nil {
		c.fault.Text = text
		return nil, c.fault
	}
	t.name = strings.Join(strings.Fields(text), " ")
	return t, nil
}

func (c *compiler) run(text string) *tape {
	if c.tokens, c.fault = tokenize(text); c.fault != nil {
		return nil
	}
	var tree ast.Node
	if tree, c.fault = syntaxTree(c.tokens); c.fault != nil {
		return nil
	}
	root := c.expression(tree)
	if c.fault != nil {
		return nil
	}
	t := newTape(c.graph, root, c.scope)
	t.differentiated = c.coefficientTapes()
	c.checkLimits(1)
	return t
}

func (c *compiler) fail(at token, format string, args ...any) id {
	if c.fault == nil {
		c.fault = fault(at.column, format, args...)
	}
	return zero
}

func (c *compiler) checkLimits(column int) {
	if c.fault == nil && c.exceeded != "" {
		c.fault = limitFault(column, c.exceeded, c.limit)
	}
}

func (c *compiler) tokenOf(n ast.Node) token {
	if call, ok := n.(*ast.CallNode); ok {
		n = call.Callee
	}
	return c.tokens[n.Location().From/2]
}

func (c *compiler) expression(n ast.Node) id {
	if c.fault != nil {
		return zero
	}
	t := c.tokenOf(n)
	var result id
	switch n := n.(type) {
	case *ast.UnaryNode:
		if result = c.expression(n.Node); t.kind == '-' {
			result = c.neg(result)
		}
	case *ast.BinaryNode:
		result = c.binary(t, c.expression(n.Left), c.expression(n.Right))
	case *ast.CallNode:
		result = c.call(t, n.Arguments)
	default:
		result = c.operand(t)
	}
	if value, ok := c.valueOf(result); ok && !finite(value) {
		return c.fail(t, "%q gives %g here", t.text, value)
	}
	c.checkLimits(t.column)
	return result
}

func (c *compiler) binary(t token, a, b id) id {
	switch {
	case t.kind == '=' && c.use == outputText:
		return c.fail(t, `an output is an expression, with no "="`)
	case t.kind == '/' && b == zero:
		return c.fail(t, "division by zero")
	}
	return c.apply(operators[t.kind], a, b)
}

var operators = map[rune]op{'+': opAdd, '-': opSub, '=': opSub, '*': opMul, '/': opDiv, '^': opPow}

func (c *compiler) operand(t token) id {
	if t.kind == numberToken {
		return c.constant(t.value)
	}
	if isPi(t.text) {
		return c.constant(math.Pi)
	}
	switch sym := c.scope.symbols[t.text]; sym.role {
	case axisRole:
		return c.leaf(node{op: opAxis, index: sym.index})
	case paramRole:
		return c.constant(sym.value)
	case unknownRole:
		return c.leaf(node{op: opUnknown, index: sym.index})
	case fieldRole, funcRole:
		return c.derivativeLeaf(t, reading{stem: t.text})
	case outputRole:
		return c.fail(t, "%q is an Output, which cannot be used in text; write its expression", t.text)
	default:
		return c.undeclared(t)
	}
}

// undeclared reads a name as a derivative, or as a component of the normal.
func (c *compiler) undeclared(t token) id {
	if len(t.text) > maxNameLength {
		c.exceed("the length of a name", maxNameLength)
		return zero
	}
	readings := c.scope.derivatives(t.text)
	axis, outward := strings.CutPrefix(t.text, normalName+"_")
	switch sym := c.scope.symbols[axis]; {
	case len(readings) == 1:
		return c.derivativeLeaf(t, readings[0])
	case len(readings) > 1:
		spell := func(r reading) string {
			return fmt.Sprintf("D(%s, %s)", r.stem, strings.Join(c.scope.axesOf(r.order), ", "))
		}
		return c.fail(t, "%q is ambiguous; write %s or %s", t.text, spell(readings[0]), spell(readings[1]))
	case outward && sym.role == axisRole:
		return c.boundaryLeaf(t, node{op: opOutward, index: sym.index})
	}
	return c.fail(t, "unknown name %q%s", t.text, c.hint(t.text))
}

func (c *compiler) derivativeLeaf(t token, r reading) id {
	sym := c.scope.symbols[r.stem]
	switch {
	case r.normal:
		return c.boundaryLeaf(t, node{op: opNormal, index: sym.index})
	case sym.role == funcRole:
		for axis, order := range r.order {
			if order > 0 {
				c.noteDifferentiated(c.leaf(node{op: opFunc, name: r.stem}), axis)
			}
		}
		return c.leaf(node{op: opFunc, name: r.stem, order: r.order})
	}
	return c.leaf(node{op: opField, index: sym.index, order: r.order})
}

func (c *compiler) boundaryLeaf(t token, n node) id {
	if c.use != conditionText {
		return c.fail(t, "%q needs a normal, which only a boundary condition has", t.text)
	}
	return c.leaf(n)
}

// hint guesses what the writer of an unknown name meant.
func (c *compiler) hint(name string) string {
	if name == "e" {
		return "; write exp(...) for a power of e"
	}
	if field, ok := strings.CutPrefix(name, "Δ"); ok {
		return fmt.Sprintf("; write lap(%s)", field)
	}
	known := append(c.scope.vocabulary(), "π")
	for i := range name {
		if derivative := name[:i] + "_" + name[i:]; slices.Contains(known, derivative) {
			return fmt.Sprintf("; did you mean %q?", derivative)
		}
		if slices.Contains(known, name[:i]) && slices.Contains(known, name[i:]) {
			return fmt.Sprintf("; did you mean %q?", name[:i]+"*"+name[i:])
		}
	}
	return suggestion(name, known)
}

func (c *compiler) call(t token, args []ast.Node) id {
	op, known := functions[t.text]
	sym, declared := c.scope.symbols[t.text]
	switch {
	case t.isSubscript():
		return c.subscript(t, c.expression(args[0]))
	case t.text == "D":
		return c.differentiate(t, args)
	case declared:
		return c.fail(t, `%q is %s: write it bare, with "*" before a bracket that it multiplies`, t.text, sym.role)
	case !isFunction(t.text):
		return c.fail(t, "unknown function %q%s", t.text, suggestion(t.text, append(sortedKeys(functions), "lap", "D")))
	case len(args) != op.arity():
		return c.fail(t, "%s takes %d argument(s), not %d; write a decimal with a point, not a comma", t.text, op.arity(), len(args))
	case !known:
		return c.laplacian(t, c.expression(args[0]))
	case len(args) == 1:
		return c.apply(op, c.expression(args[0]), zero)
	}
	return c.apply(op, c.expression(args[0]), c.expression(args[1]))
}

func (c *compiler) differentiate(t token, args []ast.Node) id {
	if len(args) < 2 {
		return c.fail(t, `D takes an expression and then axes, as in D(k*u_x, x); to multiply by a coefficient D, write "D*("`)
	}
	result := c.expression(args[0])
	for _, arg := range args[1:] {
		axis := c.tokenOf(arg)
		sym := c.scope.symbols[axis.text]
		if _, bare := arg.(*ast.IdentifierNode); !bare || sym.role != axisRole {
			return c.fail(axis, "expected one of the axes %q, once for each order", c.scope.Axes)
		}
		result = c.along(t, result, sym.index)
	}
	return result
}

// subscript differentiates a bracket along the axes that t spells.
func (c *compiler) subscript(t token, of id) id {
	var orders []taylor.Index
	if len(t.text) <= maxNameLength {
		orders = c.scope.spellings(t.text[1:])
	}
	if len(orders) != 1 {
		return c.fail(t, "%q must spell some of the axes %q in one way; or write D(..., %s)", t.text, c.scope.Axes, c.scope.Axes[0])
	}
	for axis, order := range orders[0] {
		for range order {
			of = c.along(t, of, axis)
		}
	}
	return of
}

func (c *compiler) laplacian(t token, of id) id {
	if len(c.scope.space) == 0 {
		return c.fail(t, "lap needs a space axis, and there is only time")
	}
	sum := zero
	for _, a := range c.scope.space {
		sum = c.add(sum, c.along(t, c.along(t, of, a), a))
	}
	return sum
}

func (c *compiler) along(t token, of id, axis int) id {
	if c.nodes[of].usesNormal {
		return c.fail(t, "%s cannot differentiate an expression that holds the normal", t.text)
	}
	c.noteDifferentiated(of, axis)
	return c.derive(of, c.leaf(node{op: opAxis, index: axis}))
}

func isPi(name string) bool { return name == "pi" || name == "π" }

func isFunction(name string) bool {
	_, ok := functions[name]
	return ok || name == "lap" || name == "D"
}

// isReserved leaves D free, since it is the usual name of a diffusivity and a
// bare D cannot be taken for the operator.
func isReserved(name string) bool { return isPi(name) || isFunction(name) && name != "D" }
