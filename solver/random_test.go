package solver

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// family describes a kind of random feasible problem.
type family struct {
	name                                string
	residuals, equalities, inequalities float64 // rows for each unknown
	bounds                              bool
	weight                              float64
	repeats                             bool    // some rows come twice
	tight                               bool    // half the inequalities pass through one point
	decades                             float64 // of spread in the units of unknowns and constraints
}

var families = []family{
	{name: "least squares", residuals: 2},
	{name: "rank-deficient", residuals: 0.5, repeats: true},
	{name: "equalities", residuals: 2, equalities: 0.4},
	{name: "dependent equalities", residuals: 0.3, equalities: 0.4, repeats: true},
	{name: "minimum norm", equalities: 0.7, weight: 1e-9},
	{name: "bounds", residuals: 1.5, bounds: true},
	{name: "everything", residuals: 1, equalities: 0.2, inequalities: 2, bounds: true, weight: 0.01},
	{name: "degenerate", residuals: 1, equalities: 0.2, inequalities: 3, repeats: true, tight: true},
	{name: "singular objective", residuals: 0.3, equalities: 0.2, inequalities: 2, bounds: true, repeats: true},
	{name: "feasibility", equalities: 0.3, inequalities: 2},
	{name: "badly scaled", residuals: 2, equalities: 0.2, inequalities: 2, bounds: true, decades: 6},
}

// generator draws the rows of one problem.
type generator struct {
	family
	*rand.Rand
	p            *Problem
	units, point []float64
}

// draw returns a problem over a chain of groups, and the unit of each unknown.
func (f family) draw(seed uint64, groups int) (*Problem, []float64) {
	g := generator{family: f, Rand: rand.New(rand.NewPCG(seed, 1))}
	sizes := make([]int, groups)
	for k := range sizes {
		sizes[k] = 1 + g.IntN(9)
	}
	g.p = NewProblem(sizes...)
	for j := range g.p.Unknowns() {
		unit := g.unit()
		x := unit * g.NormFloat64()
		g.units, g.point = append(g.units, unit), append(g.point, x)
		g.p.Weights[j] = f.weight / (unit * unit)
		if f.bounds {
			g.p.Lower[j] = []float64{math.Inf(-1), x, x - unit, -1e20}[g.IntN(4)]
			g.p.Upper[j] = []float64{math.Inf(1), x, x + unit, x + unit/10}[g.IntN(4)]
		}
	}
	g.rows(&g.p.Residuals, f.residuals, func() float64 { return 1 }, func() float64 { return 5 * g.NormFloat64() })
	g.rows(&g.p.Equalities, f.equalities, g.unit, func() float64 { return 0 })
	g.rows(&g.p.Inequalities, f.inequalities, g.unit, func() float64 {
		if f.tight && g.IntN(2) == 0 {
			return 0
		}
		return g.Float64()
	})
	return g.p, g.units
}

func (g *generator) unit() float64 { return math.Pow(10, g.decades*(2*g.Float64()-1)) }

// rows adds rows over pairs of nearby groups, whose right-hand sides miss the
// generator's point by offset.
func (g *generator) rows(to *Rows, density float64, unit, offset func() float64) {
	l := g.p.layout
	for float64(to.Len()) < density*float64(l.unknowns()) {
		first := g.IntN(l.groups())
		groups := slices.Compact([]int{first, (first + g.IntN(3)) % l.groups()})
		var columns []int
		var values []float64
		scale, rhs := unit(), offset()
		for _, group := range groups {
			for j := l[group]; j < l[group+1]; j++ {
				v := g.NormFloat64() / g.units[j]
				columns, values = append(columns, j), append(values, scale*v)
				rhs += v * g.point[j]
			}
		}
		for again := true; again; again = g.repeats && g.IntN(4) == 0 {
			if g.IntN(2) == 0 {
				to.AddRow(columns, values, scale*rhs)
				continue
			}
			b := to.AddBlock(1, groups...)
			copy(b.Row(0), values)
			b.RHS[0] = scale * rhs
		}
	}
}

// checkKKT verifies the conditions that are sufficient for an optimum, with
// none of the solver's arithmetic.
func checkKKT(t *testing.T, p *Problem, s *Solution, units []float64) {
	t.Helper()
	const tolerance = 1e-6
	gradient := make([]float64, len(s.X))
	floats.MulTo(gradient, p.Weights, s.X)
	objective, gap, violation := floats.Dot(gradient, s.X)/2, 0.0, 0.0
	walk := func(rows *Rows, multiplier func(i int, residual, length float64) float64) {
		rows.each(func(i int, columns []int, values []float64, rhs float64) {
			residual, length := -rhs, 0.0
			for k, j := range columns {
				residual += values[k] * s.X[j]
				length = math.Hypot(length, values[k]*units[j])
			}
			m := multiplier(i, residual, length)
			for k, j := range columns {
				gradient[j] += m * values[k]
			}
		})
	}
	inequality := func(multiplier, residual, length float64) float64 {
		if multiplier < 0 {
			t.Errorf("multiplier %v is negative", multiplier)
		}
		if multiplier != 0 {
			gap += math.Abs(multiplier * residual)
		}
		violation = max(violation, residual/length)
		return multiplier
	}
	walk(&p.Residuals, func(_ int, residual, _ float64) float64 {
		objective += residual * residual / 2
		return residual
	})
	walk(&p.Equalities, func(i int, residual, length float64) float64 {
		violation = max(violation, math.Abs(residual)/length)
		return s.Equality[i]
	})
	walk(&p.Inequalities, func(i int, residual, length float64) float64 { return inequality(s.Inequality[i], residual, length) })
	size := 1.0
	for j, x := range s.X {
		gradient[j] += inequality(s.Upper[j], x-p.Upper[j], units[j]) - inequality(s.Lower[j], p.Lower[j]-x, units[j])
		size = max(size, math.Abs(x)/units[j])
	}
	if stationarity := weightedMax(gradient, units); !(stationarity < tolerance*size && violation < tolerance*size && gap < 100*tolerance*(1+objective)) {
		t.Errorf("stationarity %.2g, violation %.2g, gap %.2g, with size %.2g and objective %.2g", stationarity, violation, gap, size, objective)
	}
}

func TestRandomProblemsMeetKKT(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			var s Solver
			var solution Solution
			iterations := 0
			const seeds = 120
			for seed := range uint64(seeds) {
				groups := 1 + int(seed%12)
				if seed%20 == 19 {
					groups = 120 // past denseLimit
				}
				p, units := f.draw(seed, groups)
				report, err := s.Solve(t.Context(), p, &solution)
				if err != nil {
					t.Errorf("seed %d: %v", seed, err)
					continue
				}
				checkKKT(t, p, &solution, units)
				iterations += report.Iterations
			}
			t.Logf("%.1f iterations on average", float64(iterations)/seeds)
		})
	}
}
