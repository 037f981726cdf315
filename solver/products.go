package solver

import "github.com/dcbr-go/dcbr/internal/kernel"

// The products of a set of rows M with vectors. All that the solver does with
// a matrix, assembly apart, goes through these.

// rhs returns the right-hand side, in the memory of out.
func (r *Rows) rhs(out []float64) []float64 {
	out = resized(out, r.count)
	for _, b := range r.blocks {
		copy(out[b.first:], b.RHS)
	}
	for _, row := range r.sparse.rows {
		out[row.number] = row.rhs
	}
	return out
}

// mul sets y = Mx.
func (r *Rows) mul(y, x []float64) {
	for k := range r.blocks {
		b := &r.blocks[k]
		for i := range b.Rows {
			row, sum := b.Row(i), 0.0
			for _, g := range b.groups {
				part := r.layout.of(x, g)
				sum += kernel.Dot(row[:len(part)], part)
				row = row[len(part):]
			}
			y[b.first+i] = sum
		}
	}
	for _, row := range r.sparse.rows {
		columns, values := r.sparse.entries(row)
		sum := 0.0
		for k, j := range columns {
			sum += values[k] * x[j]
		}
		y[row.number] = sum
	}
}

// addTransposed adds Mᵀy to x.
func (r *Rows) addTransposed(x, y []float64) {
	for k := range r.blocks {
		b := &r.blocks[k]
		for i := range b.Rows {
			row := b.Row(i)
			for _, g := range b.groups {
				part := r.layout.of(x, g)
				kernel.Axpy(y[b.first+i], row[:len(part)], part)
				row = row[len(part):]
			}
		}
	}
	for _, row := range r.sparse.rows {
		columns, values := r.sparse.entries(row)
		factor := y[row.number]
		for k, j := range columns {
			x[j] += values[k] * factor
		}
	}
}

// rowSquares sets y to the diagonal of M diag(w) Mᵀ.
func (r *Rows) rowSquares(y, w []float64) {
	for k := range r.blocks {
		b := &r.blocks[k]
		for i := range b.Rows {
			row, sum := b.Row(i), 0.0
			for _, g := range b.groups {
				for j, weight := range r.layout.of(w, g) {
					sum += row[j] * row[j] * weight
				}
				row = row[r.layout.size(g):]
			}
			y[b.first+i] = sum
		}
	}
	for _, row := range r.sparse.rows {
		columns, values := r.sparse.entries(row)
		sum := 0.0
		for k, j := range columns {
			sum += values[k] * values[k] * w[j]
		}
		y[row.number] = sum
	}
}

// addColumnSquares adds the diagonal of Mᵀ diag(w) M to x. A nil w is all ones.
func (r *Rows) addColumnSquares(x, w []float64) {
	for k := range r.blocks {
		b := &r.blocks[k]
		for i := range b.Rows {
			row, weight := b.Row(i), weightOf(w, b.first+i)
			for _, g := range b.groups {
				part := r.layout.of(x, g)
				for j, v := range row[:len(part)] {
					part[j] += v * v * weight
				}
				row = row[len(part):]
			}
		}
	}
	for _, row := range r.sparse.rows {
		columns, values := r.sparse.entries(row)
		weight := weightOf(w, row.number)
		for k, j := range columns {
			x[j] += values[k] * values[k] * weight
		}
	}
}

func weightOf(w []float64, row int) float64 {
	if w == nil {
		return 1
	}
	return w[row]
}

// each calls visit with every row in sparse form. The slices are valid, and
// may be appended to, until visit returns.
func (r *Rows) each(visit func(number int, columns []int, values []float64, rhs float64)) {
	var columns []int
	var values []float64
	for _, b := range r.blocks {
		columns = columns[:0]
		for _, g := range b.groups {
			for j := r.layout[g]; j < r.layout[g+1]; j++ {
				columns = append(columns, j)
			}
		}
		for i, rhs := range b.RHS {
			values = append(values[:0], b.Row(i)...)
			visit(b.first+i, columns, values, rhs)
		}
	}
	for _, row := range r.sparse.rows {
		c, v := r.sparse.entries(row)
		columns, values = append(columns[:0], c...), append(values[:0], v...)
		visit(row.number, columns, values, row.rhs)
	}
}
