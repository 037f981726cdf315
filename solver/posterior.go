package solver

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/internal/parallel"
)

// Posterior reads a [Problem] without constraints as a Gaussian model: every
// residual has unit variance, and every unknown a prior whose precision is its
// weight. It factors H = AᵀA + w once, and then answers for any prior mean, and
// for the covariance H⁻¹.
//
// Unlike [Solver.Solve] it does not refine its answers, so it suits the steps
// of an outer loop, which computes fresh residuals anyway. The zero value is
// ready to use, and takes one call at a time.
type Posterior struct {
	// MaxBytes is as in [Options].
	MaxBytes int64
	// Stages, unless nil, guides the order of elimination. It has a small number
	// for each group of the next problem, and lower ones go first. A caller that
	// knows the geometry can state a nested dissection with it.
	Stages []int
	// Workers is as in [Ridge].
	Workers int

	solver Solver
	holds  content
}

// content is what the matrix of a Posterior holds.
type content int

const (
	unfactored content = iota
	factored
	inverted
)

// Factor factors p, which must then stay unchanged while q is in use.
func (q *Posterior) Factor(ctx context.Context, p *Problem) error {
	s := &q.solver
	q.holds, s.MaxBytes = unfactored, q.MaxBytes
	if err := cmp.Or(s.check(p, &Solution{}, false), ctx.Err()); err != nil {
		return err
	}
	if q.Stages != nil && len(q.Stages) != p.layout.groups() {
		return fmt.Errorf("%w: Stages has length %d, must be %d", ErrInvalid, len(q.Stages), p.layout.groups())
	}
	s.newton.normal.sparse.helpers = parallel.Limit(q.Workers).Workers(math.MaxInt) - 1
	if m := &s.newton.normal.sparse; !slices.Equal(m.stages, q.Stages) {
		m.stages, m.plan = slices.Clone(q.Stages), nil
	}
	if err := s.load(p); err != nil {
		return err
	}
	if n := len(s.form.f) + len(s.form.h); n > 0 {
		return fmt.Errorf("%w: the problem has %d constraints, and a Posterior takes none", ErrInvalid, n)
	}
	if !s.factor(ctx, 0) {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: the normal equations cannot be factored", ErrNotConverged))
	}
	q.holds = factored
	return nil
}

// Mean sets x to the minimiser of ‖Ax − b‖² + Σ wᵢ(xᵢ − centreᵢ)², and returns
// that minimum. It comes between Factor and Invert.
func (q *Posterior) Mean(x, centre []float64) (float64, error) {
	f, fit := &q.solver.form, q.solver.residual.fit
	if err := q.ready(x, centre); err != nil {
		return 0, err
	}
	floats.MulTo(x, f.w, centre)
	f.a.addTransposed(x, f.b)
	q.solver.newton.solve(x)
	f.a.mul(fit, x)
	floats.Sub(fit, f.b)
	sum := floats.Dot(fit, fit)
	for j, w := range f.w {
		sum += w * (x[j] - centre[j]) * (x[j] - centre[j])
	}
	if math.IsNaN(sum) || math.IsInf(sum, 0) {
		return 0, fmt.Errorf("%w: the minimum is %v", ErrNotConverged, sum)
	}
	return sum, nil
}

// Response sets x to how far the Mean moves when the prior's centre moves by
// shift: the part of shift that the rows do not determine. The two may be one slice.
func (q *Posterior) Response(x, shift []float64) error {
	if err := q.ready(x, shift); err != nil {
		return err
	}
	// Going by the rows keeps what they leave free exactly, though the factor's diagonal is raised.
	f, fit := &q.solver.form, q.solver.residual.fit
	f.a.mul(fit, shift)
	pull := resized(q.solver.step.x, len(x))
	clear(pull)
	f.a.addTransposed(pull, fit)
	q.solver.newton.solve(pull)
	floats.SubTo(x, shift, pull)
	return nil
}

// Solve overwrites x with H⁻¹x. It comes between Factor and Invert.
func (q *Posterior) Solve(x []float64) error {
	if err := q.ready(x, x); err != nil {
		return err
	}
	q.solver.newton.solve(x)
	return nil
}

func (q *Posterior) ready(x, centre []float64) error {
	if q.holds != factored {
		return fmt.Errorf("%w: the Posterior holds no factor", ErrInvalid)
	}
	if n := len(q.solver.form.w); len(x) != n || len(centre) != n {
		return fmt.Errorf("%w: the vectors have lengths %d and %d, must both be %d", ErrInvalid, len(x), len(centre), n)
	}
	return nil
}

// Bytes returns the memory that the last factor takes.
func (q *Posterior) Bytes() int64 {
	n := &q.solver.newton.normal
	if n.symmetric == &n.sparse && n.sparse.plan != nil {
		return n.sparse.plan.Bytes()
	}
	return 8 * int64(len(n.dense.Data))
}

// Invert replaces the factor by the covariances of all groups that share a row.
// It costs about twice as much as Factor.
func (q *Posterior) Invert(ctx context.Context) error {
	if q.holds != factored {
		return fmt.Errorf("%w: the Posterior holds no factor", ErrInvalid)
	}
	q.holds = unfactored
	n := &q.solver.newton.normal
	if n.symmetric == &n.dense {
		kernel.InvertUT(&n.scaled, n.dense.Matrix)
		kernel.SquareLower(n.dense.Matrix, n.scaled)
		n.dense.Mirror()
	} else if err := n.sparse.blocks.Invert(ctx); err != nil {
		return err
	}
	q.holds = inverted
	return nil
}

// Covariance resizes dst and sets it to the covariance of the given groups,
// which must be one group or appear together in a row. It comes after Invert.
func (q *Posterior) Covariance(dst *Matrix, groups ...int) error {
	if q.holds != inverted {
		return fmt.Errorf("%w: the Posterior has not been inverted", ErrInvalid)
	}
	l, size := q.solver.form.a.layout, 0
	for _, g := range groups {
		if g < 0 || g >= l.groups() {
			return fmt.Errorf("%w: group %d, must be from 0 to %d", ErrInvalid, g, l.groups()-1)
		}
		size += l.size(g)
	}
	dst.Resize(size, size)
	row := 0
	for _, i := range groups {
		column := 0
		for _, j := range groups {
			if !q.copyBlock(dst.View(row, column, l.size(i), l.size(j)), i, j) {
				return fmt.Errorf("%w: groups %d and %d share no row", ErrInvalid, i, j)
			}
			column += l.size(j)
		}
		row += l.size(i)
	}
	return nil
}

// copyBlock copies the covariance of two groups, and reports whether it is known.
func (q *Posterior) copyBlock(dst Matrix, i, j int) bool {
	n := &q.solver.newton.normal
	switch blocks := &n.sparse.blocks; {
	case n.symmetric == &n.dense:
		dst.Copy(n.dense.View(n.dense.layout[i], n.dense.layout[j], dst.Rows, dst.Cols))
	case !n.sparse.plan.Couples(i, j):
		return false
	case blocks.Stored(i, j):
		dst.Copy(blocks.Block(i, j))
	default:
		for c, mirror := 0, blocks.Block(j, i); c < dst.Cols; c++ {
			for r, v := range mirror.Row(c) {
				dst.Row(r)[c] = v
			}
		}
	}
	return true
}
