package local

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// restrict holds the fields within their bounds over the tile, by inequality rows
// at points near where the solution strays.
func (p *patch) restrict(ctx context.Context) error {
	var rows []*taylor.Rows
	var limits []float64
	var at []tile.Point
	for f, bound := range p.view.bounds {
		if math.IsInf(bound.Lo, -1) && math.IsInf(bound.Hi, 1) {
			continue
		}
		for i := 0; len(at) < p.site.between; i++ {
			at = append(at, p.site.box.At(spreadPoint(i, p.axes)))
		}
		term, trend := taylor.Term{Field: f}, &p.prior.columns[f].trend
		values := p.apply(p.solution, p.termRows(p.view.operator(term), p.columns(at)))
		// Each side is written as sign·u ≤ sign·bound.
		for side, edge := range []float64{bound.Lo, bound.Hi} {
			sign := float64(2*side - 1)
			room, excess := make([]float64, len(at)), make([]float64, len(at))
			for i := range at {
				room[i] = sign * (edge - trend.derivative(&at[i], taylor.Index{}))
				excess[i] = sign*values[i] - room[i]
			}
			// A stray within the rows' own accuracy is left to the final clamp.
			worst := slices.Max(excess)
			if worst <= 10*math.Sqrt(nugget)*p.amplitude[f] {
				continue
			}
			var near []tile.Point
			for i := range at {
				if excess[i] > -2*worst {
					near, limits = append(near, at[i]), append(limits, room[i]/p.amplitude[f])
				}
			}
			r := p.termRows(p.view.operator(term), p.columns(near))
			r.Weights[0] = slices.Repeat([]float64{sign}, len(near))
			rows = append(rows, r)
		}
	}
	if rows == nil {
		return nil
	}
	gram, cross := p.cross(rows...)
	multipliers := make([]float64, len(p.multipliers))
	err := p.dual.Restrict(ctx, gram, cross, limits, multipliers)
	if errors.Is(err, solver.ErrInfeasible) || errors.Is(err, solver.ErrNotConverged) {
		return nil // the data insist, and the clamp has the last word
	}
	copy(p.multipliers, multipliers)
	for _, r := range rows {
		p.solution, limits = append(p.solution, share{r, limits}), limits[r.Len():]
	}
	return err
}
