package dcbr

import (
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/pairwise"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/dcbr/internal/trial"
	"github.com/dcbr-go/dcbr/taylor"
)

// A Prediction is the fields at one point. It stays valid whatever the model does next.
type Prediction struct {
	// Values and Std have one entry a field, then one an output: the value and its
	// standard error. Both are NaN for what is out of reach.
	Values, Std []float64

	schema   *schema // nil if there is no answer
	blend    tile.Blend
	bare     trial.Fields // whose values come from a condition alone, without derivatives
	pairwise *pairwise.Result
	scratch  []float64 // for evaluating outputs
}

// A Neighbor is a sampled point that a Pairwise prediction used, with what the
// optimum says of each field there.
type Neighbor struct {
	At        []float64
	Values    []float64
	Gradients [][]float64
	Hessians  [][][]float64
	// GradientSlacks and QuadratureSlacks are the paper's ε_g and ε_Q.
	GradientSlacks, QuadratureSlacks []float64
}

// Neighbors returns the neighbours of a Pairwise prediction, nearest first, and nil
// for any other.
func (p Prediction) Neighbors() (list []Neighbor) {
	if p.pairwise == nil {
		return nil
	}
	for _, node := range p.pairwise.Neighbors {
		n := Neighbor{At: slices.Clone(node.At)}
		for _, jet := range node.Fields {
			n.Values, n.Gradients = append(n.Values, jet.Value), append(n.Gradients, slices.Clone(jet.Gradient))
			n.Hessians = append(n.Hessians, slices.Collect(slices.Chunk(slices.Clone(jet.Hessian), len(node.At))))
			n.GradientSlacks, n.QuadratureSlacks = append(n.GradientSlacks, jet.GradientSlack), append(n.QuadratureSlacks, jet.QuadratureSlack)
		}
		list = append(list, n)
	}
	return list
}

// Derivative returns a field differentiated once along each listed axis, up to
// order 4, or order 2 for Pairwise.
func (p Prediction) Derivative(field string, axes ...string) (float64, error) {
	f, err := p.field(field, len(axes))
	if err != nil {
		return math.NaN(), err
	}
	if len(axes) == 0 {
		return p.Values[f], nil
	}
	var order taylor.Index
	for _, name := range axes {
		a := slices.Index(p.schema.axes, name)
		if a < 0 {
			return math.NaN(), invalid("there is no axis %q among %v", name, p.schema.axes)
		}
		order[a]++
	}
	return p.derivative(f, order)
}

// Gradient returns the first derivatives of a field, one an axis.
func (p Prediction) Gradient(field string) ([]float64, error) {
	f, err := p.field(field, 1)
	if err != nil {
		return nil, err
	}
	gradient := make([]float64, len(p.schema.axes))
	for a := range gradient {
		if gradient[a], err = p.derivative(f, taylor.Along(a)); err != nil {
			return nil, err
		}
	}
	return gradient, nil
}

// Hessian returns the second derivatives of a field.
func (p Prediction) Hessian(field string) ([][]float64, error) {
	f, err := p.field(field, 2)
	if err != nil {
		return nil, err
	}
	n := len(p.schema.axes)
	hessian, entries := make([][]float64, n), make([]float64, n*n)
	for a := range hessian {
		hessian[a] = entries[a*n:][:n:n]
		for b := range a + 1 {
			if hessian[a][b], err = p.derivative(f, taylor.Along(a, b)); err != nil {
				return nil, err
			}
			hessian[b][a] = hessian[a][b]
		}
	}
	return hessian, nil
}

// field finds a field, and checks that it has derivatives of the given order here.
func (p *Prediction) field(name string, order int) (int, error) {
	if p.schema == nil {
		return 0, fmt.Errorf("%w: the prediction holds no answer", ErrOutOfReach)
	}
	f := slices.Index(p.schema.fields, name)
	switch {
	case f < 0:
		return 0, invalid("there is no field %q among %v", name, p.schema.fields)
	case order > taylor.MaxOrder:
		return 0, fmt.Errorf("%w: a derivative of order %d, must be at most %d", ErrLimit, order, taylor.MaxOrder)
	case order > 2 && p.pairwise != nil:
		return 0, fmt.Errorf("%w: Pairwise has no derivatives of order %d; use the Local method", ErrUnsupported, order)
	case !p.determined(f, order) && p.bare.Has(f):
		return 0, fmt.Errorf("%w: a condition gives %s here, but nothing gives its derivatives", ErrOutOfReach, name)
	case !p.determined(f, order):
		return 0, fmt.Errorf("%w: %s is not determined here", ErrOutOfReach, name)
	}
	return f, nil
}

func (p *Prediction) determined(field, order int) bool {
	if !math.IsNaN(p.Values[field]) && (order == 0 || !p.bare.Has(field)) {
		return true
	}
	t := p.blend.Leader()
	return order > 0 && t != nil && t.Floating != nil && t.Floating[field]
}

// derivative takes an order of at least 1.
func (p *Prediction) derivative(field int, order taylor.Index) (float64, error) {
	if p.pairwise == nil {
		return p.tileDerivative(field, order)
	}
	jet, place := &p.pairwise.Query.Fields[field], 0
	for a, k := range order {
		for range k {
			place = place*len(jet.Gradient) + a
		}
	}
	if order.Order() == 1 {
		return jet.Gradient[place], nil
	}
	return jet.Hessian[place], nil
}
