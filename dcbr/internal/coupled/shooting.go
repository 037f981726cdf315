package coupled

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/coupled/shoot"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// forecastShare is how far a shot runs on past the samples, as a share of their span.
const forecastShare = 0.5

// shootable reports whether the problem may suit [shoot.Solve], which knows of no
// walls or conditions and reads only the fields themselves.
func (e *evidence) shootable() bool {
	plain := e.boxed() && len(e.conditions) == 0 && !slices.ContainsFunc([]int{0, 1, 2}[:min(e.axes, 3)], e.periodic)
	outputs := slices.ContainsFunc(e.readings, func(r *reading) bool {
		return slices.ContainsFunc(r.Values[e.fields:], func(v float64) bool { return !math.IsNaN(v) })
	})
	return plain && !outputs && shoot.Suits(e.System) && !e.hasHiddenField() && !slices.Contains(e.Lengths[:e.axes], 0)
}

// solveByShooting fits the first state, from the given unknown coefficients.
func (e *evidence) solveByShooting(ctx context.Context, params []float64) (*Solution, error) {
	box, samples := e.box, e.Samples.Bounds()
	box.Lo[e.time] = max(box.Lo[e.time], samples.Lo[e.time]-leastMargin*samples.Width(e.time))
	box.Hi[e.time] = min(samples.Hi[e.time]+forecastShare*samples.Width(e.time), e.endOfTime())
	box, err := e.defined(box)
	if err != nil {
		return nil, err
	}
	problem := shoot.Problem{
		System: e.System, Box: box, Lengths: e.Lengths, Params: params, MaxBytes: e.MaxBytes, Cores: e.Cores, Progress: e.tick,
	}
	for _, c := range e.columns[:e.fields] {
		problem.Fields = append(problem.Fields, shoot.Field{Mean: c.offset, Scale: c.scale, Least: c.offset, Greatest: c.offset})
	}
	readings := slices.Clone(e.readings)
	slices.SortStableFunc(readings, func(a, b *reading) int { return cmp.Compare(e.lotOf(a.At), e.lotOf(b.At)) })
	for _, r := range readings {
		for f, v := range r.Values[:e.fields] {
			if field := &problem.Fields[f]; !math.IsNaN(v) {
				field.Least, field.Greatest = min(field.Least, v), max(field.Greatest, v)
				problem.Data = append(problem.Data, shoot.Datum{
					At: r.At, Field: f, Value: v, Std: e.columns[f].noiseOf(r, f), Fold: e.foldOf(r.At),
				})
			}
		}
	}
	result, err := shoot.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	return e.publishShot(result), nil
}

// A shot is cut into tiles of this degree, this many steps of its grid wide and
// long, which reproduce it to about a millionth.
const shotDegree, shotWidth, shotLength, shotStdNodes = 9, 4, 8, 2

// publishShot turns a fitted trajectory into a Solution.
func (e *evidence) publishShot(r *shoot.Result) *Solution {
	s := &Solution{box: r.Box, time: e.time, columns: slices.Clone(e.columns)}
	for f, noise := range r.Noise {
		if s.columns[f].estimated {
			s.columns[f].noise = noise
		}
	}
	for _, c := range r.Checks {
		s.checks = append(s.checks, check{at: c.At, column: c.Field, value: c.Value, miss: c.Miss, fold: c.Fold, noise: c.Datum.Std, spread: c.Std})
	}
	s.inflation = calibration(s.checks, s.columns)
	for k, value := range r.Params {
		s.Params = append(s.Params, Estimate{value, s.inflation * r.ParamStds[k]})
	}
	basis, size := taylor.NewBasis(e.axes, shotDegree), r.Spacing
	floats.Scale(shotWidth, size[:])
	size[e.time] = shotLength * r.Spacing[e.time]
	var divide func(n *tile.Node)
	divide = func(n *tile.Node) {
		for a := range e.axes {
			if count := math.Round(n.Box.Width(a) / size[a]); count > 1 {
				n.Split(a, n.Box.Lo[a]+n.Box.Width(a)*math.Floor(count/2)/count)
				divide(n.Low)
				divide(n.High)
				return
			}
		}
		n.Tiles = []*tile.Tile{e.shotTile(r, n.Box, basis, s.inflation)}
		s.tiles = append(s.tiles, n.Tiles[0])
	}
	s.Tree = &tile.Tree{Root: &tile.Node{Box: s.box}, Axes: e.axes, Overlap: overlap}
	divide(s.Tree.Root)
	s.Tree.Root.Seal()

	sum, count := 0.0, 0.0
	for _, t := range s.tiles {
		for f := 0; f < e.fields && t.Box.Lo[e.time] < e.box.Hi[e.time]; f++ {
			sum, count = sum+square(floats.Norm(t.Std[f], 2)/e.columns[f].scale), count+float64(len(t.Std[f]))
		}
	}
	s.Summary = Summary{Stop: Stalled, Tiles: len(s.tiles), Unknowns: r.Unknowns, Estimate: math.Sqrt(sum / count), HeldOut: heldOutError(s.checks, s.columns)}
	if s.Estimate <= cmp.Or(e.Tolerance, plans[e.axes-1].tolerance) {
		s.Stop = Converged
	}
	return s
}

// shotTile interpolates a shot on a box.
func (e *evidence) shotTile(r *shoot.Result, box tile.Box, basis *taylor.Basis, inflation float64) *tile.Tile {
	t := &tile.Tile{Box: box, StdNodes: shotStdNodes, Std: make([][]float64, len(e.columns))}
	var reach tile.Point
	for a := range reach {
		reach[a] = box.Width(a) / 2
	}
	corners, series := regularGrid(basis, shotStdNodes).Z, make([][]float64, e.fields)
	for f, c := range e.columns[:e.fields] {
		series[f] = make([]float64, basis.Len())
		interpolate(basis, &box, series[f], func(x tile.Point) float64 { return r.Value(x[:], f) })
		t.Limit = append(t.Limit, freeStd*c.scale)
		for _, z := range corners {
			x := box.At(z)
			t.Std[f] = append(t.Std[f], math.Hypot(inflation*r.Std(x[:], f, reach), c.found.Bias))
		}
	}
	t.Polynomials = basis.Pack(series...)
	for k := e.fields; k < len(e.columns); k++ {
		t.Limit = append(t.Limit, math.MaxFloat64)
		for i, z := range corners {
			t.Std[k] = append(t.Std[k], e.outputStd(t, k, box.At(z), i, r))
		}
	}
	return t
}

// outputStd returns the standard error of an output at a corner of a shot's tile,
// taking the errors of the fields to vary over a few steps of the grid.
func (e *evidence) outputStd(t *tile.Tile, column int, x tile.Point, corner int, r *shoot.Result) float64 {
	const steps = 2
	l := e.columns[column].law
	terms, grad, sum := make([]float64, len(l.Slots)), make([]float64, len(l.Slots)), 0.0
	stds := slices.Clone(terms)
	for k, slot := range l.Slots {
		if slot.Field < 0 {
			terms[k], stds[k] = r.Params[slot.Unknown], r.ParamStds[slot.Unknown]
			continue
		}
		terms[k], stds[k] = t.Derivative(&x, slot.Field, slot.Order), t.Std[slot.Field][corner]
		for a, order := range slot.Order[:e.axes] {
			stds[k] /= math.Pow(steps*r.Spacing[a], float64(order))
		}
	}
	if _, err := l.Eval(x[:e.axes], nil, terms, grad); err != nil {
		return math.MaxFloat64
	}
	for k, g := range grad {
		sum = math.Hypot(sum, g*stds[k])
	}
	return sum
}
