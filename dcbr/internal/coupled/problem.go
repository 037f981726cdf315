package coupled

import (
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// A plan holds the choices that depend on the number of axes.
type plan struct {
	degree     int
	firstCells int     // of the first mesh along an axis in space, if there are samples enough
	perCell    float64 // readings in each of those
	stdNodes   int
	maxSteps   int // of Gauss-Newton in a round

	// The default tolerance, and the error that will do once rounds have grown costly.
	tolerance, decent float64
}

var plans = [taylor.MaxAxes]plan{
	{degree: 16, firstCells: 64, perCell: 8, stdNodes: 9, maxSteps: 8, tolerance: 1e-12, decent: 1e-10},
	{degree: 12, firstCells: 4, perCell: 20, stdNodes: 5, maxSteps: 4, tolerance: 1e-8, decent: 1e-5},
	{degree: 9, firstCells: 5, perCell: 20, stdNodes: 4, maxSteps: 3, tolerance: 1e-7, decent: 1e-6},
	{degree: 6, firstCells: 2, perCell: 20, stdNodes: 3, maxSteps: 3, tolerance: 1e-5, decent: 1e-4},
}

// A solve is the state of one run of the method.
type solve struct {
	evidence
	plan
	cells  tile.Point // of the first mesh, along each axis
	linear bool

	params, paramScales []float64
	pinned              bool // the coefficients are held where they are
	heldFold            int  // of the samples that are left out, or 0

	banned map[datum]float64 // values left out as wrong, and the most that each was missed by

	basis        *taylor.Basis
	wavenumber   float64                   // of a middling basis function
	meanSquares  []float64                 // of the basis functions
	interior     rule                      // for the equations in a whole cell
	fine, onFace rule                      // for a cut cell, and its faces
	grid         rule                      // for standard errors
	rims         []rule                    // nil without conditions
	searched     [][taylor.MaxAxes]float64 // for narrow features, likewise
	varying      []*law.Law                // the equations that it is worth searching
	envelope     envelope
	traces       map[traceKey]*trace
	restrictions map[taylor.Part]kernel.Matrix

	root    *cell
	patches []*patch
	faces   []*face

	rounds    int
	pressure  float64 // a factor on the levels: 1, or less while rounds are blocked
	widestStd float64 // the usual standard error of the round in which it was largest
	reach     reach
	best      *Solution

	rivalMiss float64 // on held-out samples; zero until it is asked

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

func newSolve(e *evidence) (*solve, error) {
	s := &solve{evidence: *e, pressure: 1, plan: plans[e.axes-1], traces: map[traceKey]*trace{}, restrictions: map[taylor.Part]kernel.Matrix{}}
	s.banned, s.equations = map[datum]float64{}, nil
	for _, l := range e.equations {
		s.equations = append(s.equations, e.floors.straighten(l))
	}
	s.columns, s.posterior.MaxBytes, s.posterior.Workers = slices.Clone(e.columns), s.MaxBytes, int(s.Cores)
	if s.Tolerance > 0 {
		s.tolerance, s.decent = s.Tolerance, 0
	}
	s.tolerance = max(s.tolerance, e.futile())
	s.paramScales = make([]float64, len(s.unknowns))
	s.params = slices.Clone(s.Guesses)
	s.chooseBasis()
	if err := s.chooseCells(); err != nil {
		return nil, err
	}
	if err := s.buildMesh(); err != nil {
		return nil, err
	}
	if len(s.patches) == 0 {
		return nil, ErrNoExtent
	}
	s.linear = !slices.ContainsFunc(s.patches, func(p *patch) bool {
		return slices.ContainsFunc(p.rows, func(r *rowSet) bool { return !r.law.Linear() })
	})
	return s, nil
}

// exact reports whether linear laws are all there is to go by.
func (s *solve) exact() bool { return s.linear && len(s.readings) == 0 }

func (s *solve) chooseBasis() {
	s.basis, s.wavenumber = taylor.NewBasis(s.axes, s.degree), float64(s.degree)/2
	for _, m := range s.basis.Indices {
		s.meanSquares = append(s.meanSquares, 1/float64((2*int(m[0])+1)*(2*int(m[1])+1)*(2*int(m[2])+1)*(2*int(m[3])+1)))
	}
	finer := s.degree + s.degree*2/(s.axes*s.axes/2+1)
	s.interior, s.fine = newRule(s.basis, s.axes, s.degree), newRule(s.basis, s.axes, finer)
	s.onFace, s.grid = newRule(s.basis, s.axes-1, finer), regularGrid(s.basis, s.stdNodes)
	s.envelope = s.newEnvelope()
	if s.prescribed() {
		s.rims, s.searched = s.rimRules(), s.scanned()
	}
}

// affordable returns about how many patches fit in the memory budget.
func (s *solve) affordable() float64 {
	// The factor of a small mesh is this many times its patches' own blocks.
	fill := float64(s.axes + 1)
	return float64(s.MaxBytes) / (8 * fill * square(float64(s.fields*s.basis.Len())))
}

// chooseCells sizes the first mesh: two cells an axis, or as the samples suggest.
func (s *solve) chooseCells() error {
	if s.affordable() < 1 {
		return fmt.Errorf("%w: one tile needs about %.0f bytes", solver.ErrTooLarge, float64(s.MaxBytes)/s.affordable())
	}
	if s.Warm != nil {
		s.cells = s.Warm.cells
		return nil
	}
	bins, occupied := s.newBins(sample.FineBins), map[int]bool{}
	for _, r := range s.readings {
		occupied[bins.Of(r.At)] = true // a cluster counts once
	}
	count := float64(len(occupied))
	if s.fixed {
		// A sensor that reports more often tells no more about the space around it.
		count = min(count, 2*math.Pow(float64(len(s.sites)), float64(s.axes)/float64(s.axes-1)))
	}
	side := math.Round(math.Pow(count/s.perCell, 1/float64(s.axes)))
	if s.prescribed() && s.axes > 1 {
		side = max(side, 2)
	}
	side = min(max(side, 1), float64(s.firstCells), math.Floor(math.Pow(s.affordable(), 1/float64(s.axes))))
	for a := range s.axes {
		if s.cells[a] = side; a == s.time && s.axes > 2 {
			s.cells[a] = max(math.Floor(side/2), 1)
		}
	}
	return nil
}

// buildMesh lays out the first mesh, and gives its patches their rows.
func (s *solve) buildMesh() error {
	if s.root = s.firstMesh(); s.prescribed() {
		s.varying = s.varyingEquations()
	}
	if s.Warm != nil {
		s.copyMesh(s.root, s.Warm.Tree.Root)
	} else if err := s.exposeFeatures(); err != nil {
		return err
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
		s.resume()
	}
	return nil
}
