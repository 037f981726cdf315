package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// A jet holds derivatives of the fields at some points, one slice a term.
type jet map[taylor.Term][]float64

// A block is one relation at some points, linearised into rows.
type block struct {
	taylor.Rows
	*relation
	*points
	column *columnPrior // nil unless the rows are measurements
	first  int          // the place of its first row in the problem

	// The rows say Weights·(series) = rhs. The series is the fields less their
	// trends, in units of each field's amplitude.
	rhs []float64
	// constant is the relation's value when every series is zero, as linearised.
	constant []float64
	// sizes are the rows' squared norms, when they were last solved.
	sizes []float64
	// failed marks the rows at which the relation cannot be evaluated.
	failed []bool
	// doubts, unless nil, multiply the slack of each row of an equation.
	doubts []float64
}

// points are where some blocks stand.
type points struct {
	at      []tile.Point
	normals []tile.Point // for conditions
	// now is where the nonlinear terms are linearised, seed is where they start, and
	// next is what the last solve gave. A term that is absent is taken from the trend.
	seed, now, next jet
}

// every returns the first of each so many points.
func (at *points) every(stride int) *points {
	if stride == 1 {
		return at
	}
	few := new(points)
	for i := 0; i < len(at.at); i += stride {
		if few.at = append(few.at, at.at[i]); at.normals != nil {
			few.normals = append(few.normals, at.normals[i])
		}
	}
	return few
}

func (p *patch) newBlock(r *relation, at *points) *block {
	n := len(at.at)
	each := table(3, n)
	b := &block{relation: r, points: at, rhs: each[0], constant: each[1], sizes: each[2], failed: make([]bool, n)}
	b.Rows = taylor.Rows{Operator: r.operator, Points: p.columns(at.at), Weights: table(len(r.operator.Terms), n)}
	return b
}

// linearise fills in the rows of b about a jet.
func (p *patch) linearise(b *block, about jet) {
	n := len(b.Slots)
	vectors := table(4, n)
	terms, base, grad, scale := vectors[0], vectors[1], vectors[2], vectors[3]
	known, inside := make([][]float64, n), new(tile.Point)
	for s, slot := range b.Slots {
		if slot.Field >= 0 {
			scale[s] = p.amplitude[slot.Field] * p.unit(slot.Order)
			if !slot.Linear {
				known[s] = about[taylor.Term{Field: slot.Field, Order: slot.Order}]
			}
		}
	}
	for i := range b.at {
		x := &b.at[i]
		for s, slot := range b.Slots {
			if slot.Field < 0 {
				base[s] = p.view.unknowns[slot.Unknown]
			} else {
				base[s] = p.prior.columns[slot.Field].trend.derivative(x, slot.Order)
			}
			if terms[s] = base[s]; known[s] != nil {
				terms[s] = known[s][i]
			}
			if slot.Field >= 0 && !slot.Linear {
				terms[s] = p.view.within(slot, terms[s])
			}
		}
		var normal []float64
		if b.normals != nil {
			normal = b.normals[i][:p.axes]
		}
		*inside, _ = p.view.wrap(*x) // coefficients are known only inside a periodic domain
		value, err := b.Eval(inside[:p.axes], normal, terms, grad)
		if b.failed[i] = err != nil; err != nil {
			p.noteFailure(x, err)
			clear(grad)
		}
		t := 0
		for s, slot := range b.Slots {
			if solved := b.Operator.Terms; t < len(solved) && solved[t].Field == slot.Field {
				value -= grad[s] * (terms[s] - base[s])
				b.Weights[t][i] = grad[s] * scale[s]
				t++
			}
		}
		b.constant[i], b.rhs[i] = value, -value
		if b.column != nil && err == nil {
			b.rhs[i] += b.column.data[i].value
		}
	}
}

// A solution is a series, as multipliers of the rows that it was solved from.
type solution []share

type share struct {
	rows        *taylor.Rows
	multipliers []float64
}

// apply returns rows applied to the series.
func (p *patch) apply(s solution, rows *taylor.Rows) []float64 {
	out := make([]float64, rows.Len())
	for _, part := range s {
		p.gram.Apply(out, part.rows, part.multipliers, rows)
	}
	return out
}

// termRows returns the rows that read each term of an operator off the series at
// scaled points, in the caller's units.
func (p *patch) termRows(op *taylor.Operator, z [][]float64) *taylor.Rows {
	rows := &taylor.Rows{Operator: op, Points: z}
	for _, t := range op.Terms {
		rows.Weights = append(rows.Weights, slices.Repeat([]float64{p.amplitude[t.Field] * p.unit(t.Order)}, len(z[0])))
	}
	return rows
}

// nonlinearTerms evaluates the current solution for every term that the blocks
// are not linear in, as the next jet of their points.
func (p *patch) nonlinearTerms(blocks []*block) {
	for _, b := range blocks {
		b.next = jet{}
	}
	for _, b := range blocks {
		if len(b.next) == len(b.nonlinear.Terms) {
			continue // there are none, or another block at these points has them
		}
		rows, values := p.termRows(b.nonlinear, p.columns(b.at)), table(len(b.nonlinear.Terms), b.Len())
		for _, part := range p.solution {
			p.gram.ApplyTerms(values, part.rows, part.multipliers, rows)
		}
		for k, t := range b.nonlinear.Terms {
			for i := range b.at {
				values[k][i] += p.prior.columns[t.Field].trend.derivative(&b.at[i], t.Order)
			}
			b.next[t] = values[k]
		}
	}
}

// cross returns the inner products of the problem's rows with further ones, and
// those rows' own Gram matrix.
func (p *patch) cross(further ...*taylor.Rows) (gram, cross kernel.Matrix) {
	n := 0
	for _, rows := range further {
		n += rows.Len()
	}
	p.scratch.Resize(len(p.multipliers), n)
	gram, cross = kernel.NewMatrix(n, n), p.scratch
	j := 0
	for _, rows := range further {
		for _, b := range p.active {
			p.gram.Block(cross.View(b.first, j, b.Len(), rows.Len()), &b.Rows, rows)
		}
		j += rows.Len()
	}
	p.assemble(gram, further)
	return gram, cross
}

// assemble sets the upper triangle of the Gram matrix of the rows.
func (p *patch) assemble(gram kernel.Matrix, rows []*taylor.Rows) {
	i := 0
	for k, a := range rows {
		j := i
		for _, b := range rows[k:] {
			p.gram.Block(gram.View(i, j, a.Len(), b.Len()), a, b)
			j += b.Len()
		}
		i += a.Len()
	}
}
