package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// Matrix is a dense row-major matrix: entry (i, j) is Data[i*Stride+j], and
// Row(i) is a view of row i.
type Matrix = kernel.Matrix

// Block is a run of rows that are dense over a few groups of unknowns and
// zero elsewhere. Its columns are those groups' unknowns, group after group.
type Block struct {
	Matrix
	RHS []float64 // one entry a row
}

// Rows is a matrix with its right-hand side, one of the three in a [Problem].
// Rows are numbered in the order in which they were added, and dense blocks
// and sparse rows mix freely. A malformed addition is reported by Solve.
type Rows struct {
	layout layout
	count  int
	blocks []block
	sparse sparseRows
	fault  error
}

type block struct {
	Block
	first  int // the number of its first row
	groups []int
}

// sparseRows is compressed-row storage.
type sparseRows struct {
	rows    []sparseRow
	columns []int
	values  []float64
}

type sparseRow struct {
	number, from, to int
	rhs              float64
}

func (s *sparseRows) entries(r sparseRow) ([]int, []float64) {
	return s.columns[r.from:r.to], s.values[r.from:r.to]
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.count }

// AddBlock appends rows over the given distinct groups and returns them,
// zeroed, for the caller to fill. The Block stays valid until the problem is
// reset, and different blocks may be filled concurrently.
func (r *Rows) AddBlock(rows int, groups ...int) Block {
	if rows < 0 || rows > maxUnknowns {
		r.refuse("a block has %d rows, must be from 0 to %d", rows, maxUnknowns)
		rows = 0
	}
	cols := 0
	for k, g := range groups {
		if g < 0 || g >= r.layout.groups() || slices.Contains(groups[:k], g) {
			r.refuse("row %d names group %d, groups must be distinct and from 0 to %d", r.count, g, r.layout.groups()-1)
			continue
		}
		cols += r.layout.size(g)
	}
	// A block from before the last reset lends its memory to this one.
	r.blocks = slices.Grow(r.blocks, 1)[:len(r.blocks)+1]
	b := &r.blocks[len(r.blocks)-1]
	b.first, b.groups = r.count, append(b.groups[:0], groups...)
	b.Matrix = Matrix{Rows: rows, Cols: cols, Stride: cols, Data: resized(b.Data, rows*cols)}
	clear(b.Data)
	b.RHS = filled(b.RHS, rows, 0)
	r.count += rows
	return b.Block
}

// AddRow appends one sparse row, copying its arguments. The columns are
// positions in x, in any order; the values of a repeated column are summed.
func (r *Rows) AddRow(columns []int, values []float64, rhs float64) {
	if len(columns) != len(values) {
		r.refuse("row %d has %d columns and %d values, must have as many of each", r.count, len(columns), len(values))
		return
	}
	s := &r.sparse
	from, n := len(s.columns), r.layout.unknowns()
	for k, j := range columns {
		if j < 0 || j >= n {
			r.refuse("row %d names column %d, must be from 0 to %d", r.count, j, n-1)
			continue
		}
		s.insert(from, j, values[k])
	}
	s.rows = append(s.rows, sparseRow{r.count, from, len(s.columns), rhs})
	r.count++
}

// insert adds to column j of the last row, which begins at from and is kept
// in the order of its columns.
func (s *sparseRows) insert(from, j int, value float64) {
	if end := len(s.columns); end == from || s.columns[end-1] < j {
		s.columns, s.values = append(s.columns, j), append(s.values, value)
		return
	}
	at, found := slices.BinarySearch(s.columns[from:], j)
	if at += from; found {
		s.values[at] += value
		return
	}
	s.columns, s.values = slices.Insert(s.columns, at, j), slices.Insert(s.values, at, value)
}

// AddCSR appends a copy of the rows of m, which has a column for each unknown.
func (r *Rows) AddCSR(m *sparse.CSR, rhs []float64) {
	if m == nil {
		r.refuse("the matrix at row %d is nil", r.count)
		return
	}
	raw := m.RawMatrix()
	if raw.I != len(rhs) || raw.J != r.layout.unknowns() {
		r.refuse("the matrix at row %d is %d×%d, must be %d×%d", r.count, raw.I, raw.J, len(rhs), r.layout.unknowns())
		return
	}
	if len(raw.Indptr) != raw.I+1 || !slices.IsSorted(raw.Indptr) || raw.Indptr[0] < 0 || raw.Indptr[raw.I] > min(len(raw.Ind), len(raw.Data)) {
		r.refuse("the matrix at row %d has row pointers that do not match its entries", r.count)
		return
	}
	for i, b := range rhs {
		from, to := raw.Indptr[i], raw.Indptr[i+1]
		r.AddRow(raw.Ind[from:to], raw.Data[from:to], b)
	}
}

func (r *Rows) refuse(format string, args ...any) {
	if r.fault == nil {
		r.fault = fmt.Errorf(format, args...)
	}
}

func (r *Rows) reset(l layout) {
	s := r.sparse
	*r = Rows{layout: l, blocks: r.blocks[:0], sparse: sparseRows{s.rows[:0], s.columns[:0], s.values[:0]}}
}

// extend makes r the rows of from, to which sparse rows can then be added
// without changing from. The two share the entries of their blocks.
func (r *Rows) extend(from *Rows) {
	r.reset(from.layout)
	r.count, r.blocks = from.count, from.blocks
	r.sparse.rows = append(r.sparse.rows, from.sparse.rows...)
	r.sparse.columns = append(r.sparse.columns, from.sparse.columns...)
	r.sparse.values = append(r.sparse.values, from.sparse.values...)
}

// maxMagnitude bounds every entry, so that sums of squares cannot overflow.
const maxMagnitude = 1e140

func (r *Rows) check(name string) error {
	if r.fault != nil {
		return fmt.Errorf("%w: %s: %w", ErrInvalid, name, r.fault)
	}
	for _, b := range r.blocks {
		for i, rhs := range b.RHS {
			if err := checkRow(name, b.first+i, b.Row(i), rhs); err != nil {
				return err
			}
		}
	}
	for _, row := range r.sparse.rows {
		if err := checkRow(name, row.number, r.sparse.values[row.from:row.to], row.rhs); err != nil {
			return err
		}
	}
	return nil
}

func checkRow(name string, number int, values []float64, rhs float64) error {
	suspect := rhs
	// A sum of squares clears a good row at the speed of the vector units.
	if !(kernel.Dot(values, values) <= maxMagnitude*maxMagnitude) {
		if k := slices.IndexFunc(values, outOfRange); k >= 0 {
			suspect = values[k]
		}
	}
	if outOfRange(suspect) {
		return fmt.Errorf("%w: %s: row %d holds %v, must be a number within ±%g", ErrInvalid, name, number, suspect, maxMagnitude)
	}
	return nil
}

func outOfRange(v float64) bool { return !(math.Abs(v) <= maxMagnitude) }
