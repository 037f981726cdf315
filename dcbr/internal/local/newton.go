package local

import (
	"context"
	"errors"
	"math"

	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// iterate is Gauss-Newton on all the blocks. A few steps do all the good that
// there is, so running out of them is no failure.
func (p *patch) iterate(ctx context.Context) error {
	const steps = 4
	p.active = p.all()
	report, err := solver.Iterate(ctx, p, solver.OuterOptions{MaxIterations: steps, Tolerance: p.site.tolerance})
	if report.Status == solver.IterationLimit {
		return nil
	}
	return err
}

// Step solves the linearised problem. Its size is the error of the linearisation,
// in units of the error that leave-one-out finds.
func (p *patch) Step(context.Context) (solver.Step, error) {
	step := solver.Step{Merit: math.Inf(1)}
	if err := p.solveLinear(); err != nil || !p.nonlinearTerms(p.active) {
		return step, err
	}
	level := 0.0 // of that error, relative to the amplitudes
	for f, a := range p.amplitude {
		level = max(level, p.misses[f]/a, 1e-7*p.frame.Columns[f].Spread/a)
	}
	for _, b := range p.active {
		if len(b.next) == 0 {
			continue
		}
		moved := p.newBlock(b.relation, b.points)
		moved.column = b.column
		p.linearise(moved, b.next)
		// Both linearisations are evaluated at the new solution, where the second is exact.
		defects := make([]float64, b.Len())
		for i := range defects {
			defects[i] = moved.constant[i] - b.constant[i]
		}
		for t, term := range b.Operator.Terms {
			scale := p.amplitude[term.Field] * p.unit(term.Order)
			for i, v := range b.next[term] {
				series := v - p.prior.columns[term.Field].trend.derivative(&b.at[i], term.Order)
				defects[i] += (moved.Weights[t][i] - b.Weights[t][i]) * series / scale
			}
		}
		sum, total := 0.0, 0.0
		for i, d := range defects {
			if size := p.matrix.Row(b.first + i)[b.first+i]; size > 0 && !moved.failed[i] {
				weight := p.site.relevance(&b.at[i])
				sum, total = sum+weight*d*d/size, total+weight
			}
		}
		if total > 0 {
			step.Size = max(step.Size, math.Sqrt(sum/total)/level)
		}
	}
	return step, nil
}

// Merit accepts every step: one that diverges loses at leave-one-out.
func (p *patch) Merit(float64) (float64, error) { return 0, nil }

// Accept moves the point of linearisation.
func (p *patch) Accept(float64) {
	for _, b := range p.active {
		b.now = b.next
	}
}

// solveLinear solves the active blocks as linearised now, and checks the result.
func (p *patch) solveLinear() error {
	n, rows := 0, make([]*taylor.Rows, len(p.active))
	p.broken = 0
	for k, b := range p.active {
		p.linearise(b, b.now)
		b.first, rows[k] = n, &b.Rows
		n += b.Len()
	}
	if err := p.tooManyFailures(); err != nil {
		return err
	}
	p.matrix.Resize(n, n)
	p.assemble(p.matrix, rows)
	variances := make([]float64, n)
	p.multipliers, p.solution = make([]float64, n), nil
	for _, b := range p.active {
		gram := p.matrix.View(b.first, b.first, b.Len(), b.Len())
		for i := range b.Len() {
			size, variance := gram.Row(i)[i], &variances[b.first+i]
			switch {
			case size == 0: // the row says nothing
				*variance = 1
			case b.doubts != nil:
				*variance = p.slack * size * b.doubts[i]
			case b.column == nil:
				*variance = p.slack * size
			default:
				*variance = nugget*size + b.column.errorVariance(&b.column.data[i])
			}
		}
		if b.column != nil {
			addOffsets(gram, b.column.data, b.column.variances[offset].value)
		}
		copy(p.multipliers[b.first:], b.rhs)
		p.solution = append(p.solution, share{&b.Rows, p.multipliers[b.first:]})
	}
	if err := errors.Join(p.dual.Factor(p.matrix, variances), p.dual.Solve(p.multipliers)); err != nil {
		return err
	}
	return p.leaveOneOut()
}
