package pairwise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

var (
	// ErrUnsupported reports a system that the method cannot take.
	ErrUnsupported = errors.New("the Pairwise method cannot take this system")
	// ErrInvalid reports an option or a query that breaks its rule.
	ErrInvalid = errors.New("the Pairwise method refuses this")
	// ErrNoSamples reports that no sample in sight of the query measures a field.
	ErrNoSamples = errors.New("no samples to predict from")
)

// Options are the method's two settings. A zero selects the published value.
type Options struct {
	Neighbors int     // distinct points for each query
	Rho       float64 // weight of ‖θ‖² beside the slacks
}

const (
	defaultNeighbors = 10
	defaultRho       = 1e-9
	// minRho and maxRho keep the two parts of the objective within the range
	// of a float64 of each other.
	minRho, maxRho = 1e-30, 1e30
	// maxRelations limits the pairs of nodes times the fields. The work grows
	// with its cube, and a query at the limit takes seconds.
	maxRelations = 2100
)

// Method predicts from any version of the samples. It is safe for concurrent use.
type Method struct {
	axes, fields             int
	time                     int // the time axis, or −1
	neighbors, mostNeighbors int
	rho                      float64
	terms                    []taylor.Index
	weights                  []float64 // of each term in ρ‖θ‖²
	equations                []equation
	bounds                   []pde.Interval
	walls                    *pde.Region // nil if every sample is in sight of every query
	needsSlopes              bool        // some equation is nonlinear in a derivative
	workspaces               sync.Pool
}

// equation is a pde.Equation with the place of each slot among the terms.
type equation struct {
	*pde.Equation
	terms []int // valueTerm for a field's value
}

const valueTerm = -1

// New returns the method for a system.
func New(sys *pde.System, o Options) (*Method, error) {
	if err := checkSystem(sys); err != nil {
		return nil, err
	}
	m := &Method{
		axes: len(sys.Axes()), fields: len(sys.Fields()), time: sys.TimeAxis(), bounds: sys.Bounds(),
		neighbors: cmp.Or(o.Neighbors, defaultNeighbors), rho: cmp.Or(o.Rho, defaultRho),
	}
	for m.fields*(m.mostNeighbors+1)*(m.mostNeighbors+2)/2 <= maxRelations {
		m.mostNeighbors++
	}
	if m.neighbors < 1 || m.neighbors > m.mostNeighbors {
		return nil, fmt.Errorf("%w: Neighbors is %d, must be from 1 to %d for %d fields", ErrInvalid, m.neighbors, m.mostNeighbors, m.fields)
	}
	if !(m.rho >= minRho && m.rho <= maxRho) {
		return nil, fmt.Errorf("%w: Rho is %v, must be from %g to %g", ErrInvalid, m.rho, minRho, maxRho)
	}
	if region := sys.Region(); region != nil && !region.IsBox() {
		m.walls = region
	}
	m.terms = taylor.PairTerms(m.axes)
	for _, term := range m.terms {
		// A mixed derivative stands for two entries of the Hessian.
		m.weights = append(m.weights, m.rho*float64(term.Order())/float64(slices.Max(term[:])))
	}
	for _, e := range sys.Equations() {
		terms := make([]int, len(e.Slots))
		for k, slot := range e.Slots {
			terms[k] = slices.Index(m.terms, slot.Order)
			m.needsSlopes = m.needsSlopes || !slot.Linear && terms[k] != valueTerm
		}
		m.equations = append(m.equations, equation{e, terms})
	}
	m.workspaces.New = func() any { return &workspace{Method: m} }
	return m, nil
}

func checkSystem(sys *pde.System) error {
	if sys == nil {
		return fmt.Errorf("%w: the system is nil", ErrInvalid)
	}
	unsupported := func(format string, args ...any) error {
		return fmt.Errorf("%w: %s; use the Local method", ErrUnsupported, fmt.Sprintf(format, args...))
	}
	if unknowns := sys.Unknowns(); len(unknowns) > 0 {
		return unsupported("coefficient %q is unknown", unknowns[0].Name)
	}
	for _, e := range sys.Equations() {
		for _, slot := range e.Slots {
			if order := slot.Order.Order(); order > 2 {
				return unsupported("equation %q has order %d, and the limit is 2", e.Name, order)
			}
		}
	}
	region := sys.Region()
	if region == nil {
		return nil
	}
	if conditions := region.Conditions(); len(conditions) > 0 {
		return unsupported("%q is a boundary or initial condition", conditions[0].Name)
	}
	for a, name := range sys.Axes() {
		if region.Periodic(a) {
			return unsupported("axis %q has a periodic condition", name)
		}
	}
	return nil
}

// Predict solves the problem at a query, anywhere in space and time. The
// result depends on the set of samples but not on the order they came in.
// Only the fields' columns of the samples are used, and not their stated errors.
func (m *Method) Predict(ctx context.Context, samples *sample.Set, query []float64) (*Result, error) {
	if len(query) != m.axes || slices.ContainsFunc(query, notFinite) {
		return nil, fmt.Errorf("%w: the query is %v, must be %d finite numbers", ErrInvalid, query, m.axes)
	}
	w, _ := m.workspaces.Get().(*workspace)
	defer m.workspaces.Put(w)
	if !w.search.find(m, samples, query, &w.nodes) {
		return nil, fmt.Errorf("%w at %v", ErrNoSamples, query)
	}
	if err := w.solve(ctx); err != nil {
		return nil, fmt.Errorf("dcbr: Pairwise at %v: %w", query, err)
	}
	return w.result(), nil
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
