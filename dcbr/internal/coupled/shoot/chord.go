package shoot

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
)

// A chord takes Gauss-Newton steps with one Jacobian.
type chord struct {
	*fit
	ctx                       context.Context
	step, trial, trialMisfits []float64
}

// Step implements [solver.Stepper].
func (c *chord) Step(context.Context) (solver.Step, error) {
	c.step = c.newtonStep()
	ahead := floats.AddTo(make([]float64, len(c.step)), c.solution, c.step)
	return solver.Step{Size: math.Inf(1), Merit: c.merit(c.solution, c.misfits), Predicted: c.merit(ahead, c.misfitsAfter(c.step))}, nil
}

// Merit implements [solver.Stepper].
func (c *chord) Merit(fraction float64) (float64, error) {
	// A Jacobian that needs a shorter step has served its time, and a run is dear.
	const shortest = 1.0 / 16
	if fraction < shortest {
		return math.NaN(), nil
	}
	c.trial = floats.AddScaledTo(make([]float64, len(c.step)), c.solution, fraction, c.step)
	t, err := c.runFrom(c.ctx, c.trial, c.window, nil)
	if err != nil {
		return 0, err
	}
	c.trialMisfits = c.misfitsOf(t)
	return c.merit(c.trial, c.trialMisfits), nil
}

// Accept implements [solver.Stepper].
func (c *chord) Accept(float64) { c.solution, c.misfits = c.trial, c.trialMisfits }

// misfitsAfter returns the misfits that the Jacobian expects after a step.
func (f *fit) misfitsAfter(step []float64) []float64 {
	controls, misfits := f.toControls(step), slices.Clone(f.misfits)
	for i := range misfits {
		misfits[i] += kernel.Dot(controls, f.jacobian.Row(i)) / f.rows[i].weight
	}
	return misfits
}
