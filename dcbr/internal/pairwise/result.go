package pairwise

import "slices"

// Result is the optimum for one query. It shares no memory with the Method.
type Result struct {
	Query     Node
	Neighbors []Node // more than Options.Neighbors if some have gaps
	// Std is the standard error of each of the query's values. It is 0 for a
	// value that was measured there, and +Inf for a field that no neighbour
	// measures: such a value is only what ρ made of it.
	Std []float64
	// Linearisations and Iterations count the steps of the outer loop and of
	// the interior point, over all stages.
	Linearisations, Iterations int
}

// Node is the query or a neighbour.
type Node struct {
	At     []float64
	Fields []Jet
}

// Jet is what the optimum says of one field at one node.
type Jet struct {
	Value    float64
	Measured bool // Value is the mean of the readings here, and not an estimate
	Gradient []float64
	Hessian  []float64 // symmetric, row by row
	// GradientSlack and QuadratureSlack are the paper's ε_g and ε_Q.
	GradientSlack, QuadratureSlack float64
}

func (w *workspace) result() *Result {
	axes := w.axes
	nodes, jets := make([]Node, len(w.nodes.at)), make([]Jet, len(w.at.values))
	numbers := make([]float64, len(nodes)*axes+len(jets)*axes*(1+axes))
	take := func(n int) (part []float64) {
		part, numbers = numbers[:n:n], numbers[n:]
		return part
	}
	for i := range nodes {
		nodes[i] = Node{At: take(axes), Fields: slices.Clip(jets[i*w.fields : (i+1)*w.fields])}
		copy(nodes[i].At, w.nodes.at[i][:])
	}
	for k := range jets {
		// The slacks are never pushed below zero, but may round there.
		jet := Jet{
			Value: w.at.values[k], Measured: w.nodes.measured(k), Gradient: take(axes), Hessian: take(axes * axes),
			GradientSlack: max(w.at.slacks[2*k], 0), QuadratureSlack: max(w.at.slacks[2*k+1], 0),
		}
		terms := w.at.derivatives[k*len(w.terms):]
		terms = terms[copy(jet.Gradient, terms):]
		for a := range axes {
			for b := a; b < axes; b++ {
				jet.Hessian[a*axes+b], jet.Hessian[b*axes+a] = terms[0], terms[0]
				terms = terms[1:]
			}
		}
		jets[k] = jet
	}
	return &Result{
		Query: nodes[0], Neighbors: nodes[1:], Std: w.standardErrors(),
		Linearisations: w.linearisations, Iterations: w.iterations,
	}
}
