package dcbr

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A Sample is what was measured at one point.
type Sample struct {
	// At has one coordinate an axis.
	At []float64
	// Values has one entry a field, and optionally one an output after them. NaN
	// marks what was not measured.
	Values []float64
	// Std, unless nil, is the standard deviation of each value. Zero leaves it to
	// Options.Noise.
	Std []float64
	// Source, unless empty, names the sensor. A sample replaces any earlier one with
	// the same Source and point, so a replay is harmless.
	Source string
}

// StateSource is the Source of the samples that stand for a forgotten past. See
// [Model.Samples].
const StateSource = "dcbr.state"

// Add copies samples into the model: all of them or, with an error, none. Those
// from before the time given to [Model.Forget] are dropped and counted.
func (m *Model) Add(samples ...Sample) error {
	return m.update(func(v *version) error {
		late := 0
		for i := range samples {
			if err := m.checkSample(&samples[i]); err != nil {
				return fmt.Errorf("sample %d: %w", i, err)
			}
			if m.forgotten(v, samples[i].At) {
				late++
			}
		}
		if v.late += late; late == len(samples) {
			return nil
		}
		set, exact := v.local.Samples().With(m.timely(v, samples)), slices.Contains(m.options.Noise, Exact)
		for i := range samples {
			if len(samples[i].Std) == 0 && !exact {
				continue
			}
			if err := m.checkConflict(set, &samples[i]); err != nil {
				return fmt.Errorf("sample %d: %w", i, err)
			}
		}
		// A replay leaves the count, and with it the scales, as they were.
		v.local = v.local.With(set, set.Len()-v.local.Samples().Len())
		m.noteAdded(v, samples)
		return nil
	})
}

// timely yields the samples whose time is not forgotten.
func (m *Model) timely(v *version, samples []Sample) iter.Seq[sample.Reading] {
	return func(yield func(sample.Reading) bool) {
		for i := range samples {
			if s := &samples[i]; !m.forgotten(v, s.At) && !yield(sample.Reading(*s)) {
				return
			}
		}
	}
}

func (m *Model) checkSample(s *Sample) error {
	if err := m.checkPoint(s.At); err != nil {
		return err
	}
	if n := len(s.Values); n != len(m.fields) && n != len(m.columns) {
		return invalid("Values has %d entries, must have %s", n, oneEach(len(m.fields), len(m.columns)))
	}
	if len(s.Std) != 0 && len(s.Std) != len(s.Values) {
		return invalid("Std has %d entries, must have none or one a value (%d)", len(s.Std), len(s.Values))
	}
	for c, v := range s.Values {
		switch {
		case math.IsNaN(v):
		case math.Abs(v) > MaxMagnitude:
			return invalid("the value of %s is %v, must be NaN for a gap, or finite and at most %g in size", m.columns[c], v, MaxMagnitude)
		case len(s.Std) > 0 && !isSize(s.Std[c]):
			return invalid("the Std of %s is %v, must be finite and not negative", m.columns[c], s.Std[c])
		}
	}
	return nil
}

// checkConflict looks among all the readings at the point of s for two exact ones
// that differ.
func (m *Model) checkConflict(set *sample.Set, s *Sample) error {
	const rounding = 1e-12
	exact := func(r *sample.Reading, c int) bool {
		std := r.StdOf(c)
		return !math.IsNaN(r.Values[c]) && (std == Exact || std == 0 && m.options.Noise[c] == Exact)
	}
	for c := range s.Values {
		if !exact((*sample.Reading)(s), c) {
			continue
		}
		var first *sample.Reading
		for r := range set.In(tile.Box{Lo: tile.PointOf(s.At), Hi: tile.PointOf(s.At)}) {
			switch {
			case !exact(&r, c):
			case first == nil:
				first = &r
			case math.Abs(r.Values[c]-first.Values[c]) > rounding*math.Abs(r.Values[c]):
				return fmt.Errorf("%w: %s at %v is both %s and %s", ErrConflict, m.columns[c], r.At, describe(first, c), describe(&r, c))
			}
		}
	}
	return nil
}

func describe(r *sample.Reading, column int) string {
	if r.Source == "" {
		return fmt.Sprint(r.Values[column])
	}
	return fmt.Sprintf("%v from %q", r.Values[column], r.Source)
}

func export(r sample.Reading) Sample {
	return Sample{At: slices.Clone(r.At), Values: slices.Clone(r.Values), Std: slices.Clone(r.Std), Source: r.Source}
}

// Samples iterates, in no set order, over copies of the samples that the model
// holds. Adding them to a new model of the same system restarts this one.
//
// If Forget has left too few to stand on their own, they are joined by the state
// at the cut: predictions there, with their Std and the Source [StateSource].
func (m *Model) Samples() iter.Seq[Sample] {
	v := m.current.Load()
	return func(yield func(Sample) bool) {
		for r := range v.local.Samples().All() {
			if !m.forgotten(v, r.At) && !yield(export(r)) {
				return
			}
		}
		if !v.local.NeedsState(v.cut) {
			return
		}
		// A state that cannot be predicted is one that the model itself does not have.
		state, _ := v.local.State(context.Background(), v.cut)
		for _, r := range state {
			if r.Source = StateSource; !yield(export(r)) {
				return
			}
		}
	}
}

// Remove withdraws the samples that match, and returns how many. Match gets copies,
// and is called under no lock. It also sees the layer that Forget keeps, so that
// a faulty sensor leaves no trace, but those samples are not counted.
func (m *Model) Remove(match func(Sample) bool) (removed int, err error) {
	if match == nil {
		return 0, invalid("the predicate is nil")
	}
	defer contain(&err)
	var doomed []sample.Reading
	for r := range m.current.Load().local.Samples().All() {
		if match(export(r)) {
			doomed = append(doomed, r)
		}
	}
	if doomed == nil {
		return 0, nil
	}
	slices.SortFunc(doomed, sample.Compare)
	err = m.update(func(v *version) error {
		set := v.local.Samples().Without(tile.Everywhere(), func(r sample.Reading) bool {
			_, found := slices.BinarySearchFunc(doomed, r, sample.Compare)
			if found && !m.forgotten(v, r.At) {
				removed++
			}
			return found
		})
		v.local = v.local.Refit(set)
		m.noteRemoved(v)
		return nil
	})
	return removed, err
}
