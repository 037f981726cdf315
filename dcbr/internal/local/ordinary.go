package local

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// Where time is the only axis, a state is a few numbers: each field at each level. A march then
// takes them as exact, and carries their errors beside them as a covariance, which grows, turns
// and fades as the linearised equations say.

// ordinary reports whether time is the only axis.
func (m *Method) ordinary() bool { return m.axes == 1 && m.time == 0 }

// hasten shortens the length of a slab while that eases the strain. The few levels of a state
// cannot show that the fields are about to move faster, but the equations do.
func (p *patch) hasten(ctx context.Context) error {
	const shortest, ratio, easy, relief = 0.03, 0.6, 5, 0.9
	eases := func(now, before check) bool { return now.strain < relief*before.strain }
	for stretch := firstStretch * ratio; stretch > shortest && p.strain > easy; stretch *= ratio {
		if _, err := p.tryStretch(ctx, stretch, eases); err != nil {
			return err
		}
	}
	return nil
}

// smoothErrors returns the covariance of a state whose fields have the given errors, which are
// independent of each other and vary slowly from level to level.
func (p *patch) smoothErrors(std []float64) *mat.Dense {
	const persistence = 0.35 // lengths
	levels := p.view.levels()
	gap := slabLength / 2 / float64(levels-1) / persistence
	c := mat.NewDense(len(std)*levels, len(std)*levels, nil)
	for f, s := range std {
		for i := range levels {
			for j := range levels {
				c.Set(f*levels+i, f*levels+j, s*s*math.Exp(-square(gap*float64(i-j))/2))
			}
		}
	}
	return c
}

// takeCovariance gives a patch the covariance of the state that it resumes from.
func (p *patch) takeCovariance(ctx context.Context) error {
	b := tile.Blend{At: p.from.box.Hi}
	if err := p.from.from(ctx, &b); err != nil {
		return err
	}
	if t := b.Leader(); t != nil {
		if found, ours := t.Note.(*findings); ours {
			p.covariance = found.handed
		}
	}
	if p.covariance == nil { // the state is not from a slab
		std := make([]float64, p.view.fields)
		for f := range std {
			if len(p.prior.columns[f].data) > 0 {
				std[f], _ = p.stateError(f, b.At)
			}
		}
		p.covariance = p.smoothErrors(std)
	}
	return nil
}

// propagate returns the covariance that some rows, one after another, have from the state's.
func (p *patch) propagate(rows ...*taylor.Rows) *mat.Dense {
	_, cross := p.cross(rows...)
	levels := p.view.levels()
	sensitivity, weights := mat.NewDense(cross.Cols, p.view.fields*levels, nil), make([]float64, cross.Rows)
	for i := range cross.Cols {
		for j := range weights {
			weights[j] = cross.Row(j)[i]
		}
		_ = p.dual.Solve(weights) // cross gave the shape
		for _, b := range p.measured {
			for j, x := range b.at {
				level := int(math.Round((x[0] - p.from.box.Lo[0]) / p.from.spacing(0)))
				sensitivity.Set(i, b.Slots[0].Field*levels+level, weights[b.first+j])
			}
		}
	}
	var c mat.Dense
	c.Product(sensitivity, p.covariance, sensitivity.T())
	return &c
}

// handOn notes the covariance of the next slab's state. Own is the error that each field
// gains within the tile.
func (p *patch) handOn(own []float64) {
	if p.handed = p.smoothErrors(own); !p.site.resumes() {
		return
	}
	box := p.from.box
	step := slabLength * p.frame.Lengths[0]
	box.Lo[0], box.Hi[0] = box.Lo[0]+step, box.Hi[0]+step
	z, rows := p.columns(grid(box, []int{p.view.levels()})), []*taylor.Rows{}
	for f := range p.view.fields {
		rows = append(rows, p.termRows(p.view.operator(taylor.Term{Field: f}), z))
	}
	p.handed.Add(p.handed, p.propagate(rows...))
}
