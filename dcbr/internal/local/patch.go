package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/taylor"
)

// A patch is the problem of one tile: the smallest series that fits the data and
// holds the equations at the samples and at points between them.
type patch struct {
	*worker
	metric
	view       *View
	frame      *Frame
	prior      *prior
	site       *site
	from       *state     // nil unless the site resumes from one
	covariance *mat.Dense // of the state, if time is the only axis
	stretch    float64    // the lengths in use, over the prior's
	spared     float64    // the share of the equations' points that is left out
	// A patch is segregated while it has the equations of [Method.apart], and tied once those have failed.
	segregated, tied bool

	latency latency

	physics, measured []*block
	active            []*block // of the problem that is being solved, the measured ones last
	broken            int      // rows of the last linearisation that could not be evaluated

	multipliers []float64
	precisions  []float64 // of the measured rows, from the factor, and zeros for the others
	solution    solution
	unsettled   float64 // the error of its linearisation, relative to the amplitudes
	check               // of the solution
	tightStrain float64 // its strain before the equations were loosened

	findings
}

func (p *patch) all() []*block { return slices.Concat(p.physics, p.measured) }

// blockOf returns the rows of a column's data in the problem, or nil.
func (p *patch) blockOf(column int) *block {
	for _, b := range p.active {
		if b.column == &p.prior.columns[column] {
			return b
		}
	}
	return nil
}

// dataRows returns how many of the problem's rows are measurements.
func (p *patch) dataRows() (n int) {
	for _, b := range p.active {
		if b.column != nil {
			n += b.Len()
		}
	}
	return n
}

// lay makes the blocks for a multiple of the prior's lengths.
func (p *patch) lay(stretch float64) {
	p.metric, p.stretch = p.prior.metric(), stretch
	for a := range p.axes {
		p.lengths[a] *= stretch
	}
	p.amplitude = make([]float64, p.view.fields)
	for f := range p.amplitude {
		p.amplitude[f] = math.Sqrt(p.prior.columns[f].variances[signal].value)
	}
	p.measured = nil
	for c, r := range p.view.measures {
		if column := &p.prior.columns[c]; len(column.data) > 0 && p.view.usable(r) {
			b := p.newBlock(r, &points{at: positions(column.data)})
			b.column = column
			p.measured = append(p.measured, b)
		}
	}
	p.physics = p.collocate()
	p.balance()
}

// balance gives an amplitude to each field that has too few data for one of its
// own: the one at which it weighs as much in a relation as all the rest.
func (p *patch) balance() {
	const enough, headroom = 4, 3
	var wanting []int
	for f := range p.amplitude {
		if len(p.prior.columns[f].data) < enough {
			wanting, p.amplitude[f] = append(wanting, f), 1
		}
	}
	if wanting == nil {
		return
	}
	found := make([]float64, len(p.amplitude))
	for _, b := range p.all() {
		p.linearise(b, nil)
		sizes, rest := make([]float64, len(found)), 0.0
		for t, term := range b.Operator.Terms {
			for _, w := range b.Weights[t] {
				sizes[term.Field] += w * w * taylor.Covariance(term.Order, term.Order)
			}
		}
		for _, r := range b.rhs {
			rest += r * r
		}
		for f, size := range sizes {
			if !slices.Contains(wanting, f) {
				rest += size
			}
		}
		for _, f := range wanting {
			if sizes[f] > 0 {
				found[f] = max(found[f], headroom*math.Sqrt(rest/sizes[f]))
			}
		}
	}
	for _, f := range wanting {
		if p.amplitude[f] = found[f]; found[f] == 0 {
			p.amplitude[f] = p.frame.Columns[f].Spread
		}
		p.amplitude[f] = max(p.amplitude[f], math.Sqrt(p.prior.columns[f].variances[signal].least))
	}
}

// fitData solves from the fields' own data alone, and corrects each datum that is
// a mean for the curvature between its readings.
func (p *patch) fitData() error {
	p.solution, p.check = nil, unsolved
	p.active = slices.DeleteFunc(slices.Clone(p.measured), func(b *block) bool { return !slices.Contains(p.view.measures[:p.view.fields], b.relation) })
	if len(p.active) == 0 {
		return nil
	}
	if err := p.solveLinear(); err != nil {
		return err
	}
	for _, b := range p.active {
		data := b.column.data
		if !slices.ContainsFunc(data, func(d datum) bool { return d.scatter != nil }) {
			continue
		}
		// The mean of u is u at the mean, plus half the scatter times the Hessian.
		bias := &taylor.Rows{Operator: p.view.hessians[b.Slots[0].Field], Points: b.Points}
		bias.Weights = table(len(bias.Operator.Terms), len(data))
		t := 0
		for a := range p.axes {
			for c := a; c < p.axes; c++ {
				weight := p.amplitude[b.Slots[0].Field] * p.unit(taylor.Along(a, c))
				if a == c {
					weight /= 2
				}
				for i, d := range data {
					if d.scatter != nil {
						bias.Weights[t][i] = weight * d.scatter[a][c]
					}
				}
				t++
			}
		}
		for i, by := range p.apply(p.solution, bias) {
			data[i].value, data[i].scatter = data[i].value-by, nil
		}
	}
	return nil
}
