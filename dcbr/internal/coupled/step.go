package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
)

const (
	// conditionWeight makes a condition hold a little less tightly than the equations. Where
	// the tiles cannot meet both, a misfit in the equations spoils the field much farther off.
	conditionWeight = 0.7
	// Conditions that disagree at a corner leave a misfit on any mesh, and a coefficient would be
	// bent to lessen it. So while those are estimated, a condition yields by this share of its misfit.
	conditionYield = 0.1
	// sampleSlack is the error that the tiles' own inexactness gives a sample,
	// relative to the error of a row of the equations.
	sampleSlack = 10
	// A patch may overstep a bound by boundSlack of the noise, or leastBoundSlack of the
	// scale, in the mean square. Stiffer rows stick wherever a step first crosses them.
	boundSlack, leastBoundSlack = 0.3, 1e-4
	// paramRange is how far an unknown coefficient may move in one step,
	// relative to its size. It keeps the step finite and biases nothing.
	paramRange = 1e3
	// paramPin is the precision that holds a coefficient where it is.
	paramPin = 1e60
	// faithfulModel is the excess of the merit over its prediction below which
	// a second linearisation would change little.
	faithfulModel = 1.3
	// slightGain is the share of the merit below which a step is the last.
	slightGain = 0.2
)

// gaussNewton minimises the weighted squares of all rows on the present mesh.
type gaussNewton struct {
	*solve
	trust float64 // scales the weights of the equations

	step, centre []float64
	move, unbent []float64   // the change on trial, and what it was before the last bend
	trial        [][]float64 // the series of each patch, after the move
	trialParams  []float64

	from, predicted, reached float64 // merits of the last step
	stepped, settled         bool
}

// descend takes up to the given number of steps. Stopping early is no failure:
// the next round starts from wherever this one got to.
func (s *solve) descend(ctx context.Context, trust float64, steps int) error {
	g := &gaussNewton{solve: s, trust: trust}
	_, err := solver.Iterate(ctx, g, solver.OuterOptions{MaxIterations: steps, MeritTolerance: slightGain})
	if errors.Is(err, solver.ErrNotConverged) && g.stepped && !errors.Is(err, pde.ErrPanic) {
		return nil
	}
	return err
}

// Step implements [solver.Stepper].
func (g *gaussNewton) Step(ctx context.Context) (solver.Step, error) {
	if g.settled {
		clear(g.move)
		return solver.Step{Merit: g.reached, Predicted: g.reached}, nil
	}
	if _, err := g.measure(); err != nil {
		return solver.Step{}, err
	}
	if err := g.measureGrowth(); err != nil {
		return solver.Step{}, err
	}
	g.weigh(g.trust, g.yielding())
	if err := g.factor(ctx); err != nil {
		return solver.Step{}, err
	}
	n := g.problem.Unknowns()
	g.step, g.centre = slices.Grow(g.step[:0], n)[:n], g.centre[:0]
	for _, p := range g.patches {
		g.centre = append(g.centre, p.series...)
	}
	floats.Scale(-1, g.centre)
	g.centre = append(g.centre, make([]float64, n-len(g.centre))...)
	var err error
	if g.predicted, err = g.posterior.Mean(g.step, g.centre); err != nil {
		return solver.Step{}, err
	}
	g.stepped = true
	g.move, g.unbent = append(g.move[:0], g.step...), append(g.unbent[:0], g.step...)
	g.from = g.merit(func(p *patch) []float64 { return p.series })
	step := solver.Step{Merit: g.from, Predicted: g.predicted}
	if !g.linear {
		step.Size = math.Inf(1) // the merit decides
	}
	return step, nil
}

// Merit implements [solver.Stepper].
//
// Tight nonlinear rows make the merit a narrow, curved valley, which a straight step
// soon leaves. So a step that falls short of its prediction is bent back: the same
// factor is solved for what the linearisation missed, for as long as that gains fast.
func (g *gaussNewton) Merit(fraction float64) (float64, error) {
	const mostBends, fast = 4, 2
	floats.ScaleTo(g.move, fraction, g.step)
	if err := g.try(); err != nil {
		return 0, err
	}
	expected := g.predicted + square(1-fraction)*(g.from-g.predicted)
	for bends := 0; bends < mostBends && g.reached > faithfulModel*expected; bends++ {
		before := g.reached
		if err := g.bend(fraction); err != nil {
			return 0, err
		}
		if err := g.try(); errors.Is(err, pde.ErrPanic) {
			return 0, err
		} else if err != nil || !(g.reached < before) {
			g.move, g.unbent, g.reached = g.unbent, g.move, before
			break
		}
		if fast*(g.reached-expected) > before-expected {
			break
		}
	}
	return g.reached, nil
}

// bend replaces the move that was last tried by the fraction of the step, corrected
// for the curvature that the trial showed.
func (g *gaussNewton) bend(fraction float64) error {
	g.move, g.unbent = g.unbent, g.move
	clear(g.move)
	for _, p := range g.patches {
		for _, r := range p.rows {
			if !r.law.Linear() {
				g.pullBack(g.move, g.unbent, r, p)
			}
		}
	}
	err := g.posterior.Solve(g.move)
	floats.AddScaled(g.move, fraction, g.step)
	return err
}

// try finds the merit after the move.
func (g *gaussNewton) try() error {
	g.advance()
	for _, p := range g.patches {
		for _, r := range p.rows {
			if err := g.evaluate(r, p.cell, g.trial[p.number], g.trialParams); err != nil {
				return err
			}
			r.discount(g.params, g.trialParams)
		}
	}
	g.reached = g.merit(func(p *patch) []float64 { return g.trial[p.number] })
	return nil
}

// Accept implements [solver.Stepper].
func (g *gaussNewton) Accept(fraction float64) {
	g.advance()
	for _, p := range g.patches {
		copy(p.series, g.trial[p.number])
	}
	copy(g.params, g.trialParams)
	g.settled = fraction == 1 && g.reached < faithfulModel*g.predicted && len(g.params) == 0
}

// advance sets the trial state to the present one plus the move.
func (g *gaussNewton) advance() {
	if g.trial == nil {
		g.trialParams = slices.Clone(g.params)
		for _, p := range g.patches {
			g.trial = append(g.trial, slices.Clone(p.series))
		}
	}
	step := g.move
	for i, p := range g.patches {
		floats.AddTo(g.trial[i], p.series, step[:len(p.series)])
		step = step[len(p.series):]
	}
	for k, v := range g.params {
		g.trialParams[k] = v + step[k]*g.paramScales[k]
	}
}

// merit returns the weighted squares of the rows as last evaluated, of the jumps
// and of the prior.
func (s *solve) merit(seriesOf func(*patch) []float64) float64 {
	sum := 0.0
	for _, p := range s.patches {
		for _, r := range p.rows {
			sum += r.merit()
		}
		for j, c := range seriesOf(p) {
			sum += p.prior[j] * c * c
		}
	}
	for _, f := range s.faces {
		sum += s.measureJumps(f, seriesOf) * f.weight() * f.weight()
	}
	return sum
}

// measure evaluates all rows and jumps at the present state, and returns the
// squared residual of each patch.
func (s *solve) measure() ([]float64, error) {
	for k, u := range s.unknowns {
		s.paramScales[k] = max(math.Abs(s.params[k]), cmp.Or(math.Abs(u.Guess), 1))
	}
	squares := make([]float64, len(s.patches))
	for i, p := range s.patches {
		p.leverage = 1
		for _, r := range p.rows {
			if err := s.evaluate(r, p.cell, p.series, s.params); err != nil {
				return nil, err
			}
			if leverage := s.measureMagnitude(r, p.cell); r.role == equationRole || r.role == conditionRole {
				squares[i], p.leverage = squares[i]+r.square(), max(p.leverage, leverage)
			}
		}
	}
	for _, f := range s.faces {
		s.setUnits(f)
		square := s.measureJumps(f, func(p *patch) []float64 { return p.series })
		for _, side := range f.sides {
			squares[side.patch.number] += square / 2
		}
	}
	return squares, nil
}

// yielding returns the share of its misfit by which a condition yields in a step.
func (s *solve) yielding() float64 {
	if len(s.params) > 0 && len(s.readings) > 0 {
		return conditionYield
	}
	return 0
}

// weigh sets the weight of every row to one over the error expected in it.
func (s *solve) weigh(trust, yielding float64) {
	for _, p := range s.patches {
		for _, r := range p.rows {
			tolerance := p.level * r.magnitude
			switch {
			case r.role == boundRole:
				c := &s.columns[r.column]
				floats.ScaleTo(r.weights, 1/max(boundSlack*c.noise/c.scale, sampleSlack*p.level, leastBoundSlack)/c.scale, r.sites.weights)
			case tolerance == 0:
				clear(r.weights)
			case r.role == equationRole:
				floats.ScaleTo(r.weights, trust/tolerance, r.sites.weights)
			case r.role == conditionRole:
				tolerance = max(tolerance, yielding*math.Sqrt(r.square())*r.magnitude)
				floats.ScaleTo(r.weights, conditionWeight/tolerance, r.sites.weights)
			default:
				for i, reading := range r.readings {
					r.weights[i] = 1 / math.Hypot(s.columns[r.column].noiseOf(reading, r.column), sampleSlack*tolerance)
					if s.heldFold > 0 && s.foldOf(reading.At) == s.heldFold || s.isBanned(reading.At, r.column) {
						r.weights[i] = 0
					}
				}
			}
		}
	}
}

// assemble states the least-squares problem for a step from the present state.
func (s *solve) assemble() {
	sizes := slices.Repeat([]int{s.basis.Len()}, len(s.patches)*s.fields)
	stages := make([]int, len(sizes))
	if len(s.params) > 0 {
		sizes, stages = append(sizes, len(s.params)), append(stages, lastStage)
	}
	group := len(sizes)
	for _, f := range s.faces {
		for _, jumps := range f.jumps {
			sizes, stages = append(sizes, len(jumps)), append(stages, f.stage)
		}
	}
	s.problem.Reset(sizes...)
	s.posterior.Stages = stages
	weights := s.problem.Weights
	for _, p := range s.patches {
		weights = weights[copy(weights, p.prior):]
		for _, r := range p.rows {
			s.emit(r, p)
		}
	}
	for k := range s.params {
		if weights[k] = 1 / (paramRange * paramRange); s.before != nil || s.pinned {
			weights[k] = paramPin // a later slab has no samples to move them by
		}
	}
	for _, f := range s.faces {
		for field := range s.fields {
			s.emitFace(f, field, group)
			group++
		}
	}
}

func (s *solve) factor(ctx context.Context) error {
	s.assemble()
	return s.posterior.Factor(ctx, &s.problem)
}
