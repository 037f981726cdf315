package dcbr

import "math"

// Forget drops the samples from before a time, and returns how many. Queries before
// that time are then out of reach, and samples that arrive late are dropped.
//
// Later answers do not suffer, since the model keeps the state at the cut: a thin
// private layer of the last samples, whose size does not grow with the past.
func (m *Model) Forget(before float64) (dropped int, err error) {
	err = m.update(func(v *version) error {
		switch {
		case m.time < 0:
			return invalid("Forget needs a system with a time axis")
		case !(before <= MaxMagnitude):
			return invalid("the time to forget before is %v, must be finite", before)
		case before > v.cut:
			dropped = m.countBefore(v, before) - m.countBefore(v, v.cut)
			v.local, v.cut = v.local.Forget(before), before
			m.noteForgotten(v)
		}
		return nil
	})
	return dropped, err
}

func (m *Model) countBefore(v *version, t float64) int {
	if m.time < 0 {
		return 0
	}
	return v.local.Samples().Count(v.local.Before(t), math.MaxInt)
}

func (m *Model) forgotten(v *version, x []float64) bool { return m.time >= 0 && x[m.time] < v.cut }

// Invalidate drops every cached, marched or refined result that depends on the
// equations at or after a time. Call it after revising what a Func or a plug-in
// returns from that time on. With no time axis it drops them all.
func (m *Model) Invalidate(from float64) error {
	if math.IsNaN(from) {
		return invalid("the time to invalidate from is NaN, must be a number")
	}
	return m.update(func(v *version) error {
		v.local = v.local.Invalidate(from)
		m.noteInvalidated(v, from)
		return nil
	})
}
