package boxtree

import (
	"cmp"
	"math"
	"slices"
)

// A Point has zeros beyond the axes in use.
type Point = [4]float64

// A Box is closed, and may be infinite.
type Box struct{ Lo, Hi Point }

// Distance returns how far p is from b, which is zero inside.
func (b *Box) Distance(p *Point) float64 {
	sum := 0.0
	for a, x := range p {
		if below, above := b.Lo[a]-x, x-b.Hi[a]; below > 0 {
			sum += below * below
		} else if above > 0 {
			sum += above * above
		}
	}
	return math.Sqrt(sum)
}

// Entry returns the least s, from a given one on, at which from + s·along is in b. It is
// +Inf if there is none.
func (b *Box) Entry(from, along *Point, least float64) float64 {
	exit := math.MaxFloat64
	for a, speed := range along {
		in, out := b.Lo[a]-from[a], b.Hi[a]-from[a]
		if speed != 0 {
			in, out = in/speed, out/speed
			least, exit = max(least, min(in, out)), min(exit, max(in, out))
		} else if in > 0 || out < 0 {
			return math.Inf(1)
		}
	}
	if least > exit {
		return math.Inf(1)
	}
	return least
}

// A Tree is a hierarchy of boxes around some numbered items. It is never modified, and the
// zero Tree is empty.
type Tree struct{ root *node }

type node struct {
	Box
	children *[2]node
	items    []int // of a leaf
}

// New returns the Tree of some boxes, with up to so many in a leaf.
func New(boxes []Box, leaf int) Tree {
	if len(boxes) == 0 {
		return Tree{}
	}
	items := make([]int, len(boxes))
	for i := range items {
		items[i] = i
	}
	return Tree{new(build(boxes, items, leaf))}
}

// build halves the items across the axis on which their hull is widest, but finite.
func build(boxes []Box, items []int, leaf int) node {
	n, axis, widest := node{Box: boxes[items[0]]}, 0, 0.0
	for a := range n.Lo {
		for _, i := range items {
			n.Lo[a], n.Hi[a] = min(n.Lo[a], boxes[i].Lo[a]), max(n.Hi[a], boxes[i].Hi[a])
		}
		if width := n.Hi[a] - n.Lo[a]; width > widest && !math.IsInf(width, 1) {
			axis, widest = a, width
		}
	}
	if len(items) <= leaf {
		n.items = items
		return n
	}
	middle := func(i int) float64 { return boxes[i].Lo[axis] + boxes[i].Hi[axis] }
	slices.SortStableFunc(items, func(i, j int) int { return cmp.Compare(middle(i), middle(j)) })
	half := len(items) / 2
	n.children = &[2]node{build(boxes, items[:half], leaf), build(boxes, items[half:], leaf)}
	return n
}

// Search visits the items of each leaf whose gap is within reach, the nearer branch first. A
// box's gap must not exceed that of any box in it. Visit returns the reach from then on, which
// it may shorten, and Search returns the last.
func (t Tree) Search(gap func(*Box) float64, reach float64, visit func(item int, reach float64) float64) float64 {
	if t.root == nil || gap(&t.root.Box) > reach {
		return reach
	}
	return t.root.search(gap, reach, visit)
}

func (n *node) search(gap func(*Box) float64, reach float64, visit func(int, float64) float64) float64 {
	if n.children == nil {
		for _, item := range n.items {
			reach = visit(item, reach)
		}
		return reach
	}
	near, far := &n.children[0], &n.children[1]
	toNear, toFar := gap(&near.Box), gap(&far.Box)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if toNear <= reach {
		reach = near.search(gap, reach, visit)
	}
	if toFar <= reach {
		reach = far.search(gap, reach, visit)
	}
	return reach
}
