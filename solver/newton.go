package solver

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// newtonSystem solves
//
//	M dx + Eᵀdy = r₁,  E dx = r₂,  where M = AᵀA + w + GᵀDG.
//
// All regularisation and its correction are here. M may be singular and the
// rows of E dependent, so the matrix that is factored is
//
//	M + EᵀPE + shift·diagonal,
//
// with a large diagonal penalty P. It is positive definite and as sparse as
// the rows. It solves the system with E dx − P⁻¹dy = r₂ for the second
// equation, and iterative refinement on the true system removes the difference.
type newtonSystem struct {
	form      *standardForm
	scale     *equilibration
	normal    normalEquations
	curvature []float64 // D
	weights   []float64 // w, and the damping

	shift, stiffness float64
	stale            bool // the stiffness has changed since the last factor

	penalty  []float64 // P
	diagonal []float64
	metric   []float64 // equilibrates a residual (r₁, r₂)

	residual, rows     []float64
	directions, images []float64 // of the refinement, maxCorrections of each
}

const (
	// leastShift is a little above the rounding in a sum of squares, which
	// can make a semidefinite matrix indefinite. It grows by shiftGrowth
	// whenever a factorisation fails, up to greatestShift.
	leastShift, shiftGrowth, greatestShift = 1e-14, 100, 1e-4
	// The stiffness is the size of EᵀPE relative to M. A low one keeps more
	// digits of M in their sum, so it is raised only when refinement is slow.
	leastStiffness, stiffnessGrowth, greatestStiffness = 1e6, 100, 1e12
	// maxCorrections limits the refinement of one solve.
	maxCorrections = 10
	// solveTolerance is the relative residual at which refinement stops. The
	// callers compute fresh residuals, so errors do not accumulate.
	solveTolerance = 1e-10
	// slowRefinement is the relative residual in the equalities that calls
	// for a stiffer penalty.
	slowRefinement = 1e-4
)

func (k *newtonSystem) load(f *standardForm, scale *equilibration, maxBytes int64) error {
	k.form, k.scale = f, scale
	k.shift, k.stiffness = leastShift, leastStiffness
	n, both := len(f.w), len(f.w)+len(f.f)
	k.penalty, k.diagonal, k.weights = resized(k.penalty, len(f.f)), resized(k.diagonal, n), resized(k.weights, n)
	if len(f.f) > 0 {
		k.metric, k.residual = resized(k.metric, both), resized(k.residual, both)
		k.rows = resized(k.rows, max(len(f.b), len(f.f), len(f.h)))
		k.directions, k.images = resized(k.directions, maxCorrections*both), resized(k.images, maxCorrections*both)
	}
	return k.normal.load(f, maxBytes)
}

// factor factors the system for the curvature D, which it keeps a view of.
// The damping is added to w, in equilibrated units.
func (k *newtonSystem) factor(ctx context.Context, curvature []float64, damping float64) (attempts int, ok bool) {
	f := k.form
	k.curvature, k.stale = curvature, false
	for j, c := range k.scale.column {
		k.weights[j] = f.w[j] + damping*c*c
	}
	for ; k.shift <= greatestShift && ctx.Err() == nil; k.shift *= shiftGrowth {
		copy(k.diagonal, k.scale.diagonal)
		f.g.addColumnSquares(k.diagonal, curvature)
		if len(f.f) > 0 {
			k.choosePenalty()
			f.e.addColumnSquares(k.diagonal, k.penalty)
		}
		replaceZeros(k.diagonal)
		floats.Scale(k.shift, k.diagonal)
		floats.Add(k.diagonal, k.weights)
		attempts++
		if k.normal.build(ctx, k.diagonal, k.penalty, curvature) {
			return attempts, true
		}
	}
	k.shift = leastShift
	return attempts, false
}

// choosePenalty sets P and the metric from the diagonal of M.
func (k *newtonSystem) choosePenalty() {
	columns, rows := k.split(k.metric)
	for j, c := range k.scale.column {
		columns[j] = 1 / max(k.diagonal[j], c*c)
	}
	k.form.e.rowSquares(rows, columns)
	replaceZeros(rows)
	invert(rows)
	floats.ScaleTo(k.penalty, k.stiffness, rows)
	for i, square := range k.metric {
		k.metric[i] = math.Sqrt(square)
	}
}

func (k *newtonSystem) split(v []float64) (x, y []float64) {
	return v[:len(k.form.w)], v[len(k.form.w):]
}

// solve replaces (r₁, r₂) by (dx, dy).
//
// Without equalities the factor is that of M to within rounding. With them,
// each correction is made orthogonal in its effect to the earlier ones (the
// generalised conjugate residual method), so the few directions in which the
// penalty is too weak cost one correction each.
func (k *newtonSystem) solve(v []float64) {
	if len(k.penalty) == 0 {
		k.normal.solve(v)
		return
	}
	floats.MulTo(k.residual, v, k.metric)
	initial := floats.Norm(k.residual, 2)
	clear(v)
	nth := func(vectors []float64, i int) []float64 { return vectors[i*len(v):][:len(v)] }
	for i := 0; i < maxCorrections && floats.Norm(k.residual, 2) > solveTolerance*initial; i++ {
		direction, image := nth(k.directions, i), nth(k.images, i)
		floats.DivTo(direction, k.residual, k.metric)
		k.solveRegularised(direction)
		k.apply(image, direction)
		floats.Mul(image, k.metric)
		whole := floats.Norm(image, 2)
		for earlier := range i {
			overlap := floats.Dot(image, nth(k.images, earlier))
			floats.AddScaled(image, -overlap, nth(k.images, earlier))
			floats.AddScaled(direction, -overlap, nth(k.directions, earlier))
		}
		// A correction with next to no new effect lies in a null space, where
		// normalising it would blow up its rounding errors.
		novel := floats.Norm(image, 2)
		if !(novel > leastEffect*max(whole, floats.Norm(k.residual, 2))) {
			break
		}
		floats.Scale(1/novel, image)
		floats.Scale(1/novel, direction)
		length := floats.Dot(k.residual, image)
		floats.AddScaled(v, length, direction)
		floats.AddScaled(k.residual, -length, image)
	}
	if _, unmet := k.split(k.residual); floats.Norm(unmet, 2) > slowRefinement*initial && k.stiffness < greatestStiffness {
		k.stiffness, k.stale = k.stiffness*stiffnessGrowth, true
	}
}

// leastEffect is the least relative effect of a correction that is trusted.
const leastEffect = 1e-4

// solveRegularised is solve for the system that was factored.
func (k *newtonSystem) solveRegularised(v []float64) {
	x, y := k.split(v)
	rows := k.rows[:len(y)]
	k.form.e.addTransposed(x, floats.MulTo(rows, k.penalty, y))
	k.normal.solve(x)
	k.form.e.mul(rows, x)
	floats.Mul(floats.SubTo(y, rows, y), k.penalty)
}

// apply multiplies v by the true system.
func (k *newtonSystem) apply(product, v []float64) {
	f := k.form
	x, y := k.split(v)
	top, bottom := k.split(product)
	floats.MulTo(top, k.weights, x)
	f.a.mul(k.rows, x)
	f.a.addTransposed(top, k.rows)
	f.g.mul(k.rows, x)
	floats.Mul(k.rows[:len(f.h)], k.curvature)
	f.g.addTransposed(top, k.rows)
	f.e.addTransposed(top, y)
	f.e.mul(bottom, x)
}
