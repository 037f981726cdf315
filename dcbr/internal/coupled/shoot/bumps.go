package shoot

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

const (
	// bumpSpacing is the distance between the finest bumps, in steps of the grid. It is
	// also their standard width, at which they sum to smooth fields to about 1e-6.
	bumpSpacing = 1.75
	// outerBumps is how many of them lie past each side of the box.
	outerBumps = 3
	// widthRatio is the ratio of the widths of one level of bumps and the next.
	widthRatio = 1.5
)

// A bundle holds this many bumps along each line. Their product suits the kernels.
var bundleSides = [2]int{6, 8}

// A dictionary spans the first state.
//
// The controls are the heights of the finest bumps, and then the unknown
// coefficients. The weights, which are what is solved for, are the controls followed
// by the heights of wider bumps. Those are sums of the finest, and add nothing to the
// span: they let a diagonal prior say how smooth the state is in each place.
type dictionary struct {
	shapes  [2]kernel.Matrix // of the finest bumps, one a column, at the nodes of each line
	batches []batch
	levels  []level
	bumps   int           // among the controls
	wide    kernel.Matrix // the controls that make each wider bump, one a column
}

// A batch is some neighbouring bumps of one field, whose controls are consecutive.
type batch struct {
	field, first int
	lo, hi       [2]int
}

func (b *batch) size() int { return (b.hi[0] - b.lo[0]) * (b.hi[1] - b.lo[1]) }

// A level is the bumps of one width and field.
type level struct {
	counts  [2]int
	weights []int // of each bump, the second line varying fastest
}

// gaussians returns bumps with the given spacing and width, one a column, at points
// one apart. Both are centred on the same point. The bumps sum to one, so those at
// the ends level off outward.
func gaussians(points, bumps int, spacing, width float64) kernel.Matrix {
	m := kernel.NewMatrix(points, bumps)
	for i := range points {
		row := m.Row(i)
		for j := range row {
			row[j] = -square((float64(2*i-points+1)-spacing*float64(2*j-bumps+1))/2/width) / 2
		}
		total := floats.LogSumExp(row)
		for j, exponent := range row {
			const faintest = -40 // keeps products clear of subnormal numbers, which are slow
			if row[j] = 0; exponent-total > faintest {
				row[j] = math.Exp(exponent - total)
			}
		}
	}
	return m
}

func newLevel(counts [2]int) level { return level{counts, make([]int, counts[0]*counts[1])} }

func newDictionary(g *grid, params int) *dictionary {
	d := new(dictionary)
	var counts [2]int
	for k, l := range g.lines {
		counts[k] = int(float64(l.nodes-2*block)/bumpSpacing + 2*outerBumps + 0.5)
		d.shapes[k] = gaussians(l.nodes, counts[k], bumpSpacing, bumpSpacing)
	}
	for field := range g.fields {
		finest := newLevel(counts)
		for i := 0; i < counts[0]; i += bundleSides[0] {
			for j := 0; j < counts[1]; j += bundleSides[1] {
				b := batch{field, d.bumps, [2]int{i, j}, [2]int{min(i+bundleSides[0], counts[0]), min(j+bundleSides[1], counts[1])}}
				for k := range b.size() {
					finest.weights[(i+k/(b.hi[1]-j))*counts[1]+j+k%(b.hi[1]-j)] = b.first + k
				}
				d.batches, d.bumps = append(d.batches, b), d.bumps+b.size()
			}
		}
		d.levels = append(d.levels, finest)
	}
	d.addWiderLevels(counts, d.bumps+params)
	return d
}

// addWiderLevels adds levels up to a single bump, which is a constant.
func (d *dictionary) addWiderLevels(counts [2]int, controls int) {
	var columns [][]float64
	for _, finest := range d.levels {
		for width, size := widthRatio, 2; size > 1; width *= widthRatio {
			var sums [2]kernel.Matrix
			for k, n := range counts {
				sums[k] = gaussians(n, int(math.Ceil(float64(n)/width)), width, math.Sqrt(width*width-1))
			}
			wider := newLevel([2]int{sums[0].Cols, sums[1].Cols})
			for b := range wider.weights {
				column := make([]float64, controls)
				for k, control := range finest.weights {
					column[control] = sums[0].Row(k / counts[1])[b/sums[1].Cols] * sums[1].Row(k % counts[1])[b%sums[1].Cols]
				}
				wider.weights[b], columns = controls+len(columns), append(columns, column)
			}
			d.levels, size = append(d.levels, wider), len(wider.weights)
		}
	}
	d.wide = kernel.NewMatrix(controls, len(columns))
	for j, column := range columns {
		for i, v := range column {
			d.wide.Row(i)[j] = v
		}
	}
}

func (d *dictionary) controls() int { return d.wide.Rows }
func (d *dictionary) weights() int  { return d.wide.Rows + d.wide.Cols }

// toControls returns the controls that some weights amount to.
func (d *dictionary) toControls(weights []float64) []float64 {
	controls := make([]float64, d.controls())
	for i := range controls {
		controls[i] = weights[i] + kernel.Dot(d.wide.Row(i), weights[len(controls):])
	}
	return controls
}

// liftGradient completes a gradient by the weights, of which the controls' part is set.
func (d *dictionary) liftGradient(gradient []float64) {
	n := d.controls()
	kernel.MulAdd(kernel.RowVector(gradient[n:]), 0, 1, kernel.RowVector(gradient[:n]), d.wide)
}

// liftGram does the same for the upper triangle of a Gram matrix.
func (d *dictionary) liftGram(shared kernel.Shared, gram kernel.Matrix) {
	n, m := d.wide.Rows, d.wide.Cols
	for i := range n {
		for j, v := range gram.Row(i)[i:n] {
			gram.Row(i + j)[i] = v
		}
	}
	shared.MulAdd(gram.View(0, n, n, m), 0, 1, gram.View(0, 0, n, n), d.wide)
	shared.TMulAdd(gram.View(n, n, m, m), 0, 1, d.wide, gram.View(0, n, n, m))
}

// state returns the state that some controls make, in scales of the fields.
func (d *dictionary) state(g *grid, controls []float64) []float64 {
	state := make([]float64, g.size())
	for field, finest := range d.levels[:g.fields] {
		copy(state[field*g.nodes():], separable(d.shapes, finest.gather(controls)))
	}
	return state
}

// gather returns the entries of a vector of weights that belong to a level.
func (l *level) gather(weights []float64) []float64 {
	own := make([]float64, len(l.weights))
	for k, j := range l.weights {
		own[k] = weights[j]
	}
	return own
}

// pool returns the means of a level's entries of a vector over their neighbours,
// out to about a width that is counted in bumps.
func (l *level) pool(weights []float64, width float64) []float64 {
	var means [2]kernel.Matrix
	for k, n := range l.counts {
		means[k] = gaussians(n, n, 1, width)
	}
	return separable(means, l.gather(weights))
}

// separable applies one matrix along each line to values on a lattice.
func separable(along [2]kernel.Matrix, values []float64) []float64 {
	half, out := kernel.NewMatrix(along[0].Rows, along[1].Cols), make([]float64, 0, along[0].Rows*along[1].Rows)
	kernel.MulAdd(half, 0, 1, along[0], kernel.Matrix{Rows: along[0].Cols, Cols: half.Cols, Stride: half.Cols, Data: values})
	for i := range half.Rows {
		for j := range along[1].Rows {
			out = append(out, kernel.Dot(half.Row(i), along[1].Row(j)))
		}
	}
	return out
}

// fill makes a bundle of the bumps of a batch.
func (d *dictionary) fill(g *grid, b *bundle, of *batch) {
	b.Resize(g.size(), of.size())
	b.Zero()
	for k, shapes := range d.shapes {
		b.lo[k], b.hi[k] = shapes.Rows, 0
		for node := range shapes.Rows {
			if floats.Max(shapes.Row(node)[of.lo[k]:of.hi[k]]) > negligible {
				b.lo[k], b.hi[k] = min(b.lo[k], node/block*block), (node/block+1)*block
			}
		}
	}
	for i := b.lo[0]; i < b.hi[0]; i++ {
		for j := b.lo[1]; j < b.hi[1]; j++ {
			row, second := b.Row(of.field*g.nodes()+i*g.lines[1].nodes+j), d.shapes[1].Row(j)[of.lo[1]:of.hi[1]]
			for k, first := range d.shapes[0].Row(i)[of.lo[0]:of.hi[0]] {
				floats.ScaleTo(row[k*len(second):][:len(second)], first, second)
			}
		}
	}
}

func square(v float64) float64 { return v * v }
