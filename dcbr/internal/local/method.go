package local

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/internal/parallel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// A Method is what all versions of one model share.
type Method struct {
	shape
	axes, time      int // time is -1 if there is none
	fields, columns int
	order           taylor.Index
	noise           []float64 // a column: its standard deviation, or 0 if that is unknown
	bounds          []pde.Interval
	region          *pde.Region
	shifts          []tile.Point // to the periodic images of a sample, and to itself

	equations  []*relation
	apart      []*relation // the same, segregated, or nil
	conditions []*relation
	measures   []*relation        // one a column
	hessians   []*taylor.Operator // one a field
	guesses    []float64          // of the unknown coefficients
	operators  sync.Map           // taylor.Term to the *taylor.Operator of that term alone

	cores   parallel.Limit
	workers sync.Pool
	flawed  atomic.Bool // some tile has had to leave out rows
}

// A worker is the scratch memory of one goroutine.
type worker struct {
	gram               taylor.Gram
	dual, spare        solver.Dual
	members, parcelled []member
	open, done         groupHeap
	candidates         []datum
	matrix, scratch    kernel.Matrix
	slopes             [taylor.MaxAxes]kernel.Matrix
}

func newMethod(sys *pde.System, noise []float64, cores parallel.Limit) *Method {
	m := &Method{
		axes: len(sys.Axes()), time: sys.TimeAxis(), fields: len(sys.Fields()), order: sys.Order(),
		bounds: sys.Bounds(), region: sys.Region(), shifts: []tile.Point{{}}, cores: cores,
	}
	m.shape = shapes[m.axes-1]
	m.workers.New = func() any { return new(worker) }
	for _, e := range sys.Equations() {
		m.equations = append(m.equations, newRelation(law.Of(e)))
	}
	shareNonlinear(m.equations)
	m.apart = segregate(m.equations, m.fields)
	for f := range m.fields {
		m.measures = append(m.measures, newRelation(law.Derivative(f, taylor.Index{})))
		hessian := new(taylor.Operator)
		for a := range m.axes {
			for b := a; b < m.axes; b++ {
				hessian.Terms = append(hessian.Terms, taylor.Term{Field: f, Order: taylor.Along(a, b)})
			}
		}
		m.hessians = append(m.hessians, hessian)
	}
	for _, u := range sys.Unknowns() {
		m.guesses = append(m.guesses, u.Guess)
	}
	for _, e := range sys.Outputs() {
		m.measures = append(m.measures, newRelation(law.Of(e)))
	}
	m.columns = len(m.measures)
	m.noise = append(slices.Clone(noise), make([]float64, m.columns-len(noise))...)
	if m.region == nil {
		return m
	}
	for _, b := range m.region.Conditions() {
		r := newRelation(law.Condition(b))
		r.boundary, r.extent = b, tile.BoxOf(b.Bounds())
		m.conditions = append(m.conditions, r)
	}
	domain := m.domain()
	for a := range m.axes {
		if !m.region.Periodic(a) {
			continue
		}
		for _, s := range m.shifts {
			down, up := s, s
			down[a], up[a] = -domain.Width(a), domain.Width(a)
			m.shifts = append(m.shifts, down, up)
		}
	}
	return m
}

// domain returns a box around the region, if there is one.
func (m *Method) domain() tile.Box {
	if m.region == nil {
		return tile.Everywhere()
	}
	return tile.BoxOf(m.region.Bounds())
}

func (m *Method) operator(t taylor.Term) *taylor.Operator {
	op, ok := m.operators.Load(t)
	if !ok {
		op, _ = m.operators.LoadOrStore(t, &taylor.Operator{Terms: []taylor.Term{t}})
	}
	return op.(*taylor.Operator)
}
