package pde

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// One method places points on every kind of facet. Shrink the box around what
// it holds of the facet; cast lines through a Gauss grid along each axis; and
// keep the crossings at which the facet faces that axis most squarely.
const (
	// cellsPerDirection ends the shrinking once the box is known to a few percent.
	cellsPerDirection = 64
	// maxHalvings ends it at a point, where the number of cells never grows.
	maxHalvings = 30 * MaxAxes
	// maxLines bounds the grid, which is made finer while few crossings count.
	maxLines = 4096
)

func (r *Region) isInstant(f part) bool {
	flat, ok := f.facet.(face)
	return ok && flat.axis == r.time
}

// overlap narrows box to within, along one axis. It reports false if they miss
// each other, or if they only touch though both have width.
func (r *Region) overlap(box *extent, within extent, a int) bool {
	lo, hi := max(box.lo[a], within.lo[a]), min(box.hi[a], within.hi[a])
	if box.lo[a] < box.hi[a] && within.lo[a] < within.hi[a] {
		box.lo[a], box.hi[a] = lo, hi
		return lo < hi
	}
	box.lo[a] = min(lo, within.hi[a])
	box.hi[a] = box.lo[a]
	return lo <= hi+r.slack[a]
}

// points returns about n points a direction on the part of f that is in the box
// and bounds the region. Their time is zero, unless f is an instant.
func (r *Region) points(f part, box extent, n int) []vector {
	axes := r.space
	if r.isInstant(f) {
		axes = append(slices.Clip(axes), r.time)
	}
	var own extent
	for _, a := range axes {
		if !r.overlap(&box, r.box, a) || !r.overlap(&box, f.bounds(), a) {
			return nil
		}
		own.lo[a], own.hi[a] = box.lo[a], box.hi[a]
	}
	if r.IsBox() {
		return own.gaussGrid(axes, n)
	}
	own, found := r.shrink(f, own, cellsPerDirection*(len(axes)-1))
	if !found {
		return nil
	}
	directions := float64(len(axes) - 1)
	for m := n; ; m += (m + 1) / 2 {
		points := r.cast(f, own, axes, m)
		if directions == 0 || 2*float64(len(points)) > math.Pow(float64(n), directions) || m >= maxNodes || math.Pow(float64(m), directions) >= maxLines {
			return points
		}
	}
}

// shrink halves the box again and again, drops each cell that is too far from
// the facet or from the region to meet both, and returns the hull of the rest.
func (r *Region) shrink(f facet, box extent, maxCells int) (hull extent, found bool) {
	far := func(cell extent) bool {
		near := cell.radius() + r.tol
		return f.gap(cell) > r.tol || r.body.distance(r.timeless(cell.centre()), 2*near) > near
	}
	cells := slices.DeleteFunc([]extent{box}, far)
	for halvings := 0; len(cells) > 0 && len(cells) < maxCells && halvings < maxHalvings && cells[0].size() > r.tol; halvings++ {
		a := cells[0].widths().dominant()
		for i, upper := range cells {
			upper.lo[a] += upper.widths()[a] / 2
			cells[i].hi[a] = upper.lo[a]
			cells = append(cells, upper)
		}
		cells = slices.DeleteFunc(cells, far)
	}
	hull = nowhere()
	for _, cell := range cells {
		hull = hull.hull(cell)
	}
	return hull, len(cells) > 0
}

func (r *Region) cast(f part, box extent, axes []int, n int) []vector {
	var points []vector
	for i, a := range axes {
		margin := max(r.tol, r.slack[a])
		length := box.hi[a] - box.lo[a] + 2*margin
		for _, from := range box.gaussGrid(slices.Delete(slices.Clone(axes), i, i+1), n) {
			from[a] = box.lo[a] - margin
			// Skipping a margin ahead counts a shared vertex only once.
			for s := f.crossing(from, unit(a), 0, length); s <= length; s = f.crossing(from, unit(a), s+margin, length) {
				if p := f.nearest(from.plus(s, unit(a))); f.normal(p).dominant() == a && r.bounded(f, p) {
					points = append(points, p)
				}
			}
		}
	}
	return points
}

// bounded reports whether the region lies just behind f, at a point of f, and
// not just in front.
func (r *Region) bounded(f part, p vector) bool {
	if r.isInstant(f) {
		return r.holds(r.timeless(p))
	}
	out := f.normalAt(p)
	return r.body.distance(p.plus(-r.tol, out), r.tol) < 0 && r.body.distance(p.plus(r.tol, out), r.tol) > 0
}

// gaussGrid returns the product of n Gauss points along each listed axis, or of
// one where e has no width. The other coordinates are zero.
func (e extent) gaussGrid(axes []int, n int) []vector {
	grid := []vector{{}}
	for _, a := range axes {
		nodes := []float64{e.lo[a]}
		if e.hi[a] > e.lo[a] {
			nodes = make([]float64, n)
			quad.Legendre{}.FixedLocations(nodes, make([]float64, n), e.lo[a], e.hi[a])
			slices.Sort(nodes)
		}
		wider := make([]vector, 0, len(grid)*len(nodes))
		for _, p := range grid {
			for _, p[a] = range nodes {
				wider = append(wider, p)
			}
		}
		grid = wider
	}
	return grid
}
