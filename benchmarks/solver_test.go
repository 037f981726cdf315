package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/solver"
)

// BenchmarkSolver smooths a noisy wave, under bounds that clip it and an equality
// in each group of unknowns.
func BenchmarkSolver(b *testing.B) {
	const group = 20
	for _, n := range []int{100, 1000, 10_000, 100_000} {
		b.Run(fmt.Sprint("unknowns=", n), func(b *testing.B) {
			p, random := solver.NewProblem(slices.Repeat([]int{group}, n/group)...), rand.New(rand.NewPCG(1, 0))
			for j := range n {
				p.Residuals.AddRow([]int{j}, []float64{1}, math.Sin(float64(j)/7)+0.1*random.NormFloat64())
				p.Lower[j], p.Upper[j] = -0.8, 0.8
				if j >= 2 {
					p.Residuals.AddRow([]int{j - 2, j - 1, j}, []float64{3, -6, 3}, 0)
				}
				if j%group == 1 {
					p.Equalities.AddRow([]int{j - 1, j}, []float64{1, -1}, 0)
				}
			}
			var s solver.Solver
			var solution solver.Solution
			for b.Loop() {
				_, err := s.Solve(b.Context(), p, &solution)
				must(b, err)
			}
		})
	}
}
