package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
)

// A sensor that has died or stuck repeats one value, which makes a weaker case against it do.

// repeaters returns a reading of each sensor that repeats a value among some data, unless the next
// sensor has that value too.
func (m *Method) repeaters(data []datum) (list []reading) {
	const fewest, most = 3, 4 // data that a sensor repeats, and sensors
	counts := map[reading]int{}
	for i := 0; i < len(data) && len(list) < most; i++ {
		d := &data[i]
		place := reading{d.at, d.value}
		place.at[m.time] = 0
		if counts[place]++; counts[place] != fewest {
			continue
		}
		next, least := d, inf
		for k := range data {
			if gap := distance(data[k].z, d.z); gap < least && !m.samePlace(data[k].at[:m.axes], d.at[:m.axes]) {
				next, least = &data[k], gap
			}
		}
		if next == d || next.value != d.value {
			list = append(list, d.extremes[0])
		}
	}
	return list
}

// isFrozen judges a repeated value at a few of the times when it was read. It may be near the truth at some, and
// one conviction does for all. A sensor beside its like may be waiting for a front.
func (s *suspect) isFrozen() bool {
	const shortest, hearings = 0.3, 5 // lengths of time for which it lasts, and at most
	const unlikely, notable = 6, 0.01 // standard deviations, and a share of the spread
	v, tolerance := s.view, notable*s.frame.Columns[s.column].Spread
	var times []float64
	for r := range v.samples.In(v.history(s.at, -inf, inf)) {
		if r.Values[s.column] == s.value {
			times = append(times, r.At[v.time])
		}
	}
	slices.Sort(times)
	if times == nil {
		return false
	}
	count := min(int((times[len(times)-1]-times[0])/s.frame.Lengths[v.time]/shortest), hearings)
	for k := range count {
		s.at[v.time] = times[(2*k+1)*len(times)/(2*count)]
		if s.hasLike(tolerance) {
			continue
		}
		if c := s.checkAt(s.at[v.time], 0); math.Abs(c.miss) > tolerance && max(c.alone, c.informed) > unlikely {
			return true
		}
	}
	return false
}

// hasLike reports whether the next reading on some side is about the same, or there is none.
func (s *suspect) hasLike(tolerance float64) bool {
	v := s.view
	if !v.surrounds(v.samples.Bounds(), s.at) {
		return true // without a search through all the samples
	}
	for a, x := range s.at[:v.axes] {
		for _, side := range []float64{-1, 1} {
			if a == v.time {
				continue
			}
			next := v.samples.Nearest(nil, s.at[:v.axes], s.frame.Lengths[:v.axes], 1, func(r sample.Reading) bool {
				return side*(r.At[a]-x) > 0 && !math.IsNaN(r.Values[s.column])
			})
			if len(next) == 0 || math.Abs(next[0].Values[s.column]-s.value) <= tolerance {
				return true
			}
		}
	}
	return false
}
