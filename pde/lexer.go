package pde

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a name, a number, or one of + - * / ^ = ( ) and the comma.
type token struct {
	kind   rune // nameToken, numberToken, endToken or the symbol itself
	text   string
	value  float64
	column int
}

const (
	nameToken   = 'a'
	numberToken = '0'
	endToken    = ' '
)

const (
	superscripts     = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
	superscriptsMean = "0123456789+-"
	subscriptDigits  = "₀₁₂₃₄₅₆₇₈₉"
)

var numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)

// plainRune replaces a character that text pasted from a paper may hold by the
// one that it stands for. It is one for one, so columns stay right.
func plainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r), unicode.Is(unicode.Cf, r):
		return ' '
	case r == '−', unicode.Is(unicode.Pd, r):
		return '-'
	case strings.ContainsRune("×·⋅∙∗•", r):
		return '*'
	case strings.ContainsRune("÷∕⁄", r):
		return '/'
	case r == '\u00b5': // the micro sign
		return 'μ'
	}
	return r
}

// canonical returns the one spelling under which a name is looked up.
func canonical(name string) string { return strings.Map(plainRune, name) }

func continuesName(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn) || strings.ContainsRune(subscriptDigits, r)
}

func isName(s string) bool {
	return strings.IndexFunc(s, unicode.IsLetter) == 0 && prefixOf(s, continuesName) == s
}

// prefixOf returns the longest prefix of s whose characters all pass the test.
func prefixOf(s string, test func(rune) bool) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, test))]
}

func isSuperscript(r rune) bool { return strings.ContainsRune(superscripts, r) }

// fault returns a ParseError that lacks only its Text.
func fault(column int, format string, args ...any) *ParseError {
	return &ParseError{Column: column, Message: fmt.Sprintf(format, args...), kind: ErrInvalid}
}

func limitFault(column int, what string, limit int) *ParseError {
	return &ParseError{Column: column, Message: fmt.Sprintf("%s is past the limit of %d", what, limit), kind: ErrLimit}
}

// tokenize splits text into tokens, of which the last is an endToken.
func tokenize(text string) ([]token, *ParseError) {
	var tokens []token
	column := 1
	for rest := canonical(text); rest != ""; {
		t, err := nextToken(rest, column)
		if err != nil {
			return nil, err
		}
		if t.kind == numberToken && prefixOf(t.text, isSuperscript) != "" {
			tokens = append(tokens, token{kind: '^', text: t.text, column: column})
		}
		if t.isSubscript() {
			if tokens, err = applySubscript(tokens, t); err != nil {
				return nil, err
			}
		} else if t.kind != endToken {
			tokens = append(tokens, t)
		}
		rest, column = rest[len(t.text):], column+utf8.RuneCountInString(t.text)
	}
	return append(tokens, token{kind: endToken, column: column}), nil
}

func (t token) isSubscript() bool { return strings.HasPrefix(t.text, "_") }

// applySubscript turns the last bracket or call into the argument of a subscript, so
// that (u^2)_x reads as the call _x((u^2)).
func applySubscript(tokens []token, subscript token) ([]token, *ParseError) {
	start, depth := len(tokens), 0
	for start > 0 && (depth > 0 || start == len(tokens)) {
		start--
		switch tokens[start].kind {
		case ')':
			depth++
		case '(':
			depth--
		}
	}
	if start >= len(tokens)-1 || depth != 0 {
		return nil, fault(subscript.column, "%q must follow a name with no space between, or a pair of brackets", subscript.text)
	}
	if start > 0 && tokens[start-1].kind == nameToken {
		start--
	}
	if start > 0 && tokens[start-1].kind == '^' {
		return nil, fault(subscript.column, "%q after an exponent is ambiguous; use brackets", subscript.text)
	}
	tokens = slices.Insert(tokens, start, subscript, token{kind: '(', text: "(", column: subscript.column})
	return append(tokens, token{kind: ')', text: ")", column: subscript.column}), nil
}

// nextToken reads the token at the start of rest. A space reads as an endToken.
func nextToken(rest string, column int) (token, *ParseError) {
	first, _ := utf8.DecodeRuneInString(rest)
	t := token{kind: first, text: string(first), column: column}
	switch {
	case strings.HasPrefix(rest, "**"):
		t.kind, t.text = '^', "**"
	case strings.HasPrefix(rest, "=="):
		t.text = "=="
	case first == '[':
		t.kind = '('
	case first == ']':
		t.kind = ')'
	case strings.ContainsRune("+-*/^=(), ", first):
	case unicode.IsLetter(first), first == '_':
		t.kind, t.text = nameToken, prefixOf(rest, continuesName)
	case isSuperscript(first):
		t.text = prefixOf(rest, isSuperscript)
		if after := strings.TrimSpace(rest[len(t.text):]); strings.HasPrefix(after, "^") || strings.HasPrefix(after, "**") {
			return t, fault(column, "a power of %q is ambiguous; use brackets", t.text)
		}
		return t.asNumber(strings.Map(func(r rune) rune { return rune(superscriptsMean[slices.Index([]rune(superscripts), r)]) }, t.text))
	case numberPattern.MatchString(rest):
		t.text = numberPattern.FindString(rest)
		return t.asNumber(t.text)
	default:
		return t, fault(column, "unexpected character %q%s", first, characterHint(first))
	}
	return t, nil
}

func (t token) asNumber(digits string) (token, *ParseError) {
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return t, fault(t.column, "%q is not a finite number", t.text)
	}
	t.kind, t.value = numberToken, value
	return t, nil
}

func characterHint(r rune) string {
	for _, h := range []struct{ characters, hint string }{
		{"∂'′″", "write a derivative as u_x or D(u, x)"},
		{"∇∆", "write lap(u), or name the derivatives, as in u_x + v_y"},
		{"√", "write sqrt(...)"},
		{"|", "write abs(...)"},
		{`\{}$`, "LaTeX is not read; write u_xx, and group with round brackets"},
		{"<>≤≥!", "only equalities can be stated; Vars.Bounds limits a field, and heaviside(...) switches a term"},
		{";", "give each equation as a string of its own"},
	} {
		if strings.ContainsRune(h.characters, r) {
			return "; " + h.hint
		}
	}
	return ""
}
