package pde

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Every error of this package wraps one of these, for use with [errors.Is].
var (
	// ErrInvalid reports a bad name, number, term, domain or condition.
	ErrInvalid = errors.New("pde: invalid input")
	// ErrLimit reports input past a documented limit. It is also an ErrInvalid.
	ErrLimit = fmt.Errorf("%w: past a limit", ErrInvalid)
	// ErrEvaluation reports a residual that panicked or was not finite.
	ErrEvaluation = errors.New("pde: evaluation failed")
	// ErrPanic reports a residual that panicked. It is also an ErrEvaluation.
	ErrPanic = fmt.Errorf("%w with a panic", ErrEvaluation)
	// ErrUndefined reports a residual that read a [Gridded] outside its frames.
	ErrUndefined = errors.New("pde: a coefficient has no frames at this time")
	// ErrGradient reports that [Check] found a wrong gradient.
	ErrGradient = errors.New("pde: wrong gradient")
)

// ParseError is a fault at one place in the text of an equation. It wraps
// [ErrInvalid] or [ErrLimit].
type ParseError struct {
	Text    string // the whole equation
	Column  int    // counted in characters from 1, through any line breaks
	Message string
	kind    error
}

// excerptReach is how many characters an error quotes on each side of the fault.
const excerptReach = 60

// Error gives the message, then the text with a caret under the fault.
func (e *ParseError) Error() string {
	text := []rune(e.Text)
	at := min(max(e.Column-1, 0), len(text))
	from, to := max(at-excerptReach, 0), min(at+excerptReach, len(text))
	excerpt := strings.Map(plainRune, string(text[from:to]))
	return fmt.Sprintf("pde: column %d: %s\n\t%s\n\t%*s", e.Column, e.Message, excerpt, at-from+1, "^")
}

// Unwrap returns ErrInvalid or ErrLimit.
func (e *ParseError) Unwrap() error { return e.kind }

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func pastLimit(what string, have, limit int) error {
	return fmt.Errorf("%w: %s is %d, and may be at most %d", ErrLimit, what, have, limit)
}

// guard, when deferred, turns a panic in the caller's code into an error.
func guard(err *error, what string) {
	if r := recover(); r != nil {
		*err = invalid("%s panicked: %v", what, r)
	}
}

// suggestion returns a hint that names the known name nearest to name, or ""
// if they all differ from it in more than about half its letters.
func suggestion(name string, known []string) string {
	distance := func(k string) int {
		// A letter in the wrong case counts half.
		return levenshtein.ComputeDistance(name, k) + levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k))
	}
	if len(known) == 0 || len(name) > maxNameLength {
		return ""
	}
	best := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) > utf8.RuneCountInString(name)+1 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func allFinite(values []float64) bool {
	for _, v := range values {
		if !finite(v) {
			return false
		}
	}
	return true
}

// undefinedBits is a quiet NaN whose payload no hardware operation produces.
// Arithmetic on a NaN keeps its payload, so it passes through a plug-in.
const undefinedBits = 0x7ff8_0dcb_0dcb_0001

// Undefined returns the NaN with which a Func says that it has no value at a
// point. An equation that reads it fails with [ErrUndefined].
func Undefined() float64 { return math.Float64frombits(undefinedBits) }

// IsUndefined reports whether v is [Undefined], or was computed from it.
func IsUndefined(v float64) bool { return math.Float64bits(v)&undefinedBits == undefinedBits }
