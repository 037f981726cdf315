package coupled

import (
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// The evidence is a Problem made ready for solving: a box, and the laws and
// readings that hold in it.
type evidence struct {
	Problem
	box          tile.Box
	axes, fields int
	time         int // the axis, or −1

	region      *pde.Region
	equations   []*law.Law
	conditions  []*pde.Boundary
	orders      []taylor.Index // of each field: its highest derivative along each axis
	unknowns    []pde.Unknown
	otherStarts []*Solution // first rounds from other coefficients
	holds       bool        // a cold solve holds the coefficients at Guesses until the equations are tight
	relative    bool        // a step cannot gain by shrinking a whole equation

	readings []*reading
	columns  []column
	sites    map[tile.Point]int // the fold of each
	fixed    bool               // the sites are sensors, not points

	before     *Solution                                 // unless nil, it ends where the box starts, and is continued
	givesUp    func(best *Summary, history *record) bool // unless nil, says whether to end with errGaveUp
	floors     floors                                    // below which the equations are straightened
	smooth     bool                                      // the first prior is a smoother one, which may lead to another branch
	maxPatches int                                       // unless zero, a limit beside that of memory
	ticks      *int                                      // the rounds of all solves so far
}

// newEvidence returns the laws of a problem, with no box yet.
func newEvidence(problem Problem) *evidence {
	sys := problem.System
	e := &evidence{
		Problem: problem, ticks: new(int), axes: len(sys.Axes()), fields: len(sys.Fields()), time: sys.TimeAxis(),
		region: sys.Region(), unknowns: sys.Unknowns(), orders: make([]taylor.Index, len(sys.Fields())),
	}
	for _, u := range e.unknowns[len(e.Guesses):] {
		e.Guesses = append(e.Guesses, u.Guess)
	}
	for _, equation := range sys.Equations() {
		e.equations = append(e.equations, law.Of(equation))
		for _, slot := range equation.Slots {
			for a, k := range slot.Order {
				if k > 0 {
					e.orders[slot.Field][a] = max(e.orders[slot.Field][a], k)
				}
			}
		}
	}
	if e.region != nil {
		e.conditions = e.region.Conditions()
	}
	return e
}

// enclose sets the box, less any times at which the laws are not defined, and
// reads the samples in it.
func (e *evidence) enclose(ctx context.Context, box tile.Box) (err error) {
	if e.isFlat(box) {
		return ErrNoExtent
	}
	if e.box, err = e.defined(box); err != nil {
		return err
	}
	e.readings = e.chooseReadings()
	e.describeColumns()
	if wild, err := e.screen(ctx); err != nil {
		return err
	} else if wild {
		e.describeColumns()
	}
	e.dealFolds()
	return e.adoptLevels(ctx)
}

// isFlat reports whether a box lacks a positive, finite width on some axis.
func (e *evidence) isFlat(box tile.Box) bool {
	for a := range e.axes {
		if width := box.Width(a); !(width > 0) || math.IsInf(width, 0) {
			return true
		}
	}
	return false
}

// prescribed reports whether there are conditions, or a state to go on from.
func (e *evidence) prescribed() bool { return len(e.conditions) > 0 || e.before != nil }

// hasHiddenField reports whether the samples say too little about some field.
func (e *evidence) hasHiddenField() bool {
	return slices.ContainsFunc(e.columns[:e.fields], func(c column) bool { return !c.measured })
}

// nearest returns up to count of the items, those at the least finite distances first.
func nearest[T any](items []T, count int, distanceTo func(T) float64) []T {
	found, distances := make([]T, 0, count+1), make([]float64, 0, count+1)
	bound := math.Inf(1)
	for _, item := range items {
		if distance := distanceTo(item); distance < bound {
			k, _ := slices.BinarySearch(distances, distance)
			found, distances = slices.Insert(found, k, item), slices.Insert(distances, k, distance)
			if len(found) >= count {
				found, distances, bound = found[:count], distances[:count], distances[count-1]
			}
		}
	}
	return found
}

// separation returns the squared distance between two points, with the box as unit.
func (e *evidence) separation(x, y *tile.Point) float64 {
	sum := 0.0
	for a := range e.axes {
		sum += square((x[a] - y[a]) / e.box.Width(a))
	}
	return sum
}
