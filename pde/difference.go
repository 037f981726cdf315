package pde

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/taylor"
)

// Nothing tells us the scale on which the caller's function varies: a
// coordinate of 1.7e9 may be a Unix time with a scale of a second, and one of 0
// says nothing at all. So the step of a difference is searched for. Seven equally
// spaced values give the derivative, and their highest differences show what a
// polynomial misses, be it truncation, noise or a kink. The step shrinks until
// that is small, and then moves whichever way lowers the error.
const (
	stencil = 7
	epsilon = 0x1p-52
	// singleEpsilon is the rounding of a function that works in float32.
	singleEpsilon = 0x1p-24

	// firstStep suits a function of unit scale. Neither it nor stepRatio is a
	// round number, so that a round period cannot alias at two steps in a row.
	firstStep = 1 / (500 * math.E)
	stepRatio = math.E * math.E
	// flatRatio hurries through steps at which the function has not moved.
	flatRatio = stepRatio * stepRatio * stepRatio * stepRatio
	// The least steps keep the points a thousand floats apart, and end the search at 0.
	leastRelativeStep = 0x1p10 * epsilon
	leastStep         = 1e-18

	// noiseGain is how much the highest differences typically amplify noise.
	noiseGain = 32
	// smoothFraction is the most that the highest differences may be of the
	// spread of the values, for a polynomial to be believed.
	smoothFraction = 1e-2
	// goodEnough is the relative error at which the search ends.
	goodEnough = 1e-10
	// funcReach is the longest step for a Func. It resolves a year in seconds,
	// or the Earth in metres.
	funcReach = 1e6
)

// estimate is a number with a bound on its error.
type estimate struct{ value, err float64 }

// probe is a derivative from one stencil.
type probe struct {
	estimate
	spread float64 // of the values
	noise  float64 // their rounding, as the differences amplify it
	rough  float64 // their highest differences, beyond rounding
}

func (p probe) smooth() bool { return p.rough <= smoothFraction*p.spread }

func (p probe) agrees(q probe) bool { return math.Abs(p.value-q.value) <= p.err+q.err }

// confirms reports whether p, at a shorter step, shows that coarser was sound. If
// that had aliased a fast wave, the spread would not have shrunk with the step.
func (p probe) confirms(coarser probe) bool {
	return coarser.smooth() && p.agrees(coarser) && p.spread <= coarser.spread/2+p.noise && p.rough <= coarser.spread/stepRatio
}

// line is a function along one variable, to be differentiated at one place.
type line struct {
	f      func(float64) estimate
	at     float64
	centre estimate // f(at)
	order  int
}

// derivative searches the steps from about first, and up to reach.
func (l *line) derivative(first, reach float64) estimate {
	least := max(leastRelativeStep*math.Abs(l.at), leastStep)
	step := max(first, least*stepRatio)
	best := l.probe(step)
	for h := step / stepRatio; h >= least; h /= stepRatio {
		finer := l.probe(h)
		if finer.confirms(best) && (finer.err >= best.err || best.err <= goodEnough*math.Abs(best.value)) {
			break
		}
		if finer.smooth() || best.smooth() || !finite(best.value) {
			best, step = finer, h
		}
	}
	for best.err > goodEnough*math.Abs(best.value) && step < reach {
		ratio := stepRatio
		if best.spread == 0 {
			ratio = flatRatio
		}
		step = min(step*ratio, reach)
		coarser := l.probe(step)
		// An error may be underestimated by luck, so only a clear rise ends the climb.
		if !coarser.smooth() || !coarser.agrees(best) || coarser.err > stepRatio*best.err {
			break
		}
		if coarser.err < best.err {
			best = coarser
		}
	}
	return best.estimate
}

// probe tries a central stencil and then, for a kink, a jump or the end of the
// function's range, one to either side.
func (l *line) probe(h float64) probe {
	far := math.Abs(l.at) + stencil*h
	h = (far + h) - far // so that the points are exactly h apart
	best := l.probeFrom(-stencil/2, h)
	for _, first := range [...]int{1 - stencil, 0} {
		if best.smooth() {
			break
		}
		if p := l.probeFrom(first, h); p.smooth() || !finite(best.value) {
			best = p
		}
	}
	return best
}

// probeFrom differentiates the polynomial through at + (first + i)h.
func (l *line) probeFrom(first int, h float64) probe {
	var d [stencil]float64
	lo, hi, noise, grain := l.centre.value, l.centre.value, 0.0, math.Inf(1)
	for i := range d {
		e := l.centre
		if first+i != 0 {
			e = l.f(l.at + float64(first+i)*h)
		}
		if !finite(e.value) {
			return probe{estimate: estimate{e.value, math.Inf(1)}, rough: math.Inf(1)}
		}
		d[i], lo, hi, noise = e.value, min(lo, e.value), max(hi, e.value), max(noise, e.err)
		grain = min(grain, lowestBit(e.value))
	}
	if !slices.ContainsFunc(d[:], func(v float64) bool { return float64(float32(v)) != v }) {
		noise = max(noise, singleEpsilon*max(-lo, hi))
	}
	// The function also rounds its argument, as in sin(w*t) at a large t.
	noise = noiseGain * (noise + epsilon*math.Abs(l.at)*(hi-lo)/(stencil*h))
	for k := 1; k < stencil; k++ {
		for i := stencil - 1; i >= k; i-- {
			d[i] -= d[i-1]
		}
	}
	// Horner's rule on Newton's forward formula, carrying derivatives along.
	var p [MaxOrder + 1]float64
	for k := stencil - 1; k >= 0; k-- {
		offset, weight := float64(-first-k), 1/float64(k+1)
		for j := l.order; j > 0; j-- {
			p[j] = (p[j]*offset + float64(j)*p[j-1]) * weight
		}
		p[0] = p[0]*offset*weight + d[k]
	}
	missed := max(math.Abs(d[stencil-1]), math.Abs(d[stencil-2]))
	e := estimate{p[l.order], missed + noise + min(grain, hi-lo)}
	for range l.order {
		e = estimate{e.value / h, e.err / h}
	}
	return probe{e, hi - lo, noise, max(missed-noise, 0)}
}

// lowestBit returns the worth of the last 1 in v, or +Inf for 0. Values that all
// end in zeros have lost those digits to cancellation.
func lowestBit(v float64) float64 {
	if v == 0 {
		return math.Inf(1)
	}
	const fraction = 1<<52 - 1
	v = math.Abs(v)
	if bits := math.Float64bits(v); bits&fraction != 0 {
		return v - math.Float64frombits(bits&(bits-1))
	}
	return v
}

// attempt returns f(), or NaN if it panics: a step may well leave the range
// that the caller's function was written for.
func attempt(f func() float64) (value float64) {
	defer func() {
		if recover() != nil {
			value = math.NaN()
		}
	}()
	return f()
}

// funcDerivative returns a derivative of fn at x, without changing x.
func funcDerivative(fn func([]float64) float64, x []float64, order taylor.Index) float64 {
	value := fn(x)
	if order == (taylor.Index{}) || !finite(value) {
		return value
	}
	moved := vectors.Get().(*vector)
	defer vectors.Put(moved)
	return mixedDerivative(fn, moved[:copy(moved[:], x)], order).value
}

// mixedDerivative differences along one axis the derivative along the others.
func mixedDerivative(fn func([]float64) float64, x []float64, order taylor.Index) estimate {
	for a, k := range order {
		if k == 0 {
			continue
		}
		rest, at := order, x[a]
		rest[a] = 0
		f := func(s float64) estimate {
			x[a] = s
			return mixedDerivative(fn, x, rest)
		}
		l := line{f: f, at: at, centre: f(at), order: int(k)}
		e := l.derivative(firstStep, funcReach)
		x[a] = at
		return e
	}
	value := attempt(func() float64 { return fn(x) })
	return estimate{value, epsilon * math.Abs(value)}
}
