package shoot

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

const (
	// halo is how many nodes a difference reaches to each side.
	halo = 6
	// block is how many nodes of a line are advanced by one matrix product. A line
	// has a whole number of blocks, and one at each end lies outside the box.
	block = 8
)

// A line is the nodes of the grid along one space axis.
type line struct {
	axis        int // among the caller's
	nodes       int
	start, step float64

	// differences has the matrix of each order of derivative, and transposes their
	// transposes. The field is mirrored at the ends.
	differences, transposes [taylor.MaxOrder + 1]kernel.Matrix
}

func newLine(axis int, lo, hi float64, blocks int) line {
	l := line{axis: axis, nodes: (blocks + 2) * block, step: (hi - lo) / float64(blocks*block-1)}
	l.start = lo - block*l.step
	var weights [2*halo + 1]float64
	for order := range l.differences {
		d, t := kernel.NewMatrix(l.nodes, l.nodes), kernel.NewMatrix(l.nodes, l.nodes)
		lagrange(halo, order, weights[:])
		for i := range l.nodes {
			for k, w := range weights {
				j := i + k - halo
				j = min(max(j, -1-j), 2*l.nodes-1-j)
				d.Row(i)[j] += w / math.Pow(l.step, float64(order))
				t.Row(j)[i] = d.Row(i)[j]
			}
		}
		l.differences[order], l.transposes[order] = d, t
	}
	return l
}

func (l *line) at(node int) float64 { return l.start + float64(node)*l.step }

// radius bounds the eigenvalues of a derivative.
func (l *line) radius(order int) float64 { return floats.Norm(l.differences[order].Row(l.nodes/2), 1) }

// lagrange sets the weights that take values at 0, 1, 2, … to a derivative at x of
// the polynomial through them.
func lagrange(x float64, order int, weights []float64) {
	for j := range weights {
		derivatives, denominator := [taylor.MaxOrder + 1]float64{1}, 1.0
		for m := range weights {
			if m == j {
				continue
			}
			for k := order; k > 0; k-- {
				derivatives[k] = derivatives[k]*(x-float64(m)) + float64(k)*derivatives[k-1]
			}
			derivatives[0] *= x - float64(m)
			denominator *= float64(j - m)
		}
		weights[j] = derivatives[order] / denominator
	}
}

// A grid has a node for each pair of nodes of its lines, the second varying fastest.
// A state has a value at each node, for one field after another.
type grid struct {
	lines  [2]line
	fields int

	time       int // the axis
	start, dt  float64
	steps, end int // to the last datum, and to the horizon
}

func (g *grid) nodes() int { return g.lines[0].nodes * g.lines[1].nodes }
func (g *grid) size() int  { return g.fields * g.nodes() }

// plane views one field of a state.
func (g *grid) plane(state []float64, field int) kernel.Matrix {
	return kernel.Matrix{Rows: g.lines[0].nodes, Cols: g.lines[1].nodes, Stride: g.lines[1].nodes, Data: state[field*g.nodes():][:g.nodes()]}
}

// A probe reads a trajectory at one point: by a polynomial in space, and in time by
// the cubic that has the states and rates at both ends of a step.
type probe struct {
	first   [2]int
	weights [2][2 * halo]float64

	step        int
	state, rate [2]float64 // weights, at the step's start and end
}

func (g *grid) probeAt(x []float64) (p probe) {
	for k := range g.lines {
		l := &g.lines[k]
		position := (x[l.axis] - l.start) / l.step
		p.first[k] = min(max(int(position)-halo+1, 0), l.nodes-2*halo)
		lagrange(position-float64(p.first[k]), 0, p.weights[k][:])
	}
	// A time on a step belongs to the step that ends there, whatever the rounding.
	const rounding = 1e-6
	position := (x[g.time] - g.start) / g.dt
	p.step = min(max(int(position-rounding), 0), g.end-1)
	s := position - float64(p.step)
	p.state[1] = s * s * (3 - 2*s)
	p.state[0] = 1 - p.state[1]
	p.rate = [2]float64{g.dt * s * (1 - s) * (1 - s), g.dt * s * s * (s - 1)}
	return p
}

// read returns a field of a trajectory at a probe.
func (g *grid) read(t *trajectory, p *probe, field int) (sum float64) {
	for end := range 2 {
		state, rate := g.plane(t.states[p.step+end], field), g.plane(t.rates[p.step+end], field)
		for i, across := range p.weights[0] {
			states, rates := state.Row(p.first[0] + i)[p.first[1]:], rate.Row(p.first[0] + i)[p.first[1]:]
			sum += across * (p.state[end]*kernel.Dot(p.weights[1][:], states) + p.rate[end]*kernel.Dot(p.weights[1][:], rates))
		}
	}
	return sum
}
