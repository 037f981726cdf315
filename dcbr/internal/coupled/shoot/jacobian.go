package shoot

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// carry runs from the solution with bundles in tow. At the start and after each
// step it visits the bundles, several at once, each with the first stage of its next
// step set in a tangent.
func (f *fit) carry(ctx context.Context, bundles []bundle, steps int, visit func(t *tangent, step, bundle int)) (*trajectory, error) {
	for len(f.tangents) < len(bundles) {
		f.tangents = append(f.tangents, tangent{flow: f.flow, operators: &f.operators})
	}
	return f.runFrom(ctx, f.solution, steps, func(step int, stages []slopes) {
		for k, s := range stages {
			f.linearise(&f.operators[k], s, f.paramScales)
		}
		f.Cores.Each(len(bundles), func(worker, k int) {
			t := &f.tangents[worker]
			t.widen(&bundles[k])
			t.stage(1, &bundles[k])
			if visit(t, step, k); step < steps {
				t.finishStep(&bundles[k])
			}
		})
	})
}

// wholeBundle returns zero perturbations that may reach the whole grid.
func (f *fit) wholeBundle(columns int) bundle {
	return bundle{
		Matrix: kernel.NewMatrix(f.size(), columns), hi: [2]int{f.lines[0].nodes, f.lines[1].nodes},
		params: kernel.NewMatrix(len(f.Params), columns),
	}
}

// differentiate sets the misfits and their Jacobian, not yet weighted.
func (f *fit) differentiate(ctx context.Context) error {
	f.bundles = slices.Grow(f.bundles[:0], len(f.batches)+1)[:len(f.batches)]
	var columns []int
	for k := range f.batches {
		f.fill(&f.grid, &f.bundles[k], &f.batches[k])
		columns = append(columns, f.batches[k].first)
	}
	if len(f.Params) > 0 {
		b := f.wholeBundle(len(f.Params))
		for k := range f.Params {
			b.params.Row(k)[k] = 1
		}
		f.bundles, columns = append(f.bundles, b), append(columns, f.bumps)
	}
	f.jacobian.Resize(len(f.all), f.controls())
	f.jacobian.Rows = len(f.rows)
	f.jacobian.Zero()
	path, err := f.carry(ctx, f.bundles, f.window, func(t *tangent, step, k int) {
		for i := f.rowsBefore(step - 1); i < len(f.rows) && f.rows[i].step <= step; i++ {
			r := &f.rows[i]
			t.observe(f.jacobian.Row(i)[columns[k]:], &f.bundles[k], &r.probe, step-r.step, r.Field)
		}
	})
	if err == nil {
		f.misfits = f.misfitsOf(path)
	}
	return err
}

// weigh weights the rows and the Jacobian, and forms the Gram matrix.
func (f *fit) weigh() {
	typical := f.typicalMisfits(f.misfits)
	for i := range f.rows {
		r := &f.rows[i]
		r.weight = 1 / max(cmp.Or(r.Std/f.scales[r.Field].Scale, f.noise[r.Field]), annealing*typical[r.Field], gridError)
		floats.Scale(r.weight, f.jacobian.Row(i))
	}
	f.trust = 1
	f.gram.Resize(f.weights(), f.weights())
	f.gram.Zero()
	f.addGram(1, f.jacobian)
}

// addGram adds a multiple of the square of some rows of the Jacobian.
func (f *fit) addGram(factor float64, rows kernel.Matrix) {
	kernel.Shared(f.Cores).RankUpdate(f.gram.View(0, 0, f.controls(), f.controls()), factor, rows)
	f.liftGram(kernel.Shared(f.Cores), f.gram)
}
