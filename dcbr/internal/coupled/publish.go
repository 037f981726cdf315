package coupled

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// overlap is how far a tile reaches past its faces, as a share of its width.
// Neighbours already agree, and a series that went on across a kink on its face would not.
const overlap = 1e-7

// A Solution is the result of a solve. It never changes once it is returned.
type Solution struct {
	Summary
	Tree   *tile.Tree
	Mask   *Mask      // where the rival does better
	Params []Estimate // in the order of System.Unknowns
	// RanAway says that the Params are no estimates at all.
	RanAway bool
	// SelfContained says that a forecast may start from the last state, without the samples.
	SelfContained bool

	box       tile.Box
	time      int
	tiles     []*tile.Tile
	columns   []column
	floors    floors
	checks    []check
	inflation float64 // of the standard errors
	blindness float64 // see [solve.blindness]
	inherited float64 // the root mean square of the disturbance, in scales of the fields
	sequel    *sequel
	responses []*tile.Tree // see [reach]

	// These let a later solve resume this one. A shot has no cells.
	cells    tile.Point
	samples  int
	ownScore float64
	loose    bool // something is not determined
}

// An Estimate is an unknown coefficient and its standard error.
type Estimate struct{ Value, Std float64 }

// Values returns the values of the unknown coefficients.
func (s *Solution) Values() (values []float64) {
	for _, p := range s.Params {
		values = append(values, p.Value)
	}
	return values
}

// derivative returns a derivative of a field at the point of the box nearest to
// x, or that of the field's offset if no tile is there.
func (s *Solution) derivative(x tile.Point, field int, order taylor.Index) float64 {
	if b := gather(s.Tree, s.box.Nearest(x)); b.Leader() != nil {
		return b.Derivative(field, order)
	}
	if order.Order() > 0 {
		return 0
	}
	return s.columns[field].offset
}

func gather(t *tile.Tree, x tile.Point) *tile.Blend {
	b := new(tile.Blend)
	b.Reset(x[:])
	_ = t.Gather(context.Background(), b) // only a lazy tree can fail
	return b
}

// publish copies the present state into a Solution.
func (s *solve) publish(a *assessment) *Solution {
	checks := s.declustered(a.checks)
	inflation := calibration(checks, s.columns)
	if len(checks) < leastReadings {
		inflation = s.drift()
	}
	out := &Solution{box: s.box, time: s.time, checks: checks, columns: slices.Clone(s.columns), floors: s.floors, inflation: inflation, responses: s.reach.responses}
	for k, value := range s.params {
		std := inflation * a.paramStds[k]
		if response := math.Abs(s.reach.params[k]); response > freeResponse {
			std, out.loose = max(std, response*paramRange*s.paramScales[k]), true
		}
		out.Params = append(out.Params, Estimate{value, std})
	}
	out.RanAway = s.ranAway(out.Params)
	square, volume := 0.0, 0.0
	out.Tree = s.tree(func(p *patch) *tile.Tile {
		series := s.unscaled(p.series)
		for f, c := range s.columns[:s.fields] {
			s.field(series, f)[0] += c.offset
		}
		t := s.bareTile(p, series)
		t.Std, t.StdNodes, t.Note = a.std[p.number], s.stdNodes, p.remember()
		for k, c := range s.columns {
			for i, std := range t.Std[k] {
				t.Std[k][i] = min(math.Hypot(inflation*std, c.unresolved()), math.MaxFloat64)
			}
			if t.Limit = append(t.Limit, math.MaxFloat64); k < s.fields {
				t.Limit[k] = freeStd * c.scale
			}
		}
		out.loose = s.markFree(t, p, out.RanAway) || out.loose
		out.tiles = append(out.tiles, t)
		for f, c := range s.columns[:s.fields] {
			for _, std := range t.Std[f] {
				if std < t.Limit[f] {
					square, volume = square+s.share(p.cell)*std*std/(c.scale*c.scale), volume+s.share(p.cell)
				}
			}
		}
		return t
	})
	out.Summary = Summary{
		Tiles: len(s.patches), Unknowns: len(s.patches)*s.fields*s.basis.Len() + len(s.params),
		Residual: s.typicalResidual(), HeldOut: heldOutError(checks, s.columns), Estimate: math.Sqrt(square / max(volume, math.SmallestNonzeroFloat64)),
	}
	out.typicalMiss, out.blindness = typicalMiss(checks, s.columns), s.blindness(a, checks)
	// Where every value is free, derivatives may not be, and the residual is their error.
	out.Estimate = max(out.Estimate, out.Residual)
	out.cells, out.samples, out.ownScore = s.cells, s.Samples.Len(), out.score()
	s.markFringe(out)
	s.inheritErrors(out, a.response)
	out.Tree.Root.Seal()
	return out
}

// widen multiplies the standard errors by a factor, as far as that raises them and those of the fields stay
// within some share of their scales.
func (s *Solution) widen(factor, most float64) {
	if !(factor > 1) {
		return
	}
	s.Estimate = max(s.Estimate, min(factor*s.Estimate, most))
	for _, t := range s.tiles {
		for i := range t.Std[0] {
			here := 1.0
			for f, c := range s.columns[:t.Count()] { // the fields
				here = max(here, min(factor, most*c.scale/t.Std[f][i]))
			}
			for _, std := range t.Std {
				std[i] *= here
			}
		}
	}
	s.Tree.Root.Seal()
}

// unscaled returns a copy of the series of one patch, in the caller's units but without offsets.
func (s *solve) unscaled(series []float64) []float64 {
	series = slices.Clone(series[:s.fields*s.basis.Len()])
	for f, c := range s.columns[:s.fields] {
		floats.Scale(c.scale, s.field(series, f))
	}
	return series
}

// bareTile returns a tile that holds the series of a patch.
func (s *solve) bareTile(p *patch, series []float64) *tile.Tile {
	t := &tile.Tile{Box: p.cell.box, Polynomials: s.basis.Pack(slices.Collect(slices.Chunk(series, s.basis.Len()))...)}
	if p.walled {
		region, axes, box, nodes, whole := s.region, s.axes, p.cell.box, p.nodes.at, len(p.cell.patches) == 1
		t.Covers = func(x tile.Point) bool { return whole && box.Contains(x[:axes]) || sees(region, x[:axes], nodes) }
	}
	return t
}

// tree returns the mesh as a tree of tiles.
func (s *solve) tree(tileOf func(*patch) *tile.Tile) *tile.Tree {
	tiles := make([]*tile.Tile, len(s.patches))
	for i, p := range s.patches {
		tiles[i] = tileOf(p)
	}
	var build func(n *tile.Node, c *cell)
	build = func(n *tile.Node, c *cell) {
		if c.low != nil {
			n.Split(c.axis, c.low.box.Hi[c.axis])
			build(n.Low, c.low)
			build(n.High, c.high)
			return
		}
		for _, p := range c.patches {
			n.Tiles = append(n.Tiles, tiles[p.number])
		}
		if c.cut {
			n.Tiles = append(n.Tiles, s.borrowed(c, tiles)...)
		}
	}
	t := &tile.Tree{Root: &tile.Node{Box: s.box}, Axes: s.axes, Overlap: overlap}
	build(t.Root, s.root)
	return t
}

// borrowed returns the neighbours' tiles, extended a little into a cut cell. A sliver
// of the domain may have slipped between its nodes. Series extrapolate badly, so
// the shorter extensions come first.
func (s *solve) borrowed(c *cell, tiles []*tile.Tile) (list []*tile.Tile) {
	for _, extension := range []float64{0.02, 0.25} {
		for neighbour := range s.root.leavesMeeting(c.span) {
			for _, p := range neighbour.patches {
				if own := tiles[p.number]; neighbour != c && p.walled {
					t, reach, axes := *own, c.box.Intersect(own.Box.Widen(extension)), s.axes
					t.Covers = func(x tile.Point) bool { return reach.Contains(x[:axes]) && own.Covers(x) }
					list = append(list, &t)
				}
			}
		}
	}
	return list
}
