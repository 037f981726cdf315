package solver

import (
	"fmt"

	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/internal/parallel"
)

// Ridge factors H = s·G + diag(w) for a dense Gram matrix G = AᵀA that the caller
// keeps, so that many weights can be tried without the rows. Read as a Gaussian
// model, H⁻¹ is the covariance of the unknowns. The zero value is ready to use, and
// takes one call at a time.
type Ridge struct {
	// Workers is how many goroutines a call may keep busy, and zero means one a core.
	// It has no effect on the results.
	Workers int

	factor Matrix
	strips []Matrix // one a worker
}

// Factor reads the upper triangle of gram. The weights must be positive. Where
// rounding makes H indefinite, its diagonal is raised by up to one part in a million.
func (r *Ridge) Factor(gram Matrix, scale float64, weights []float64) error {
	const leastShift, greatestShift = 1e-14, 1e-6
	n := len(weights)
	if gram.Rows != n || gram.Cols != n {
		return fmt.Errorf("%w: the Gram matrix is %d by %d, must be %d by %d", ErrInvalid, gram.Rows, gram.Cols, n, n)
	}
	r.factor.Resize(n, n)
	for shift := leastShift; shift <= greatestShift; shift *= 100 {
		for i, w := range weights {
			row := r.factor.Row(i)
			clear(row)
			kernel.Axpy(scale, gram.Row(i)[i:], row[i:])
			row[i] = (row[i] + w) * (1 + shift)
		}
		if kernel.Shared(r.Workers).Cholesky(r.factor) {
			return nil
		}
	}
	r.factor.Resize(0, 0)
	return fmt.Errorf("%w: the Gram matrix is not positive semidefinite", ErrNotConverged)
}

// Solve overwrites x, which has an entry for each unknown, with H⁻¹x.
func (r *Ridge) Solve(x []float64) {
	kernel.SolveVecUT(r.factor, x)
	kernel.SolveVecU(r.factor, x)
}

// Colour overwrites independent standard normal variables with ones whose
// covariance is H⁻¹.
func (r *Ridge) Colour(x []float64) { kernel.SolveVecU(r.factor, x) }

// Variances sets dst to the diagonal of H⁻¹. It costs as much as Factor.
func (r *Ridge) Variances(dst []float64) {
	// U⁻ᵀ is lower triangular, so a strip of its columns starts on the diagonal.
	const stripWidth = 96
	n, cores := r.factor.Rows, parallel.Limit(r.Workers)
	count := (n + stripWidth - 1) / stripWidth
	r.strips = append(r.strips, make([]Matrix, max(count-len(r.strips), 0))...)
	clear(dst)
	cores.Each(count, func(worker, k int) {
		strip, left := &r.strips[worker], k*stripWidth
		strip.Resize(n-left, min(stripWidth, n-left))
		strip.Zero()
		for c := range strip.Cols {
			strip.Row(c)[c] = 1
		}
		kernel.SolveUT(r.factor.View(left, left, n-left, n-left), *strip)
		for i := range strip.Rows {
			kernel.AddProduct(dst[left:][:strip.Cols], strip.Row(i), strip.Row(i))
		}
	})
}
