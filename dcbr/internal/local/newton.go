package local

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// manyRows make a factor so dear that it pays to do without another.
const manyRows = 900

// glance is the stride at which a few of a block's points stand for all.
const glance = 8

// segregatedShare is how much of a field's error the chord method may leave in its equations. Newton's
// method ends far within its tolerance, but this one gains only a digit a round.
const segregatedShare = 0.2

// iterate is Gauss-Newton on all the blocks. A few steps do all the good that
// there is, so running out of them is no failure.
func (p *patch) iterate(ctx context.Context) error {
	steps := 4
	if p.axes == 1 || p.latency.levels != nil {
		steps = 10 // they may have far to lead from the data
	} else if p.segregated {
		steps = 1 // where the chord method fails, the fields belong together
	}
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
	// The first step is usually far better than it need be, which a few points show.
	const clearly = 0.01
	step := solver.Step{Merit: math.Inf(1)}
	if err := p.solveLinear(); err != nil {
		return step, err
	}
	var err error
	if step.Size, _ = p.defect(glance); !(step.Size <= clearly*p.site.tolerance) {
		step.Size, err = p.polish()
	}
	p.unsettled = step.Size * p.level()
	return step, err
}

// polish is the chord method: it moves the error of the linearisation to the right-hand side,
// and solves with the same factor. It returns the size of the error that is left. A small
// problem is better off with a new linearisation, which also corrects the rows.
func (p *patch) polish() (float64, error) {
	const safely = 0.3 // share of the tolerance below which a glance will do
	rounds := 0
	if p.segregated {
		rounds = 6
	} else if len(p.multipliers) > manyRows {
		rounds = 3
	}
	size, errs := p.defect(1)
	for round := 0; round < rounds && size > p.site.tolerance; round++ {
		before, moved := size, errs
		if err := p.shift(moved, 1); err != nil {
			return size, err
		}
		if size, _ = p.defect(glance); size <= safely*p.site.tolerance {
			break
		}
		if size, errs = p.defect(1); !(size < before) {
			err := p.shift(moved, -1)
			size, _ = p.defect(1)
			return size, err
		}
		if size > before/2 {
			break
		}
	}
	return size, nil
}

// defects are the errors of the linearisation at the points of some blocks.
type defects map[*block][]float64

// shift adds a multiple of some defects to the rows, and solves them again.
func (p *patch) shift(errs defects, by float64) error {
	for b, d := range errs {
		floats.AddScaled(b.constant, by, d)
		floats.AddScaled(b.rhs, -by, d)
	}
	return p.substitute()
}

// defect returns the size of a step, judged at every so many of each block's points, and
// the errors there. With a stride of 1 it also sets their next jets.
func (p *patch) defect(stride int) (size float64, errs defects) {
	errs = defects{}
	curved := slices.DeleteFunc(slices.Clone(p.active), func(b *block) bool { return len(b.nonlinear.Terms) == 0 })
	moved, thinned := make([]*block, len(curved)), map[*points]*points{}
	for k, b := range curved {
		if thinned[b.points] == nil {
			thinned[b.points] = b.every(stride)
		}
		moved[k] = p.newBlock(b.relation, thinned[b.points])
	}
	p.nonlinearTerms(moved)
	level := p.level()
	for k, b := range curved {
		m := moved[k]
		if p.segregated {
			level = segregatedShare * p.levelOf(b.governs())
		}
		p.linearise(m, m.next)
		// Both linearisations are evaluated at the new solution, where the second is exact.
		missed := make([]float64, m.Len())
		for i := range missed {
			missed[i] = m.constant[i] - b.constant[i*stride]
		}
		for t, term := range b.Operator.Terms {
			scale := p.amplitude[term.Field] * p.unit(term.Order)
			for i, v := range m.next[term] {
				series := v - p.prior.columns[term.Field].trend.derivative(&m.at[i], term.Order)
				missed[i] += (m.Weights[t][i] - b.Weights[t][i*stride]) * series / scale
			}
		}
		sum, total := 0.0, 0.0
		for i, d := range missed {
			if own := b.sizes[i*stride]; own > 0 && !m.failed[i] {
				weight := p.site.relevance(&m.at[i])
				sum, total = sum+weight*d*d/own, total+weight
			} else {
				missed[i] = 0
			}
		}
		if errs[b] = missed; total > 0 {
			size = max(size, math.Sqrt(sum/total)/level)
		}
	}
	return size, errs
}

// level returns the error that leave-one-out finds, relative to the amplitudes. Exact data on
// one axis get far below that once the equations are met.
func (p *patch) level() (level float64) {
	for f := range p.amplitude {
		level = max(level, p.levelOf(f))
	}
	if p.covariance != nil || p.axes == 1 && !p.frame.noisy {
		return min(level, 1e-5)
	}
	return level
}

func (p *patch) levelOf(field int) float64 {
	return max(p.misses[field], 1e-7*p.frame.Columns[field].Spread) / p.amplitude[field]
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
	p.broken = 0
	for _, b := range p.active {
		p.linearise(b, b.now)
	}
	if err := p.tooManyFailures(); err != nil {
		return err
	}
	runs := orthogonalRuns(p.active)
	n, ends := 0, make([]int, len(runs))
	for k, run := range runs {
		for _, b := range run {
			b.first, n = n, n+b.Len()
		}
		ends[k] = n
	}
	matrix, variances := p.dual.Room(n), make([]float64, n)
	p.multipliers, p.precisions, p.solution = make([]float64, n), make([]float64, n), nil
	for k, run := range runs {
		rows, first := make([]*taylor.Rows, len(run)), run[0].first
		for i, b := range run {
			rows[i], p.solution = &b.Rows, append(p.solution, share{&b.Rows, p.multipliers[b.first:]})
		}
		p.assemble(matrix.View(first, first, ends[k]-first, ends[k]-first), rows)
	}
	for _, b := range p.active {
		p.addErrors(b, matrix.View(b.first, b.first, b.Len(), b.Len()), variances[b.first:])
	}
	if err := p.dual.Factor(matrix, variances, ends...); err != nil {
		return err
	}
	for k, run := range runs {
		if i := slices.IndexFunc(run, func(b *block) bool { return b.column != nil }); i >= 0 {
			_ = p.dual.Precisions(run[i].first, p.precisions[run[i].first:ends[k]]) // they are the factor's rows
		}
	}
	return p.substitute()
}

// addErrors sets the variances of a block's rows, and adds to their Gram matrix the errors that they share.
func (p *patch) addErrors(b *block, gram kernel.Matrix, variances []float64) {
	const plausible = 10 // amplitudes that a row may ask of the series
	for i := range b.sizes {
		b.sizes[i] = gram.Row(i)[i]
	}
	usual := stat.Mean(b.sizes, nil)
	for i, size := range b.sizes {
		// Where a gradient all but vanishes, as at the top of a distance function, a slack in
		// proportion to the row alone would never let its residual go.
		yielding := max(size, min(square(b.rhs[i]/plausible), usual))
		switch {
		case size == 0: // the row says nothing
			variances[i] = 1
		case b.doubts != nil:
			variances[i] = p.slack * yielding * b.doubts[i]
		case b.column == nil:
			variances[i] = p.slack * yielding
		default:
			variances[i] = nugget*size + b.column.errorVariance(&b.column.data[i])
		}
	}
	if b.column != nil {
		addOffsets(gram, b.column.data, b.column.variances[offset].value)
	}
}

// substitute solves for the blocks' right-hand sides with the factor in hand, and checks the result.
func (p *patch) substitute() error {
	for _, b := range p.active {
		copy(p.multipliers[b.first:], b.rhs)
	}
	if err := p.dual.Solve(p.multipliers); err != nil {
		return err
	}
	p.leaveOneOut()
	return nil
}
