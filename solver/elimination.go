package solver

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Elimination removes from a problem the unknowns z that appear only in
// equalities Mz = t and in the objective ½ Σ wⱼzⱼ². Here t may depend on the
// other unknowns. With the rows of M reordered so that the independent ones
// come first,
//
//	M w^(−½) = [U V]ᵀ Q,  U upper triangular, Q with orthonormal rows.
//
// The least cost of z is then ½‖c‖² for c = U⁻ᵀt₁, and there is a z only if
// the remainder t₂ − Vᵀc is zero. Both are linear in t: c gives residual rows
// for a smaller [Problem], and the remainder its equalities.
//
// This pays when w is tiny, as a regulariser is. The directions that only w
// determines would be lost to rounding in any normal equations, and here they
// never enter them. The zero value is ready for Factor.
type Elimination struct {
	q       Matrix // Qᵀ, in its first rank columns
	factor  Matrix // [U V]
	rank    int
	order   []int
	spread  []float64 // w^(−½)
	lengths []float64 // of the rows of M w^(−½), in order
	left    []float64 // the share of each squared length that Q does not yet span
	checked []float64 // what left was when last computed in full
	vector  []float64
}

const (
	// dependence is the share of a row's length, outside the span of the rows
	// before it, that rounding alone can explain.
	dependence = 1e-12
	// cancellation is how far a squared length may fall by subtraction before
	// too few of its digits remain.
	cancellation = 1e-8
	// pivotThreshold is how much less independent than the best row a pivot may
	// be. A lower one would let rounding pass for rank.
	pivotThreshold = 0.01
)

// Factor factors m for the given positive weights, by Gram-Schmidt with
// pivoting. The play of a row is how far its t can move in the smaller problem,
// in any common unit. Rows with less play are preferred as independent ones,
// which keeps that problem well scaled. Rows with none all come first, so they
// count as dependent only if they depend on one another.
func (e *Elimination) Factor(m Matrix, weights, play []float64) error {
	if len(play) != m.Rows || slices.ContainsFunc(play, func(v float64) bool { return !(v >= 0) }) {
		return fmt.Errorf("%w: the play is %v, must be %d numbers that are not negative", ErrInvalid, play, m.Rows)
	}
	if err := e.load(m, weights); err != nil {
		return err
	}
	for e.rank < min(m.Rows, m.Cols) {
		next := e.pivot(play)
		if next < 0 {
			break
		}
		e.swap(e.rank, next)
		e.orthogonalise()
	}
	return nil
}

func (e *Elimination) load(m Matrix, weights []float64) error {
	if err := checkMatrix("M", m, m.Rows); err != nil {
		return err
	}
	if len(weights) != m.Cols || slices.ContainsFunc(weights, func(w float64) bool { return outOfRange(w) || w < 1/maxMagnitude }) {
		return fmt.Errorf("%w: the weights are %v, must be %d positive numbers", ErrInvalid, weights, m.Cols)
	}
	e.spread, e.vector = resized(e.spread, m.Cols), resized(e.vector, m.Cols)
	for j, w := range weights {
		e.spread[j] = 1 / math.Sqrt(w)
	}
	e.q.Resize(m.Cols, m.Rows)
	e.factor.Resize(min(m.Rows, m.Cols), m.Rows)
	e.rank, e.order, e.lengths = 0, resized(e.order, m.Rows), resized(e.lengths, m.Rows)
	e.left, e.checked = filled(e.left, m.Rows, 1), filled(e.checked, m.Rows, 1)
	for i := range m.Rows {
		for j, v := range floats.MulTo(e.vector, m.Row(i), e.spread) {
			e.q.Data[j*e.q.Stride+i] = v
		}
		e.order[i], e.lengths[i] = i, math.Sqrt(kernel.Dot(e.vector, e.vector))
		if e.lengths[i] == 0 {
			e.left[i], e.checked[i] = 0, 0
		}
	}
	return nil
}

func checkMatrix(name string, m Matrix, rows int) error {
	if m.Rows != rows || min(m.Rows, m.Cols) < 0 || m.Stride < m.Cols || m.Rows*m.Cols > 0 && len(m.Data) < (m.Rows-1)*m.Stride+m.Cols {
		return fmt.Errorf("%w: %s is %d×%d with stride %d and %d entries, must be a whole matrix of %d rows",
			ErrInvalid, name, m.Rows, m.Cols, m.Stride, len(m.Data), rows)
	}
	for i := range m.Rows {
		if err := checkRow(name, i, m.Row(i), 0); err != nil {
			return err
		}
	}
	return nil
}

// pivot returns the place of the next row to take, or −1 if all are dependent.
func (e *Elimination) pivot(play []float64) int {
	best, most, mostExact := -1, 0.0, dependence*dependence
	for i := e.rank; i < len(e.order); i++ {
		if e.left[i] < cancellation*e.checked[i] && e.checked[i] > dependence*dependence {
			share := e.gather(i) / e.lengths[i]
			e.left[i], e.checked[i] = share*share, share*share
		}
		if play[e.order[i]] == 0 && e.left[i] > mostExact {
			best, mostExact = i, e.left[i]
		}
		if e.left[i] > most {
			most = e.left[i]
		}
	}
	if best >= 0 {
		return best
	}
	least, tightest := max(pivotThreshold*pivotThreshold*most, dependence*dependence), -1.0
	for i := e.rank; i < len(e.order); i++ {
		if e.left[i] <= least {
			continue
		}
		if tightness := math.Sqrt(e.left[i]) * e.lengths[i] / play[e.order[i]]; tightness > tightest {
			best, tightest = i, tightness
		}
	}
	return best
}

// gather copies column i of q to the vector, and returns its length.
func (e *Elimination) gather(i int) float64 {
	for j := range e.vector {
		e.vector[j] = e.q.Data[j*e.q.Stride+i]
	}
	return math.Sqrt(kernel.Dot(e.vector, e.vector))
}

func (e *Elimination) swap(i, j int) {
	e.order[i], e.order[j] = e.order[j], e.order[i]
	for _, v := range [...][]float64{e.lengths, e.left, e.checked} {
		v[i], v[j] = v[j], v[i]
	}
	for _, m := range [...]Matrix{e.q, e.factor.View(0, 0, e.rank, e.factor.Cols)} {
		for at := 0; at < m.Rows*m.Stride; at += m.Stride {
			m.Data[at+i], m.Data[at+j] = m.Data[at+j], m.Data[at+i]
		}
	}
}

// orthogonalise normalises the next column of q and removes it from the rest.
func (e *Elimination) orthogonalise() {
	k := e.rank
	length, row := e.gather(k), e.factor.Row(k)
	floats.Scale(1/length, e.vector)
	for j, v := range e.vector {
		e.q.Data[j*e.q.Stride+k] = v
	}
	row[k] = length
	e.rank++
	rest, overlaps := e.q.View(0, e.rank, e.q.Rows, e.q.Cols-e.rank), kernel.RowVector(row[e.rank:])
	kernel.MulAdd(overlaps, 0, 1, kernel.RowVector(e.vector), rest)
	kernel.TMulAdd(rest, 1, -1, kernel.RowVector(e.vector), overlaps)
	for i := e.rank; i < len(row); i++ {
		if e.lengths[i] > 0 {
			share := row[i] / e.lengths[i]
			e.left[i] -= share * share
		}
	}
}

// Rank returns the number of independent rows.
func (e *Elimination) Rank() int { return e.rank }

// Order lists the rows of M, the independent ones first. The slice is valid
// until the next Factor, and must not be changed.
func (e *Elimination) Order() []int { return e.order }

// Reduce resizes reduced to the shape of t, whose columns are right-hand sides,
// and stores c in its first Rank rows and the remainder in the others. A
// remainder that is only rounding becomes exactly zero.
func (e *Elimination) Reduce(reduced *Matrix, t Matrix) error {
	if err := checkMatrix("t", t, len(e.order)); err != nil {
		return err
	}
	if reduced == nil {
		return fmt.Errorf("%w: the matrix for the result is nil", ErrInvalid)
	}
	reduced.Resize(t.Rows, t.Cols)
	for i, row := range e.order {
		copy(reduced.Row(i), t.Row(row))
	}
	dependent := t.Rows - e.rank
	c, remainder := reduced.View(0, 0, e.rank, t.Cols), reduced.View(e.rank, 0, dependent, t.Cols)
	kernel.SolveUT(e.upper(), c)
	if dependent == 0 || e.rank == 0 {
		return nil
	}
	kernel.TMulAdd(remainder, 1, -1, e.factor.View(0, e.rank, e.rank, dependent), c)
	for j := range t.Cols {
		noise := 0.0
		for i := range e.rank {
			noise = max(noise, dependence*math.Abs(c.Data[i*c.Stride+j]))
		}
		for i, length := range e.lengths[e.rank:] {
			if entry := &remainder.Data[i*remainder.Stride+j]; math.Abs(*entry) <= noise*length {
				*entry = 0
			}
		}
	}
	return nil
}

func (e *Elimination) upper() Matrix { return e.factor.View(0, 0, e.rank, e.rank) }

// Recover computes z and the multipliers of the rows of M, which are the
// derivatives of the optimum by t. The vector reduced holds c, and then the
// multipliers that the smaller problem gave to the remainders.
func (e *Elimination) Recover(z, multipliers, reduced []float64) error {
	if len(z) != len(e.spread) || len(multipliers) != len(e.order) || len(reduced) != len(e.order) {
		return fmt.Errorf("%w: z, multipliers and reduced have lengths %d, %d and %d, must be %d, %d and %[6]d",
			ErrInvalid, len(z), len(multipliers), len(reduced), len(e.spread), len(e.order))
	}
	if err := checkRow("reduced", 0, reduced, 0); err != nil {
		return err
	}
	c, dependent := reduced[:e.rank], reduced[e.rank:]
	// Summing z = Qᵀc backwards, each term less its overlap with the sum so
	// far, makes up for the orthogonality that Gram-Schmidt loses (Björck).
	clear(z)
	for k := e.rank - 1; k >= 0; k-- {
		e.gather(k)
		kernel.Axpy(c[k]-kernel.Dot(e.vector, z), e.vector, z)
	}
	floats.Mul(z, e.spread)

	independent := e.vector[:e.rank]
	for k := range independent {
		independent[k] = c[k] - kernel.Dot(dependent, e.factor.Row(k)[e.rank:])
	}
	kernel.SolveVecU(e.upper(), independent)
	for k, row := range e.order {
		if multipliers[row] = reduced[k]; k < e.rank {
			multipliers[row] = independent[k]
		}
	}
	return nil
}
