package taylor

import (
	"math"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// The kernel is a constant plus three Gaussians, exp(−rate·|z|²/2) and those of
// three and nine times that rate, which [kernel.Program.Decay] gives from one exponential. The
// mixture follows a front better than a single width, and better than a rational kernel.
const constant, rate = 1.0, 1.0 / 3

var gaussianWeights = [...]float64{1, 0.3, 0.01}

// profileAtZero holds φ⁽ⁿ⁾(0).
var profileAtZero = func() (d [MaxOrder + 1]float64) {
	d[0] = constant
	for n := range d {
		for s := range gaussianWeights {
			d[n] += coefficient(s, n)
		}
	}
	return d
}()

// coefficient is the weight of Gaussian s in φ⁽ⁿ⁾.
func coefficient(s, n int) float64 {
	return gaussianWeights[s] * math.Pow(-rate*math.Pow(3, float64(s)), float64(n))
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

	// A formula that accumulates leaves the columns' weights for later: it adds to
	// totals, one a term of the column, and has no out.
	totals []kernel.Register

	// The rest serves only to write the program.
	one       kernel.Register
	z         []kernel.Register
	gaussians [len(gaussianWeights)]kernel.Register
	known     map[derivative]kernel.Register
}

type derivative struct {
	n int
	m Index
}

// newFormula takes nil operators to mean plain values, with their slopes.
func newFormula(p pairing) *formula {
	f := &formula{known: map[derivative]kernel.Register{}}
	defer f.Finish()
	f.one = f.NewRegister(1)
	var squares []kernel.Product
	for a := range p.axes {
		f.rowPoint, f.columnPoint = append(f.rowPoint, f.NewScalar(0)), append(f.columnPoint, f.NewRegister(0))
		f.z = append(f.z, f.Sum(nil, f.Times(1, f.columnPoint[a]), kernel.Multiple{K: f.rowPoint[a], C: f.one}))
		squares = append(squares, kernel.Product{A: f.z[a], B: f.z[a]})
	}
	f.gaussians = f.Decay(squares)
	if p.row != nil {
		f.contract(p)
		return f
	}
	f.out = f.derivative(0, Index{})
	fall := f.Sum(nil, f.Times(-1, f.derivative(1, Index{})))
	for _, z := range f.z {
		f.slopes = append(f.slopes, f.product(f.product(z, z), fall))
	}
	return f
}

func (f *formula) product(a, b kernel.Register, plus ...kernel.Multiple) kernel.Register {
	return f.Sum([]kernel.Product{{A: a, B: b}}, plus...)
}

// derivative returns the register of Rⁿₘ.
func (f *formula) derivative(n int, m Index) kernel.Register {
	key := derivative{n, m}
	if r, ok := f.known[key]; ok {
		return r
	}
	var terms []kernel.Multiple
	if m == (Index{}) {
		if n == 0 {
			terms = append(terms, f.Times(constant, f.one))
		}
		for s, g := range f.gaussians {
			terms = append(terms, f.Times(coefficient(s, n), g))
		}
		f.known[key] = f.Sum(nil, terms...)
		return f.known[key]
	}
	a := 0
	for m[a] == 0 {
		a++
	}
	m[a]--
	lower := f.derivative(n+1, m)
	if k := m[a]; k > 0 {
		m[a]--
		terms = append(terms, f.Times(float64(k), f.derivative(n+1, m)))
	}
	f.known[key] = f.product(f.z[a], lower, terms...)
	return f.known[key]
}

// contract sums the derivatives over the terms of both operators.
func (f *formula) contract(p pairing) {
	for _, t := range p.row.Terms {
		f.rowWeights, f.rowSigns = append(f.rowWeights, f.NewScalar(0)), append(f.rowSigns, sign(t.Order))
	}
	f.orthogonal = true
	var outer []kernel.Product
	for _, q := range p.column.Terms {
		var inner []kernel.Multiple
		for i, t := range p.row.Terms {
			if t.Field == q.Field {
				inner = append(inner, kernel.Multiple{K: f.rowWeights[i], C: f.derivative(0, t.Order.Plus(q.Order))})
			}
		}
		f.orthogonal = f.orthogonal && inner == nil
		if p.accumulate {
			total := f.NewRegister(0)
			f.totals = append(f.totals, total)
			f.SumInto(total, nil, append(inner, f.Times(1, total)))
			continue
		}
		weight := f.NewRegister(0)
		if f.columnWeights = append(f.columnWeights, weight); inner != nil {
			outer = append(outer, kernel.Product{A: weight, B: f.Sum(nil, inner...)})
		}
	}
	if !p.accumulate {
		f.out = f.Sum(outer)
	}
}

// loadColumns takes rows of b from j on, and returns how many.
func (f *formula) loadColumns(b *Rows, j int) int {
	for a, r := range f.columnPoint {
		copy(f.Lanes(r), b.Points[a][j:])
	}
	for t, r := range f.columnWeights {
		copy(f.Lanes(r), b.Weights[t][j:])
	}
	for _, r := range f.totals {
		clear(f.Lanes(r))
	}
	return min(kernel.Lanes, b.Len()-j)
}

// run pairs a multiple of row i of a with the loaded columns in [from, to).
func (f *formula) run(a *Rows, i int, factor float64, from, to int) {
	for axis, s := range f.rowPoint {
		f.Set(s, -a.Points[axis][i])
	}
	for t, s := range f.rowWeights {
		f.Set(s, factor*f.rowSigns[t]*a.Weights[t][i])
	}
	f.Run(from, to)
}
