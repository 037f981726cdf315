package tile

import "math"

// A Span is how far a point may move up one axis while its [Blend] keeps the same tiles
// and weights. Whatever has a hand in the blend must shorten the span to where its own
// decision holds. The nil Span asks nothing.
type Span struct {
	Axis  int
	Until float64 // the first coordinate that is not in the span
}

// End shortens s for a decision that changes at a coordinate of some axis.
func (s *Span) End(axis int, at float64) {
	if s != nil && s.Axis == axis {
		s.Until = min(s.Until, at)
	}
}

// Close empties s, for a decision that was about the point alone.
func (s *Span) Close() {
	if s != nil {
		s.Until = math.Inf(-1)
	}
}

// shorten ends a span from x where the weight of a leaf at or below n starts to change.
func (t *Tree) shorten(s *Span, n *Node, x *Point) {
	for a := range t.Axes {
		reach, farthest := t.Overlap*n.Box.Width(a), x[a]
		if a == s.Axis {
			farthest = s.Until
		}
		if farthest-n.Box.Lo[a] <= -reach || n.Box.Hi[a]-x[a] <= -reach {
			return
		}
	}
	if (t.Grower == nil || n.grown.Load()) && n.Low != nil {
		t.shorten(s, n.Low, x)
		t.shorten(s, n.High, x)
		return
	}
	lo, hi, reach := n.Box.Lo[s.Axis], n.Box.Hi[s.Axis], t.Overlap*n.Box.Width(s.Axis)
	if x[s.Axis] < lo+reach {
		s.End(s.Axis, lo-reach)
	} else {
		s.End(s.Axis, hi-reach)
	}
}
