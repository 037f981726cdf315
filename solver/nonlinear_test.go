package solver

import (
	"context"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// nearestTo returns the problem of the point nearest to a target.
func nearestTo(target ...float64) *Problem {
	p := NewProblem(len(target))
	for j, v := range target {
		p.Residuals.AddRow([]int{j}, []float64{1}, v)
	}
	return p
}

var unitCircle = Equality{Columns: []int{0, 1}, Residual: func(x, gradient []float64) float64 {
	floats.ScaleTo(gradient, 2, x)
	return floats.Dot(x, x) - 1
}}

func TestNonlinearEqualities(t *testing.T) {
	bounded := nearestTo(3, 4)
	bounded.Lower[0], bounded.Upper[0], bounded.Lower[1], bounded.Upper[1] = 0, 2, 0, 0.6
	logarithm := Equality{Columns: []int{0}, Residual: func(x, gradient []float64) float64 {
		gradient[0] = 1 / x[0]
		return math.Log(x[0]) + 3
	}}
	// Problem 6 of Hock and Schittkowski.
	valley := NewProblem(2)
	valley.Residuals.AddRow([]int{0}, []float64{1}, 1)
	parabola := Equality{Columns: []int{0, 1}, Residual: func(x, gradient []float64) float64 {
		gradient[0], gradient[1] = -20*x[0], 10
		return 10 * (x[1] - x[0]*x[0])
	}}
	for name, c := range map[string]struct {
		p           *Problem
		equality    Equality
		start, want []float64
	}{
		"from inside":              {nearestTo(0.3, 0.4), unitCircle, []float64{1, 0}, []float64{0.6, 0.8}},
		"from far outside":         {nearestTo(300, 400), unitCircle, []float64{-1, 2}, []float64{0.6, 0.8}},
		"no objective":             {NewProblem(2), unitCircle, []float64{3, 4}, []float64{0.6, 0.8}},
		"infeasible linearisation": {bounded, unitCircle, []float64{0.01, 0.01}, []float64{0.8, 0.6}},
		"step leaves the domain":   {nearestTo(1), logarithm, []float64{1}, []float64{math.Exp(-3)}},
		"curved valley":            {valley, parabola, []float64{-1.2, 1}, []float64{1, 1}},
	} {
		solution := Solution{X: c.start}
		report, err := new(Solver).SolveNonlinear(t.Context(), c.p, []Equality{c.equality}, &solution, OuterOptions{})
		if err != nil || report.Status != Solved || !floats.EqualApprox(solution.X, c.want, 1e-7) {
			t.Errorf("%s: %v, want %v (%+v, %v)", name, solution.X, c.want, report, err)
		}
	}
}

func TestNonlinearFailures(t *testing.T) {
	outside := nearestTo(3, 4)
	outside.Lower[0] = 2
	for name, c := range map[string]struct {
		p        *Problem
		equality Equality
		want     error
	}{
		"out of reach": {outside, unitCircle, ErrInfeasible},
		"panic":        {outside, Equality{[]int{0}, func(x, _ []float64) float64 { return x[1] }}, ErrEvaluation},
		"NaN":          {outside, Equality{[]int{0}, func(_, _ []float64) float64 { return math.NaN() }}, ErrEvaluation},
		"no function":  {outside, Equality{Columns: []int{0}}, ErrInvalid},
		"column":       {nearestTo(1), unitCircle, ErrInvalid},
	} {
		report, err := new(Solver).SolveNonlinear(t.Context(), c.p, []Equality{c.equality}, new(Solution), OuterOptions{})
		if !errors.Is(err, c.want) || report.Status == Solved {
			t.Errorf("%s: %+v, %v", name, report, err)
		}
	}
}

// arctangent seeks the root of atan, where full Newton steps diverge from
// beyond 1.4.
type arctangent struct{ x, step float64 }

func (a *arctangent) Step(context.Context) (Step, error) {
	a.step = -math.Atan(a.x) * (1 + a.x*a.x)
	merit, err := a.Merit(0)
	return Step{Size: math.Abs(a.step), Merit: merit}, err
}

func (a *arctangent) Merit(fraction float64) (float64, error) {
	return math.Abs(math.Atan(a.x + fraction*a.step)), nil
}

func (a *arctangent) Accept(fraction float64) { a.x += fraction * a.step }

func TestIterate(t *testing.T) {
	a := &arctangent{x: 10}
	if report, err := Iterate(t.Context(), a, OuterOptions{}); err != nil || math.Abs(a.x) > 1e-12 || report.Backtracks == 0 {
		t.Errorf("damped: x = %g, %+v, %v", a.x, report, err)
	}
	a.x = 10
	report, err := Iterate(t.Context(), a, OuterOptions{Growth: 1, MaxIterations: 3})
	if !errors.Is(err, ErrNotConverged) || report.Status != IterationLimit || report.Backtracks != 0 {
		t.Errorf("undamped: %+v, %v", report, err)
	}
	if _, err := Iterate(t.Context(), a, OuterOptions{Tolerance: math.NaN()}); !errors.Is(err, ErrInvalid) {
		t.Errorf("NaN tolerance: %v", err)
	}
}
