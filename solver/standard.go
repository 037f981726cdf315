package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// standardForm is a Problem whose bounds have become rows: an equality where
// the two coincide, since such an interval has no interior, and otherwise an
// inequality for each finite one.
type standardForm struct {
	problem    *Problem
	a          *Rows
	e, g       Rows
	b, f, h, w []float64
}

func (f *standardForm) load(p *Problem) {
	f.problem, f.a, f.w = p, &p.Residuals, p.Weights
	f.e.extend(&p.Equalities)
	f.g.extend(&p.Inequalities)
	for j, lo := range p.Lower {
		hi := p.Upper[j]
		if lo == hi {
			f.e.AddRow([]int{j}, []float64{1}, hi)
			continue
		}
		if lo >= -maxMagnitude {
			f.g.AddRow([]int{j}, []float64{-1}, -lo)
		}
		if hi <= maxMagnitude {
			f.g.AddRow([]int{j}, []float64{1}, hi)
		}
	}
	f.b, f.f, f.h = f.a.rhs(f.b), f.e.rhs(f.f), f.g.rhs(f.h)
}

// eachBound visits the rows that load added to rows, beyond those of stated.
func eachBound(rows, stated *Rows, visit func(row, unknown int, sign float64)) {
	for _, r := range rows.sparse.rows[len(stated.sparse.rows):] {
		visit(r.number, rows.sparse.columns[r.from], rows.sparse.values[r.from])
	}
}

// write stores a point in the terms of the Problem.
func (f *standardForm) write(to *Solution, at *point) {
	p := f.problem
	to.X = append(to.X[:0], at.x...)
	to.Equality = append(to.Equality[:0], at.y[:p.Equalities.Len()]...)
	to.Inequality = append(to.Inequality[:0], at.z[:p.Inequalities.Len()]...)
	to.Lower, to.Upper = filled(to.Lower, len(at.x), 0), filled(to.Upper, len(at.x), 0)
	eachBound(&f.e, &p.Equalities, func(row, j int, _ float64) {
		to.Lower[j], to.Upper[j] = max(-at.y[row], 0), max(at.y[row], 0)
	})
	eachBound(&f.g, &p.Inequalities, func(row, j int, sign float64) {
		to.side(sign)[j] = at.z[row]
	})
}

// read is the inverse of write, onto a point at the origin.
func (f *standardForm) read(at *point, from *Solution) {
	copy(at.x, from.X)
	copy(at.y, from.Equality)
	copy(at.z, from.Inequality)
	eachBound(&f.g, &f.problem.Inequalities, func(row, j int, sign float64) {
		if side := from.side(sign); len(side) > 0 {
			at.z[row] = side[j]
		}
	})
}

// side returns the multipliers of the bounds whose rows have the given sign.
func (s *Solution) side(sign float64) []float64 {
	if sign < 0 {
		return s.Lower
	}
	return s.Upper
}

// point is a primal-dual iterate, or a step between two: the unknowns x, the
// multipliers y of the equalities, and the slacks s and multipliers z of the
// inequalities.
type point struct {
	all        []float64 // x, y, s and z, end to end
	x, y, s, z []float64
}

func (p *point) reset(f *standardForm) {
	y := len(f.w)
	s := y + len(f.f)
	z := s + len(f.h)
	p.all = filled(p.all, z+len(f.h), 0)
	p.x, p.y, p.s, p.z = p.all[:y], p.all[y:s], p.all[s:z], p.all[z:]
}

func (p *point) move(length float64, step *point) { floats.AddScaled(p.all, length, step.all) }

// residuals are those of the optimality conditions.
type residuals struct {
	fit        []float64 // Ax − b
	dual       []float64 // Aᵀ(Ax − b) + wx + Eᵀy + Gᵀz
	equality   []float64 // Ex − f
	inequality []float64 // Gx + s − h
}

func (r *residuals) reset(f *standardForm) {
	r.fit, r.dual = resized(r.fit, len(f.b)), resized(r.dual, len(f.w))
	r.equality, r.inequality = resized(r.equality, len(f.f)), resized(r.inequality, len(f.h))
}

const (
	// negligibleObjective stands in for an objective of zero, as a share of the
	// squared size of the problem: a gap cannot be relative to nothing.
	negligibleObjective = 1e-9
	// maxGrowth limits how far a large x may raise the size that errors are
	// relative to. Otherwise an x that diverges would make any violation small.
	maxGrowth = 1e4
)

// measure computes the residuals at the current point, and reports on them.
func (s *Solver) measure() {
	f, at, r := &s.form, &s.at, &s.residual
	f.a.mul(r.fit, at.x)
	floats.Sub(r.fit, f.b)
	floats.MulTo(r.dual, f.w, at.x)
	s.report.Objective = (floats.Dot(r.fit, r.fit) + floats.Dot(r.dual, at.x)) / 2
	f.a.addTransposed(r.dual, r.fit)
	f.e.addTransposed(r.dual, at.y)
	f.g.addTransposed(r.dual, at.z)

	f.e.mul(r.equality, at.x)
	floats.Sub(r.equality, f.f)
	f.g.mul(r.inequality, at.x)
	floats.Sub(r.inequality, f.h)
	floats.Add(r.inequality, at.s)

	s.size = min(max(s.scale.size, weightedMax(at.x, s.scale.column)), maxGrowth*s.scale.size)
	violation := weightedMax(r.equality, s.scale.equality) / s.size
	for i, scale := range s.scale.inequality {
		// The slack of a distant constraint rounds at its own size.
		if v, size := math.Abs(r.inequality[i])*scale, s.size+math.Abs(f.h[i])*scale; v > violation*size {
			violation = v / size
		}
	}
	s.report.Primal = violation
	s.report.Dual = weightedMax(r.dual, s.scale.inverseColumn) / s.size
	// A violation that looks small still matters if its multiplier is large.
	objective := s.report.Objective + negligibleObjective*s.size*s.size
	s.complementarity = floats.Dot(at.s, at.z) / objective
	s.report.Gap = s.complementarity + math.Abs(floats.Dot(r.inequality, at.z))/objective
}

// weightedMax returns the largest |vᵢ|·wᵢ, or NaN if there is one.
func weightedMax(v, w []float64) float64 {
	largest := 0.0
	for i, value := range v {
		if size := math.Abs(value) * w[i]; size > largest || math.IsNaN(size) {
			largest = size
		}
	}
	return largest
}
