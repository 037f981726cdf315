package local

import (
	"context"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// Inspect looks all over the samples for sensors that are faulty or frozen at some time, at a small part of
// the cost of solving the tiles. It returns the boxes of their histories, for each column.
func (v *View) Inspect(ctx context.Context) ([][]tile.Box, error) {
	f := v.Frame()
	if f == nil || !v.hasFixedSensors(f) {
		return nil, nil
	}
	g := v.newForest(f).past
	sites := g.cover(nil, v.samples.Bounds())
	banned := make([][]blacklist, len(sites))
	v.cores.Each(len(sites), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		w := v.workers.Get().(*worker)
		defer v.workers.Put(w)
		p, q := f.newPrior(v, sites[i].origin, 0), g.request(sites[i])
		q.wary, banned[i] = true, p.banned
		w.study(v, f, p, q, w.gatherAll(v, f, q, p.banned), 1, nil)
	})
	found := f.clone()
	for _, lists := range banned {
		found.noteFaulty(lists)
	}
	return found.faulty, ctx.Err()
}

// hasFixedSensors reports whether any of a few samples has others at its place.
func (v *View) hasFixedSensors(f *Frame) bool {
	const tries = 32
	lengths, bounds := f.Lengths[:v.axes], v.samples.Bounds()
	for i := 0; i < tries && v.admitsSensors() && !slices.Contains(lengths, 0); i++ {
		x := bounds.At(spreadPoint(i, v.axes))
		if v.isOftenRead(v.samples.Nearest(nil, x[:v.axes], lengths, 1, nil)[0].At) {
			return true
		}
	}
	return false
}

// isOftenRead reports whether there are several samples at the place of x.
func (v *View) isOftenRead(x []float64) bool {
	const often = 4
	return v.samples.Count(v.history(tile.PointOf(x), -inf, inf), often) == often
}

// cover appends sites of about the size of tiles, which hold all the samples in a box.
func (g *grove) cover(sites []*site, box tile.Box) []*site {
	s := g.newSite(box)
	if s == nil || g.view.samples.Count(box, 1) == 0 {
		return sites
	}
	if axis, width := g.widest(s, g.frame.Lengths); width > 1 && g.crowded(s, width) {
		low, high := box.Cut(axis, box.Lo[axis]+cutAt*box.Width(axis))
		return g.cover(g.cover(sites, low), high)
	}
	sides, _ := g.view.sides(s)
	return append(sites, sides...)
}
