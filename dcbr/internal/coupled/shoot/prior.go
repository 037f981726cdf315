package shoot

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// firstAmplitude is the prior standard deviation of every bump before any data.
	firstAmplitude = 0.3
	// paramRange is that of an unknown coefficient, relative to its guess.
	paramRange = 10
	// lessons is how often a round updates the prior.
	lessons = 4
	// inertia is the say, in determined weights, that an amplitude's last value has in
	// its next. It holds those that no datum sees.
	inertia = 1e-3
	// faintest is the least variance of a weight, relative to that which the data alone
	// leave it. A bump that is held so tightly can still come back.
	faintest = 1e-3
)

// A policy says how amplitudes are learned: over how many bumps they are pooled, and
// how many times the variance of its error a weight must be to keep its amplitude.
type policy struct{ width, threshold float64 }

var (
	// sparing fits best. The plain likelihood keeps a third of the bumps that hold only noise.
	sparing = policy{width: 0.5, threshold: 2}
	// generous gives the standard errors, since the bumps that sparing drops are not
	// known to be zero.
	generous = policy{width: 1, threshold: 1}
)

func (f *fit) firstPrior() {
	f.precisions = make([]float64, f.weights())
	floats.AddConst(1/square(firstAmplitude), f.precisions)
	for k := range f.Params {
		f.precisions[f.bumps+k] = 1 / square(paramRange)
	}
}

// learn moves the prior and the noise toward those under which the linearised data
// are most likely, by MacKay's updates. It needs their factor, and leaves the new one.
func (f *fit) learn(ctx context.Context, p policy) error {
	determined := make([]float64, f.weights())
	f.ridge.Variances(determined)
	for j, variance := range determined {
		determined[j] = max(1-f.precisions[j]*variance, 0)
	}
	step := f.newtonStep()
	f.learnNoise(f.misfitsAfter(step), floats.Sum(determined))
	floats.Add(step, f.solution)
	f.learnAmplitudes(floats.MulTo(step, step, step), determined, p)
	return f.factor(ctx)
}

func (f *fit) factor(ctx context.Context) error {
	return cmp.Or(ctx.Err(), f.ridge.Factor(f.gram, f.trust, f.precisions))
}

// learnNoise estimates each field's noise, and lowers the trust in all rows if they
// miss by more than their weights allow.
func (f *fit) learnNoise(misfits []float64, determined float64) {
	rows, sum := float64(len(misfits)), math.SmallestNonzeroFloat64
	spare := max(rows-determined, 1)
	for i, misfit := range misfits {
		sum += square(f.rows[i].weight * misfit)
	}
	f.trust, f.noise = min(spare/sum, 1), f.typicalMisfits(misfits)
	floats.Scale(math.Sqrt(rows/spare), f.noise)
}

// learnAmplitudes sets the variance of each bump to the squared weights around it,
// over the number of them that the data determine.
func (f *fit) learnAmplitudes(squares, determined []float64, p policy) {
	for _, l := range f.levels {
		sums, counts := l.pool(squares, p.width), l.pool(determined, p.width)
		for k, j := range l.weights {
			precision := (p.threshold*counts[k] + inertia) / (sums[k] + inertia/f.precisions[j])
			f.precisions[j] = min(precision, max(f.trust*f.gram.Row(j)[j]/faintest, f.precisions[j]))
		}
	}
}
