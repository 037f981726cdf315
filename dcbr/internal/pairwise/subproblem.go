package pairwise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/internal/kernel"
)

// The unknowns of the subproblem come in two groups.
const (
	fitGroup   = iota // the changes of the unknown values, then the free misfits
	slackGroup        // ε_g and ε_Q of each jet; in the last stage only
)

// sidesOfBand lists a relation's four inequalities, sign·d ≤ band, by their
// sign and by whose ε_Q is in the band.
var sidesOfBand = [...]struct {
	sign  float64
	first bool
}{{1, true}, {-1, true}, {1, false}, {-1, false}}

func (w *workspace) fitWidth() int { return len(w.unknown) + len(w.free) }

// slackColumns returns the columns of the two ε_g and the ε_Q of one inequality.
func (w *workspace) slackColumns(r relation, first bool) (from, to, quadrature int) {
	from, to = w.fitWidth()+2*r.from, w.fitWidth()+2*r.to
	if first {
		return from, to, from + 1
	}
	return from, to, to + 1
}

// state writes the linearised problem, with ω eliminated, for the solver.
// It leaves out ε ≥ 0: a larger slack only loosens the inequalities, so a
// negative one is never optimal.
func (w *workspace) state() {
	p, rank := &w.problem, w.elimination.Rank()
	if w.stage == withSlacks {
		p.Reset(w.fitWidth(), len(w.at.slacks))
	} else {
		p.Reset(w.fitWidth())
	}
	cost := p.Residuals.AddBlock(rank, fitGroup)
	for i := range rank {
		cost.RHS[i] = -w.affine(cost.Row(i), i)
	}
	root := math.Sqrt(w.rho)
	for column, jet := range w.unknown {
		value, bounds := w.at.values[jet], w.bounds[jet%w.fields]
		p.Residuals.AddRow([]int{column}, []float64{root}, -root*value)
		p.Weights[column] = w.curvature(jet)
		p.Lower[column], p.Upper[column] = bounds.Lo-value, bounds.Hi-value
	}
	for _, i := range w.equalities {
		equality := p.Equalities.AddBlock(1, fitGroup)
		equality.RHS[0] = -w.affine(equality.Row(0), i)
	}
	if w.stage == withSlacks {
		floats.AddConst(1+w.rho, p.Weights[w.fitWidth():])
		w.stateFreeRelations()
		w.stateDependentRelations()
		for column, jet := range w.unknown {
			p.Scales[column] = w.valueScale(jet)
		}
	}
}

// affine writes the coefficients of reduced row i on the fit group, and
// returns its constant.
func (w *workspace) affine(coefficients []float64, i int) float64 {
	reduced := w.reduced.Row(i)
	for column, jet := range w.unknown {
		coefficients[column] = reduced[jet]
	}
	if len(w.free) > 0 {
		copy(coefficients[len(w.unknown):], w.spread.Row(i))
	}
	return reduced[len(reduced)-1]
}

func (w *workspace) stateFreeRelations() {
	for column, k := range w.free {
		r, misfit := w.relations[k], len(w.unknown)+column
		w.problem.Scales[misfit] = r.scale()
		for _, side := range sidesOfBand {
			from, to, quadrature := w.slackColumns(r, side.first)
			w.problem.Inequalities.AddRow([]int{misfit, from, to, quadrature},
				[]float64{side.sign, -r.gradient, -r.gradient, -r.quadrature}, w.rounding(r))
		}
	}
}

// rounding returns what a relation's band is widened by, since its two values are known
// only so well. Between close samples, the slacks would otherwise be spent on that.
func (w *workspace) rounding(r relation) float64 {
	return 0x1p-50 * (math.Abs(w.at.values[r.from]) + math.Abs(w.at.values[r.to]))
}

// stateDependentRelations bounds the misfits that follow from the free ones:
// each cancels the remainder of its row.
func (w *workspace) stateDependentRelations() {
	block, next := w.problem.Inequalities.AddBlock(len(sidesOfBand)*len(w.dependent), fitGroup, slackGroup), 0
	for _, i := range w.dependent {
		r := w.relationAt(i)
		for _, side := range sidesOfBand {
			row := block.Row(next)
			block.RHS[next] = side.sign*w.affine(row, i) + w.rounding(r)
			floats.Scale(-side.sign, row)
			from, to, quadrature := w.slackColumns(r, side.first)
			row[from], row[to], row[quadrature] = -r.gradient, -r.gradient, -r.quadrature
			next++
		}
	}
}

// valueScale returns the slack that a unit change of a value takes in the
// dependent relations. It is their median, since a very short one is in effect
// an equality, which the value follows at no cost.
func (w *workspace) valueScale(jet int) float64 {
	w.scratch = w.scratch[:0]
	for _, i := range w.dependent {
		if coefficient := w.reduced.Row(i)[jet]; coefficient != 0 {
			w.scratch = append(w.scratch, math.Abs(coefficient)*w.relationAt(i).scale())
		}
	}
	if len(w.scratch) == 0 {
		return 0
	}
	slices.Sort(w.scratch)
	return w.scratch[(len(w.scratch)-1)/2]
}

// relationAt returns the relation of a reduced row.
func (w *workspace) relationAt(i int) relation {
	return w.relations[w.elimination.Order()[i]-w.equationRows]
}

// guessSlacks turns the optimum without misfits into a warm start. There, each
// relation has a price: the rate at which a misfit would lower the cost. The
// multipliers of its inequalities must add up to that, and they in turn give
// the slacks. The guess is feasible on both sides, with a gap of ‖ε‖².
func (w *workspace) guessSlacks() {
	s := &w.solution
	s.X, s.Inequality = zeros(s.X, w.problem.Unknowns()), zeros(s.Inequality, w.problem.Inequalities.Len())
	s.Equality, s.Lower, s.Upper = s.Equality[:0], s.Lower[:0], s.Upper[:0]
	for column, k := range w.free {
		r, price := w.relations[k], w.prices[w.equationRows+k]
		for n, side := range sidesOfBand {
			multiplier := max(-side.sign*price, 0) / 2
			s.Inequality[len(sidesOfBand)*column+n] = multiplier
			from, to, quadrature := w.slackColumns(r, side.first)
			multiplier /= 1 + w.rho
			s.X[from] += multiplier * r.gradient
			s.X[to] += multiplier * r.gradient
			s.X[quadrature] += multiplier * r.quadrature
		}
	}
}

// recoverTarget sets the target and the prices from the subproblem's solution.
func (w *workspace) recoverTarget() error {
	s, rank := &w.solution, w.elimination.Rank()
	copy(w.target.values, w.at.values)
	for column, jet := range w.unknown {
		w.target.values[jet] = w.clamp(jet%w.fields, w.at.values[jet]+s.X[column])
	}
	fit := s.X[:w.fitWidth()]
	copy(w.target.slacks, s.X[len(fit):])

	w.whitened, w.scratch = zeros(w.whitened, w.rows.Rows), zeros(w.scratch, len(fit))
	for i := range rank {
		constant := w.affine(w.scratch, i)
		w.whitened[i] = constant + kernel.Dot(w.scratch, fit)
	}
	for k, i := range w.equalities {
		w.whitened[i] = s.Equality[k]
	}
	for k, i := range w.dependent {
		for n, side := range sidesOfBand {
			w.whitened[i] -= side.sign * s.Inequality[len(sidesOfBand)*(len(w.free)+k)+n]
		}
	}
	return w.elimination.Recover(w.target.derivatives, w.prices, w.whitened)
}
