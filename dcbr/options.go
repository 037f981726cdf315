package dcbr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Method is a way to predict.
type Method int

const (
	// Local solves one small problem for each tile of space and time when a query
	// first reaches it, and caches the result. It is the default.
	Local Method = iota
	// Pairwise is the published method, solved afresh for each query. It works in
	// the caller's units, so its answers depend on them and on offsets, and shrink
	// a little toward zero. It takes every reading at face value.
	Pairwise
)

// String returns the name of the constant.
func (m Method) String() string {
	switch m {
	case Local:
		return "Local"
	case Pairwise:
		return "Pairwise"
	}
	return fmt.Sprintf("Method(%d)", int(m))
}

// Exact, as a standard deviation, declares that readings have no noise.
const Exact = math.SmallestNonzeroFloat64

// MaxMagnitude bounds coordinates, values and standard deviations, so that their
// squares are safe.
const MaxMagnitude = 1e100

const (
	defaultCacheBytes = 256 << 20
	leastCacheBytes   = 1 << 16
)

// Options configure a Model. The zero value suits every problem.
type Options struct {
	Method Method

	// Noise is the standard deviation of the readings of each field, and optionally
	// of each output after them. Nil or 0 means that it is estimated, and [Exact]
	// that there is none. A sample's own Std takes precedence.
	Noise []float64

	// Neighbors and Rho belong to Pairwise: the points that each query uses (10 by
	// default), and the weight of the derivatives beside the slacks (1e-9).
	Neighbors int
	Rho       float64

	// Tolerance is the relative error that Refine aims for. By default it aims for
	// 1e-12 on one axis, 1e-8 on two, 1e-7 on three and 1e-5 on four, and settles for
	// less where that would take long.
	Tolerance float64

	// Progress, unless nil, hears how far a long call has come. It is never called
	// twice at once, nor under a lock, so it may use the model.
	Progress func(Progress)

	// Workers is how many goroutines a call may keep busy. The default is GOMAXPROCS.
	Workers int

	// CacheBytes bounds the memory of Local's tiles. The default is 256 MiB.
	CacheBytes int
	// RefineBytes bounds the memory of Refine's factor. The default is 256 MiB.
	RefineBytes int
}

// Progress is a report from a long call.
type Progress struct {
	Task        string // the name of the call, such as "PredictAll"
	Done, Total int
}

// checked returns a copy of o with its defaults filled in.
func (o Options) checked(fields, columns int) (Options, error) {
	if o.Method != Local && o.Method != Pairwise {
		return o, invalid("Options.Method is %v, must be Local or Pairwise", o.Method)
	}
	for _, option := range []struct {
		name  string
		value float64
	}{
		{"Neighbors", float64(o.Neighbors)}, {"Rho", o.Rho}, {"Tolerance", o.Tolerance},
		{"Workers", float64(o.Workers)}, {"CacheBytes", float64(o.CacheBytes)}, {"RefineBytes", float64(o.RefineBytes)},
	} {
		if !isSize(option.value) {
			return o, invalid("Options.%s is %v, must be finite and not negative", option.name, option.value)
		}
	}
	if n := len(o.Noise); n != 0 && n != fields && n != columns {
		return o, invalid("Options.Noise has %d entries, must have %s", n, oneEach(fields, columns))
	}
	for i, std := range o.Noise {
		if !isSize(std) {
			return o, invalid("Options.Noise[%d] is %v, must be finite and not negative", i, std)
		}
	}
	o.Noise = append(slices.Clone(o.Noise), make([]float64, columns-len(o.Noise))...)
	o.CacheBytes = max(cmp.Or(o.CacheBytes, defaultCacheBytes), leastCacheBytes)
	return o, nil
}

func isSize(v float64) bool { return v >= 0 && v <= MaxMagnitude }

func oneEach(fields, columns int) string {
	if fields == columns {
		return fmt.Sprintf("one a field (%d)", fields)
	}
	return fmt.Sprintf("one a field (%d), or one a field and output (%d)", fields, columns)
}
