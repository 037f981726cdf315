package tile

import (
	"github.com/dcbr-go/dcbr/taylor"
)

// A Part is one tile's share of a Blend.
type Part struct {
	Tile   *Tile
	Weight float64
}

// A Blend is the tiles that have a say at one point. Values and derivatives are
// each the weighted mean of the tiles' own, so all of them are continuous, and
// the small differences between tiles are never differentiated.
type Blend struct {
	At Point
	// Scouting leaves out the tiles that another goroutine is busy making. Such a blend
	// is no answer: it serves to get the other tiles made in the meantime.
	Scouting bool
	Span     *Span

	count  int
	inline [4]Part // enough for most points, without an allocation
	spill  []Part
	total  float64
}

// Reset empties b for a new point, keeping its storage.
func (b *Blend) Reset(x []float64) {
	// Entry by entry: a copy of a Point that was just written would wait for its parts.
	for a := range b.At {
		if a < len(x) {
			b.At[a] = x[a]
		} else {
			b.At[a] = 0
		}
	}
	b.count, b.total = 0, 0
}

// Blank returns an empty blend for the same question as b.
func (b *Blend) Blank() Blend { return Blend{At: b.At, Scouting: b.Scouting, Span: b.Span} }

// Add gives a tile a say. Weights need not sum to one.
func (b *Blend) Add(t *Tile, weight float64) {
	switch {
	case b.count < len(b.inline):
		b.inline[b.count] = Part{t, weight}
	case b.count == len(b.inline):
		b.spill = append(append(b.spill[:0], b.inline[:]...), Part{t, weight})
	default:
		b.spill = append(b.spill, Part{t, weight})
	}
	b.count++
	b.total += weight
}

// Mix gives the tiles of other, together, a share of the say, and leaves the rest
// to those that b has. If either blend is empty, the other has it all.
func (b *Blend) Mix(other *Blend, share float64) {
	parts := b.Parts()
	for i := range parts {
		parts[i].Weight *= (1 - share) / b.total
	}
	b.total = float64(min(b.count, 1)) * (1 - share)
	for _, p := range other.Parts() {
		b.Add(p.Tile, share*p.Weight/other.total)
	}
}

// Parts returns the tiles and their weights, which are not normalised.
func (b *Blend) Parts() []Part {
	if b.count <= len(b.inline) {
		return b.inline[:b.count]
	}
	return b.spill
}

// Leader returns the tile with the most say, or nil if there is none.
func (b *Blend) Leader() *Tile {
	var leader Part
	for _, p := range b.Parts() {
		if p.Weight > leader.Weight {
			leader = p
		}
	}
	return leader.Tile
}

// Determined reports whether b has tiles, and [Blend.Evaluate] would find every field determined.
func (b *Blend) Determined() bool {
	t := b.Leader()
	if t == nil {
		return false
	}
	var z Point
	var cell cell
	t.local(&b.At, &z)
	cell.locate(z[:t.Basis.Axes], t.StdNodes)
	for f := range t.Count() {
		if errorOf(cell.interpolate(t.roots[f*cell.nodes:]), t.limit(f, true)) == infinity {
			return false
		}
	}
	return true
}

// Evaluate sets the fields' values and every column's standard error, which is
// infinite where the column is not determined. b must not be empty.
func (b *Blend) Evaluate(values, std []float64) {
	clear(values)
	clear(std)
	if b.count == 1 {
		b.inline[0].Tile.accumulate(&b.At, 1, values, std, true)
		return
	}
	leader := b.Leader()
	for _, p := range b.Parts() {
		p.Tile.accumulate(&b.At, p.Weight/b.total, values, std, p.Tile == leader)
	}
}

// Derivative returns a derivative of a field.
func (b *Blend) Derivative(field int, order taylor.Index) float64 {
	sum := 0.0
	for _, p := range b.Parts() {
		sum += p.Weight * p.Tile.Derivative(&b.At, field, order)
	}
	return sum / b.total
}
