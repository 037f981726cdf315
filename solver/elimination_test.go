package solver

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

func TestEliminationAgreesWithSolve(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func(rows, cols int) Matrix {
		m := kernel.NewMatrix(rows, cols)
		for i := range m.Data {
			m.Data[i] = random.NormFloat64()
		}
		return m
	}
	var e Elimination
	for _, shape := range []struct{ rows, cols, rank int }{{1, 1, 1}, {20, 35, 20}, {30, 35, 12}, {40, 17, 17}} {
		m := kernel.NewMatrix(shape.rows, shape.cols)
		kernel.MulAdd(m, 0, 1, draw(shape.rows, shape.rank), draw(shape.rank, shape.cols))
		// The first right-hand side is in the range of m, and the second is arbitrary.
		sides := draw(shape.rows, 2)
		kernel.MulAdd(sides.View(0, 0, shape.rows, 1), 0, 1, m, draw(shape.cols, 1))
		p := NewProblem(shape.cols)
		block := p.Equalities.AddBlock(shape.rows, 0)
		block.Copy(m)
		for i := range shape.rows {
			block.RHS[i] = sides.Row(i)[0]
		}
		for j := range p.Weights {
			p.Weights[j] = 0.1 + random.Float64()
		}
		want, _ := solve(t, p)

		play := filled[float64](nil, shape.rows, 1)
		play[0] = 0
		var reduced Matrix
		if err := errors.Join(e.Factor(m, p.Weights, play), e.Reduce(&reduced, sides)); err != nil || e.Rank() != shape.rank || e.Order()[0] != 0 {
			t.Fatalf("%+v: rank %d, order %v, %v", shape, e.Rank(), e.Order(), err)
		}
		c := make([]float64, shape.rows)
		for i := range c {
			if c[i] = reduced.Row(i)[0]; i >= shape.rank && (c[i] != 0 || reduced.Row(i)[1] == 0) {
				t.Errorf("%+v: remainders %v, want only the first zero", shape, reduced.Row(i))
			}
		}
		// Any multipliers on the remainders must leave wz = Mᵀ·multipliers.
		copy(c[shape.rank:], draw(1, shape.rows).Data)
		z, multipliers, force := make([]float64, shape.cols), make([]float64, shape.rows), make([]float64, shape.cols)
		if err := e.Recover(z, multipliers, c); err != nil || !floats.EqualApprox(z, want.X, 1e-9) {
			t.Errorf("%+v: z is off by %g, %v", shape, floats.Distance(z, want.X, 2), err)
		}
		p.Equalities.addTransposed(force, multipliers)
		if !floats.EqualApprox(force, floats.MulTo(slices.Clone(z), z, p.Weights), 1e-9) {
			t.Errorf("%+v: the multipliers do not balance z", shape)
		}
	}
	for _, err := range []error{
		e.Factor(Matrix{Rows: 2, Cols: 2, Stride: 2}, []float64{1, 1}, []float64{1, 1}), e.Factor(draw(1, 1), []float64{0}, []float64{0}),
		e.Reduce(new(Matrix), draw(3, 1)), e.Recover(nil, nil, nil),
	} {
		if !errors.Is(err, ErrInvalid) {
			t.Errorf("malformed input gave %v", err)
		}
	}
}
