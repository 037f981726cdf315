package coupled

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// ErrNoExtent reports that the samples and the domain enclose nothing to solve on.
var ErrNoExtent = errors.New("the samples and the domain enclose no volume")

// A Problem is what to solve. System and Samples are required.
type Problem struct {
	System  *pde.System
	Samples *sample.Set
	From    float64 // the time before which no answer is wanted, or −Inf

	// Noise is, for each column, the standard deviation of a reading that states
	// none. Zero means estimate it.
	Noise []float64
	// Distrusted, unless nil, says which samples to leave out.
	Distrusted func(sample.Reading) bool

	Tolerance float64 // the relative error to aim for; zero selects one by the number of axes
	MaxBytes  int64   // for the factor; zero selects a default

	// Warm is an earlier solution to start from.
	Warm *Solution
	// Before is a solution that ends where Box starts in time. The new one continues it.
	Before *Solution

	// Progress, unless nil, is told of each round. An error from it ends the solve.
	Progress func(done, total int) error
}

// Stop is the reason that a solve ended.
type Stop int

// The zero Stop is that of a solve that has not ended.
const (
	Converged    Stop = iota + 1 // the estimated error is within the tolerance
	Stalled                      // more tiles gain nothing
	MemoryBudget                 // more tiles would not fit
	Cancelled                    // the context ended
)

// A Summary describes a solution. Errors are relative to the spread of each field.
type Summary struct {
	Stop                    Stop
	Rounds, Tiles, Unknowns int

	Estimate float64 // the root mean square of the standard error
	HeldOut  float64 // the same of the error at samples that are left out; zero without samples
	Residual float64 // the same of the misfit of equations, conditions and continuity

	Steps     int
	Inflation float64
	Bytes     int64
}

// A plan holds the choices that depend on the number of axes.
type plan struct {
	degree     int
	firstCells int // of the first mesh along an axis in space, if there are samples enough
	stdNodes   int
	maxSteps   int // of Gauss-Newton in a round
	tolerance  float64
}

var plans = [taylor.MaxAxes]plan{
	{degree: 16, firstCells: 4, stdNodes: 9, maxSteps: 8, tolerance: 1e-12},
	{degree: int(knob("P2", 12)), firstCells: int(knob("F2", 4)), stdNodes: 5, maxSteps: int(knob("IT", 4)), tolerance: knob("TOL", 1e-8)},
	{degree: int(knob("P3", 9)), firstCells: int(knob("F3", 5)), stdNodes: 4, maxSteps: int(knob("IT", 3)), tolerance: 1e-7},
	{degree: 6, firstCells: 2, stdNodes: 3, maxSteps: 3, tolerance: 1e-5},
}

// defaultMaxBytes is the memory for the factor, unless another is given.
var defaultMaxBytes = int64(knob("MB", 256)) << 20

// A solve is the state of one run of the method.
type solve struct {
	Problem
	frame
	plan

	region     *pde.Region
	time       int // the axis, or −1
	fields     int
	columns    []column
	equations  []*law // and bounds
	conditions []*pde.Boundary
	orders     []taylor.Index // of each field: its highest derivative along each axis
	linear     bool
	readings   []*reading

	unknowns            []pde.Unknown
	params, paramScales []float64

	basis        *taylor.Basis
	wavenumber   float64   // of a middling basis function
	meanSquares  []float64 // of the basis functions
	interior     rule      // for the equations in a whole cell
	fine, onFace rule      // for a cut cell, and its faces
	grid         rule      // for standard errors
	envelope     envelope
	traces       map[traceKey]*trace
	restrictions map[taylor.Part]kernel.Matrix

	root    *cell
	patches []*patch
	faces   []*face

	rounds, steps int
	reach         reach
	best          *Solution

	workspace
}

type workspace struct {
	problem   solver.Problem
	posterior solver.Posterior

	terms, jacobian, covariance, product kernel.Matrix
	point                                tile.Point
	units, rowValues                     []float64
	rowColumns                           []int
}

func newSolve(problem Problem) (*solve, error) {
	sys := problem.System
	axes := len(sys.Axes())
	s := &solve{
		Problem: problem, frame: frame{box: Extent(sys, problem.Samples), axes: axes}, plan: plans[axes-1],
		region: sys.Region(), time: sys.TimeAxis(), fields: len(sys.Fields()), unknowns: sys.Unknowns(),
		traces: map[traceKey]*trace{}, restrictions: map[taylor.Part]kernel.Matrix{},
	}
	for a := range axes {
		if width := s.box.Width(a); !(width > 0) || math.IsInf(width, 0) {
			return nil, ErrNoExtent
		}
	}
	s.Tolerance, s.MaxBytes = cmp.Or(s.Tolerance, s.tolerance), cmp.Or(s.MaxBytes, defaultMaxBytes)
	s.posterior.MaxBytes = s.MaxBytes
	s.paramScales = make([]float64, len(s.unknowns))
	for _, u := range s.unknowns {
		s.params = append(s.params, u.Guess)
	}
	s.describeLaws()
	s.readings = s.chooseReadings(s.fields + len(sys.Outputs()))
	s.describeColumns()
	s.chooseBasis()
	s.buildMesh()
	if len(s.patches) == 0 {
		return nil, ErrNoExtent
	}
	s.linear = !slices.ContainsFunc(s.patches, func(p *patch) bool {
		return slices.ContainsFunc(p.rows, func(r *rowSet) bool { return !r.law.linear })
	})
	return s, nil
}

func (s *solve) describeLaws() {
	s.orders = make([]taylor.Index, s.fields)
	for _, e := range s.System.Equations() {
		s.equations = append(s.equations, lawOf(e))
		for _, slot := range e.Slots {
			for a, k := range slot.Order {
				if k > 0 {
					s.orders[slot.Field][a] = max(s.orders[slot.Field][a], k)
				}
			}
		}
	}
	for f, bounds := range s.System.Bounds() {
		if !math.IsInf(bounds.Lo, -1) || !math.IsInf(bounds.Hi, 1) {
			s.equations = append(s.equations, boundLaw(f, bounds))
		}
	}
	if s.region != nil {
		s.conditions = s.region.Conditions()
	}
}

func (s *solve) chooseBasis() {
	s.basis, s.wavenumber = taylor.NewBasis(s.axes, s.degree), float64(s.degree)/2
	for _, m := range s.basis.Indices {
		s.meanSquares = append(s.meanSquares, 1/float64((2*int(m[0])+1)*(2*int(m[1])+1)*(2*int(m[2])+1)*(2*int(m[3])+1)))
	}
	finer := s.degree + s.degree*2/(s.axes*s.axes/2+1)
	s.interior, s.fine = newRule(s.basis, s.axes, s.degree), newRule(s.basis, s.axes, finer)
	s.onFace, s.grid = newRule(s.basis, s.axes-1, finer), regularGrid(s.basis, s.stdNodes)
	s.envelope = s.newEnvelope()
}

// buildMesh lays out the first mesh: two cells an axis, or more for many samples.
func (s *solve) buildMesh() {
	const readingsPerCell = 20
	side := math.Round(math.Pow(float64(len(s.readings))/readingsPerCell, 1/float64(s.axes)))
	if len(s.readings) == 0 && s.axes > 1 {
		side = 2
	}
	for a := range s.axes {
		s.cells[a] = min(max(side, 1), float64(s.firstCells))
		if a == s.time && s.axes > 2 {
			s.cells[a] = knob("FT", max(math.Floor(s.cells[a]/2), 1))
		}
	}
	s.root = s.firstMesh()
	if s.Warm != nil {
		s.matchWarmMesh(s.root)
	}
	for c := range s.root.leaves() {
		s.survey(c)
		for _, p := range c.patches {
			s.allot(p)
		}
	}
	s.deal(s.root, s.readings)
	s.number()
	if s.Warm != nil {
		s.adoptWarm()
	}
}
