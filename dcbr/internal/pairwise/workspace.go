package pairwise

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// workspace is the state of one query. Only its memory outlives the query.
//
// A jet is one field at one node, and is numbered node·fields + field.
type workspace struct {
	*Method
	search search
	nodes  nodes

	unknown   []int // the jets whose value was not measured
	relations []relation
	stage     stage

	at, target, trial iterate
	linearisation

	problem       solver.Problem
	solver        solver.Solver
	solution      solver.Solution
	warm          bool      // the solution is that of the last linearisation of this stage
	whitened      []float64 // the reduced rows at the target, as Recover takes them
	prices        []float64 // the multiplier of each row
	penalties     []float64 // on the residual of each equation at each node, in the merit
	scratch       []float64
	stacked, gram kernel.Matrix

	linearisations, iterations int
}

// relation is a taylor.Pair between two jets of one field.
type relation struct {
	from, to             int
	gradient, quadrature float64
}

// narrowestBand keeps the square of a scale far from overflow.
const narrowestBand = 1e-100

// scale returns about how much slack a unit of misfit takes.
func (r relation) scale() float64 { return 1 / max(r.gradient+r.quadrature, narrowestBand) }

// iterate is a value of θ, together with the measured values.
type iterate struct {
	all                         []float64
	values, derivatives, slacks []float64 // by jet
}

func (it *iterate) reset(jets, terms int) {
	it.all = zeros(it.all, jets*(terms+3))
	it.values, it.derivatives, it.slacks = it.all[:jets], it.all[jets:jets*(1+terms)], it.all[jets*(1+terms):]
}

// start sets up the parts of the problem that follow from the nodes alone.
func (w *workspace) start() {
	jets, terms := len(w.nodes.values), len(w.terms)
	for _, it := range [...]*iterate{&w.at, &w.target, &w.trial} {
		it.reset(jets, terms)
	}
	w.unknown, w.columnWeights = w.unknown[:0], w.columnWeights[:0]
	for jet, value := range w.nodes.values {
		if math.IsNaN(value) {
			w.unknown, value = append(w.unknown, jet), w.guess(jet%w.fields)
		}
		w.at.values[jet] = value
		w.columnWeights = append(w.columnWeights, w.weights...)
	}

	nodes := len(w.nodes.at)
	w.equationRows = nodes * len(w.equations)
	w.rows.Resize(w.equationRows+w.fields*nodes*(nodes-1)/2, jets*terms)
	w.rows.Zero()
	w.relations, w.play = w.relations[:0], zeros(w.play, w.equationRows)
	for i, from := range w.nodes.at {
		for j := i + 1; j < nodes; j++ {
			pair := taylor.NewPair(w.axes, taylor.Step(from[:], w.nodes.at[j][:]))
			for field := range w.fields {
				r := relation{i*w.fields + field, j*w.fields + field, pair.Gradient, pair.Quadrature}
				row := w.rows.Row(w.equationRows + len(w.relations))
				copy(row[r.from*terms:], pair.From[:terms])
				copy(row[r.to*terms:], pair.To[:terms])
				w.relations, w.play = append(w.relations, r), append(w.play, 1/r.scale())
			}
		}
	}
	w.prices = zeros(w.prices, w.rows.Rows)
	w.factored, w.linearisations, w.iterations = false, 0, 0
}

// guess returns the nearest measurement of a field, within its bounds.
func (w *workspace) guess(field int) float64 {
	value := 0.0
	for jet := field; jet < len(w.nodes.values); jet += w.fields {
		if w.nodes.measured(jet) {
			value = w.nodes.values[jet]
			break
		}
	}
	return w.clamp(field, value)
}

func (m *Method) clamp(field int, value float64) float64 {
	return min(max(value, m.bounds[field].Lo), m.bounds[field].Hi)
}

// zeros returns n zeros, in the memory of s if that is large enough.
func zeros(s []float64, n int) []float64 {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
