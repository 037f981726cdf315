package trial

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/boxtree"
)

// A survey finds the pieces that are near a point. It rules out most before any foot is sought.
type survey struct {
	*Function
	x         tile.Point
	depths    tile.Point // of the deepest layer along each axis
	depth     float64    // the same in any direction in space
	clearance float64    // at most the distance from x to the walls, or NaN until it is needed
}

// begin prepares to find the pieces that are within stretch layers of b.At.
func (s *survey) begin(f *Function, b *tile.Blend, stretch float64) {
	s.Function, s.x, s.clearance = f, b.At, math.NaN()
	for _, part := range b.Parts() {
		for a := range f.axes {
			s.depths[a] = max(s.depths[a], stretch*layerDepth*part.Tile.Box.Width(a))
		}
	}
	s.depth = f.inSpace(&s.depths)
}

// layer returns the pieces of a field that are near, or nil if there are none.
func (s *survey) layer(field int) (l *layer) {
	list := &s.fields[field]
	list.tree.Search(s.gap, 0, func(i int, _ float64) float64 {
		c := contact{piece: &list.pieces[i]}
		if distance, near := s.reach(&c); near {
			if l == nil {
				l = newLayer(s.Function, field)
			}
			if l.near = append(l.near, c); distance <= c.slack {
				l.under = append(l.under, contact{c.piece, s.x})
			}
		}
		return 0
	})
	return l
}

// gap is positive if no layer reaches from a box to the point.
func (s *survey) gap(b *boxtree.Box) float64 {
	for a, x := range s.x[:s.axes] {
		if x < b.Lo[a]-s.depths[a] || x > b.Hi[a]+s.depths[a] {
			return 1
		}
	}
	return 0
}

// reach sets the foot of a contact and returns its distance, if it is near. A piece does
// not count where a wall hides it, or a hole has cut it away.
func (s *survey) reach(c *contact) (distance float64, near bool) {
	const tie = 1 + 1e-6 // a piece that is this nearly the nearest wall is in plain view
	x, deepest := s.x[:s.axes], s.depth+c.slack
	if s.gap(&c.bounds) > 0 || !c.flat && s.clear() > deepest {
		return 0, false
	}
	if distance = c.Nearest(x, c.foot[:]); !c.flat && distance > deepest {
		return 0, false
	}
	return distance, c.plain || distance <= max(tie*s.clear(), c.slack) || s.region.Visible(x, c.foot[:s.axes])
}

func (s *survey) clear() float64 {
	if math.IsNaN(s.clearance) {
		s.clearance = -s.region.Distance(s.x[:s.axes])
	}
	return s.clearance
}
