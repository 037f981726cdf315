package coupled

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// The prior says that a coefficient with multi-index m has the variance
//
//	exp(θ₀ − θ₁m₁ − θ₂m₂ − …),
//
// as those of an analytic function do. Each field of each patch has its own θ,
// so the amplitude and the smoothness that are expected vary from place to place.

const (
	// firstAmplitude and firstDecay make the prior before anything is known.
	firstAmplitude = 3
	firstDecay     = 1.6
	smoothDecay    = 6
	// priorSlack widens a fitted prior. Neighbouring patches repeat much the same
	// information, which would otherwise count several times.
	priorSlack = 3
	// priorFloor is the least variance of a coefficient, in squared levels, so that the
	// prior never holds it more tightly than the rows do.
	priorFloor = 10
)

// firstPrior returns the precisions of one field's coefficients before any solve.
func (s *solve) firstPrior(prior []float64) {
	decay := firstDecay
	if s.smooth {
		decay = smoothDecay
	}
	for j, m := range s.basis.Indices {
		prior[j] = math.Pow(decay, 2*float64(m.Order())) / (firstAmplitude * firstAmplitude)
	}
}

// fitPrior gives a patch the prior under which its coefficients, with their
// uncertainty, are most likely: one step of expectation-maximisation.
func (s *solve) fitPrior(p *patch) {
	moments := make([]float64, s.basis.Len())
	for f := range s.fields {
		prior, variance := s.field(p.prior, f), s.field(p.variance, f)
		for j, c := range s.field(p.series, f) {
			moments[j] = c*c + variance[j] + priorFloor*p.level*p.level
		}
		s.envelope.fit(moments, prior)
		for j, logVariance := range prior {
			prior[j] = math.Exp(-logVariance) / (priorSlack * priorSlack)
		}
		// The constant carries the field's offset, which says nothing of its variation.
		prior[0] = 1 / (firstAmplitude*firstAmplitude + priorSlack*priorSlack*moments[0])
	}
}

// An envelope fits log variances that are linear in the multi-index.
type envelope struct {
	// projector takes a vector to its least-squares fit, as fitted·coordinates.
	fitted, coordinates *mat.Dense
}

func (s *solve) newEnvelope() envelope {
	design := mat.NewDense(s.basis.Len()-1, s.axes+1, nil)
	for j, m := range s.basis.Indices[1:] {
		design.Set(j, s.axes, 1)
		for a := range s.axes {
			design.Set(j, a, float64(m[a]))
		}
	}
	var svd mat.SVD
	var u mat.Dense
	svd.Factorize(design, mat.SVDThin)
	svd.UTo(&u)
	return envelope{&u, mat.DenseCopyOf(u.T())}
}

// fit sets logs to the log variances that make the moments of all coefficients
// but the first most likely. It starts from a fit to their logarithms, and goes
// on by Fisher scoring, in which every step is one projection.
func (e envelope) fit(moments, logs []float64) {
	const iterations = 12
	moments, logs = moments[1:], logs[1:]
	work := make([]float64, len(moments))
	for j, m := range moments {
		work[j] = math.Log(m)
	}
	clear(logs)
	var coordinates, step mat.VecDense
	for range iterations {
		coordinates.MulVec(e.coordinates, mat.NewVecDense(len(work), work))
		step.MulVec(e.fitted, &coordinates)
		mean := 0.0
		for j, m := range moments {
			logs[j] += step.AtVec(j)
			work[j] = m * math.Exp(-logs[j])
			mean += work[j] / float64(len(work))
		}
		// The best amplitude has a closed form, and taking it bounds the next step.
		for j := range logs {
			logs[j] += math.Log(mean)
			work[j] = (work[j]/mean - 1) / 2
		}
	}
}
