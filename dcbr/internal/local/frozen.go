package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A sensor that has died or stuck repeats one value. Its readings predict each other, so none looks wild alone.

// repeaters returns a reading of each sensor that repeats a value among some data, unless the next
// sensor has that value too.
func (m *Method) repeaters(data []datum) (list []reading) {
	const fewest, most = 3, 4 // data that a sensor repeats, and sensors
	if m.time < 0 || m.axes == 1 {
		return nil
	}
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

// isFrozen judges a repeated value by the sensors around, at a few of the times when it was read. It may
// be near the truth at some, and one conviction does for all.
func (w *worker) isFrozen(v *View, f *Frame, column int, suspect reading, banned blacklist) bool {
	const shortest, hearings = 0.3, 5 // lengths of time for which it lasts, and at most
	const unlikely = 6                // standard deviations
	history, times := tile.Box{Lo: suspect.at, Hi: suspect.at}, []float64(nil)
	history.Lo[v.time], history.Hi[v.time] = -inf, inf
	for r := range v.samples.In(history) {
		if r.Values[column] == suspect.value {
			times = append(times, r.At[v.time])
		}
	}
	if times == nil { // it is a periodic image
		return false
	}
	slices.Sort(times)
	banned.addCode(suspect.value)
	count := min(int((times[len(times)-1]-times[0])/f.Lengths[v.time]/shortest), hearings)
	for k := range count {
		suspect.at[v.time] = times[(2*k+1)*len(times)/(2*count)]
		if j := w.sensorJury(v, f, column, suspect, &banned); j != nil && w.hear(v, f, j).sigmas > unlikely {
			return true
		}
	}
	return false
}

// sensorJury returns readings that are spread around a sensor, or nil unless it has others on every side that
// read otherwise. One at the edge may be on a wall that is held at its value, and one beside its like
// may be waiting for a front.
func (w *worker) sensorJury(v *View, f *Frame, column int, suspect reading, banned *blacklist) *jury {
	const ample, alike = 1.5, 0.01 // times the way to the farthest of those, and a share of the spread
	q, bounds := v.probeRequest(metric{v.axes, suspect.at, f.Lengths}), v.samples.Bounds()
	q.pooling, q.banned, q.least = pooling{column: column, scale: f.Columns[column], average: f.noisy, probing: true}, banned, 1
	for a, x := range suspect.at[:v.axes] {
		if a == v.time {
			continue
		}
		if x == bounds.Lo[a] || x == bounds.Hi[a] {
			return nil // without a search through all the samples
		}
		for _, side := range []float64{-1, 1} {
			next := v.samples.Nearest(nil, suspect.at[:v.axes], f.Lengths[:v.axes], 1, func(r sample.Reading) bool {
				return side*(r.At[a]-x) > 0 && !math.IsNaN(r.Values[column])
			})
			if len(next) == 0 || math.Abs(next[0].Values[column]-suspect.value) <= alike*q.scale.Spread {
				return nil
			}
			q.least = max(q.least, ample*math.Sqrt(next[0].Distance2))
		}
	}
	j := &jury{scale: &f.Columns[column], suspect: datum{at: suspect.at, value: suspect.value, share: 1}, data: w.gather(v, &q)}
	if len(j.data) < fewestJurors {
		return nil
	}
	return j
}
