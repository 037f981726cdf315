package pde

import (
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	exprparser "github.com/expr-lang/expr/parser"
)

// syntaxTree returns the tree of "left = right" as that of "left - (right)".
//
// The expr parser supplies precedence and associativity. It is shown only the
// skeleton of the text, one character a token with every operand spelt "a", so
// that none of its own keywords, built-ins and number formats apply, and the
// offset of a node is twice the index of its token.
func syntaxTree(tokens []token) (ast.Node, *ParseError) {
	if err := checkSyntax(tokens); err != nil {
		return nil, err
	}
	var skeleton strings.Builder
	closing := ""
	for _, t := range tokens {
		switch t.kind {
		case numberToken:
			skeleton.WriteString("a ")
		case '=':
			skeleton.WriteString("-(")
			closing = ")"
		default:
			skeleton.WriteString(string(t.kind) + " ")
		}
	}
	tree, err := exprparser.ParseWithConfig(skeleton.String()+closing, &conf.Config{})
	if err != nil {
		// The grammar is checked, so only a run of signs or powers gets here.
		return nil, limitFault(1, "the nesting of operators", exprparser.MaxNesting)
	}
	return tree.Node, nil
}

func (t token) endsOperand() bool {
	return t.kind == nameToken || t.kind == numberToken || t.kind == ')'
}
func (t token) startsOperand() bool {
	return t.kind == nameToken || t.kind == numberToken || t.kind == '('
}

// checkSyntax finds the first fault of grammar, and says it in the writer's terms.
func checkSyntax(tokens []token) *ParseError {
	var open []int // the unclosed brackets
	sides := 1
	for i, t := range tokens {
		if err := checkPair(tokens[max(i-1, 0):i], t); err != nil {
			return err
		}
		switch inner := len(open) - 1; t.kind {
		case '(':
			if open = append(open, i); len(open) > MaxNesting {
				return limitFault(t.column, "the nesting of brackets", MaxNesting)
			}
		case ')':
			if inner < 0 || (tokens[open[inner]].text == "[") != (t.text == "]") {
				return fault(t.column, "%q has no opening bracket to match", t.text)
			}
			open = open[:inner]
		case ',':
			if inner < 0 || open[inner] == 0 || tokens[open[inner]-1].kind != nameToken {
				return fault(t.column, "a comma can only separate the arguments of a function; write a decimal with a point, as in 0.5")
			}
		case '=', endToken:
			if inner >= 0 {
				return fault(tokens[open[inner]].column, "this bracket is not closed")
			}
			if sides++; t.kind == '=' && sides > 2 {
				return fault(t.column, `a second "="; give each equation as a string of its own`)
			}
		}
	}
	return nil
}

// checkPair checks that t may follow the token before it, if there is one.
func checkPair(before []token, t token) *ParseError {
	var last token
	if len(before) > 0 {
		last = before[0]
	}
	switch {
	case last.kind == nameToken && t.kind == '(':
	case last.kind == nameToken && isFunction(last.text) && last.text != "D":
		return fault(last.column, "%q is a function; write %s(...), with any power after the bracket", last.text, last.text)
	case last.endsOperand() && t.startsOperand():
		return fault(t.column, `an operator is missing between %q and %q; write a product with "*"`, last.text, t.text)
	case last.endsOperand(), t.startsOperand(), t.kind == '+', t.kind == '-':
	case t.kind != endToken:
		return fault(t.column, "a name or a number is missing before %q", t.text)
	case len(before) == 0:
		return fault(t.column, "the text is empty")
	default:
		return fault(t.column, "a name or a number is missing after %q", last.text)
	}
	return nil
}
