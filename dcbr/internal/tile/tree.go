package tile

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Node is a cell of a Tree: a branch with two children, a leaf, or, in a lazy
// tree, not yet either.
type Node struct {
	grown     atomic.Bool
	Axis      int
	Low, High *Node    // nil in a leaf
	children  *[2]Node // the same two, for choosing one without a branch
	cut       float64
	widest    float64 // of the children's widths along Axis
	sole      *Tile   // the first of Tiles, if it covers everything

	// Tiles serve a leaf: the first that covers a point has its say there. There
	// is one for each side of a wall, and none where nothing is known.
	Tiles []*Tile
	Box   Box

	growing sync.Mutex
	slow    atomic.Bool // a scout has waited for it in vain
}

// Split makes n a branch, cut across an axis.
func (n *Node) Split(axis int, at float64) {
	low, high := n.Box.Cut(axis, at)
	children := &[2]Node{{Box: low}, {Box: high}}
	n.Axis, n.cut, n.widest = axis, at, max(low.Width(axis), high.Width(axis))
	n.Low, n.High, n.children, n.Tiles = &children[0], &children[1], children, nil
}

// Seal seals every tile at or below n.
func (n *Node) Seal() {
	for _, t := range n.Tiles {
		t.Seal()
	}
	n.settle()
	if n.Low != nil {
		n.Low.Seal()
		n.High.Seal()
	}
}

// settle marks a node as complete.
func (n *Node) settle() {
	if len(n.Tiles) > 0 && n.Tiles[0].Covers == nil {
		n.sole = n.Tiles[0]
	}
	n.grown.Store(true)
}

// A Grower builds a lazy tree.
type Grower interface {
	// Grow either splits n or gives it its tiles. After an error it is asked again.
	Grow(ctx context.Context, n *Node) error
}

// A Tree is a k-d tree of tiles. It is safe for concurrent use.
type Tree struct {
	Root *Node
	Axes int

	// Overlap is how far each leaf reaches past its faces, as a fraction of its
	// width. It must be positive. A leaf's weight falls smoothly from 1 to 0
	// between that far inside a face and that far outside.
	Overlap float64

	// Grower, unless nil, is asked about each node when a point first reaches it.
	Grower Grower

	// Shortcut, unless nil, holds most points and is no narrower than any leaf
	// outside it, so a search for a point well inside may start there.
	Shortcut atomic.Pointer[Node]
}

// Gather adds to b the tiles that reach b.At.
func (t *Tree) Gather(ctx context.Context, b *Blend) (err error) {
	start := t.Shortcut.Load()
	if start == nil {
		start = t.Root
	}
	if !t.owns(start, &b.At) {
		start = t.Root
		err = t.gather(ctx, start, b)
	} else if n, sole := t.descend(start, &b.At); sole != nil {
		b.Add(sole, 1)
	} else {
		err = t.gather(ctx, n, b)
	}
	if s := b.Span; s != nil && s.Until > b.At[s.Axis] {
		if start != t.Root {
			s.End(s.Axis, start.Box.Hi[s.Axis]-t.Overlap*start.Box.Width(s.Axis))
		}
		t.shorten(s, start, &b.At)
	}
	return err
}

// owns reports whether x is so far inside a node that its weight is 1.
func (t *Tree) owns(n *Node, x *Point) bool {
	for a, v := range x[:t.Axes] {
		if reach := t.Overlap * n.Box.Width(a); v-n.Box.Lo[a] < reach || n.Box.Hi[a]-v < reach {
			return false
		}
	}
	return true
}

// descend follows x down from a node that owns it, for as long as a child does. Most points
// get to a leaf, and then it also returns the tile that has all the say, if it knows one.
func (t *Tree) descend(n *Node, x *Point) (last *Node, sole *Tile) {
	for n.grown.Load() {
		if n.children == nil {
			return n, n.sole
		}
		short := n.cut - x[n.Axis]
		if reach := t.Overlap * n.widest; short*short <= reach*reach {
			break
		}
		n = &n.children[math.Float64bits(short)>>63]
	}
	return n, nil
}

func (t *Tree) gather(ctx context.Context, n *Node, b *Blend) error {
	for {
		if t.Grower != nil && !n.grown.Load() {
			if t.weight(n, &b.At) == 0 || !n.lock(b.Scouting) {
				return nil
			}
			if err := t.grow(ctx, n); err != nil {
				return err
			}
		}
		if n.Low == nil {
			break
		}
		short := n.cut - b.At[n.Axis]
		side := math.Float64bits(short) >> 63
		near, far := &n.children[side], &n.children[1-side]
		if math.Abs(short) < t.Overlap*n.widest && t.weight(far, &b.At) > 0 {
			if err := t.gather(ctx, far, b); err != nil {
				return err
			}
		}
		n = near
	}
	if w := t.weight(n, &b.At); w > 0 {
		for _, tile := range n.Tiles {
			if tile.Covers != nil {
				b.Span.Close()
			}
			if tile.Covers == nil || tile.Covers(b.At) {
				b.Add(tile, w)
				break
			}
		}
	}
	return nil
}

// lock waits for the right to grow n. A scout waits only as long as a split takes, and
// reports whether it got it.
func (n *Node) lock(scouting bool) bool {
	const patience = 200 * time.Microsecond
	if !scouting {
		n.growing.Lock()
		return true
	}
	for start := time.Now(); !n.growing.TryLock(); runtime.Gosched() {
		if n.slow.Load() || time.Since(start) > patience {
			n.slow.Store(true)
			return false
		}
	}
	return true
}

// grow takes a node that is locked.
func (t *Tree) grow(ctx context.Context, n *Node) error {
	defer n.growing.Unlock()
	if n.grown.Load() {
		return nil
	}
	err := t.Grower.Grow(ctx, n)
	if err == nil {
		n.settle()
	}
	return err
}

// weight is a product of smooth steps, one across each face of the node.
func (t *Tree) weight(n *Node, x *Point) float64 {
	w := 1.0
	for a := range t.Axes {
		reach, above, below := t.Overlap*n.Box.Width(a), x[a]-n.Box.Lo[a], n.Box.Hi[a]-x[a]
		if above < reach || below < reach {
			depth := min(above, below)
			if depth <= -reach {
				return 0
			}
			s := (depth + reach) / (2 * reach)
			w *= s * s * s * (10 + s*(6*s-15))
		}
	}
	return w
}
