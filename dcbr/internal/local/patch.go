package local

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// A patch is the problem of one tile: the smallest series that fits the data and
// holds the equations at the samples and at points between them.
type patch struct {
	*worker
	metric
	view      *View
	frame     *Frame
	prior     *prior
	site      *site
	amplitude []float64 // of each field's series

	physics, measured []*block
	active            []*block // in the order of the problem's rows: the measured ones last
	broken            int      // rows of the last linearisation that could not be evaluated

	multipliers []float64
	solution    solution
	check       // of the solution

	findings
}

// A check is what leave-one-out says of a solution, weighted toward the tile.
type check struct {
	miss     float64   // mean square, relative to the columns' variances
	noise    float64   // the part of that which is the data's own noise
	lpd float64
	misses   []float64 // the root mean square of each column
	surprise []float64 // the mean squared z-score of each column
}

// tightSlack is the least slack that keeps the equations' rows independent.
var tightSlack = K.slack

// solve finds the solution that best predicts the data when each is left out: with
// the equations held tightly, unless something else is clearly better.
func (p *patch) solve(ctx context.Context) error {
	lengths := p.prior.metric().lengths
	p.lay(lengths, K.shrink)
	if err := p.fitData(); err != nil {
		return err
	}
	if len(p.physics) == 0 && len(p.active) == len(p.measured) {
		return nil
	}
	alone, seed := p.check, p.seed()
	factor := K.shrink
	attempt := func(slack float64) (check, error) {
		p.slack = slack
		for _, b := range p.all() {
			b.now = seed[b.points]
		}
		err := p.iterate(ctx)
		if errors.Is(err, solver.ErrInfeasible) {
			return check{miss: math.Inf(1)}, nil
		}
		return p.check, err
	}
	tight, err := attempt(tightSlack)
	if K.crit > 0 && err == nil && tight.miss < math.Inf(1) && p.worst() > K.hard {
		score := func(c check) float64 {
			if K.crit == 1 {
				return math.Log(c.miss)
			}
			return c.lpd
		}
		try := func(f float64) check {
			p.lay(lengths, f)
			p.fitData()
			seed = p.seed()
			c, _ := attempt(tightSlack)
			if c.miss == math.Inf(1) {
				c.lpd = math.Inf(1)
			}
			return c
		}
		for _, by := range []float64{0.7, 1 / 0.7} {
			moved := false
			for range 2 {
				c := try(factor * by)
				if !(score(c) < score(tight)) {
					break
				}
				tight, factor, moved = c, factor*by, true
			}
			if moved {
				break
			}
		}
		tight = try(factor)
	}
	if K.debug > 1 {
		fmt.Printf("tile %.3g l %.2g alone %.2g tight %.2g amp %.2g sur %.2g n %d\n", p.site.box, p.lengths, alone.misses, tight.misses, p.amplitude, tight.surprise, len(p.multipliers))
	}
	if err != nil || tight.miss < math.Inf(1) && (p.negligible() || !alone.rivals(tight)) {
		return err
	}
	best, bestSlack, last := tight, tightSlack, tightSlack
	for _, slack := range []float64{1e-8, 1e-6, 1e-4, 1e-2, 1, 100} {
		c, err := attempt(slack)
		if err != nil {
			return err
		}
		if K.debug > 1 {
			fmt.Printf("    slack %g %.2g\n", slack, c.misses)
		}
		if last = slack; c.miss < best.miss {
			best, bestSlack = c, slack
		} else if c.miss > 2*best.miss && best.miss < alone.miss {
			break
		}
	}
	if !best.beats(tight) {
		bestSlack = tightSlack
	}
	if bestSlack != last {
		best, err = attempt(bestSlack)
	}
	if err == nil && math.IsInf(best.miss, 1) {
		err = fmt.Errorf("%w: the rows of the tile at %v are singular", solver.ErrNotConverged, p.origin[:p.axes])
	}
	return err
}

// beats reports whether c's error, noise aside, is under half of d's by more than
// chance would give.
func (c check) beats(d check) bool {
	const chance = 0.1
	return d.miss-c.miss > (square(K.gain)-1)*max(c.miss-c.noise, 0)+chance*c.noise
}

// rivals reports whether the data alone did so well that looser equations might
// beat d.
func (c check) rivals(d check) bool {
	return d.miss-d.noise > (c.miss-c.noise)/square(K.gain)+0.1*c.noise
}

// negligible reports whether the misses are too small to be worth a search.
func (p *patch) negligible() bool {
	const share = 1e-6
	for c, miss := range p.misses {
		if miss > share*p.frame.Columns[c].Spread {
			return false
		}
	}
	return true
}

func (p *patch) worst() (w float64) {
	for c, miss := range p.misses {
		w = max(w, miss/p.frame.Columns[c].Spread)
	}
	return w
}

func (p *patch) all() []*block { return slices.Concat(p.physics, p.measured) }

// lay makes the blocks for the given lengths, times a factor.
func (p *patch) lay(lengths tile.Point, factor float64) {
	p.metric = p.prior.metric()
	for a := range p.axes {
		p.lengths[a] = lengths[a] * factor
	}
	p.amplitude = make([]float64, p.view.fields)
	for f := range p.amplitude {
		p.amplitude[f] = math.Sqrt(p.prior.columns[f].variances[signal].value)
	}
	p.measured = nil
	for c, r := range p.view.measures {
		if column := &p.prior.columns[c]; len(column.data) > 0 && p.view.usable(r) {
			b := p.newBlock(r, &points{at: positions(column.data)})
			b.column = column
			p.measured = append(p.measured, b)
		}
	}
	p.physics = p.collocate()
	p.balance()
}

// balance gives an amplitude to each field that has too few data for one of its
// own: the one at which it weighs as much in a relation as all the rest.
func (p *patch) balance() {
	const enough, headroom = 4, 3
	var wanting []int
	for f := range p.amplitude {
		if len(p.prior.columns[f].data) < enough {
			wanting, p.amplitude[f] = append(wanting, f), 1
		}
	}
	if wanting == nil {
		return
	}
	found := make([]float64, len(p.amplitude))
	for _, b := range p.all() {
		p.linearise(b, nil)
		sizes, rest := make([]float64, len(found)), 0.0
		for t, term := range b.Operator.Terms {
			for _, w := range b.Weights[t] {
				sizes[term.Field] += w * w * taylor.Covariance(term.Order, term.Order)
			}
		}
		for _, r := range b.rhs {
			rest += r * r
		}
		for f, size := range sizes {
			if !slices.Contains(wanting, f) {
				rest += size
			}
		}
		for _, f := range wanting {
			if sizes[f] > 0 {
				found[f] = max(found[f], headroom*math.Sqrt(rest/sizes[f]))
			}
		}
	}
	for _, f := range wanting {
		if p.amplitude[f] = found[f]; found[f] == 0 {
			p.amplitude[f] = p.frame.Columns[f].Spread
		}
	}
}

// fitData solves from the fields' own data alone, and corrects each datum that is
// a mean for the curvature between its readings.
func (p *patch) fitData() error {
	p.solution, p.check = nil, check{miss: math.Inf(1)}
	p.active = slices.DeleteFunc(slices.Clone(p.measured), func(b *block) bool { return !slices.Contains(p.view.measures[:p.view.fields], b.relation) })
	if len(p.active) == 0 {
		return nil
	}
	if err := p.solveLinear(); err != nil {
		return err
	}
	for _, b := range p.active {
		data := b.column.data
		if !slices.ContainsFunc(data, func(d datum) bool { return d.scatter != nil }) {
			continue
		}
		// The mean of u is u at the mean, plus half the scatter times the Hessian.
		bias := &taylor.Rows{Operator: p.view.hessians[b.slots[0].Field], Points: b.Points}
		bias.Weights = table(len(bias.Operator.Terms), len(data))
		t := 0
		for a := range p.axes {
			for c := a; c < p.axes; c++ {
				weight := p.amplitude[b.slots[0].Field] * p.unit(taylor.Along(a, c))
				if a == c {
					weight /= 2
				}
				for i, d := range data {
					if d.scatter != nil {
						bias.Weights[t][i] = weight * d.scatter[a][c]
					}
				}
				t++
			}
		}
		for i, by := range p.apply(p.solution, bias) {
			data[i].value, data[i].scatter = data[i].value-by, nil
		}
	}
	return nil
}

// seed returns the current solution's nonlinear terms at every set of points.
func (p *patch) seed() map[*points]jet {
	p.nonlinearTerms(p.all())
	seed := map[*points]jet{}
	for _, b := range p.all() {
		seed[b.points] = b.next
	}
	return seed
}

// iterate is Gauss-Newton on all the blocks. A few steps do all the good that
// there is, so running out of them is no failure.
func (p *patch) iterate(ctx context.Context) error {
	p.active = p.all()
	report, err := solver.Iterate(ctx, p, solver.OuterOptions{MaxIterations: int(K.its), Tolerance: K.tol})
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

func (p *patch) leaveOneOut() error {
	first := len(p.multipliers)
	for _, b := range p.active {
		if b.column != nil {
			first = min(first, b.first)
		}
	}
	precisions := make([]float64, len(p.multipliers)-first)
	if err := p.dual.Precisions(precisions); err != nil {
		return err
	}
	p.check = check{misses: make([]float64, p.view.columns), surprise: make([]float64, p.view.columns)}
	for _, b := range p.active {
		if b.column == nil {
			continue
		}
		var logs, miss, noise, surprise, total float64
		for i := range b.Len() {
			multiplier, precision := p.multipliers[b.first+i], precisions[b.first+i-first]
			own := b.column.errorVariance(&b.column.data[i])
			weight := p.site.relevance(&b.at[i])
			surprise += weight * square(multiplier) / precision
			total += weight
			logs -= weight * math.Log(precision)
			miss, noise = miss+weight*square(multiplier/precision), noise+weight*own
		}
		c := slices.Index(p.view.measures, b.relation)
		p.misses[c], p.surprise[c] = math.Sqrt(miss/total), surprise/total
		p.lpd += logs/total + math.Log(surprise/total)
		if c < p.view.fields {
			size := max(b.column.trend.variance, b.column.variances[signal].least)
			p.miss, p.noise = p.miss+miss/total/size, p.noise+noise/total/size
		}
	}
	return nil
}
