package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// lone answers when the samples give no length for some axis, and so determine
// nothing but themselves: it blends in their mean at b.At, if any are there.
func (v *View) lone(b *tile.Blend) {
	t := &tile.Tile{StdNodes: 2, Note: &findings{wild: make([]blacklist, v.columns)}}
	for a := range v.axes {
		t.Box.Lo[a], t.Box.Hi[a] = b.At[a]-1-math.Abs(b.At[a]), b.At[a]+1+math.Abs(b.At[a])
	}
	var series [][]float64
	for c := range v.columns {
		var g group
		for r := range v.samples.In(tile.Box{Lo: b.At, Hi: b.At}) {
			if !math.IsNaN(r.Values[c]) {
				g.members = append(g.members, member{reading: reading{b.At, r.Values[c]}, stated: v.statedVariance(&r, c)})
			}
		}
		var d datum
		limit := 0.0
		if g.members != nil {
			d, limit = (&request{axes: v.axes, scale: ColumnScale{Spread: 1}}).summarise(g), inf
		}
		t.Limit, t.Std = append(t.Limit, limit), append(t.Std, slices.Repeat([]float64{math.Sqrt(d.stated)}, 1<<v.axes))
		if c < v.fields {
			series = append(series, []float64{d.value})
		}
	}
	t.Polynomials = taylor.NewBasis(v.axes, 0).Pack(series...)
	t.Seal()
	b.Add(t, 1)
	b.Span.Close()
}
