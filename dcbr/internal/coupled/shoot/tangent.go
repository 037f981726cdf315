package shoot

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// band is the most nodes of a line that the differences of one block read.
const band = block + 2*halo

// A coupling is how one field drives the rate of another along one line of the grid.
// Its matrix has a row for each node, line after line, over the band of its block.
type coupling struct {
	to, from, line int
	kernel.Matrix
}

// An operator is the equations linearised about one stage, in scales of the fields.
type operator struct {
	couplings []coupling
	forcing   kernel.Matrix // the rate of each entry of a state, by each unknown coefficient
}

// linearise sets op from the slopes of a stage.
func (f *flow) linearise(op *operator, s slopes, paramScales []float64) {
	for _, c := range op.couplings {
		c.Zero()
	}
	op.forcing.Resize(f.size(), len(paramScales))
	op.forcing.Zero()
	for to, r := range f.rules {
		for k, slot := range r.Slots {
			switch slope := s[to].Row(k); {
			case k == r.rate:
			case slot.Field < 0:
				for node, v := range slope {
					op.forcing.Row(to*f.nodes() + node)[slot.Unknown] = v * paramScales[slot.Unknown] / f.scales[to].Scale
				}
			default:
				line, order := f.along(slot)
				f.addSlope(op.coupling(to, slot.Field, line, f.nodes()), order, slope, f.scales[slot.Field].Scale/f.scales[to].Scale)
			}
		}
	}
}

func (op *operator) coupling(to, from, line, nodes int) *coupling {
	for i := range op.couplings {
		if c := &op.couplings[i]; c.to == to && c.from == from && c.line == line {
			return c
		}
	}
	op.couplings = append(op.couplings, coupling{to, from, line, kernel.NewMatrix(nodes, band)})
	return &op.couplings[len(op.couplings)-1]
}

// strides returns how far apart, in a plane, the nodes of a line are, and the lines.
func (g *grid) strides(line int) (along, across int) {
	if line == 0 {
		return g.lines[1].nodes, 1
	}
	return 1, g.lines[1].nodes
}

// addSlope adds to a coupling a derivative with a coefficient at each node.
func (f *flow) addSlope(c *coupling, order int, slope []float64, unit float64) {
	l := &f.lines[c.line]
	along, across := f.strides(c.line)
	for i := range l.nodes {
		lo, hi, first := max(i-halo, 0), min(i+halo+1, l.nodes), i/block*block-halo
		for j := range f.lines[1-c.line].nodes {
			kernel.Axpy(unit*slope[i*along+j*across], l.differences[order].Row(i)[lo:hi], c.Row(j*l.nodes + i)[lo-first:])
		}
	}
}

// A bundle is some perturbations of the state, one a column, in scales of the fields.
type bundle struct {
	kernel.Matrix
	// The perturbations are zero outside these nodes of each line, which bound blocks.
	// A bump stays near where it started, so this saves most of the work.
	lo, hi [2]int
	// params, unless empty, holds the perturbations of the unknown coefficients.
	params kernel.Matrix
}

// negligible is the size of a perturbation, which starts at 1, that may be dropped.
const negligible = 1e-7

// strips calls visit with the first and last rows of each run of a bundle's window.
func (g *grid) strips(b *bundle, visit func(from, to int)) {
	for field := range g.fields {
		for i := b.lo[0]; i < b.hi[0]; i++ {
			start := field*g.nodes() + i*g.lines[1].nodes
			visit(start+b.lo[1], start+b.hi[1])
		}
	}
}

// widen moves out each side of a bundle's window that its perturbations have reached.
func (g *grid) widen(b *bundle) {
	const inset = 2 // nodes; the very edge is held down by the zeros beyond it
	reached := func(line, node int) bool {
		along, across := g.strides(line)
		for field := range g.fields {
			for j := b.lo[1-line]; j < b.hi[1-line]; j += 2 {
				if floats.Norm(b.Row(field*g.nodes()+node*along+j*across), math.Inf(1)) > negligible {
					return true
				}
			}
		}
		return false
	}
	for line := range g.lines {
		if b.lo[line] > 0 && reached(line, b.lo[line]+inset) {
			b.lo[line] -= block
		}
		if b.hi[line] < g.lines[line].nodes && reached(line, b.hi[line]-1-inset) {
			b.hi[line] += block
		}
	}
}

// drive adds to dst a multiple of the rates of src, within a bundle's window.
func (g *grid) drive(dst kernel.Matrix, factor float64, op *operator, src kernel.Matrix, b *bundle) {
	for _, c := range op.couplings {
		along, across := g.strides(c.line)
		nodes := func(m kernel.Matrix, field, j, from, to int) kernel.Matrix {
			return kernel.Matrix{Rows: to - from, Cols: m.Cols, Stride: along * m.Cols, Data: m.Data[(field*g.nodes()+from*along+j*across)*m.Cols:]}
		}
		for j := b.lo[1-c.line]; j < b.hi[1-c.line]; j++ {
			for i := b.lo[c.line]; i < b.hi[c.line]; i += block {
				from, to := max(i-halo, b.lo[c.line]), min(i+block+halo, b.hi[c.line])
				weights := c.View(j*g.lines[c.line].nodes+i, from-i+halo, block, to-from)
				kernel.MulAdd(nodes(dst, c.to, j, i, i+block), 1, factor, weights, nodes(src, c.from, j, from, to))
			}
		}
	}
	if b.params.Rows > 0 {
		kernel.MulAdd(dst, 1, factor, op.forcing, b.params)
	}
}

// A tangent carries bundles along a trajectory, by the very steps that made it.
type tangent struct {
	*flow
	operators *[len(stageTimes)]operator
	stages    [len(stageTimes) - 1]kernel.Matrix
	sums      []float64
}

// stage sets the k-th stage of a bundle, counted from 1.
func (t *tangent) stage(k int, b *bundle) {
	dst, src := &t.stages[k-1], b.Matrix
	if k > 1 {
		src = t.stages[k-2]
	}
	dst.Resize(b.Rows, b.Cols)
	t.strips(b, func(from, to int) { copy(dst.Data[from*b.Cols:to*b.Cols], b.Data[from*b.Cols:]) })
	t.drive(*dst, stageTimes[k]*t.dt, &t.operators[k-1], src, b)
}

// finishStep takes a step whose first stage is set. In terms of the stages W, it
// ends at (W₁ + 2W₂ + W₃ − W₀)/3 plus a sixth of a step along the last one's rate.
func (t *tangent) finishStep(b *bundle) {
	t.stage(2, b)
	t.stage(3, b)
	t.strips(b, func(from, to int) {
		state := b.Data[from*b.Cols : to*b.Cols]
		kernel.Axpy(-4.0/3, state, state)
		for k, weight := range [...]float64{1.0 / 3, 2.0 / 3, 1.0 / 3} {
			kernel.Axpy(weight, t.stages[k].Data[from*b.Cols:to*b.Cols], state)
		}
	})
	t.drive(b.Matrix, t.dt/6, &t.operators[3], t.stages[2], b)
}

// observe adds to row what one end of a probe's step contributes to its reading of a
// bundle that is at that end, and whose first stage is set.
func (t *tangent) observe(row []float64, b *bundle, p *probe, end, field int) {
	from, to := max(p.first[1], b.lo[1]), min(p.first[1]+2*halo, b.hi[1])
	first, last := max(p.first[0], b.lo[0]), min(p.first[0]+2*halo, b.hi[0])
	if from >= to || first >= last {
		return
	}
	// The rate is the difference of the first stage from the state, over half a step.
	ahead := p.rate[end] / (stageTimes[1] * t.dt)
	t.sums = append(t.sums[:0], make([]float64, (to-from)*b.Cols)...)
	for i := first; i < last; i++ {
		start, weight := (field*t.nodes()+i*t.lines[1].nodes+from)*b.Cols, p.weights[0][i-p.first[0]]
		kernel.Axpy(weight*(p.state[end]-ahead), b.Data[start:][:len(t.sums)], t.sums)
		kernel.Axpy(weight*ahead, t.stages[0].Data[start:][:len(t.sums)], t.sums)
	}
	for j := from; j < to; j++ {
		kernel.Axpy(p.weights[1][j-p.first[1]], t.sums[(j-from)*b.Cols:][:b.Cols], row)
	}
}
