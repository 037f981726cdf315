package coupled

import (
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// An assessment is what the covariance of a round says.
type assessment struct {
	checks    []check
	std       [][][]float64 // for each patch and column, on the grid of stdNodes
	paramStds []float64
	response  []float64 // of all unknowns to the disturbance
}

// assess inverts the last factor.
func (s *solve) assess(ctx context.Context) (*assessment, error) {
	response, err := s.respond()
	if err != nil {
		return nil, err
	}
	if err := s.posterior.Invert(ctx); err != nil {
		return nil, err
	}
	checks, err := s.checksOf(0)
	if err != nil {
		return nil, err
	}
	a := &assessment{checks: checks, response: response, std: make([][][]float64, len(s.patches))}
	for i, p := range s.patches {
		if a.std[i], err = s.standardErrors(p); err != nil {
			return nil, err
		}
	}
	if len(s.params) > 0 {
		if err := s.posterior.Covariance(&s.covariance, s.group(nil, -1)); err != nil {
			return nil, err
		}
		for k, scale := range s.paramScales {
			a.paramStds = append(a.paramStds, scale*math.Sqrt(max(s.covariance.Row(k)[k], 0)))
		}
	}
	return a, nil
}

// variances returns the variance of the law's value in each row of r, and
// leaves the covariance of the groups that it touches in s.covariance.
func (s *solve) variances(r *rowSet, p *patch) ([]float64, error) {
	groups := s.groupsOf(r.law, p)
	if err := s.posterior.Covariance(&s.covariance, groups...); err != nil {
		return nil, err
	}
	variances := slices.Repeat([]float64{1}, len(r.misfit))
	s.jacobian.Resize(len(variances), s.covariance.Cols)
	s.jacobian.Zero()
	s.addJacobian(s.jacobian, r, p, groups, variances)
	s.product.Resize(len(variances), s.covariance.Cols)
	kernel.MulAdd(s.product, 0, 1, s.jacobian, s.covariance)
	for i := range variances {
		variances[i] = math.Abs(kernel.Dot(s.product.Row(i), s.jacobian.Row(i)))
	}
	return variances, nil
}

// standardErrors returns the posterior standard deviation of every column on a
// patch's grid, and records the variances of its coefficients.
func (s *solve) standardErrors(p *patch) ([][]float64, error) {
	grid, std := s.stdGrid(p), make([][]float64, len(s.columns))
	for k, c := range s.columns {
		r := newRowSet(sampleRole, c.law, grid)
		// An output may be undefined where nothing measures it.
		if s.evaluate(r, p.cell, p.series, s.params) != nil {
			std[k] = slices.Repeat([]float64{math.MaxFloat64}, len(grid.at))
			continue
		}
		var err error
		if std[k], err = s.variances(r, p); err != nil {
			return nil, err
		}
		s.measureMagnitude(r, p.cell)
		for i, variance := range std[k] {
			std[k][i] = math.Hypot(math.Sqrt(variance), p.residual*r.magnitude)
		}
		if k < s.fields {
			for j := range s.covariance.Rows {
				s.field(p.variance, k)[j] = math.Abs(s.covariance.Row(j)[j])
			}
		}
	}
	return std, nil
}

// stdGrid returns where a patch's standard errors are taken. In a cut cell each node moves to
// the nearest of the patch's own, since its series mean nothing outside the domain.
func (s *solve) stdGrid(p *patch) *sites {
	if !p.cell.cut {
		return s.grid.in(p.cell)
	}
	moved := s.newSites()
	for _, z := range s.grid.Z {
		nearest, least := 0, math.Inf(1)
		for i, node := range p.nodes.Z {
			square := 0.0
			for a := range z {
				square += (z[a] - node[a]) * (z[a] - node[a])
			}
			if square < least {
				nearest, least = i, square
			}
		}
		moved.add(p.cell, p.nodes.at[nearest], 1)
	}
	return moved
}

// regularGrid returns the rule of a tile's map of standard errors.
func regularGrid(basis *taylor.Basis, nodes int) rule {
	r := rule{Collocation: &taylor.Collocation{Basis: basis}}
	for count := range int(math.Pow(float64(nodes), float64(basis.Axes))) {
		var z tile.Point
		for a := basis.Axes - 1; a >= 0; a-- {
			z[a], count = 2*float64(count%nodes)/float64(nodes-1)-1, count/nodes
		}
		r.Z, r.weights = append(r.Z, z), append(r.weights, 1)
	}
	return r
}
