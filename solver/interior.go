package solver

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// The interior point follows the solutions of
//
//	Hx − Aᵀb + Eᵀy + Gᵀz = 0,  Ex = f,  Gx + s = h,  s∘z = μ,  s, z > 0
//
// as μ goes to zero, where H = AᵀA + w. With r the residuals of the first
// three equations and c that of the fourth, eliminating ds and dz from
// Newton's method leaves the system of newton.go:
//
//	(H + GᵀDG) dx + Eᵀdy = −r_dual − GᵀD(r_inequality − c/z),  D = z/s,
//	               E dx = −r_equality.
//
// Each iteration factors it once and solves it twice, after Mehrotra: a
// predictor aims at μ = 0, and how far it gets sets the μ of the corrector.

const (
	// boundaryShare is the least part of the way to the boundary that a step
	// goes. The share approaches 1 as the predictor succeeds.
	boundaryShare = 0.99
	// closestApproach keeps a step from landing on the boundary by rounding.
	closestApproach = 1e-4
	// overshoot is the share of the tolerance below which the gap is not
	// pushed, since that would only spoil the conditioning.
	overshoot = 0.1
	// An equilibrated entry of D is capped, since near the optimum it would
	// drown H in rounding. That makes a step less than Newton's, but moves no
	// solution. The cap rises while violations are all that is left to remove.
	lowestCap, capGrowth, highestCap = 1e9, 10, 1e15
	// patience is the number of iterations that may pass without progress.
	patience = 12
	// progress is the factor by which an error must fall to count as progress.
	progress = 0.9
)

func (s *Solver) interiorPoint(ctx context.Context) Status {
	best := Report{Primal: math.Inf(1)}
	status, idle := IterationLimit, 0
	var record [3]float64
	s.stiffest = lowestCap
	for first := true; ; first = false {
		s.measure()
		if s.report.worst() <= s.tolerance() {
			return Solved
		}
		if s.report.worst() < best.worst() {
			best = s.report
			copy(s.best.all, s.at.all)
		}
		// The gap is taken unscaled here, as it may fall in step with the objective.
		idle++
		for k, e := range [...]float64{s.report.Primal, s.report.Dual, floats.Dot(s.at.s, s.at.z)} {
			if first || e < progress*record[k] {
				record[k], idle = e, 0
			}
		}
		if ctx.Err() != nil {
			return Canceled
		}
		if s.report.Iterations >= cmp.Or(s.MaxIterations, defaultIterations) {
			break
		}
		if idle > patience || outOfRange(s.report.worst()) || !s.advance(ctx) {
			status = Stalled
			break
		}
		s.report.Iterations++
	}
	copy(s.at.all, s.best.all)
	s.measure()
	return status
}

// advance takes one predictor-corrector step.
func (s *Solver) advance(ctx context.Context) bool {
	at, step := &s.at, &s.step
	if max(s.complementarity, s.report.Dual) <= s.tolerance() {
		s.stiffest = min(s.stiffest*capGrowth, highestCap)
	}
	for i, scale := range s.scale.inequality {
		s.curvature[i] = 1 / (at.s[i]/at.z[i] + 1/(s.stiffest*scale*scale))
	}
	floats.MulTo(s.centring, at.s, at.z)
	gap := floats.Sum(s.centring)
	// Where the optimal set is unbounded the barrier drives x away. The damping
	// resists as a bound at the size of the problem would, and fades with μ.
	if !s.factor(ctx, gap/float64(len(at.s))/(s.size*s.size)) {
		return false
	}

	s.direction()
	reach := min(1, s.distanceToBoundary())
	remaining := 1 - reach + reach*reach*floats.Dot(step.s, step.z)/gap
	remaining = min(max(remaining, 0), 1)

	// The violations are to fall no faster than the gap: where the constraints
	// leave no interior, the multipliers would otherwise grow without bound.
	sigma := remaining * remaining * remaining
	floats.Scale(1-sigma, s.residual.inequality)
	floats.Scale(1-sigma, s.residual.equality)
	mu := min(1, max(sigma, overshoot*s.tolerance()/s.complementarity)) * gap / float64(len(at.s))
	for i := range s.centring {
		s.centring[i] += reach*step.s[i]*step.z[i] - mu
	}
	s.direction()
	share := max(boundaryShare, 1-max(remaining, closestApproach))
	at.move(min(1, share*s.distanceToBoundary()), step)
	return true
}

// direction sets the step to Newton's, for the current residuals and centring.
func (s *Solver) direction() {
	at, step, r := &s.at, &s.step, &s.residual
	for i, d := range s.curvature {
		step.z[i] = d * (r.inequality[i] - s.centring[i]/at.z[i])
	}
	copy(step.x, r.dual)
	s.form.g.addTransposed(step.x, step.z)
	copy(step.y, r.equality)
	both := step.all[:len(step.x)+len(step.y)]
	floats.Scale(-1, both)
	s.newton.solve(both)

	s.form.g.mul(step.s, step.x)
	for i, change := range step.s {
		step.z[i] += s.curvature[i] * change
		step.s[i] = -(s.centring[i] + at.s[i]*step.z[i]) / at.z[i]
	}
}

// distanceToBoundary returns the length of step that first makes some s or z zero.
func (s *Solver) distanceToBoundary() float64 {
	from := len(s.at.x) + len(s.at.y)
	values, changes := s.at.all[from:], s.step.all[from:]
	distance := math.MaxFloat64
	for i, value := range values {
		if value+distance*changes[i] < 0 {
			distance = -value / changes[i]
		}
	}
	return distance
}

// coldStart minimises the objective under the equalities, with a spring that
// pulls each inequality towards its side of the origin, and centres that
// point at the size of the problem.
func (s *Solver) coldStart(ctx context.Context) bool {
	f, at := &s.form, &s.at
	at.reset(f)
	for i, scale := range s.scale.inequality {
		s.curvature[i] = scale * scale
	}
	if !s.factor(ctx, 0) {
		return false
	}
	s.measure()
	for i, h := range f.h {
		s.residual.inequality[i], at.z[i] = -min(h, 0), 1
	}
	clear(s.centring)
	s.direction()
	copy(at.x, s.step.x)

	s.slacks()
	margin := s.scale.size
	for i, scale := range s.scale.inequality {
		margin = max(margin, -at.s[i]*scale)
	}
	for i, scale := range s.scale.inequality {
		at.s[i] = max(at.s[i], margin/scale)
		at.z[i] = margin * margin / at.s[i]
	}
	return true
}

// slacks sets s = h − Gx.
func (s *Solver) slacks() {
	s.form.g.mul(s.at.s, s.at.x)
	floats.SubTo(s.at.s, s.form.h, s.at.s)
}

// warmCentrality is the least share of the mean that a product s∘z has after
// a warm start. A smaller one would block the first steps.
const warmCentrality = 0.1

// warmStart moves a guess into the interior, by about as much as it is wrong,
// unless it is already optimal.
func (s *Solver) warmStart() (optimal bool) {
	at := &s.at
	s.slacks()
	for i := range at.s {
		at.s[i], at.z[i] = max(at.s[i], 0), max(at.z[i], 0)
	}
	s.measure()
	if s.report.worst() <= s.tolerance() {
		return true
	}
	wrong := max(s.report.Primal, s.report.Dual, roundoff) * s.size
	mu := warmCentrality * max(floats.Dot(at.s, at.z)/float64(len(at.s)), wrong*wrong)
	for i, scale := range s.scale.inequality {
		switch slack, force := at.s[i]*scale, at.z[i]/scale; {
		case slack*force >= mu:
		case max(slack, force) < math.Sqrt(mu):
			at.s[i], at.z[i] = math.Sqrt(mu)/scale, math.Sqrt(mu)*scale
		case slack > force:
			at.z[i] = mu / at.s[i]
		default:
			at.s[i] = mu / at.z[i]
		}
	}
	return false
}
