package coupled

import (
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// A face joins two patches across an axis.
//
// Its rows ask each side's traces to equal unknowns of the face's own. That is
// the same as asking the traces to equal each other, but it leaves patches
// coupled only through faces, which have far fewer unknowns: the factorisation
// then costs about a tenth.
type face struct {
	axis  int
	stage int // of its elimination
	sides [2]side
	jumps [][]float64 // low side less high side, for each field
}

// A side is how one patch meets a face.
type side struct {
	patch  *patch
	traces []*trace  // one for each order of normal derivative
	units  []float64 // that bring the two sides' traces to the same coordinates
}

// A trace takes a series to a normal derivative on a face.
type trace struct {
	kernel.Matrix
	nonzeros [][]int // of each row, if they are few
}

// traceKey identifies a trace. Meshes repeat a handful of them.
type traceKey struct {
	part  taylor.Part
	order int
}

// continuity returns how many normal derivatives of a field, its value included,
// are continuous across an axis.
func (s *solve) continuity(field, axis int) int { return max(int(s.orders[field][axis]), 1) }

// findFaces lists the faces of the mesh.
func (s *solve) findFaces() {
	s.faces = s.faces[:0]
	for low := range s.root.leaves() {
		for a := range s.axes {
			plane := low.span
			plane.Lo[a] = plane.Hi[a]
			if plane.Lo[a] == s.cells[a] && s.periodic(a) {
				plane.Lo[a], plane.Hi[a] = 0, 0
			}
			for high := range s.root.leavesMeeting(plane) {
				if shared := plane.Intersect(high.span); high.span.Lo[a] == plane.Lo[a] && s.isFace(shared, a) {
					s.join(low, high, a, shared)
				}
			}
		}
	}
}

// isFace reports whether a box has extent along every axis but one.
func (s *solve) isFace(span tile.Box, axis int) bool {
	for a := range s.axes {
		if a != axis && span.Width(a) == 0 {
			return false
		}
	}
	return true
}

// join adds the faces between the patches of two neighbouring cells.
func (s *solve) join(low, high *cell, axis int, shared tile.Box) {
	parts := [2]taylor.Part{low.part(shared), high.part(shared)}
	parts[0][axis], parts[1][axis] = [2]float64{1, 1}, [2]float64{-1, -1}
	if !low.cut && !high.cut {
		if s.separated(low.patches[0], high.patches[0], axis, parts[0]) {
			return
		}
		s.addFace(axis, [2]*patch{low.patches[0], high.patches[0]}, func(side, order int) *trace {
			return s.wholeTrace(parts[side], axis, order)
		})
		return
	}
	for _, p := range low.patches {
		for _, q := range high.patches {
			s.joinCut(axis, [2]*patch{p, q}, parts)
		}
	}
}

// separated reports whether a wall too thin to cut either cell lies on their face.
func (s *solve) separated(p, q *patch, axis int, part taylor.Part) bool {
	if !p.walled || !q.walled {
		return false
	}
	x := p.cell.box.At(pointOn(part, insertAxis(tile.Point{}, axis, 0)))
	return !s.region.Contains(x[:s.axes])
}

// pointOn maps z in [-1, 1] on each axis to a point of a part.
func pointOn(part taylor.Part, z tile.Point) tile.Point {
	for a, ends := range part {
		z[a] = ends[0] + (z[a]+1)/2*(ends[1]-ends[0])
	}
	return z
}

// joinCut ties two patches at those nodes of their face that are in both.
func (s *solve) joinCut(axis int, patches [2]*patch, parts [2]taylor.Part) {
	nodes := [2]taylor.Collocation{{Basis: s.basis}, {Basis: s.basis}}
	var weights []float64
	for i, z := range s.onFace.Z {
		z = insertAxis(z, axis, 0)
		inside := true
		for k, p := range patches {
			x := p.cell.box.At(pointOn(parts[k], z))
			inside = inside && s.region.Contains(x[:s.axes]) && s.patchAt(p.cell, x) == p
		}
		if inside {
			weights = append(weights, s.onFace.weights[i])
			for k := range nodes {
				nodes[k].Z = append(nodes[k].Z, pointOn(parts[k], z))
			}
		}
	}
	if len(weights) == 0 {
		return
	}
	s.addFace(axis, patches, func(side, order int) *trace {
		var normal taylor.Index
		normal[axis] = uint8(order)
		table := nodes[side].Table(normal)
		for i, w := range weights {
			for j := range table.Row(i) {
				table.Row(i)[j] *= w
			}
		}
		return &trace{Matrix: table}
	})
}

func (s *solve) wholeTrace(part taylor.Part, axis, order int) *trace {
	key := traceKey{part, order}
	if t := s.traces[key]; t != nil {
		return t
	}
	t := &trace{Matrix: s.basis.Trace(part, axis, order)}
	count := 0
	for r := range t.Rows {
		var columns []int
		for c, v := range t.Row(r) {
			if v != 0 {
				columns = append(columns, c)
			}
		}
		t.nonzeros, count = append(t.nonzeros, columns), count+len(columns)
	}
	// Where the face is the cell's whole side, each column has one entry.
	if count > t.Cols {
		t.nonzeros = nil
	}
	s.traces[key] = t
	return t
}

// lastStage is the stage of elimination that comes after every face.
const lastStage = 1 << 16

// stageOf orders the faces by nested dissection: after all patches, a face goes
// the later, the nearer to the root the cut is that parts its two cells.
func (s *solve) stageOf(a, b *cell) int {
	stage := lastStage - 1
	for c := s.root; c.low != nil; stage-- {
		cut := c.low.span.Hi[c.axis]
		low := a.span.Lo[c.axis] < cut
		if low != (b.span.Lo[c.axis] < cut) {
			break
		}
		if low {
			c = c.low
		} else {
			c = c.high
		}
	}
	return stage
}

func (s *solve) addFace(axis int, patches [2]*patch, traceOf func(side, order int) *trace) {
	f := &face{axis: axis, stage: s.stageOf(patches[0].cell, patches[1].cell), jumps: make([][]float64, s.fields)}
	orders := 0
	for field := range s.fields {
		orders = max(orders, s.continuity(field, axis))
	}
	for k, p := range patches {
		f.sides[k] = side{patch: p, units: make([]float64, orders)}
		for order := range orders {
			f.sides[k].traces = append(f.sides[k].traces, traceOf(k, order))
		}
	}
	for field := range f.jumps {
		rows := 0
		for _, t := range f.sides[0].traces[:s.continuity(field, axis)] {
			rows += t.Rows
		}
		f.jumps[field] = make([]float64, rows)
	}
	s.faces = append(s.faces, f)
}
