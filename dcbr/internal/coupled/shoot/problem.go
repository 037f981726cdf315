package shoot

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/parallel"
	"github.com/dcbr-go/dcbr/pde"
)

// ErrUnsuited reports a problem that cannot be solved by shooting: its equations are
// of another form, or too stiff, or their solution runs away.
var ErrUnsuited = errors.New("shoot: the problem does not suit shooting")

// A Problem is what to fit.
type Problem struct {
	System *pde.System
	// Box holds the data, and perhaps later times to forecast. The equations are
	// defined throughout it.
	Box tile.Box
	// Lengths holds, for each axis, the distance over which the fields vary.
	Lengths tile.Point

	Fields []Field
	Data   []Datum   // the first are used, as many as fit
	Params []float64 // first guesses of the unknown coefficients

	MaxBytes int64
	Cores    parallel.Limit
	// Progress is told of each linearisation. An error from it ends the fit.
	Progress func() error
}

// A Field describes the data of one field.
type Field struct{ Mean, Scale, Least, Greatest float64 }

// A Datum is one reading of one field.
type Datum struct {
	At         []float64
	Field      int
	Value, Std float64 // a zero Std is estimated
	Fold       int     // data are held out a fold at a time
}

// Suits reports whether a system has the form that shooting needs.
func Suits(sys *pde.System) bool { return rulesOf(sys) != nil }

const (
	// fullBytes is the memory that a problem of the usual size takes: fullBlocks of the grid
	// inside the box, for all fields together, and fullData data.
	fullBytes, fullBlocks, fullData = 256 << 20, 49, 6144
	// leastBlocks is the coarsest line that is worth a fit.
	leastBlocks = 3
	// stableStep is the longest step, over the stiffness, that is safe for Runge-Kutta.
	stableStep = 2.4
	// leastSteps make the error in time about that in space. mostSteps bounds the cost
	// of stiff equations: past it the grid is coarsened.
	leastSteps, mostSteps = 40, 80
)

// share returns the size that the memory allows, relative to the usual one. The
// matrices grow with its square, and the time with its cube.
func (p *Problem) share() float64 {
	const largest = 3
	return min(math.Sqrt(float64(p.MaxBytes)/fullBytes), largest)
}

// newFlow lays out the finest grid that the memory and the stiffness allow, with
// the same number of nodes in a length along both lines.
func (p *Problem) newFlow() (*flow, error) {
	f := &flow{box: p.Box, rules: rulesOf(p.System), scales: p.Fields}
	if f.rules == nil {
		return nil, ErrUnsuited
	}
	f.fields, f.time = len(p.Fields), p.System.TimeAxis()
	axes := slices.Delete([]int{0, 1, 2}, f.time, f.time+1)
	last := slices.MaxFunc(p.Data, func(a, b Datum) int { return cmp.Compare(a.At[f.time], b.At[f.time]) }).At[f.time]
	f.start = p.Box.Lo[f.time]
	aspect := math.Sqrt(p.Box.Width(axes[0]) / p.Lengths[axes[0]] / (p.Box.Width(axes[1]) / p.Lengths[axes[1]]))
	for side := math.Sqrt(fullBlocks * p.share() / float64(f.fields)); side >= leastBlocks; side-- {
		first := min(max(math.Round(side*aspect), leastBlocks), math.Round(side*side/leastBlocks))
		for k, blocks := range [2]float64{first, math.Round(side * side / first)} {
			f.lines[k] = newLine(axes[k], p.Box.Lo[axes[k]], p.Box.Hi[axes[k]], int(blocks))
		}
		stiffness, err := f.stiffness(p.Params)
		if err != nil {
			return nil, err
		}
		if steps := math.Ceil(max(stiffness*(last-f.start)/stableStep, leastSteps)); steps <= mostSteps {
			f.steps, f.dt = int(steps), (last-f.start)/steps
			f.end = max(int(p.Box.Width(f.time)/f.dt+0.5), f.steps)
			return f, nil
		}
	}
	return nil, ErrUnsuited
}
