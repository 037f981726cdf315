package wildfire

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The snapshots are numbered from 0 to Last, and show a square of this Side.
const (
	Last = 50
	Side = 10.0
)

// Time returns the time of a snapshot.
func Time(snapshot int) float64 { return float64(snapshot) / 10 }

const (
	diffusivity      = 0.02
	growth, crowding = 1.0, 0.008
	driftX, driftY   = 0.1, -0.06
)

// Equation is the system that the fire obeys, over the axes x, y and t.
var Equation = fmt.Sprintf("u_t = %g*(u_xx + u_yy) + %g*u - %g*u^2 + %g*u_x - %g*u_y", diffusivity, growth, crowding, driftX, -driftY)

var peaks = []struct{ x, y, width, height float64 }{{3, 3.5, 0.6, 30}, {6.5, 4, 0.7, 20}, {5, 7, 0.5, 25}}

// The plane is a periodic grid, wide enough that nothing wraps round into the square,
// and fine enough for nine digits. An odd count of nodes leaves no half mode.
const (
	period = 14.0
	nodes  = 127
)

func node(i int) float64 { return (Side-period)/2 + period*float64(i)/nodes }

// A Fire is the simulated snapshots, each a matrix of the nodes with y down and x across.
type Fire struct{ snapshots [Last + 1]*mat.Dense }

// Simulate solves the equation by a spectral method.
//
// Transport and reaction each have an exact flow. Alternating the two symmetrically
// leaves an error in even powers of the step, so crossing from one snapshot to the
// next in 1, 2 and 3 steps and extrapolating gives order 6.
func Simulate() *Fire {
	u := mat.NewDense(nodes, nodes, nil)
	u.Apply(func(row, column int, _ float64) (sum float64) {
		for _, p := range peaks {
			r := math.Hypot(node(column)-p.x, node(row)-p.y) / p.width
			sum += p.height * math.Exp(-r*r/2)
		}
		return sum
	}, u)
	fire := &Fire{}
	fire.snapshots[0] = u
	splittings, weights := []splitting{newSplitting(1), newSplitting(2), newSplitting(3)}, []float64{1.0 / 24, -16.0 / 15, 81.0 / 40}
	for k := range Last {
		next := mat.NewDense(nodes, nodes, nil)
		for i, s := range splittings {
			floats.AddScaled(next.RawMatrix().Data, weights[i], s.advance(fire.snapshots[k]).RawMatrix().Data)
		}
		fire.snapshots[k+1] = next
	}
	return fire
}

// A splitting crosses the time between two snapshots in some steps.
type splitting struct {
	steps          int
	step           float64
	alongX, alongY *mat.Dense
}

func newSplitting(steps int) splitting {
	step := Time(1) / float64(steps)
	return splitting{steps, step, mat.DenseCopyOf(transport(driftX, step).T()), transport(driftY, step)}
}

func (s splitting) advance(from *mat.Dense) *mat.Dense {
	u, half := mat.DenseCopyOf(from), new(mat.Dense)
	for range s.steps {
		react(u, s.step/2)
		half.Mul(s.alongY, u)
		u.Mul(half, s.alongX)
		react(u, s.step/2)
	}
	return u
}

// react follows the logistic curve for a time.
func react(u *mat.Dense, time float64) {
	gain, values := math.Expm1(growth*time), u.RawMatrix().Data
	for i, v := range values {
		values[i] = v * (1 + gain) / (1 + v*gain*crowding/growth)
	}
}

// transport returns the matrix that diffuses and drifts along one axis for a time,
// by damping and shifting each Fourier mode.
func transport(drift, time float64) *mat.Dense {
	var kernel [nodes]float64
	for i := range kernel {
		for mode := -nodes / 2; mode <= nodes/2; mode++ {
			k := 2 * math.Pi * float64(mode) / period
			kernel[i] += math.Exp(-diffusivity*k*k*time) * math.Cos(k*(node(i)-node(0)+drift*time)) / nodes
		}
	}
	m := mat.NewDense(nodes, nodes, nil)
	m.Apply(func(to, from int, _ float64) float64 { return kernel[(to-from+nodes)%nodes] }, m)
	return m
}

// interpolation returns the matrix that takes the nodes of an axis to some coordinates.
func interpolation(coordinates []float64) *mat.Dense {
	m := mat.NewDense(len(coordinates), nodes, nil)
	m.Apply(func(to, from int, _ float64) float64 {
		if angle := math.Pi * (coordinates[to] - node(from)) / period; angle != 0 {
			return math.Sin(nodes*angle) / (nodes * math.Sin(angle))
		}
		return 1
	}, m)
	return m
}
