package pairwise

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// search chooses the neighbours of a query. They are the nearest distinct
// points in the caller's units, with two amendments.
//
// The nearest samples of a fixed sensor are its own history, which says nothing
// of space. So time is stretched until the neighbours come from enough sites.
//
// The nearest samples can also lie in one plane, such as a snapshot. Then the
// farthest gives way to the nearest sample off that plane, so that the
// neighbours span every axis that the samples do.
type search struct {
	*Method
	samples *sample.Set
	bounds  tile.Box
	query   tile.Point
	blur    tile.Point // points that differ by no more are one point
	lengths tile.Point // the unit of distance along each axis

	points, spare []tile.Point
	found         []sample.Neighbor
	readings      []float64
}

const (
	// The unit of an axis changes by stretchStep at a time, and by maxStretch at most.
	stretchStep, maxStretch = 4, 1e12
	// flatness is the ratio of two distances below which the smaller counts
	// as none: a sensor that wanders this little is fixed.
	flatness = 0.01
	// rounding is the relative difference of two coordinates that were meant
	// to be equal, as 3·0.1 and 0.3 are.
	rounding = 1e-14
	// anyField stands for a field in a search that takes every sample.
	anyField = -1
)

// find sets the nodes, and reports whether any has a measurement.
func (s *search) find(m *Method, samples *sample.Set, query []float64, n *nodes) bool {
	if samples == nil || samples.Len() == 0 {
		return false
	}
	s.Method, s.samples, s.bounds, s.query = m, samples, samples.Bounds(), tile.PointOf(query)
	defer s.release()
	for a := range s.axes {
		s.blur[a] = rounding * max(math.Abs(s.bounds.Lo[a]), math.Abs(s.bounds.Hi[a]))
	}

	n.at, n.values = n.at[:0], n.values[:0]
	s.add(n, s.query)
	s.choose(n, anyField)
	// A field with gaps among those brings neighbours of its own.
	for field := range s.fields {
		if n.count(field, s.fields) < s.neighbors {
			s.choose(n, field)
		}
	}
	return slices.ContainsFunc(n.values, isNumber)
}

// release lets go of the samples, which a pooled workspace would keep alive.
func (s *search) release() {
	s.samples = nil
	clear(s.found[:cap(s.found)])
}

// choose adds to the nodes the neighbours at which a field is measured.
func (s *search) choose(n *nodes, field int) {
	k := s.neighbors
	s.lengths = tile.Point{1, 1, 1, 1}
	s.points = s.nearest(s.points, s.lengths, k, field)
	if len(s.points) == k && k > s.axes {
		s.stretchTime(field)
		s.spanAxes(field)
	}
	for _, p := range s.points {
		if !s.among(n.at, p) && len(n.at) <= s.mostNeighbors {
			s.add(n, p)
		}
	}
}

// stretchTime shortens the unit of time until the points have enough sites. If
// there are too few sensors for that, it takes the least stretch with the most.
func (s *search) stretchTime(field int) {
	if s.time < 0 || s.axes == 1 {
		return
	}
	// A cube of k points has k^(1−1/axes) sites. A field usually changes less
	// between two readings than between two sensors, so ask for twice that,
	// but leave room for one reading from another time.
	k := len(s.points)
	enough := min(k-1, int(math.Ceil(2*math.Pow(float64(k), 1-1/float64(s.axes)))))
	most := s.sites(s.points, s.lengths)
	for lengths := s.lengths; most < enough && lengths[s.time] > 1/maxStretch; {
		lengths[s.time] /= stretchStep
		s.spare = s.nearest(s.spare, lengths, k, field)
		if sites := s.sites(s.spare, lengths); sites > most {
			most, s.lengths, s.points, s.spare = sites, lengths, s.spare, s.points
		}
	}
}

// sites returns the number of places in space that the points come from.
func (s *search) sites(points []tile.Point, lengths tile.Point) (count int) {
	for i, p := range points {
		sameSite := func(q tile.Point) bool {
			elapsed := math.Abs(p[s.time]-q[s.time]) / lengths[s.time]
			for a := range s.axes {
				if a != s.time && math.Abs(p[a]-q[a]) > flatness*min(elapsed, flatness*s.bounds.Width(a)) {
					return false
				}
			}
			return true
		}
		if !slices.ContainsFunc(points[:i], sameSite) {
			count++
		}
	}
	return count
}

// spanAxes replaces one of the farthest points for each axis on which the
// points are flat.
func (s *search) spanAxes(field int) {
	box := tile.Nowhere()
	for _, p := range s.points {
		box.Include(p[:])
	}
	widest := 0.0
	for a := range s.axes {
		widest = max(widest, box.Width(a)/s.lengths[a])
	}
	last := len(s.points) - 1
	for a := range s.axes {
		thickness := box.Width(a)
		if thickness >= flatness*min(widest*s.lengths[a], s.bounds.Width(a)) {
			continue
		}
		offPlane := func(p tile.Point) bool { return p[a] < box.Lo[a]-thickness || p[a] > box.Hi[a]+thickness }
		// Lengthening the unit finds such a point without visiting the whole plane.
		for lengths := s.lengths; lengths[a] < maxStretch; {
			lengths[a] *= stretchStep
			s.spare = s.nearest(s.spare, lengths, len(s.points), field)
			if i := slices.IndexFunc(s.spare, offPlane); i >= 0 {
				s.points[last] = s.spare[i]
				box.Include(s.spare[i][:])
				last--
				break
			}
		}
	}
}

// nearest returns, in the memory of points, the k nearest distinct points other
// than the query at which a field is measured.
func (s *search) nearest(points []tile.Point, lengths tile.Point, k, field int) []tile.Point {
	points = points[:0]
	query := s.query[:s.axes]
	isNew := func(p tile.Point) bool { return !s.same(p, s.query) && !s.among(points, p) }
	accept := func(r sample.Reading) bool {
		return s.measures(r, field) && isNew(tile.PointOf(r.At)) && (s.walls == nil || s.walls.Visible(query, r.At))
	}
	for wanted := k; wanted > 0; wanted = k - len(points) {
		s.found = s.samples.Nearest(s.found, query, lengths[:s.axes], wanted, accept)
		for _, r := range s.found {
			if p := tile.PointOf(r.At); isNew(p) {
				points = append(points, p)
			}
		}
		if len(s.found) < wanted {
			break
		}
	}
	return points
}

func (s *search) same(p, q tile.Point) bool {
	for a := range s.axes {
		if math.Abs(p[a]-q[a]) > s.blur[a] {
			return false
		}
	}
	return true
}

func (s *search) among(points []tile.Point, p tile.Point) bool {
	return slices.ContainsFunc(points, func(q tile.Point) bool { return s.same(p, q) })
}

func (s *search) measures(r sample.Reading, field int) bool {
	if field == anyField {
		return slices.ContainsFunc(r.Values[:s.fields], isNumber)
	}
	return isNumber(r.Values[field])
}

// add appends a node with the mean of the readings at its point.
func (s *search) add(n *nodes, at tile.Point) {
	n.at = append(n.at, at)
	var around tile.Box
	for a, v := range at {
		around.Lo[a], around.Hi[a] = v-s.blur[a], v+s.blur[a]
	}
	for field := range s.fields {
		s.readings = s.readings[:0]
		for r := range s.samples.In(around) {
			if s.measures(r, field) {
				s.readings = append(s.readings, r.Values[field])
			}
		}
		// Sorted, the sum does not depend on the order in which readings came.
		slices.Sort(s.readings)
		sum := 0.0
		for _, v := range s.readings {
			sum += v
		}
		n.values = append(n.values, sum/float64(len(s.readings)))
	}
}

// nodes are the query and then its neighbours, all at distinct points.
type nodes struct {
	at     []tile.Point
	values []float64 // by jet; NaN where not measured
}

func (n *nodes) measured(jet int) bool { return isNumber(n.values[jet]) }

// count returns the number of nodes that measure one of so many fields.
func (n *nodes) count(field, fields int) (count int) {
	for jet := field; jet < len(n.values); jet += fields {
		if n.measured(jet) {
			count++
		}
	}
	return count
}

func isNumber(v float64) bool { return !math.IsNaN(v) }
