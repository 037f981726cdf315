package sample

import "github.com/dcbr-go/dcbr/dcbr/internal/tile"

// Bulk returns s without the few readings that lie so far off that they would set its scales, as those of a
// bad clock do. If there are none, it returns s itself.
func (s *Set) Bulk() *Set {
	const (
		fewest = 8  // readings
		remote = 16 // times the width of the rest
	)
	if s.count < fewest || s.Blank() {
		return s
	}
	box := s.bounds
	for a := range s.axes {
		if trimmed, ok := s.trim(box, a); ok && remote*trimmed.Width(a) < box.Width(a) {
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

// trim cuts strips off the ends of a box for as long as they hold few readings. Most must be empty, since
// readings that are spread around a cluster are no strays. It reports false if the rest have no width.
func (s *Set) trim(box tile.Box, axis int) (tile.Box, bool) {
	const (
		strip, finest = 0.3, 1e-12 // shares of what is left, and of the whole
		strays        = 50         // readings for each that may be cut off
		occupied      = 3          // strips
	)
	spare, strips := 1+s.count/strays, occupied
	for least := finest * box.Width(axis); box.Width(axis) > least; {
		low, upper := box.Cut(axis, box.Lo[axis]+strip*box.Width(axis))
		lower, high := box.Cut(axis, box.Hi[axis]-strip*box.Width(axis))
		rest, lost := upper, s.Count(low, spare+1)
		if above := s.Count(high, spare+1); above < lost {
			rest, lost = lower, above
		}
		if strips -= min(lost, 1); lost > spare || strips < 0 || rest == box {
			return box, rest != box
		}
		box, spare = rest, spare-lost
	}
	return box, false
}
