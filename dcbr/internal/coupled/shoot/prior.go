package shoot

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

var (
	// firstAmplitude is the prior standard deviation of every bump before any data.
	firstAmplitude = knob("FA", 0.3)
	// lessons is how often a round updates the prior.
	lessons = int(knob("LE", 4))
	// inertia is the say, in determined weights, that an amplitude's last value has in
	// its next. It holds those that no datum sees.
	inertia = knob("IN", 1e-3)
	// faintest is the least variance of a weight, relative to that which the data alone
	// leave it. A bump that is held so tightly can still come back.
	faintest = knob("FF", 1e-3)
)

// paramRange is the prior standard deviation of a coefficient, relative to its guess.
const paramRange = 10

func (f *fit) firstPrior() {
	f.precisions = make([]float64, f.weights())
	floats.AddConst(1/square(firstAmplitude), f.precisions)
	for k := range f.Params {
		f.precisions[f.bumps+k] = 1 / square(paramRange)
	}
}

// learn moves the prior and the noise toward those under which the linearised data
// are most likely, by MacKay's updates, and leaves the factor of the last.
func (f *fit) learn(ctx context.Context) error {
	determined := make([]float64, f.weights())
	for lesson := 0; ; lesson++ {
		if err := cmp.Or(ctx.Err(), f.ridge.Factor(f.gram, f.trust, f.precisions)); err != nil || lesson == lessons {
			return err
		}
		f.ridge.Variances(determined)
		for j, variance := range determined {
			determined[j] = max(1-f.precisions[j]*variance, 0)
		}
		f.freedom = floats.Sum(determined)
		step := f.newtonStep()
		f.learnNoise(f.misfitsAfter(step))
		floats.Add(step, f.solution)
		f.learnAmplitudes(floats.MulTo(step, step, step), determined)
	}
}

// learnNoise estimates each field's noise, and lowers the trust in all rows if they
// miss by more than their weights allow.
func (f *fit) learnNoise(misfits []float64) {
	rows, sum := float64(len(misfits)), math.SmallestNonzeroFloat64
	spare := max(rows-f.freedom, 1)
	for i, misfit := range misfits {
		sum += square(f.rows[i].weight * misfit)
	}
	f.trust, f.noise = min(spare/sum, 1), f.typicalMisfits(misfits)
	floats.Scale(math.Sqrt(rows/spare), f.noise)
}

// learnAmplitudes sets the variance of each bump to the squared weights around it,
// over the number of them that the data determine.
func (f *fit) learnAmplitudes(squares, determined []float64) {
	for _, l := range f.levels {
		sums, counts := separable(l.pool, l.gather(squares)), separable(l.pool, l.gather(determined))
		for k, j := range l.weights {
			precision := (counts[k] + inertia) / (sums[k] + inertia/f.precisions[j])
			f.precisions[j] = min(precision, max(f.trust*f.gram.Row(j)[j]/faintest, f.precisions[j]))
		}
	}
}
