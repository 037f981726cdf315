package sample

import "github.com/dcbr-go/dcbr/dcbr/internal/tile"

// Bulk returns s without the few readings that lie so far off that they would set its scales, as those of a
// bad clock do. If there are none, it returns s itself.
func (s *Set) Bulk() *Set { return s.trimmed(1+s.count/50, 16) }

// MainGroup is Bulk, but also leaves out whole groups that a void parts from the largest.
func (s *Set) MainGroup() *Set { return s.trimmed(s.count*3/4, 3) }

// trimmed leaves out up to so many readings on each axis, if the rest are then narrower by a factor.
func (s *Set) trimmed(spare int, factor float64) *Set {
	const fewest = 8 // readings
	if s.count < fewest || s.Blank() {
		return s
	}
	box := s.bounds
	for a := range s.axes {
		if trimmed, ok := s.trim(box, a, spare); ok && factor*trimmed.Width(a) < box.Width(a) {
			box = trimmed
		}
	}
	if box == s.bounds {
		return s
	}
	if bulk := s.Without(s.bounds, func(r Reading) bool { return !box.Contains(r.At) }); !bulk.Blank() {
		return bulk
	}
	return s
}

// trim cuts strips off the ends of a box and returns what is left after the last that was empty. Most must be, since
// readings that are spread around a cluster are no strays. It reports false if the rest have no width.
func (s *Set) trim(box tile.Box, axis, spare int) (kept tile.Box, ok bool) {
	const (
		strip, finest = 0.3, 1e-12 // shares of what is left, and of the whole
		occupied      = 3          // strips
	)
	kept, strips := box, occupied
	for least := finest * box.Width(axis); box.Width(axis) > least; {
		low, upper := box.Cut(axis, box.Lo[axis]+strip*box.Width(axis))
		lower, high := box.Cut(axis, box.Hi[axis]-strip*box.Width(axis))
		rest, lost := upper, s.Count(low, spare+1)
		if above := s.Count(high, spare+1); above < lost {
			rest, lost = lower, above
		}
		if strips -= min(lost, 1); lost > spare || strips < 0 || rest == box {
			return kept, rest != box
		}
		if box, spare = rest, spare-lost; lost == 0 {
			kept = box
		}
	}
	return kept, false
}
