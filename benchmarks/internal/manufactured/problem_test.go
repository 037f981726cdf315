package manufactured

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/dcbr-go/dcbr/pde"
)

func TestTheSolutionObeysBothFormsOfTheEquations(t *testing.T) {
	for axes := 1; axes <= 4; axes++ {
		for _, fields := range []int{1, 3} {
			p := New(axes, fields)
			text, errText := pde.Parse(p.Vars, p.Equations()...)
			plugIns, errPlugIns := pde.NewSystem(p.Vars, p.Constraints()...)
			if errText != nil || errPlugIns != nil {
				t.Fatal(errText, errPlugIns)
			}
			x := p.Points(1, 7)[0]
			for _, e := range slices.Concat(text.Equations(), plugIns.Equations()) {
				var terms []float64
				for _, slot := range e.Slots {
					terms = append(terms, p.differentiate(slot, x))
				}
				if residual, err := e.Eval(x, terms, nil); err != nil || math.Abs(residual) > 1e-5 {
					t.Errorf("%d axes, %d fields: %s has the residual %g; error %v", axes, fields, e.Name, residual, err)
				}
			}
			if c := p.Constraints()[0]; pde.Check(c, x, []float64{2, 3, 5, 7, 11, 13}[:len(c.Terms())]) != nil {
				t.Errorf("%d axes, %d fields: the plug-in's gradient is wrong", axes, fields)
			}
		}
	}
}

func (p *Problem) differentiate(slot pde.Slot, x []float64) float64 {
	for a, k := range slot.Order {
		if k > 0 {
			moved := slices.Clone(x)
			along := func(v float64) float64 { moved[a] = v; return p.Value(slot.Field, moved) }
			return fd.Derivative(along, x[a], &fd.Settings{Formula: []fd.Formula{fd.Central, fd.Central2nd}[k-1]})
		}
	}
	return p.Value(slot.Field, x)
}
