package taylor

import (
	"math"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

var widths = []struct{ rate, weight float64 }{{0.3, 1}, {1, 0.3}, {3, 0.01}}
var constant = 1.0
var alpha = 0

var profileAtZero = atZero()

func atZero() (d [MaxOrder + 1]float64) {
	d[0] = constant
	for n := range d {
		if alpha > 0 {
			d[n] += rq(n)
			continue
		}
		for _, w := range widths {
			d[n] += w.weight * math.Pow(-w.rate, float64(n))
		}
	}
	return d
}

func rq(n int) float64 {
	c := 1.0
	for k := range n {
		c *= -(float64(alpha)/2 + float64(k)) / (float64(alpha) / 2) * 0.45
	}
	return c
}

// A formula is a vector program for the inner product of one row with a few
// columns.
//
// Write the kernel as φ(|z|²/2), and Rⁿₘ for derivative m of φ⁽ⁿ⁾(|z|²/2). Then
//
//	Rⁿₘ₊ₑ = zₐ·Rⁿ⁺¹ₘ + mₐ·Rⁿ⁺¹ₘ₋ₑ,   where e is one step along axis a,
//
// so the widths of the kernel are summed once, before any differentiation.
type formula struct {
	kernel.Program
	orthogonal bool // the operators share no field

	rowPoint, rowWeights       []kernel.Scalar
	rowSigns                   []float64
	columnPoint, columnWeights []kernel.Register
	out                        kernel.Register
	slopes                     []kernel.Register

	// The rest serves only to write the program.
	zero, one     kernel.Register
	nought, unity kernel.Scalar
	z, gaussians  []kernel.Register
	known         map[derivative]kernel.Register
}

type derivative struct {
	n int
	m Index
}

// newFormula takes nil operators to mean plain values, with their slopes.
func newFormula(p pairing) *formula {
	f := &formula{known: map[derivative]kernel.Register{}}
	f.zero, f.one = f.NewRegister(0), f.NewRegister(1)
	f.nought, f.unity = f.NewScalar(0), f.NewScalar(1)
	square := f.zero
	for a := range p.axes {
		f.rowPoint, f.columnPoint = append(f.rowPoint, f.NewScalar(0)), append(f.columnPoint, f.NewRegister(0))
		f.z = append(f.z, f.emit(f.columnPoint[a], f.one, f.rowPoint[a], f.one))
		square = f.emit(f.z[a], f.z[a], f.unity, square)
	}
	if alpha > 0 {
		g := f.NewRegister(0)
		f.InvSqrt(g, f.NewScalar(0.45/float64(alpha)), square)
		q := f.emit(g, g, f.nought, f.zero)
		pw := f.one
		if alpha%2 == 1 {
			pw = g
		}
		for range alpha / 2 {
			pw = f.emit(pw, q, f.nought, f.zero)
		}
		f.gaussians = []kernel.Register{q, pw}
	} else {
		for _, w := range widths {
			g := f.NewRegister(0)
			f.Exp(g, f.NewScalar(-w.rate/2), square)
			f.gaussians = append(f.gaussians, g)
		}
	}
	if p.row != nil {
		f.contract(p.row, p.column)
		return f
	}
	f.out = f.derivative(0, Index{})
	fall := f.emit(f.zero, f.zero, f.NewScalar(-1), f.derivative(1, Index{}))
	for _, z := range f.z {
		f.slopes = append(f.slopes, f.emit(f.emit(z, z, f.nought, f.zero), fall, f.nought, f.zero))
	}
	return f
}

// emit returns a new register that gets a·b + k·c.
func (f *formula) emit(a, b kernel.Register, k kernel.Scalar, c kernel.Register) kernel.Register {
	to := f.NewRegister(0)
	f.MulAdd(to, a, b, k, c)
	return to
}

// derivative returns the register of Rⁿₘ.
func (f *formula) derivative(n int, m Index) kernel.Register {
	key := derivative{n, m}
	r, ok := f.known[key]
	if ok {
		return r
	}
	if m == (Index{}) {
		r = f.NewRegister(0)
		sum := f.zero
		if n == 0 {
			sum = f.NewRegister(constant)
		}
		if alpha > 0 {
			for len(f.gaussians) < n+2 {
				f.gaussians = append(f.gaussians, f.emit(f.gaussians[0], f.gaussians[len(f.gaussians)-1], f.nought, f.zero))
			}
			f.MulAdd(r, sum, f.one, f.NewScalar(rq(n)), f.gaussians[n+1])
		} else {
			for s, w := range widths {
				f.MulAdd(r, sum, f.one, f.NewScalar(w.weight*math.Pow(-w.rate, float64(n))), f.gaussians[s])
				sum = r
			}
		}
	} else {
		a := 0
		for m[a] == 0 {
			a++
		}
		m[a]--
		first, k, second := f.derivative(n+1, m), f.nought, f.zero
		if m[a] > 0 {
			k = f.NewScalar(float64(m[a]))
			m[a]--
			second = f.derivative(n+1, m)
		}
		r = f.emit(f.z[a], first, k, second)
	}
	f.known[key] = r
	return r
}

// contract sums the derivatives over the terms of both operators.
func (f *formula) contract(row, column *Operator) {
	for _, t := range row.Terms {
		f.rowWeights, f.rowSigns = append(f.rowWeights, f.NewScalar(0)), append(f.rowSigns, sign(t.Order))
	}
	inner, total := f.NewRegister(0), f.zero
	f.out = f.NewRegister(0)
	for _, q := range column.Terms {
		weight, sum := f.NewRegister(0), f.zero
		f.columnWeights = append(f.columnWeights, weight)
		for i, p := range row.Terms {
			if p.Field == q.Field {
				f.MulAdd(inner, sum, f.one, f.rowWeights[i], f.derivative(0, p.Order.Plus(q.Order)))
				sum = inner
			}
		}
		if sum != f.zero {
			f.MulAdd(f.out, weight, inner, f.unity, total)
			total = f.out
		}
	}
	f.orthogonal = total == f.zero
}

// loadColumns takes rows of b from j on, and returns how many.
func (f *formula) loadColumns(b *Rows, j int) int {
	for a, r := range f.columnPoint {
		copy(f.Lanes(r), b.Points[a][j:])
	}
	for t, r := range f.columnWeights {
		copy(f.Lanes(r), b.Weights[t][j:])
	}
	return min(kernel.Lanes, b.Len()-j)
}

// run pairs row i of a with the loaded columns.
func (f *formula) run(a *Rows, i int) {
	for axis, s := range f.rowPoint {
		f.Set(s, -a.Points[axis][i])
	}
	for t, s := range f.rowWeights {
		f.Set(s, f.rowSigns[t]*a.Weights[t][i])
	}
	f.Run()
}
