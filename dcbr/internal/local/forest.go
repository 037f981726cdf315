package local

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

const (
	// overlap is how far a tile reaches into its neighbours, as a share of its width.
	overlap = 0.02
	// cutAt is where a cell is cut: off its middle, so that a round coordinate, such as
	// the time of a snapshot, seldom needs the tiles on both sides.
	cutAt = 0.5213
	// outreach is how many lengths beyond the samples the trees extend.
	outreach = 2
	// narrowest is the width, in lengths, at which a cell is not split on any ground.
	narrowest = 1.0 / 64
)

// A forest is the lazy trees of one View: one for the time that the samples span,
// and one for each slab of time after it. It is dropped whenever the cache turns
// over, which is what lets evicted tiles be freed.
type forest struct {
	view       *View
	frame      *Frame
	generation int     // of the cache
	last, step float64 // the time of the last sample, and the length of a slab
	first      int     // the first slab that is solved
	past       *grove
	slabs      [MaxSlabs]atomic.Pointer[grove]

	mutex        sync.Mutex
	contradicted []tile.Box
}

// A grove is one lazy tree.
type grove struct {
	*forest
	tree  tile.Tree
	slab  int      // -1 for the past
	reach tile.Box // no query outside it comes here
	state *state   // what a slab starts from, if not from the samples
}

func (v *View) newForest(frame *Frame) *forest {
	f := &forest{view: v, frame: frame, generation: v.cache.age()}
	if v.time >= 0 {
		f.last, f.step = v.samples.Bounds().Hi[v.time], slabLength*frame.Lengths[v.time]
	}
	if f.past = f.newGrove(-1); v.takeover != nil && f.step > 0 {
		f.align(v.takeover)
	}
	return f
}

func (f *forest) newGrove(slab int) *grove {
	v, home := f.view, &f.frame.home
	g := &grove{forest: f, slab: slab, reach: v.domain()}
	if slices.Contains(f.frame.Lengths[:v.axes], 0) {
		return g
	}
	// The root is whole cells of a lattice, so that its cuts stay put as samples come.
	root := v.extent()
	for a := range v.axes {
		margin := outreach * f.frame.Lengths[a] * max(1, 4*f.frame.spacing)
		root.Lo[a] = f.frame.latticeLine(a, math.Floor((max(root.Lo[a]-margin, g.reach.Lo[a])-home.Lo[a])/home.Width(a)))
		root.Hi[a] = f.frame.latticeLine(a, math.Floor((min(root.Hi[a]+margin, g.reach.Hi[a])-home.Lo[a])/home.Width(a))+1)
	}
	if t := v.time; t >= 0 {
		g.reach.Hi[t] = min(g.reach.Hi[t], f.start(slab+1)+handover*f.step)
		if slab >= 0 {
			root.Lo[t], root.Hi[t] = f.start(slab), f.start(slab+1)+handover*f.step
		}
	}
	g.tree = tile.Tree{Root: &tile.Node{Box: root}, Axes: v.axes, Overlap: overlap, Grower: g}
	if slab >= 0 {
		g.state = f.newState(slab)
	}
	return g
}

func (f *Frame) latticeLine(axis int, i float64) float64 {
	return f.home.Lo[axis] + i*f.home.Width(axis)
}

func (g *grove) gather(ctx context.Context, b *tile.Blend) error {
	if g.tree.Root == nil {
		g.view.lone(b)
		return nil
	}
	return g.tree.Gather(ctx, b)
}

// Grow splits a node or solves its tiles.
func (g *grove) Grow(ctx context.Context, n *tile.Node) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	v, home := g.view, &g.frame.home
	for a := range v.axes {
		if cells := math.Round(n.Box.Width(a) / home.Width(a)); cells >= 2 && g.divisible(a) {
			first := math.Round((n.Box.Lo[a] - home.Lo[a]) / home.Width(a))
			n.Split(a, g.frame.latticeLine(a, first+math.Floor(cells/2)))
			return nil
		}
	}
	if g.fence(n) {
		return nil
	}
	if centre := v.samples.Bounds(); n.Box.Contains(new(centre.Centre())[:]) {
		g.tree.Shortcut.CompareAndSwap(nil, n)
	}
	s := g.newSite(n.Box)
	if s == nil {
		return nil
	}
	axis, width := g.widest(s, g.frame.Lengths)
	s.final = width <= narrowest
	split := func(axis int) error {
		n.Split(axis, n.Box.Lo[axis]+cutAt*n.Box.Width(axis))
		return nil
	}
	if !s.final && g.crowded(s, width) {
		return split(axis)
	}
	if a := g.overhang(s); a >= 0 {
		return split(a)
	}
	sides, divided := v.sides(s)
	if divided && width > 0.2 {
		return split(axis)
	}
	n.Tiles = nil
	for _, side := range sides {
		o, err := g.solve(ctx, side)
		for err == nil && (o.rough || o.restart) {
			if side.restart = side.restart || o.restart; o.rough {
				side.effort = v.thorough
			}
			o, err = g.solve(ctx, side)
		}
		if err != nil {
			return err
		}
		if o.axis >= 0 {
			return split(o.axis)
		}
		if o.tile != nil {
			n.Tiles = append(n.Tiles, o.tile)
			g.record(o.tile)
		}
	}
	if v.cache.age() != g.generation {
		v.forest.CompareAndSwap(g.forest, nil)
	}
	return nil
}

// fence cuts a strip off a cell of the lattice that lies just beyond the samples, and
// reports whether it did. Such a cell's tile is wide, costly and rough, and its overlap
// would reach the edge of the sampled region, which the outermost samples fall short of.
func (g *grove) fence(n *tile.Node) bool {
	const strip = 0.1 // of the cell
	known := g.view.samples.Bounds()
	for a := range g.view.axes {
		width, above, below := n.Box.Width(a), n.Box.Lo[a]-known.Hi[a], known.Lo[a]-n.Box.Hi[a]
		if gap := max(above, below); gap <= 0 || gap > strip*width || width < (1-strip/2)*g.frame.home.Width(a) || !g.divisible(a) {
			continue
		}
		if above > 0 {
			n.Split(a, n.Box.Lo[a]+strip*width)
		} else {
			n.Split(a, n.Box.Hi[a]-strip*width)
		}
		return true
	}
	return false
}

// overhang returns an axis on which most of a site lies well beyond the samples that reach
// into it, or -1. That happens when a stream outgrows the frame's lattice, and so much
// extrapolation can keep the tile from converging where it has data.
func (g *grove) overhang(s *site) int {
	const far = 0.25 // lengths
	sampled := s.cell.Intersect(g.view.samples.Bounds())
	for a := range g.view.axes {
		inside := sampled.Width(a)
		if beyond := s.cell.Width(a) - inside; inside > 0 && beyond > max(inside, far*s.lengths[a]) && g.divisible(a) {
			return a
		}
	}
	return -1
}

func (g *grove) record(t *tile.Tile) {
	if g.slab < 0 && t.Note.(*findings).contradicted() {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		g.contradicted = append(g.contradicted, t.Box)
	}
}

// divisible reports whether the tree cuts across an axis: a slab is one tile deep.
func (g *grove) divisible(axis int) bool { return g.slab < 0 || axis != g.view.time }

// widest returns the divisible axis on which a site spans the most lengths.
func (g *grove) widest(s *site, lengths tile.Point) (axis int, width float64) {
	for a := range g.view.axes {
		if w := s.cell.Width(a) / lengths[a]; w > width*1.001 && g.divisible(a) {
			axis, width = a, w
		}
	}
	return axis, width
}

// crowded reports whether a site is too wide, or holds too many samples, for one
// tile. It counts the small cells that hold a sample, so that a cluster or a fixed
// sensor's history counts for little.
func (g *grove) crowded(s *site, width float64) bool {
	const (
		most       = 1 << 16 // samples, however they lie, which bounds the cost of checking them
		manyExact  = 1 << 12 // the same for exact ones that fill it, whose smaller tiles look less far
		widest     = 2.5     // lengths
		noisyWidth = 1       // below which noisy data are better pooled than divided
		smallest   = 0.3     // width, in lengths, below which more tiles gain nothing
	)
	v, box := g.view, s.cell
	if g.slab > 0 {
		return g.state.crowded(box)
	}
	if g.slab == 0 {
		box.Lo[v.time], box.Hi[v.time] = g.last-width*g.frame.Lengths[v.time]/2, g.last
	}
	count, leaf := v.samples.Count(box, most), v.leaf
	if g.frame.ample {
		leaf = v.ampleLeaf
	}
	switch {
	case width > widest || count == most:
		return true
	case count >= manyExact && !g.frame.noisy && v.occupied(box, math.MaxInt) == v.cellCount():
		return true
	case count <= leaf || width < smallest || g.frame.noisy && width < noisyWidth:
		return false
	}
	return v.occupied(box, leaf+1) > leaf || g.frame.noisy && count > v.noisyData/4 && width > 2*noisyWidth
}

func (m *Method) cellCount() int { return int(math.Pow(float64(m.cells), float64(m.axes))) }

// occupied returns how many of the small cells of a box hold a sample, but stops at a limit.
func (v *View) occupied(box tile.Box, limit int) (occupied int) {
	for k, total := 0, v.cellCount(); k < total && occupied < limit; k++ {
		var small tile.Box
		for a, rest := 0, k; a < v.axes; a, rest = a+1, rest/v.cells {
			side := box.Width(a) / float64(v.cells)
			small.Lo[a] = box.Lo[a] + float64(rest%v.cells)*side
			small.Hi[a] = small.Lo[a] + side
		}
		occupied += v.samples.Count(small, 1)
	}
	return occupied
}
