package coupled

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/taylor"
)

// A check is how well the solution predicts one value of a sample without it.
type check struct {
	at     []float64
	column int
	value  float64
	miss   float64 // the prediction less the value
	fold   int     // of the samples that were held out together, or 0 if only this value was

	noise    float64 // of the value; zero if that is the column's to estimate
	spread   float64 // the standard deviation that the prediction should have
	leftOver float64 // the share of the value that the solve does not follow when given it
}

// leastLeftOver bounds how closely the solve is taken to follow one sample.
// Below it, the share that is left over is mostly rounding.
const leastLeftOver = 1e-4

// checksOf returns the checks of the sample rows of one fold, from the inverted
// factor. Leaving out a row with leverage h turns its misfit r into r/(1−h), so
// every sample is held out in turn at no more cost.
func (s *solve) checksOf(fold int) (checks []check, err error) {
	for _, p := range s.patches {
		for _, r := range p.rows {
			if r.role != sampleRole {
				continue
			}
			variances, err := s.variances(r, p)
			if err != nil {
				return nil, err
			}
			for k, w := range r.weights {
				at := r.readings[k].At
				// A banned value is checked for its review, and speaks for no fold.
				if banned := s.isBanned(at, r.column); fold == 0 && (w > 0 || banned) || fold > 0 && s.foldOf(at) == fold && !banned {
					left := max(1-w*w*variances[k], leastLeftOver)
					checks = append(checks, check{
						at: at, column: r.column, value: r.targets[k], miss: r.misfit[k] / left, fold: fold, leftOver: left,
						noise: r.readings[k].StdOf(r.column), spread: math.Hypot(math.Sqrt(variances[k]/left), p.residual*r.magnitude),
					})
				}
			}
		}
	}
	return checks, nil
}

// mostlyFollowed reports whether the solve follows many of the samples too closely to
// tell how it would do without them.
func mostlyFollowed(checks []check) bool {
	const many = 0.25
	count := 0.0
	for _, c := range checks {
		if c.leftOver == leastLeftOver {
			count++
		}
	}
	return count > many*float64(len(checks))
}

// checkFolds solves again without a few folds of samples in turn, and lets the errors
// at those speak for a solution. It spoils the state.
func (s *solve) checkFolds(ctx context.Context, solution *Solution) error {
	// Folds go on while they are cheap: so many bytes of factor in all.
	const leastFolds, budget = 2, 64 << 20
	var checks []check
	count := min(max(leastFolds, int(budget/s.posterior.Bytes())), folds, len(s.sites))
	for s.heldFold = 1; s.heldFold <= count; s.heldFold++ {
		if err := s.descend(ctx, 1, 2); err != nil {
			return err
		}
		if _, err := s.measure(); err != nil {
			return err
		}
		if err := s.posterior.Invert(ctx); err != nil {
			return err
		}
		more, err := s.checksOf(s.heldFold)
		if err != nil {
			return err
		}
		checks = append(checks, more...)
	}
	solution.checks, solution.HeldOut = checks, heldOutError(checks, s.columns)
	solution.widen(calibration(checks, s.columns)/solution.inflation, math.Inf(1))
	return nil
}

// declustered returns the checks less all but a few of those that crowd together.
// They vouch for each other, and would hide the errors elsewhere.
func (e *evidence) declustered(checks []check) []check {
	const few = 4
	bins, counts := e.newBins(sample.FineBins), map[[2]int]int{}
	return slices.DeleteFunc(slices.Clone(checks), func(c check) bool {
		key := [2]int{bins.Of(c.at), c.column}
		counts[key]++
		return counts[key] > few
	})
}

// medianOfNormal is the median size of a standard normal variable.
const medianOfNormal = 0.6745

// estimateNoise sets the noise of each column for which none was given. A median
// keeps a front that is not yet resolved from passing for noise. Where the noise is real, its
// estimate may hardly rise: at a kink, tight equations push the fit off the samples, and if that
// passed for noise the samples would count for less in every round.
func estimateNoise(checks []check, columns []column) {
	const mostGrowth = 1.2
	for k := range columns {
		var sizes []float64
		for _, c := range checks {
			if c.column == k && c.noise == 0 {
				sizes = append(sizes, math.Abs(c.miss)*math.Sqrt(c.leftOver))
			}
		}
		if c := &columns[k]; c.estimated && len(sizes) > 0 {
			c.noise = max(min(quantile(sizes, 0.5)/medianOfNormal, c.mostNoise), c.found.Rounding)
			if c.found.Noise > 0 {
				c.mostNoise = min(c.mostNoise, mostGrowth*c.noise)
			}
		}
	}
}

// heldOutError returns the root mean square of the checks, relative to the
// columns' scales.
func heldOutError(checks []check, columns []column) float64 {
	sum, count := 0.0, 0
	for _, c := range checks {
		if column := &columns[c.column]; column.measured {
			sum, count = sum+square(c.miss/column.scale), count+1
		}
	}
	return math.Sqrt(sum / float64(max(count, 1)))
}

// typicalMiss returns the median size of the same.
func typicalMiss(checks []check, columns []column) float64 {
	sizes := []float64{0}
	for _, c := range checks {
		if column := &columns[c.column]; column.measured {
			sizes = append(sizes, math.Abs(c.miss/column.scale))
		}
	}
	return quantile(sizes, 0.5)
}

// calibration returns the factor by which the held-out errors exceed what the
// covariance expects of them.
func calibration(checks []check, columns []column) float64 {
	if len(checks) < leastReadings {
		return 1
	}
	// Each check needs some factor to lie within two standard deviations.
	const covered = 0.93
	// Where noise drowns the errors they call for none, but the prior is seldom quite right.
	const untested = 1.5
	needs, drowned := make([]float64, len(checks)), 0
	for i, c := range checks {
		noise := cmp.Or(c.noise, columns[c.column].noise)
		needs[i] = math.Sqrt(max(c.miss*c.miss/4-noise*noise, 0)) / c.spread
		if noise > c.spread {
			drowned++
		}
	}
	if 2*drowned > len(checks) {
		return max(quantile(needs, covered), untested)
	}
	return max(quantile(needs, covered), 1)
}

// drift stands in for calibration where there are no samples. It returns the factor by
// which the last round's change to the fields exceeds what the covariance expected. A
// singular corner spoils the fields far from itself, and only this shows it.
func (s *solve) drift() float64 {
	if s.best == nil {
		return 1
	}
	var changes, variances float64
	values, std := make([]float64, s.fields), make([]float64, len(s.columns))
	for _, p := range s.patches {
		x := p.nodes.at[len(p.nodes.at)/2]
		old, now := gather(s.best.Tree, x), s.bareTile(p, p.series)
		if old.Leader() == nil {
			continue
		}
		old.Evaluate(values, std)
		for f, c := range s.columns[:s.fields] {
			if !math.IsInf(std[f], 1) {
				changes += s.share(p.cell) * square(now.Derivative(&x, f, taylor.Index{})+(c.offset-values[f])/c.scale)
				variances += s.share(p.cell) * square(std[f]/s.best.inflation/c.scale)
			}
		}
	}
	// An error that falls slowly is a few times its change in a round.
	const slowFall = 2
	// One round may change little by luck, and one without a split says nothing new of the mesh.
	kept := s.best.inflation
	if s.best.Tiles != len(s.patches) {
		kept /= splitGain
	}
	return max(slowFall*math.Sqrt(changes/(variances+math.SmallestNonzeroFloat64)), 1, kept)
}

// quantile sorts values, and returns the one that a share of them lies below.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}
