package solver

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
)

func solve(tb testing.TB, p *Problem) (Solution, Report) {
	tb.Helper()
	var solution Solution
	report, err := new(Solver).Solve(tb.Context(), p, &solution)
	if err != nil || report.Status != Solved {
		tb.Fatal(report.Status, err)
	}
	return solution, report
}

func familyNamed(name string) family {
	return families[slices.IndexFunc(families, func(f family) bool { return f.name == name })]
}

// The monomials have a condition number near 1e6, so the normal equations
// alone would leave four digits.
func TestLeastSquaresIsRefinedFromResiduals(t *testing.T) {
	const points, terms = 50, 9
	p := NewProblem(terms)
	b := p.Residuals.AddBlock(points, 0)
	for i := range points {
		for j := range terms {
			b.Row(i)[j] = math.Pow(float64(i)/points, float64(j))
		}
		b.RHS[i] = floats.Sum(b.Row(i))
	}
	solution, report := solve(t, p)
	if !floats.EqualApprox(solution.X, filled[float64](nil, terms, 1), 1e-9) {
		t.Errorf("coefficients %v, want ones", solution.X)
	}
	if report.Factorizations != 1 || report.Iterations != 0 {
		t.Errorf("%+v, want one factorisation and no iterations", report)
	}
}

func TestInfeasibleProblemsSaySo(t *testing.T) {
	contradictions := map[string]func(p *Problem){
		"equalities": func(p *Problem) {
			p.Equalities.AddRow([]int{0, 1}, []float64{1, 1}, 1)
			p.Equalities.AddRow([]int{0, 1}, []float64{2, 2}, 2.1)
		},
		"inequalities": func(p *Problem) {
			p.Inequalities.AddRow([]int{0, 1}, []float64{1, -1}, -0.01)
			p.Inequalities.AddRow([]int{0, 1}, []float64{-1, 1}, 0)
		},
		"bounds":    func(p *Problem) { p.Lower[1], p.Upper[1] = 2, 1 },
		"empty row": func(p *Problem) { p.Inequalities.AddRow(nil, nil, -1) },
		"mixed": func(p *Problem) {
			p.Lower[0], p.Lower[1] = 0, 0
			p.Equalities.AddRow([]int{0, 1}, []float64{1, 3}, -1)
		},
	}
	for name, contradict := range contradictions {
		for _, f := range families {
			if f.decades > 0 {
				continue // in such units the contradictions could be negligible
			}
			for seed := range uint64(4) {
				p, _ := f.draw(seed, 4)
				contradict(p)
				report, err := new(Solver).Solve(t.Context(), p, new(Solution))
				if !errors.Is(err, ErrInfeasible) || report.Status != Infeasible {
					t.Errorf("%s in %s, seed %d: %v, %v", name, f.name, seed, report.Status, err)
				}
			}
		}
	}
}

func TestUnfinishedSolvesSaySo(t *testing.T) {
	p, _ := familyNamed("everything").draw(1, 5)
	s := Solver{MaxIterations: 2}
	if report, err := s.Solve(t.Context(), p, new(Solution)); !errors.Is(err, ErrNotConverged) || report.Status != IterationLimit || report.Iterations != 2 {
		t.Errorf("with two iterations: %+v, %v", report, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if report, err := s.Solve(ctx, p, new(Solution)); !errors.Is(err, context.Canceled) || report.Status != Canceled {
		t.Errorf("when canceled: %+v, %v", report, err)
	}
	s = Solver{MaxBytes: 1000}
	if _, err := s.Solve(t.Context(), gridProblem(4, 45), new(Solution)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("with little memory: %v", err)
	}
}

func TestMalformedInputIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(p *Problem, s *Solver, x *Solution){
		"no unknowns":    func(p *Problem, _ *Solver, _ *Solution) { *p = Problem{} },
		"empty group":    func(p *Problem, _ *Solver, _ *Solution) { p.Reset(2, 0) },
		"huge group":     func(p *Problem, _ *Solver, _ *Solution) { p.Reset(math.MaxInt) },
		"unknown group":  func(p *Problem, _ *Solver, _ *Solution) { p.Residuals.AddBlock(1, 2) },
		"repeated group": func(p *Problem, _ *Solver, _ *Solution) { p.Residuals.AddBlock(1, 0, 0) },
		"negative rows":  func(p *Problem, _ *Solver, _ *Solution) { p.Residuals.AddBlock(-1, 0) },
		"NaN entry":      func(p *Problem, _ *Solver, _ *Solution) { p.Equalities.AddBlock(1, 0).Row(0)[1] = math.NaN() },
		"infinite side":  func(p *Problem, _ *Solver, _ *Solution) { p.Inequalities.AddRow(nil, nil, math.Inf(1)) },
		"column":         func(p *Problem, _ *Solver, _ *Solution) { p.Residuals.AddRow([]int{3}, []float64{1}, 0) },
		"ragged row":     func(p *Problem, _ *Solver, _ *Solution) { p.Residuals.AddRow([]int{0}, nil, 0) },
		"nil matrix":     func(p *Problem, _ *Solver, _ *Solution) { p.Residuals.AddCSR(nil, nil) },
		"weight":         func(p *Problem, _ *Solver, _ *Solution) { p.Weights[0] = -1 },
		"scale":          func(p *Problem, _ *Solver, _ *Solution) { p.Scales[0] = math.NaN() },
		"bound":          func(p *Problem, _ *Solver, _ *Solution) { p.Lower[0] = math.Inf(1) },
		"short bounds":   func(p *Problem, _ *Solver, _ *Solution) { p.Upper = nil },
		"tolerance":      func(_ *Problem, s *Solver, _ *Solution) { s.Tolerance = -1 },
		"guess":          func(_ *Problem, _ *Solver, x *Solution) { x.Lower = []float64{1} },
	} {
		p, s, solution := NewProblem(2, 1), new(Solver), &Solution{X: []float64{7, 7, 7}}
		spoil(p, s, solution)
		if report, err := s.SolveFrom(t.Context(), p, solution); !errors.Is(err, ErrInvalid) || report.Status != Unsolved || solution.X[0] != 7 {
			t.Errorf("%s: %v, %v, %v", name, report.Status, err, solution.X)
		}
	}
}

func TestWarmStartSavesIterations(t *testing.T) {
	var s Solver
	cold, warm := 0, 0
	for seed := range uint64(30) {
		p, units := familyNamed("everything").draw(seed, 6)
		solution, first := solve(t, p)
		floats.Scale(1.01, p.Weights)
		second, err := s.SolveFrom(t.Context(), p, &solution)
		if err != nil {
			t.Fatal(err)
		}
		checkKKT(t, p, &solution, units)
		cold, warm = cold+first.Iterations, warm+second.Iterations

		floats.Scale(-100, solution.X)
		if _, err := s.SolveFrom(t.Context(), p, &solution); err != nil {
			t.Fatalf("from a bad guess: %v", err)
		}
		checkKKT(t, p, &solution, units)
	}
	if warm >= cold {
		t.Errorf("%d iterations warm and %d cold", warm, cold)
	}
}

func TestUsedSolverIsAsNewAndDoesNotAllocate(t *testing.T) {
	var s Solver
	var solution Solution
	ctx := t.Context()
	for _, groups := range []int{120, 6} {
		for _, name := range []string{"everything", "least squares", "equalities"} {
			p, _ := familyNamed(name).draw(3, groups)
			allocations := testing.AllocsPerRun(3, func() { // rounded down, so a stray one of the runtime does not count
				if _, err := s.Solve(ctx, p, &solution); err != nil {
					t.Fatal(err)
				}
			})
			if fresh, _ := solve(t, p); allocations != 0 || !slices.Equal(fresh.X, solution.X) {
				t.Errorf("%s with %d groups: %v allocations, and a difference of %g",
					name, groups, allocations, floats.Distance(fresh.X, solution.X, 2))
			}
		}
	}
}

// gridProblem couples each group on a square grid to its neighbours and to one
// shared unknown. Its solution is all ones.
func gridProblem(side, size int) *Problem {
	random := rand.New(rand.NewPCG(1, 2))
	shared := side * side
	p := NewProblem(append(filled[int](nil, shared, size), 1)...)
	add := func(rows int, groups ...int) {
		b := p.Residuals.AddBlock(rows, groups...)
		for i := range rows {
			for j := range b.Cols {
				b.Row(i)[j] = random.Float64() - 0.5
			}
			b.RHS[i] = floats.Sum(b.Row(i))
		}
	}
	for g := range shared {
		add(2*size, g, shared)
		if g%side > 0 {
			add(size/2, g, g-1)
		}
		if g >= side {
			add(size/2, g-side, g)
		}
	}
	return p
}

// smoothingProblem fits a nonnegative image with a penalty on differences, as
// one CSR matrix over groups of one unknown.
func smoothingProblem(side int) *Problem {
	starts := []int{0}
	var columns []int
	var values, rhs []float64
	row := func(b float64, c []int, v ...float64) {
		columns, values, rhs = append(columns, c...), append(values, v...), append(rhs, b)
		starts = append(starts, len(columns))
	}
	for j := range side * side {
		row(math.Sin(float64(j%side)/3)*math.Cos(float64(j/side)/4), []int{j}, 1)
		if j%side > 0 {
			row(0, []int{j, j - 1}, 1, -1)
		}
		if j >= side {
			row(0, []int{j, j - side}, 1, -1)
		}
	}
	p := NewProblem(filled[int](nil, side*side, 1)...)
	p.Residuals.AddCSR(sparse.NewCSR(len(rhs), side*side, starts, columns, values), rhs)
	clear(p.Lower)
	return p
}

func TestLargeProblems(t *testing.T) {
	solution, report := solve(t, gridProblem(8, 45))
	if miss := max(floats.Max(solution.X)-1, 1-floats.Min(solution.X)); miss > 1e-12 || report.Factorizations != 1 {
		t.Errorf("blocks: error %g, %+v", miss, report)
	}
	p := smoothingProblem(40)
	solution, _ = solve(t, p)
	checkKKT(t, p, &solution, filled[float64](nil, p.Unknowns(), 1))
}

func BenchmarkSolve(b *testing.B) {
	for _, c := range []struct {
		name  string
		build func() *Problem
	}{
		{"small", func() *Problem { p, _ := familyNamed("everything").draw(1, 12); return p }},
		{"blocks", func() *Problem { return gridProblem(47, 45) }},
		{"csr", func() *Problem { return smoothingProblem(316) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := c.build()
			var s Solver
			var solution Solution
			for b.Loop() {
				report, err := s.Solve(b.Context(), p, &solution)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(report.Factorizations), "factors")
			}
			b.ReportMetric(float64(p.Unknowns()), "unknowns")
		})
	}
}
