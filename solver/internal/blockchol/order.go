package blockchol

import (
	"cmp"
	"container/heap"
	"slices"
)

// denseShare and denseFloor define a dense group: one coupled to more than this
// share of all groups, and to more than this many. Such a group would end up
// last anyway, and leaving it out of the search keeps the search fast.
const (
	denseShare = 0.5
	denseFloor = 64
)

// graph lists the neighbours of each group, sorted, without the group itself.
type graph [][]int

// newGraph couples every two groups that appear in one clique.
func newGraph(groups int, cliques [][]int) graph {
	g := make(graph, groups)
	for _, clique := range cliques {
		for _, v := range clique {
			g[v] = append(g[v], clique...)
		}
	}
	for v := range g {
		slices.Sort(g[v])
		g[v] = slices.DeleteFunc(slices.Compact(g[v]), func(w int) bool { return w == v })
	}
	return g
}

// minimumDegree returns an elimination order. Each step takes the group whose
// neighbours hold the fewest unknowns and joins those neighbours into a clique.
// A neighbour that is then coupled to nothing outside the clique goes with it,
// since it causes no further fill. Unless stages is nil, only the groups of the
// lowest stage that is left compete.
func minimumDegree(g graph, sizes, stages []int) []int {
	if stages == nil {
		stages = make([]int, len(g))
	}
	isDense := func(v int) bool { return len(g[v]) > max(denseFloor, int(denseShare*float64(len(g)))) }
	var order, dense []int
	left := make(graph, len(g))
	degree := make([]int, len(g))
	queue := &candidates{}
	enqueue := func(v int) {
		degree[v] = 0
		for _, w := range left[v] {
			degree[v] += sizes[w]
		}
		heap.Push(queue, candidate{v, stages[v], degree[v]})
	}
	for v := range g {
		if isDense(v) {
			dense = append(dense, v)
			continue
		}
		left[v] = slices.DeleteFunc(slices.Clone(g[v]), isDense)
		enqueue(v)
	}

	gone := make([]bool, len(g))
	isGone := func(v int) bool { return gone[v] }
	var merged []int
	for queue.Len() > 0 {
		c, _ := heap.Pop(queue).(candidate)
		if gone[c.group] || c.degree != degree[c.group] {
			continue
		}
		clique := left[c.group]
		order, gone[c.group] = append(order, c.group), true
		for _, w := range clique {
			merged = union(merged[:0], left[w], clique)
			merged = slices.DeleteFunc(merged, func(x int) bool { return x == w || x == c.group })
			left[w] = append(left[w][:0], merged...)
		}
		for _, w := range clique {
			if len(left[w]) < len(clique) {
				order, gone[w] = append(order, w), true
			}
		}
		for _, w := range clique {
			if !gone[w] {
				left[w] = slices.DeleteFunc(left[w], isGone)
				enqueue(w)
			}
		}
	}
	return append(order, dense...)
}

// union appends the members of the sorted sets a and b to dst, in order.
func union(dst, a, b []int) []int {
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		dst = append(dst, least)
		if a[0] == least {
			a = a[1:]
		}
		if b[0] == least {
			b = b[1:]
		}
	}
	return append(append(dst, a...), b...)
}

// candidate is a group with its degree when it was queued.
type candidate struct{ group, stage, degree int }

// candidates is a heap with the least stage, then degree, then group, on top.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }

func (c candidates) Less(i, j int) bool {
	return cmp.Or(c[i].stage-c[j].stage, c[i].degree-c[j].degree, c[i].group-c[j].group) < 0
}

func (c *candidates) Push(x any) {
	item, _ := x.(candidate)
	*c = append(*c, item)
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
