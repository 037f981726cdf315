package dcbr

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/local"
	"github.com/dcbr-go/dcbr/dcbr/internal/pairwise"
	"github.com/dcbr-go/dcbr/dcbr/internal/trial"
	"github.com/dcbr-go/dcbr/internal/parallel"
	"github.com/dcbr-go/dcbr/pde"
)

// A Model is a system of equations and the samples that were added to it. It is
// safe for concurrent use: a call sees the model as it was when the call began.
type Model struct {
	*schema
	options  Options
	pairwise *pairwise.Method // nil unless it is the Method

	current   atomic.Pointer[version]
	updating  sync.Mutex
	reporting atomic.Bool // Options.Progress is running
}

// A schema is what a Model and its Predictions need to know of the system.
type schema struct {
	system  *pde.System
	axes    []string
	time    int      // -1 if there is no time axis
	fields  []string // names
	columns []string // of the fields, then of the outputs
	outputs []*pde.Equation
	bounds  []pde.Interval
	region  *pde.Region     // nil if there is no domain
	trial   *trial.Function // nil if no condition prescribes a value
}

// A version is the state of a Model between two changes. It is never modified.
type version struct {
	// local holds the samples, among them the layer that Forget keeps before the cut.
	local *local.View
	cut   float64 // the time before which everything is forgotten
	late  int     // samples that arrived after they were forgotten

	unknowns []float64 // the estimates of the unknown coefficients, or nil
	refined  refinement
}

// New returns a model of a system, with no samples.
func New(sys *pde.System, options Options) (*Model, error) {
	if sys == nil || len(sys.Axes()) == 0 {
		return nil, invalid("the system is nil or empty, must come from package pde")
	}
	s := &schema{
		system: sys, axes: sys.Axes(), time: sys.TimeAxis(), fields: sys.Fields(), columns: sys.Fields(),
		outputs: sys.Outputs(), bounds: sys.Bounds(), region: sys.Region(), trial: trial.New(sys),
	}
	for _, output := range s.outputs {
		s.columns = append(s.columns, output.Name)
	}
	options, err := options.checked(len(s.fields), len(s.columns))
	if err != nil {
		return nil, err
	}
	m := &Model{schema: s, options: options}
	if options.Method == Pairwise {
		if len(s.outputs) > 0 {
			return nil, fmt.Errorf("%w: Pairwise has no error estimate for the output %s; use the Local method", ErrUnsupported, s.outputs[0].Name)
		}
		if m.pairwise, err = pairwise.New(sys, pairwise.Options{Neighbors: options.Neighbors, Rho: options.Rho}); err != nil {
			return nil, fromPairwise(err)
		}
	}
	first := &version{local: local.New(sys, options.Noise, options.CacheBytes, parallel.Limit(options.Workers)), cut: math.Inf(-1)}
	m.noteNew(first)
	m.current.Store(first)
	return m, nil
}

// snapshot returns the current version.
func (m *Model) snapshot() (*version, error) {
	if m == nil || m.schema == nil {
		return nil, invalid("the model is nil or empty, must come from New")
	}
	return m.current.Load(), nil
}

// update publishes a changed copy of the current version, unless change fails.
func (m *Model) update(change func(v *version) error) (err error) {
	if _, err := m.snapshot(); err != nil {
		return err
	}
	defer contain(&err)
	m.updating.Lock()
	defer m.updating.Unlock()
	next := *m.current.Load()
	if err = change(&next); err == nil {
		m.current.Store(&next)
	}
	return err
}

// report tells Options.Progress, unless another call is telling it already.
// It returns an error only if the callback panics.
func (m *Model) report(p Progress) (err error) {
	defer contain(&err)
	if m.options.Progress != nil && m.reporting.CompareAndSwap(false, true) {
		defer m.reporting.Store(false)
		m.options.Progress(p)
	}
	return nil
}

// checkPoint returns the fault of a sample's or a query's coordinates, if any.
func (s *schema) checkPoint(x []float64) error {
	if len(x) != len(s.axes) {
		return invalid("the point has %d coordinates, must have one for each axis of %v", len(x), s.axes)
	}
	for a, v := range x {
		if !(math.Abs(v) <= MaxMagnitude) {
			return invalid("coordinate %s is %v, must be finite and at most %g in size", s.axes[a], v, MaxMagnitude)
		}
	}
	if s.region != nil && !s.region.Contains(x) {
		return fmt.Errorf("%w: %v", ErrOutsideDomain, slices.Clone(x))
	}
	return nil
}

func fromPairwise(err error) error {
	// Queries and signs are checked here first, so what Pairwise finds invalid is past a limit.
	for theirs, ours := range map[error]error{pairwise.ErrInvalid: ErrLimit, pairwise.ErrUnsupported: ErrUnsupported, pairwise.ErrNoSamples: ErrOutOfReach} {
		if errors.Is(err, theirs) {
			return fmt.Errorf("%w: %w", ours, err)
		}
	}
	return err
}
