package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A suspect is one column of a fixed sensor that may be faulty. Its readings predict each other, so none looks
// wild alone, and it is judged as a whole.
type suspect struct {
	*worker
	view   *View
	frame  *Frame
	column int
	reading
	banned []blacklist // so far
}

func (w *worker) newSuspect(v *View, f *Frame, column int, r reading, banned []blacklist) *suspect {
	s := &suspect{w, v, f, column, r, banned}
	s.at = s.original(r.at)
	return s
}

// original returns the point of a reading, given that of any periodic image.
func (s *suspect) original(x tile.Point) tile.Point {
	v := s.view
	if len(v.shifts) == 1 {
		return x
	}
	var near []sample.Neighbor
	for _, shift := range v.shifts {
		image := member{at: x}.shifted(shift).at
		near = append(near, v.samples.Nearest(nil, image[:v.axes], s.frame.Lengths[:v.axes], 1, measures(s.column))...)
	}
	return tile.PointOf(slices.MinFunc(near, func(a, b sample.Neighbor) int { return cmp.Compare(a.Distance2, b.Distance2) }).At)
}

// history returns the box of some times at the place of x.
func (m *Method) history(x tile.Point, from, to float64) tile.Box {
	box := tile.Box{Lo: x, Hi: x}
	box.Lo[m.time], box.Hi[m.time] = from, to
	return box
}

// withoutSensor returns copies of some blacklists that also hold all readings at the place of x.
func (m *Method) withoutSensor(x tile.Point, banned []blacklist) []blacklist {
	var images []tile.Box
	for _, shift := range m.shifts {
		images = append(images, m.history(member{at: x}.shifted(shift).at, -inf, inf))
	}
	banned = slices.Clone(banned)
	for c := range banned {
		banned[c].sensors = slices.Concat(banned[c].sensors, images)
	}
	return banned
}

// matters reports whether a miss of the suspect is large enough to act on.
func (s *suspect) matters(miss float64) bool { return s.frame.Columns[s.column].isNotable(miss) }

// convicts reports whether the miss is far more than chance. The sensors alone cannot tell:
// without the one at its tip, the kink of a source looks smooth.
func (c *crosscheck) convicts() bool {
	const far = 8 // standard deviations
	return c.informed > far
}

// rulesOut reports whether the case is overwhelming, and much of it is due to the equations.
func (c *crosscheck) rulesOut() bool {
	const overwhelming, much = 100, 5 // standard deviations, and times those without them
	return c.informed > max(overwhelming, much*c.alone)
}

// checkAt crosschecks the few readings that are nearest to a time, and no farther from it than some way. Other
// faulty sensors would hide the suspect, so a few odd ones are excused, unless they had vouched for it.
func (s *suspect) checkAt(t, way float64) crosscheck {
	const few, mostExcused = 9, 2
	const kept = 0.5 // share of the miss that must be there with the excused ones too
	v, around := s.view, metric{s.view.axes, s.at, s.frame.Lengths}
	var own []datum
	for r := range v.samples.In(v.history(s.at, t-way, t+way)) {
		if !math.IsNaN(r.Values[s.column]) {
			own = append(own, v.datumOf(&r, s.column))
		}
	}
	if around.origin[v.time] = t; own == nil {
		return crosscheck{}
	}
	own = around.nearestFirst(own)[:min(few, len(own))]
	banned := v.withoutSensor(s.at, s.banned)
	first := s.crosscheck(own, banned)
	c := first
	for range mostExcused {
		if len(c.odd) == 0 {
			break
		}
		banned = v.withoutSensor(s.original(c.odd[0].at), banned)
		if c = s.crosscheck(own, banned); !(first.miss/c.miss > kept) {
			return first
		}
	}
	return c
}

// isFaulty convicts a sensor that is far off, for long, in a way that the equations rule out. What only one
// sensor sees may be true, such as a narrow peak that has yet to spread.
func (s *suspect) isFaulty() bool {
	const later = 0.7    // lengths of time
	const lasting = 0.25 // share of the first miss
	v, bounds := s.view, s.view.samples.Bounds()
	t, span := s.at[v.time], bounds.Width(v.time)
	first := s.checkNow()
	step := min(later*first.duration, span/4)
	if !first.convicts() || !s.matters(first.miss) || !first.rulesOut() && s.isPossible() {
		return false
	}
	lasts := func(steps float64) bool {
		c := s.checkAt(t+steps*step, step/3)
		return c.convicts() && math.Abs(c.miss/first.miss) > lasting
	}
	return lasts(1) || lasts(-1) || lasts(0.5) && lasts(-0.5) || lasts(2) || lasts(-2)
}

// isOff is the lesser case that does against a sensor that has been convicted at another time.
func (s *suspect) isOff() bool {
	const unlikely = 4 // standard deviations
	c := s.checkNow()
	return s.matters(c.miss) && max(c.alone, c.informed) > unlikely
}

// checkNow is checkAt for the time of the suspect's reading.
func (s *suspect) checkNow() crosscheck {
	const near = 0.15 // lengths
	t, bounds := s.view.time, s.view.samples.Bounds()
	return s.checkAt(s.at[t], near*min(s.frame.Lengths[t], bounds.Width(t)))
}

// isPossible reports whether the equations have a solution of about the usual size that fits the suspect too.
func (s *suspect) isPossible() bool {
	const denser = 3 // times the points, since a narrow feature could slip between them
	if !s.view.hasEquations() {
		return false
	}
	p := s.patchAround(s.at, s.banned)
	if p == nil {
		return false
	}
	p.site.between, p.stretch = denser*p.site.between, unlaid
	return p.tighten() && p.strain < slightStrain
}
