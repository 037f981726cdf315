package shoot

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
)

// A row is a datum that takes part in the fit.
type row struct {
	Datum
	probe
	weight float64 // one over the error expected of it, in scales of its field
}

// A fit is the state of the method.
type fit struct {
	Problem
	*flow
	*dictionary

	all    []row // in order of time
	rows   []row // those in the window
	window int   // steps

	solution    []float64 // the weights of the dictionary
	precisions  []float64 // of their priors
	paramScales []float64
	misfits     []float64 // of the rows, in scales of their fields
	noise       []float64 // of each field's data that state none, likewise
	trust       float64   // scales the squared weights of all rows; at most 1

	bundles        []bundle
	operators      [len(stageTimes)]operator // of the step under way
	tangents       []tangent                 // one a worker
	jacobian, gram kernel.Matrix             // weighted; the first by the controls, the second by the weights
	ridge          solver.Ridge
}

const (
	// firstWindow is the share of the time that is fitted first.
	firstWindow = 1.0 / 8
	// annealing is the least error that a row is taken to have, relative to the misfit
	// so far. A linearisation is good for no more than that.
	annealing = 0.02
	// gridError is the least that it is ever taken to have, in scales of its field.
	gridError = 3e-6
	// Rounds over the whole window go on, up to mostWholeRounds, while each leaves less
	// than slightGain of the misfit. The first never ends them, since its prior is young.
	mostWholeRounds, slightGain = 5, 0.8
	// chordSteps is the most steps that one linearisation serves for, and chordGain
	// the least share of the merit that one must promise.
	chordSteps, chordGain = 4, 0.05
)

// Solve fits the data.
func Solve(ctx context.Context, problem Problem) (result *Result, err error) {
	defer func() { err = unsuited(ctx, err) }()
	f, err := newFit(problem)
	if err != nil {
		return nil, err
	}
	for f.window = int(math.Ceil(firstWindow * float64(f.steps))); f.window < f.steps; f.window *= 2 {
		if _, err := f.round(ctx); err != nil {
			return nil, err
		}
	}
	f.window = f.steps
	for round := range mostWholeRounds {
		left, err := f.round(ctx)
		if err != nil {
			return nil, err
		}
		if round > 0 && left > slightGain {
			break
		}
	}
	return f.conclude(ctx)
}

// unsuited files every failure of the method itself under ErrUnsuited.
func unsuited(ctx context.Context, err error) error {
	if ctx.Err() == nil && !errors.Is(err, pde.ErrPanic) && (errors.Is(err, pde.ErrEvaluation) || errors.Is(err, pde.ErrUndefined) || errors.Is(err, solver.ErrNotConverged)) {
		return ErrUnsuited
	}
	return err
}

func newFit(problem Problem) (*fit, error) {
	problem.Data = problem.Data[:min(len(problem.Data), int(fullData*problem.share()))]
	flow, err := problem.newFlow()
	if err != nil {
		return nil, err
	}
	f := &fit{Problem: problem, flow: flow, dictionary: newDictionary(&flow.grid, len(problem.Params))}
	f.ridge.Workers = int(f.Cores)
	for _, d := range f.Data {
		f.all = append(f.all, row{Datum: d, probe: f.probeAt(d.At)})
	}
	slices.SortStableFunc(f.all, func(a, b row) int { return a.step - b.step })
	for _, guess := range f.Params {
		f.paramScales = append(f.paramScales, cmp.Or(math.Abs(guess), 1))
	}
	f.solution, f.noise = make([]float64, f.weights()), make([]float64, f.fields)
	f.firstPrior()
	return f, nil
}

func (f *fit) paramsOf(weights []float64) []float64 {
	params := slices.Clone(f.Params)
	for k, scale := range f.paramScales {
		params[k] += scale * weights[f.bumps+k]
	}
	return params
}

// runFrom runs the flow from the state and coefficients that some weights make.
func (f *fit) runFrom(ctx context.Context, weights []float64, steps int, visit func(int, []slopes)) (*trajectory, error) {
	state := f.state(&f.grid, f.toControls(weights))
	for field, scale := range f.scales {
		plane := f.plane(state, field).Data
		floats.Scale(scale.Scale, plane)
		floats.AddConst(scale.Mean, plane)
	}
	return f.run(ctx, state, f.paramsOf(weights), steps, visit)
}

func (f *fit) misfitsOf(t *trajectory) []float64 {
	misfits := make([]float64, len(f.rows))
	for i := range f.rows {
		r := &f.rows[i]
		misfits[i] = (f.read(t, &r.probe, r.Field) - r.Value) / f.scales[r.Field].Scale
	}
	return misfits
}

// rowsBefore returns how many rows lie in the first steps.
func (f *fit) rowsBefore(step int) int {
	n, _ := slices.BinarySearchFunc(f.all, step, func(r row, step int) int { return r.step - step })
	return n
}

// typicalMisfits returns the root mean square of some misfits, field by field.
func (f *fit) typicalMisfits(misfits []float64) []float64 {
	sizes, counts := make([]float64, f.fields), make([]float64, f.fields)
	for i, misfit := range misfits {
		sizes[f.rows[i].Field] += misfit * misfit
		counts[f.rows[i].Field]++
	}
	for field, count := range counts {
		sizes[field] = math.Sqrt(sizes[field] / max(count, 1))
	}
	return sizes
}

// newtonStep returns the step that the last factor gives from the present misfits.
func (f *fit) newtonStep() []float64 {
	step := make([]float64, f.weights())
	for i, misfit := range f.misfits {
		kernel.Axpy(-f.trust*f.rows[i].weight*misfit, f.jacobian.Row(i), step)
	}
	f.liftGradient(step)
	for j, w := range f.solution {
		step[j] -= f.precisions[j] * w
	}
	f.ridge.Solve(step)
	return step
}

// merit returns the weighted squares of some misfits and of the prior.
func (f *fit) merit(weights, misfits []float64) (sum float64) {
	for i, misfit := range misfits {
		sum += f.trust * square(f.rows[i].weight*misfit)
	}
	for j, w := range weights {
		sum += f.precisions[j] * w * w
	}
	return sum
}

// round linearises over the window, learns the prior, and steps for as long as that
// linearisation gains. It returns the share of the misfit that is left.
func (f *fit) round(ctx context.Context) (left float64, err error) {
	f.rows = f.all[:f.rowsBefore(f.window)]
	if err := f.differentiate(ctx); err != nil {
		return 0, err
	}
	f.weigh()
	err = f.factor(ctx)
	for lesson := 0; lesson < lessons && err == nil; lesson++ {
		err = f.learn(ctx, sparing)
	}
	if err != nil {
		return 0, err
	}
	before := floats.Norm(f.misfits, 2)
	_, err = solver.Iterate(ctx, &chord{fit: f, ctx: ctx}, solver.OuterOptions{MaxIterations: chordSteps, MeritTolerance: chordGain})
	if err != nil && (!errors.Is(err, solver.ErrNotConverged) || errors.Is(err, pde.ErrPanic)) {
		return 0, err
	}
	return floats.Norm(f.misfits, 2) / before, cmp.Or(ctx.Err(), f.Progress())
}
