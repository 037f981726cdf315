package shoot

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A rule is an equation solved for the rate of one field.
type rule struct {
	*pde.Equation
	rate int // the slot
}

// rulesOf returns one rule a field, or nil if the system is not of that form: each
// equation linear in one rate, with no other derivative in time and no mixed one.
func rulesOf(sys *pde.System) []rule {
	equations, time := sys.Equations(), sys.TimeAxis()
	if len(sys.Axes()) != 3 || time < 0 || len(equations) != len(sys.Fields()) {
		return nil
	}
	rules := make([]rule, len(equations))
	for _, e := range equations {
		rates := 0
		for k, slot := range e.Slots {
			switch order := slot.Order; {
			case order == taylor.Along(time) && slot.Linear && rules[slot.Field].Equation == nil:
				rules[slot.Field], rates = rule{e, k}, rates+1
			case order[time] > 0 || int(slices.Max(order[:])) < order.Order():
				return nil
			}
		}
		if rates != 1 {
			return nil
		}
	}
	return rules
}

// A flow carries states forward in time.
type flow struct {
	grid
	box    tile.Box
	rules  []rule
	scales []Field

	terms       kernel.Matrix // one row a slot
	point, grad []float64
}

// A trajectory is the state and its rate at the start and after each step.
type trajectory struct{ states, rates [][]float64 }

// slopes hold, for each rule, the derivative of its rate by each slot at each node.
type slopes []kernel.Matrix

func (f *flow) newSlopes() (s slopes) {
	for _, r := range f.rules {
		s = append(s, kernel.NewMatrix(len(r.Slots), f.nodes()))
	}
	return s
}

// along returns the line that a slot differentiates along, and how often.
func (f *flow) along(slot pde.Slot) (line, order int) {
	if order := slot.Order[f.lines[1].axis]; order > 0 {
		return 1, int(order)
	}
	return 0, int(slot.Order[f.lines[0].axis])
}

// tabulate sets f.terms to the value of each slot of a rule at each node, with zero
// for the rate.
func (f *flow) tabulate(r rule, state, params []float64) {
	f.terms.Resize(len(r.Slots), f.nodes())
	for k, slot := range r.Slots {
		row := f.terms.Row(k)
		switch line, order := f.along(slot); {
		case k == r.rate:
			clear(row)
		case slot.Field < 0:
			clear(row)
			floats.AddConst(params[slot.Unknown], row)
		case order == 0:
			copy(row, f.plane(state, slot.Field).Data)
		case line == 0:
			kernel.MulAdd(f.plane(row, 0), 0, 1, f.lines[0].differences[order], f.plane(state, slot.Field))
		default:
			kernel.MulAdd(f.plane(row, 0), 0, 1, f.plane(state, slot.Field), f.lines[1].transposes[order])
		}
	}
}

// rateOf sets the rate of a state at a time, and its slopes unless those are nil.
func (f *flow) rateOf(rate, state, params []float64, time float64, s slopes) error {
	var x tile.Point
	for field, r := range f.rules {
		f.tabulate(r, state, params)
		n := len(r.Slots)
		f.point, f.grad = slices.Grow(f.point[:0], n)[:n], slices.Grow(f.grad[:0], n)[:n]
		for node := range f.nodes() {
			// Coefficients need not be defined outside the box, so they keep their edge values.
			x[f.time], x[f.lines[0].axis], x[f.lines[1].axis] = time, f.lines[0].at(node/f.lines[1].nodes), f.lines[1].at(node%f.lines[1].nodes)
			for a := range 3 {
				x[a] = min(max(x[a], f.box.Lo[a]), f.box.Hi[a])
			}
			for k := range f.point {
				f.point[k] = f.terms.Data[k*f.terms.Stride+node]
			}
			residual, err := r.Eval(x[:3], f.point, f.grad)
			if err != nil {
				return err
			}
			factor := -1 / f.grad[r.rate]
			rate[field*f.nodes()+node] = factor * residual
			for k := 0; s != nil && k < n; k++ {
				s[field].Row(k)[node] = factor * f.grad[k]
			}
		}
	}
	return nil
}

// The classical Runge-Kutta step takes each stage from the start along the rate of
// the stage before. These are how far, as shares of the step, and the rates' weights.
var (
	stageTimes   = [4]float64{0, 0.5, 0.5, 1}
	stageWeights = [4]float64{1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}
)

// runaway is how many scales from its mean a field must be to count as diverged.
const runaway = 1e4

// run takes a number of steps from a state. Unless visit is nil, it is told the
// slopes of every stage of each step, and at last those of the final state alone.
func (f *flow) run(ctx context.Context, state, params []float64, steps int, visit func(step int, stages []slopes)) (*trajectory, error) {
	t, stages, stage := new(trajectory), make([]slopes, len(stageTimes)), make([]float64, f.size())
	for k := 0; visit != nil && k < len(stages); k++ {
		stages[k] = f.newSlopes()
	}
	for step := 0; step <= steps; step++ {
		if err := f.check(ctx, state); err != nil {
			return t, err
		}
		if step == steps {
			stages = stages[:1]
		}
		next, rate := slices.Clone(state), make([]float64, f.size())
		for k := range stages {
			floats.AddScaledTo(stage, state, stageTimes[k]*f.dt, rate)
			if err := f.rateOf(rate, stage, params, f.start+(float64(step)+stageTimes[k])*f.dt, stages[k]); err != nil {
				return t, err
			}
			if k == 0 {
				t.states, t.rates = append(t.states, state), append(t.rates, slices.Clone(rate))
			}
			kernel.Axpy(stageWeights[k]*f.dt, rate, next)
		}
		if state = next; visit != nil {
			visit(step, stages)
		}
	}
	return t, nil
}

func (f *flow) check(ctx context.Context, state []float64) error {
	for field, scale := range f.scales {
		for _, v := range f.plane(state, field).Data {
			if !(math.Abs(v-scale.Mean) < runaway*scale.Scale) {
				return ErrUnsuited
			}
		}
	}
	return ctx.Err()
}

// stiffness bounds the eigenvalues of the equations, linearised about constant
// states that span the data.
func (f *flow) stiffness(params []float64) (float64, error) {
	state, rate, s, most := make([]float64, f.size()), make([]float64, f.size()), f.newSlopes(), 0.0
	for share := range 3 {
		for field, scale := range f.scales {
			plane := f.plane(state, field).Data
			clear(plane)
			floats.AddConst(scale.Least+float64(share)/2*(scale.Greatest-scale.Least), plane)
		}
		if err := f.rateOf(rate, state, params, f.start+float64(share)/2*f.box.Width(f.time), s); err != nil {
			return 0, err
		}
		for field, r := range f.rules {
			sum := 0.0
			for k, slot := range r.Slots {
				if line, order := f.along(slot); k != r.rate && slot.Field >= 0 {
					unit := f.scales[slot.Field].Scale / f.scales[field].Scale
					sum += unit * floats.Norm(s[field].Row(k), math.Inf(1)) * f.lines[line].radius(order)
				}
			}
			most = max(most, sum)
		}
	}
	return most, nil
}
