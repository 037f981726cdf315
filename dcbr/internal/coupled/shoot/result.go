package shoot

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/pde"
)

// A Result is a fitted trajectory with its errors.
type Result struct {
	// Box is the problem's, but ends with a whole step, and before any at which the
	// forecast failed. Spacing is that of the grid along each axis.
	Box     tile.Box
	Spacing tile.Point

	Params, ParamStds []float64
	Noise             []float64 // of each field's data that state none
	Checks            []Check
	Unknowns          int

	grid
	path *trajectory
	std  [][]float64 // of each state
}

// A Check is how well the fit predicts a datum without its fold.
type Check struct {
	Datum
	Miss, Std float64
}

// Value returns a field at a point of the box.
func (r *Result) Value(x []float64, field int) float64 {
	p := r.probeAt(x)
	return r.read(r.path, &p, field)
}

// Std returns the standard error of a field, as a mean square over the nodes within
// some distance of x along each space axis.
func (r *Result) Std(x []float64, field int, reach tile.Point) float64 {
	var lo, hi [2]int
	for k := range r.lines {
		l := &r.lines[k]
		lo[k] = max(int(math.Round((x[l.axis]-reach[l.axis]-l.start)/l.step)), block)
		hi[k] = min(int(math.Round((x[l.axis]+reach[l.axis]-l.start)/l.step))+1, l.nodes-block)
	}
	plane, sum := r.plane(r.std[min(int((x[r.time]-r.start)/r.dt+0.5), r.end)], field), 0.0
	for i := lo[0]; i < hi[0]; i++ {
		row := plane.Row(i)[lo[1]:hi[1]]
		sum += kernel.Dot(row, row)
	}
	return math.Sqrt(sum / float64((hi[0]-lo[0])*(hi[1]-lo[1])))
}

// draws is how many samples of the posterior give the standard errors, to a tenth.
const draws = 48

// draw returns the controls of samples of the posterior, less its mean.
func (f *fit) draw() (samples [][]float64) {
	rng, weights := rand.New(rand.NewPCG(1, 1)), make([]float64, f.weights())
	for range draws {
		for j := range weights {
			weights[j] = rng.NormFloat64()
		}
		f.ridge.Colour(weights)
		samples = append(samples, f.toControls(weights))
	}
	return samples
}

// conclude runs the fit to the horizon with samples of its posterior, and checks it.
func (f *fit) conclude(ctx context.Context) (*Result, error) {
	if err := f.learn(ctx, generous); err != nil {
		return nil, err
	}
	r := &Result{Box: f.Box, Params: f.paramsOf(f.solution), Unknowns: f.controls(), grid: f.grid}
	samples := []bundle{f.wholeBundle(draws)}
	for k, controls := range f.draw() {
		for i, v := range f.state(&f.grid, controls) {
			samples[0].Row(i)[k] = v
		}
		for i, v := range controls[f.bumps:] {
			samples[0].params.Row(i)[k] = v
		}
	}
	size := func(v []float64) float64 { return math.Sqrt(kernel.Dot(v, v) / draws) }
	for i, scale := range f.paramScales {
		r.ParamStds = append(r.ParamStds, scale*size(samples[0].params.Row(i)))
	}
	var err error
	r.path, err = f.carry(ctx, samples, f.end, func(*tangent, int, int) {
		std := make([]float64, f.size())
		for i := range std {
			std[i] = f.scales[i/f.nodes()].Scale * math.Hypot(size(samples[0].Row(i)), gridError)
		}
		r.std = append(r.std, std)
	})
	if r.end = len(r.std) - 1; r.end < f.steps || ctx.Err() != nil || errors.Is(err, pde.ErrPanic) {
		return nil, errors.Join(err, ctx.Err())
	}
	for step := r.end; step > f.steps; step-- {
		if !f.credible(r.std[step]) {
			r.end = step - 1
		}
	}
	r.Box.Hi[f.time] = min(f.start+float64(r.end)*f.dt, f.Box.Hi[f.time])
	r.Spacing[f.time], r.Spacing[f.lines[0].axis], r.Spacing[f.lines[1].axis] = f.dt, f.lines[0].step, f.lines[1].step
	for field, noise := range f.noise {
		r.Noise = append(r.Noise, noise*f.scales[field].Scale)
	}
	r.Checks, err = f.holdOut(ctx)
	return r, err
}

// credible reports whether the standard errors of a forecast are small enough, all
// over the box, for the linearisation that gives them to hold.
func (f *fit) credible(std []float64) bool {
	for field, scale := range f.scales {
		plane := f.plane(std, field)
		for i := block; i < plane.Rows-block; i++ {
			if floats.Max(plane.Row(i)[block:plane.Cols-block]) > scale.Scale {
				return false
			}
		}
	}
	return true
}

// heldFolds is how many folds are held out in turn.
const heldFolds = 3

// holdOut solves the linearised fit without each of the first folds. It spoils the factor.
func (f *fit) holdOut(ctx context.Context) (checks []Check, err error) {
	misfits := f.misfits
	for fold := 1; fold <= heldFolds; fold++ {
		var held []int
		rows := kernel.Matrix{Cols: f.controls(), Stride: f.controls()}
		f.misfits = slices.Clone(misfits)
		for i := range f.rows {
			if f.rows[i].Fold == fold {
				held, f.misfits[i] = append(held, i), 0
				rows.Data, rows.Rows = append(rows.Data, f.jacobian.Row(i)...), rows.Rows+1
			}
		}
		f.addGram(-1, rows)
		if err := f.factor(ctx); err != nil {
			return nil, err
		}
		step, samples := f.toControls(f.newtonStep()), f.draw()
		for k, i := range held {
			r, changes := &f.rows[i], make([]float64, draws)
			for s, controls := range samples {
				changes[s] = kernel.Dot(controls, rows.Row(k)) / r.weight
			}
			miss, scale := misfits[i]+kernel.Dot(step, rows.Row(k))/r.weight, f.scales[r.Field].Scale
			checks = append(checks, Check{r.Datum, scale * miss, scale * math.Hypot(floats.Norm(changes, 2)/math.Sqrt(draws), gridError)})
		}
		kernel.Shared(f.Cores).RankUpdate(f.gram.View(0, 0, rows.Cols, rows.Cols), 1, rows)
	}
	return checks, nil
}
