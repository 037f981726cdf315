package pde

import (
	"maps"
	"math"
	"slices"
)

// Vars declares the names that equations may use. A name is a letter followed
// by letters, digits and underscores. No two may be the same, and none may
// read as a derivative, a function or pi.
type Vars struct {
	// Axes names the coordinates of a point, in order.
	Axes []string
	// Time is the axis that is time, or empty. The others are the space axes.
	Time string
	// Fields names the functions that are sought.
	Fields []string
	// Params are known constants.
	Params map[string]float64
	// Unknown are constants to estimate, each with a first guess.
	Unknown map[string]float64
	// Funcs are known functions of the whole point, such as a wind or a source.
	// Each must be pure and safe for concurrent use, and not change or keep x.
	Funcs map[string]func(x []float64) float64
	// Outputs can be measured and predicted. They are indexed after the fields.
	Outputs []Output
	// Bounds limits the values of fields, by name.
	Bounds map[string]Interval
}

// Output is a named quantity derived from the fields, such as a flux. Exactly
// one of Expr and Constraint gives it.
type Output struct {
	Name       string
	Expr       string     // as in an equation, with no "="
	Constraint Constraint // its residual is the value
}

// Unknown is a constant to estimate.
type Unknown struct {
	Name  string
	Guess float64
}

// Interval is the closed range from Lo to Hi. Either end may be infinite.
type Interval struct{ Lo, Hi float64 }

// AtLeast returns the Interval from lo up.
func AtLeast(lo float64) Interval { return Interval{lo, math.Inf(1)} }

// AtMost returns the Interval from hi down.
func AtMost(hi float64) Interval { return Interval{math.Inf(-1), hi} }

func unbounded() Interval { return AtLeast(math.Inf(-1)) }

func (v Vars) clone() Vars {
	v.Axes, v.Fields, v.Outputs = slices.Clone(v.Axes), slices.Clone(v.Fields), slices.Clone(v.Outputs)
	v.Params, v.Unknown = maps.Clone(v.Params), maps.Clone(v.Unknown)
	v.Funcs, v.Bounds = maps.Clone(v.Funcs), maps.Clone(v.Bounds)
	return v
}

// checkCounts comes first, so that oversized input is refused before any work.
func (v Vars) checkCounts() error {
	switch {
	case len(v.Fields) == 0:
		return invalid("Vars.Fields is empty; name at least one field")
	case len(v.Fields) > MaxFields:
		return pastLimit("the number of fields", len(v.Fields), MaxFields)
	case len(v.Unknown) > MaxUnknowns:
		return pastLimit("the number of unknown coefficients", len(v.Unknown), MaxUnknowns)
	case len(v.Outputs) > MaxEquations:
		return pastLimit("the number of outputs", len(v.Outputs), MaxEquations)
	}
	return nil
}

func (v Vars) checkAxes() error {
	switch {
	case len(v.Axes) == 0:
		return invalid("Vars.Axes is empty; name at least one axis")
	case len(v.Axes) > MaxAxes:
		return pastLimit("the number of axes", len(v.Axes), MaxAxes)
	}
	return nil
}

// splitAxes returns the time axis, or -1, and the space axes.
func (v Vars) splitAxes() (time int, space []int) {
	time = slices.Index(v.Axes, v.Time)
	for a := range v.Axes {
		if a != time {
			space = append(space, a)
		}
	}
	return time, space
}

func (v Vars) checkTime() error {
	switch {
	case v.Time == "" && slices.Contains(v.Axes, "t"):
		return invalid(`an axis is named "t" but Vars.Time is empty; set Time to "t", or rename the axis`)
	case v.Time != "" && !slices.Contains(v.Axes, v.Time):
		return invalid("Vars.Time is %q, which is not one of the axes %q", v.Time, v.Axes)
	}
	return nil
}

func (v Vars) checkBounds() error {
	for _, name := range sortedKeys(v.Bounds) {
		if !slices.Contains(v.Fields, name) {
			return invalid("Vars.Bounds names %q, which is not one of the fields %q%s", name, v.Fields, suggestion(name, v.Fields))
		}
		if b := v.Bounds[name]; !(b.Lo < b.Hi) {
			return invalid("Vars.Bounds[%q] is [%g, %g]; Lo must be below Hi (for one side, use AtLeast or AtMost)", name, b.Lo, b.Hi)
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
