package coupled

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
	"github.com/dcbr-go/dcbr/taylor"
)

// role says how a set of rows is weighted.
type role int

const (
	equationRole role = iota
	conditionRole
	sampleRole
	boundRole
)

// A rowSet asks a law to take given values at some sites in one patch.
type rowSet struct {
	role
	law     *law.Law
	sites   *sites
	targets []float64 // nil for zeros

	column   int        // that samples measure, or that is bounded
	readings []*reading // of samples, one a row

	disturbances []float64 // of the targets, where those come from the slab before

	// The rows as last evaluated, in the caller's units. Gradient has one
	// column a slot, with respect to the series in the cell's own coordinates.
	misfit   []float64
	gradient kernel.Matrix

	// The weights stay fixed during a step, so that merits can be compared.
	magnitude float64 // of a change in the law when the fields change by their scales
	weights   []float64
	growth    []float64 // of the magnitude's logarithm by each unknown coefficient, or nil

	linearised solver.Block // the weighted rows of the last step; empty if they had no weight
}

func newRowSet(r role, l *law.Law, n *sites) *rowSet {
	rows := len(n.at)
	return &rowSet{
		role: r, law: l, sites: n,
		misfit: make([]float64, rows), gradient: kernel.NewMatrix(rows, len(l.Slots)), weights: make([]float64, rows),
	}
}

// evaluate sets the misfit and gradient of r for the given series and coefficients.
func (s *solve) evaluate(r *rowSet, c *cell, series, params []float64) error {
	slots := r.law.Slots
	s.terms.Resize(len(r.misfit), len(slots))
	s.units = s.units[:0]
	for k, slot := range slots {
		if slot.Field < 0 {
			s.units = append(s.units, s.paramScales[slot.Unknown])
			for i := range r.misfit {
				s.terms.Row(i)[k] = params[slot.Unknown]
			}
			continue
		}
		column, offset := &s.columns[slot.Field], 0.0
		if slot.Order == (taylor.Index{}) {
			offset = column.offset
		}
		unit, table, coefficients := column.scale*c.perUnit(slot.Order), r.sites.Table(slot.Order), s.field(series, slot.Field)
		s.units = append(s.units, unit)
		for i := range r.misfit {
			s.terms.Row(i)[k] = offset + unit*kernel.Dot(coefficients, table.Row(i))
		}
	}
	for i := range r.misfit {
		var normal []float64
		if r.sites.normals != nil {
			normal = r.sites.normals[i]
		}
		// The caller's code gets a copy of the point, and may spoil it.
		s.point = r.sites.at[i]
		grad := r.gradient.Row(i)
		value, err := r.law.Eval(s.point[:s.axes], normal, s.terms.Row(i), grad)
		if err != nil {
			return err
		}
		if r.targets != nil {
			value -= r.targets[i]
		}
		r.misfit[i] = value
		for k, unit := range s.units {
			grad[k] *= unit
		}
	}
	return nil
}

// sensitivity returns the root mean square of the gradient for one slot.
func (r *rowSet) sensitivity(slot int) float64 {
	sum := 0.0
	for i := range r.misfit {
		v := r.gradient.Row(i)[slot]
		sum += v * v
	}
	return math.Sqrt(sum / float64(len(r.misfit)))
}

// termSize returns how much a slot changes a law when its field changes by its scale. A
// derivative counts with the wavenumber of a middling basis function.
func (s *solve) termSize(r *rowSet, slot int) float64 {
	return r.sensitivity(slot) * math.Pow(s.wavenumber, float64(r.law.Slots[slot].Order.Order()))
}

// measureMagnitude finds the factor that puts the rows in units of the fields. It returns
// how many times smaller the cell's slenderness makes that factor.
func (s *solve) measureMagnitude(r *rowSet, c *cell) (leverage float64) {
	r.magnitude = 0
	plain := 0.0
	for k, slot := range r.law.Slots {
		if slot.Field >= 0 {
			size := s.termSize(r, k)
			plain, r.magnitude = plain+size, r.magnitude+size/s.leverage(c, slot.Order)
		}
	}
	if plain == 0 {
		return 1
	}
	return plain / r.magnitude
}

// square returns the mean square of the misfit, in units of the fields.
func (r *rowSet) square() float64 {
	if r.magnitude == 0 {
		return 0
	}
	sum := 0.0
	for i, misfit := range r.misfit {
		v := misfit * r.sites.weights[i] / r.magnitude
		sum += v * v
	}
	return sum
}

// merit returns the weighted sum of squares of the misfit.
func (r *rowSet) merit() float64 {
	sum := 0.0
	for i, misfit := range r.misfit {
		sum += misfit * r.weights[i] * misfit * r.weights[i]
	}
	return sum
}

// groupsOf lists the groups of unknowns that a law touches in a patch.
func (s *solve) groupsOf(l *law.Law, p *patch) []int {
	var groups []int
	for _, slot := range l.Slots {
		groups = append(groups, s.group(p, slot.Field))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// group returns the group of a field in a patch, or, for field −1, that of the
// unknown coefficients. The faces' groups follow it.
func (s *solve) group(p *patch, field int) int {
	if field < 0 {
		return len(s.patches) * s.fields
	}
	return p.number*s.fields + field
}

// addJacobian adds the weighted derivatives of r to dst, whose columns are the groups.
func (s *solve) addJacobian(dst solver.Matrix, r *rowSet, p *patch, groups []int, weights []float64) {
	for k, slot := range r.law.Slots {
		start := s.basis.Len() * slices.Index(groups, s.group(p, slot.Field))
		if slot.Field < 0 {
			for i, w := range weights {
				dst.Row(i)[start+slot.Unknown] += w * r.gradient.Row(i)[k]
			}
			continue
		}
		table := r.sites.Table(slot.Order)
		for i, w := range weights {
			kernel.Axpy(w*r.gradient.Row(i)[k], table.Row(i), dst.Row(i)[start:])
		}
	}
}

// emit adds the linearised rows of r to the problem for the step.
func (s *solve) emit(r *rowSet, p *patch) {
	if r.linearised = (solver.Block{}); floats.Norm(r.weights, math.Inf(1)) == 0 {
		return
	}
	groups := s.groupsOf(r.law, p)
	r.linearised = s.problem.Residuals.AddBlock(len(r.misfit), groups...)
	s.addJacobian(r.linearised.Matrix, r, p, groups, r.weights)
	for i, w := range r.weights {
		r.linearised.RHS[i] = -w * r.misfit[i]
	}
}

// pullBack subtracts Jᵀe from force. J is the last linearisation of r, and e what
// that missed of the present misfit, which a move has led to.
func (s *solve) pullBack(force, move []float64, r *rowSet, p *patch) {
	missed := slices.Clone(r.linearised.RHS)
	kernel.AddProduct(missed, r.weights, r.misfit)
	groups, n := s.groupsOf(r.law, p), s.basis.Len()
	part := func(i, k int) []float64 {
		row := r.linearised.Row(i)[k*n:]
		if k == len(groups)-1 {
			return row // the group of the unknown coefficients has a size of its own
		}
		return row[:n]
	}
	for i, e := range missed {
		for k, group := range groups {
			e -= kernel.Dot(part(i, k), move[group*n:])
		}
		for k, group := range groups {
			kernel.Axpy(-e, part(i, k), force[group*n:])
		}
	}
}
