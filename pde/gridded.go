package pde

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// Grid is a regular grid over the space axes. Along each it has Count nodes,
// evenly spaced from Lo to Hi inclusive. With one node, Lo and Hi are ignored.
type Grid struct {
	Lo, Hi []float64
	Count  []int
}

// Frame holds one value for each node of a [Grid], at one time. The last axis
// varies fastest.
type Frame struct {
	Time   float64
	Values []float64
}

// Frames is a known field that a simulation supplies as it runs. It is made by
// [Gridded], and its method At is the Func. It is safe for concurrent use, and
// readers take no lock.
type Frames struct {
	axes  []gridAxis // those with more than one node
	nodes int
	width int // of a point
	time  int

	writing sync.Mutex
	frames  atomic.Pointer[[]Frame] // in order of time; a published entry never changes
}

type gridAxis struct {
	axis, count, stride int
	lo, spacing         float64
}

// Gridded returns a field that interpolates copies of frames, linearly along
// each axis. Of vars it reads only Axes and Time. With no time axis it holds
// one frame.
func Gridded(vars Vars, grid Grid, frames ...Frame) (*Frames, error) {
	if err := cmp.Or(vars.checkAxes(), vars.checkTime()); err != nil {
		return nil, err
	}
	f := &Frames{nodes: 1, width: len(vars.Axes)}
	var space []int
	f.time, space = vars.splitAxes()
	if n := len(space); len(grid.Lo) != n || len(grid.Hi) != n || len(grid.Count) != n {
		return nil, invalid("Grid.Lo, Hi and Count have %d, %d and %d entries; each needs one for each of the %d space axes", len(grid.Lo), len(grid.Hi), len(grid.Count), n)
	}
	for i, a := range slices.Backward(space) {
		count, length := grid.Count[i], grid.Hi[i]-grid.Lo[i]
		switch {
		case count < 1 || count > math.MaxInt32/f.nodes:
			return nil, invalid("Grid.Count is %v; each must be positive, and their product below 2^31", grid.Count)
		case count == 1:
			continue
		case !(length > 0 && finite(length)):
			return nil, invalid("the grid runs from %g to %g along %q; Lo must be below Hi, and both finite", grid.Lo[i], grid.Hi[i], vars.Axes[a])
		}
		f.axes = append(f.axes, gridAxis{a, count, f.nodes, grid.Lo[i], length / float64(count-1)})
		f.nodes *= count
	}
	if err := f.Append(frames...); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Frames) load() []Frame {
	if frames := f.frames.Load(); frames != nil {
		return *frames
	}
	return nil
}

// checkedCopy returns a copy of frame, if it fits the grid.
func (f *Frames) checkedCopy(frame Frame) (Frame, error) {
	if !finite(frame.Time) || len(frame.Values) != f.nodes {
		return frame, invalid("the frame at time %g has %d values; it needs a finite time and %d values", frame.Time, len(frame.Values), f.nodes)
	}
	if i := slices.IndexFunc(frame.Values, func(v float64) bool { return !finite(v) }); i >= 0 {
		return frame, invalid("value %d of the frame at time %g is %g; it must be finite", i, frame.Time, frame.Values[i])
	}
	return Frame{frame.Time, slices.Clone(frame.Values)}, nil
}

// Append adds frames, each later than all before it; or, on an error, none. No
// value that was defined changes.
func (f *Frames) Append(frames ...Frame) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	all := f.load() // readers never look past their own length, so it can grow in place
	for _, frame := range frames {
		frame, err := f.checkedCopy(frame)
		switch last := len(all) - 1; {
		case err != nil:
			return err
		case last >= 0 && f.time < 0:
			return invalid("with no time axis there is only one frame; use Revise to change it")
		case last >= 0 && frame.Time <= all[last].Time:
			return invalid("the frame at time %g is not after the last, at %g; use Revise to change a frame", frame.Time, all[last].Time)
		}
		all = append(all, frame)
	}
	f.frames.Store(&all)
	return nil
}

// firstFrom returns the index of the first frame at or after time t.
func firstFrom(frames []Frame, t float64) int {
	return sort.Search(len(frames), func(i int) bool { return frames[i].Time >= t })
}

// Revise replaces the frame that has the same time. It returns the time from
// which values have changed, that of the frame before, for Model.Invalidate.
func (f *Frames) Revise(frame Frame) (from float64, err error) {
	if frame, err = f.checkedCopy(frame); err != nil {
		return 0, err
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	all := slices.Clone(f.load())
	i := firstFrom(all, frame.Time)
	if i == len(all) || all[i].Time != frame.Time {
		return 0, invalid("there is no frame at time %g to revise", frame.Time)
	}
	all[i] = frame
	f.frames.Store(&all)
	return all[max(i-1, 0)].Time, nil
}

// Forget drops the frames that no time from before onward needs, and returns
// how many. It always keeps the last.
func (f *Frames) Forget(before float64) int {
	f.writing.Lock()
	defer f.writing.Unlock()
	all, drop := f.load(), 0
	for drop+1 < len(all) && all[drop+1].Time <= before {
		drop++
	}
	if drop > 0 {
		kept := slices.Clone(all[drop:])
		f.frames.Store(&kept)
	}
	return drop
}

// Span returns the times of the first and last frames, if there are any.
func (f *Frames) Span() (span Interval, ok bool) {
	all := f.load()
	if len(all) == 0 {
		return span, false
	}
	return Interval{all[0].Time, all[len(all)-1].Time}, true
}

// At returns the field at x, and is the function to put in Vars.Funcs. Beyond
// the grid it holds the value at the edge. Before the first frame and after the
// last it returns [Undefined].
func (f *Frames) At(x []float64) float64 {
	all := f.load()
	switch {
	case len(x) != f.width || !allFinite(x):
		return math.NaN()
	case len(all) == 0:
		return Undefined()
	case f.time < 0:
		return interpolate(all[0].Values, f.axes, x)
	}
	t := x[f.time]
	i := min(firstFrom(all, t), len(all)-1)
	earlier, later := all[max(i-1, 0)], all[i]
	if earlier.Time < t && t < later.Time {
		return lerp(interpolate(earlier.Values, f.axes, x), interpolate(later.Values, f.axes, x), (t-earlier.Time)/(later.Time-earlier.Time))
	}
	// A time summed from steps misses the end frames by rounding.
	if math.Abs(t-later.Time) > tolerance(all[0].Time, all[len(all)-1].Time) {
		return Undefined()
	}
	return interpolate(later.Values, f.axes, x)
}

func interpolate(values []float64, axes []gridAxis, x []float64) float64 {
	if len(axes) == 0 {
		return values[0]
	}
	a := &axes[0]
	position := min(max((x[a.axis]-a.lo)/a.spacing, 0), float64(a.count-1))
	cell := min(int(position), a.count-2)
	values = values[cell*a.stride:]
	return lerp(interpolate(values, axes[1:], x), interpolate(values[a.stride:], axes[1:], x), position-float64(cell))
}

func lerp(a, b, fraction float64) float64 { return a + fraction*(b-a) }
