package solver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dcbr-go/dcbr/solver"
)

// The nearest point to (0.9, 0.5, −0.2) whose entries are nonnegative and sum to 1.
func Example() {
	p := solver.NewProblem(3)
	for j, target := range []float64{0.9, 0.5, -0.2} {
		p.Residuals.AddRow([]int{j}, []float64{1}, target)
		p.Lower[j] = 0
	}
	p.Equalities.AddRow([]int{0, 1, 2}, []float64{1, 1, 1}, 1)

	var s solver.Solver
	var solution solver.Solution
	report, err := s.Solve(context.Background(), p, &solution)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: %.4f\n", report.Status, solution.X)
	// Output: solved: [0.7000 0.3000 0.0000]
}

// The nearest point to (3, 4) on the unit circle.
func ExampleSolver_SolveNonlinear() {
	p := solver.NewProblem(2)
	p.Residuals.AddRow([]int{0}, []float64{1}, 3)
	p.Residuals.AddRow([]int{1}, []float64{1}, 4)
	circle := solver.Equality{Columns: []int{0, 1}, Residual: func(x, gradient []float64) float64 {
		gradient[0], gradient[1] = 2*x[0], 2*x[1]
		return x[0]*x[0] + x[1]*x[1] - 1
	}}

	var s solver.Solver
	solution := solver.Solution{X: []float64{1, 0}}
	if _, err := s.SolveNonlinear(context.Background(), p, []solver.Equality{circle}, &solution, solver.OuterOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", solution.X)
	// Output: [0.6000 0.8000]
}
