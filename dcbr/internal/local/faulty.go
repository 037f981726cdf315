package local

import (
	"errors"
	"slices"
)

// A neighbourhood looks for faulty sensors twice: in the fit of its data alone, and in its first solution.

// errBanned ends the solve of a patch that has found one of its sensors faulty.
var errBanned = errors.New("a sensor is faulty")

// admitsSensors reports whether the axes tell a sensor's place from the times of its readings.
func (m *Method) admitsSensors() bool { return m.time >= 0 && m.axes > 1 }

// banOdd adds to a prior's blacklists a sensor that proves frozen or faulty, and reports whether one did.
func (w *worker) banOdd(v *View, f *Frame, p *prior, wary bool) bool {
	banned := p.banned
	for c := 0; c < v.columns && v.admitsSensors(); c++ {
		for _, r := range v.repeaters(p.columns[c].data) {
			if s := w.newSuspect(v, f, c, r, banned); s.isFrozen() {
				banned[c].addCode(r.value)
				banned[c].frozen = append(banned[c].frozen, v.history(s.at, -inf, inf))
				banned[c].readings = append(banned[c].readings, r)
				return true
			}
		}
		if w.banFirst(v, f, c, f.convicted(c, p.columns[c].data), banned, (*suspect).isOff) {
			return true
		}
		if (wary || p.shrunk(v, f)) && w.banFirst(v, f, c, w.oddSensors(v, f, p, c), banned, (*suspect).isFaulty) {
			return true
		}
	}
	return false
}

// shrunk reports whether a prior has a length in space well below the frame's. It may then have made so much
// room for a faulty sensor that the solution shows no strain.
func (p *prior) shrunk(v *View, f *Frame) bool {
	const well = 0.75
	for a, l := range f.Lengths[:v.axes] {
		if a != v.time && p.lengths[a].value < well*l {
			return true
		}
	}
	return false
}

// banStraining is banOdd for the sensors that strain a patch's solution.
func (p *patch) banStraining() bool {
	v := p.view
	if !v.admitsSensors() || p.site.resumes() {
		return false
	}
	w := v.workers.Get().(*worker) // the patch still needs its own factor
	defer v.workers.Put(w)
	for c := range v.columns {
		if w.banFirst(v, p.frame, c, p.strainingSensors(c), p.prior.banned, (*suspect).isFaulty) {
			return true
		}
	}
	return false
}

// convicted returns the nearest reading, behind some data, of each sensor that the frame's probes found faulty.
func (f *Frame) convicted(column int, data []datum) (list []reading) {
	for _, history := range f.faulty[column] {
		for i := range data {
			if k := slices.IndexFunc(data[i].extremes[:], func(r reading) bool { return history.Contains(r.at[:]) }); k >= 0 {
				list = append(list, data[i].extremes[k])
				break
			}
		}
	}
	return list
}

// noteFaulty keeps the sensors that a neighbourhood has banned.
func (f *Frame) noteFaulty(banned []blacklist) {
	for c, b := range banned {
		for _, history := range slices.Concat(b.sensors, b.frozen) {
			if !slices.Contains(f.faulty[c], history) {
				f.faulty[c] = append(slices.Clip(f.faulty[c]), history)
			}
		}
	}
}

// banFirst bans the first of some readings' sensors that is guilty in a column.
func (w *worker) banFirst(v *View, f *Frame, column int, suspects []reading, banned []blacklist, guilty func(*suspect) bool) bool {
	return slices.ContainsFunc(suspects, func(r reading) bool {
		s := w.newSuspect(v, f, column, r, banned)
		if banned[column].holds(s.reading) || !guilty(s) {
			return false
		}
		banned[column] = v.withoutSensor(s.at, banned)[column]
		return true
	})
}
