package local

import (
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A site is where one tile stands. Its metric is the frame's, about its middle.
type site struct {
	metric
	effort
	cell  tile.Box // the node's box, as far as queries reach
	box   tile.Box // the same, with the overlap
	core  float64  // the distance to its corners
	slab  int
	until float64 // the last time at which its equations are to hold
	final bool    // it may not be split
	// restart makes a forecast tile a plain initial-value problem, with no look back.
	restart bool

	side int                    // which side of a wall it is for
	sees func(x []float64) bool // nil if no wall is near
	only func(x tile.Point) bool
}

// newSite returns nil if no query can reach the box.
func (g *grove) newSite(box tile.Box) *site {
	s := &site{effort: g.view.usual, cell: box.Intersect(g.reach), box: box.Widen(overlap).Intersect(g.reach), slab: g.slab}
	if g.frame.sparse && g.view.axes == 2 { // on more axes it would cost too much
		s.effort = g.view.thorough
	}
	for a := range g.view.axes {
		if s.box.Width(a) < 0 {
			return nil
		}
		// A sliver would leave derivatives across it to rounding.
		if least := min(box.Width(a), g.frame.Lengths[a]) / 8; s.box.Width(a) < least {
			if s.box.Hi[a] == g.reach.Hi[a] {
				s.box.Lo[a] = s.box.Hi[a] - least
			} else {
				s.box.Hi[a] = s.box.Lo[a] + least
			}
		}
	}
	s.metric = metric{g.view.axes, s.box.Centre(), g.frame.Lengths}
	if t := g.view.time; t >= 0 {
		// The past must not depend on coefficients that are still to come.
		if s.until = s.box.Hi[t]; g.slab < 0 {
			s.until = max(min(s.until, g.last), s.box.Lo[t])
		}
	}
	s.core = s.farthest(s.box)
	return s
}

// resumes reports whether the site's data are a state, not samples.
func (s *site) resumes() bool { return s.slab > 0 || s.restart }

// elapsed returns the share of the site's span of time that lies before x.
func (s *site) elapsed(x *tile.Point, time int) float64 {
	return (x[time] - s.box.Lo[time]) / s.box.Width(time)
}

// relevance is the weight of a point in judging the site's tile.
func (s *site) relevance(x *tile.Point) float64 {
	return falloff(norm(s.scaled(x[:])) / s.core)
}

// falloff is a weight that drops from 1 to 1/16 over a distance of 1, and never to 0.
func falloff(distance float64) float64 { return square(square(1 / (1 + square(distance)))) }
