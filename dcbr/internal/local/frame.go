package local

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A Frame is what the samples as a whole say about scales.
type Frame struct {
	// Lengths holds, for each axis, the distance over which the fields vary. It is
	// zero if the samples give no clue.
	Lengths tile.Point
	Columns []ColumnScale

	faulty [][]tile.Box // the histories of each column's sensors that the probes found faulty

	home    tile.Box // the cell of the lattice that anchors the tiles
	spacing float64  // how far, in lengths, a point among the samples may be from the nearest
	noisy   bool     // enough so that tiles average their readings, not pick among them
	ample   bool     // the samples alone settle the fields to many digits, wherever they were probed
	sparse  bool     // the samples alone do not show the lengths and the noise, so tiles keep the frame's
}

// ColumnScale describes the values of a field or an output.
type ColumnScale struct {
	Spread   float64 // the range of the values, wild ones aside; positive
	Noise    float64 // standard deviation found for the readings that state none
	Offset   float64 // standard deviation found for the fixed offsets of sensors
	Rounding float64 // the part of the noise that averaging does not remove where the field is level

	span
	stated    float64 // the typical stated standard deviation
	aliased   float64 // the part of the noise that may be a signal too fine for the samples
	suspected float64 // how large the offsets may be, where a fault of the equations would explain as much
}

const (
	// longestLength bounds a length, in units of the samples' range on its axis.
	longestLength = 2
	// faintest is the smallest signal, relative to a column's spread, that a fit assumes.
	faintest = 1e-10
	// averagingNoise is the noise, relative to the spread, from which on pooling
	// readings gains more than picking the best placed ones.
	averagingNoise = 2e-4
)

// probeFrame fits priors to a few neighbourhoods and pools them. It also returns the share of the spread
// that they leave unexplained.
func (v *View) probeFrame() (f *Frame, miss float64) {
	bounds := v.samples.Bounds()
	f = &Frame{Columns: make([]ColumnScale, v.columns), faulty: make([][]tile.Box, v.columns)}
	for a := range v.axes {
		f.Lengths[a] = cmp.Or(bounds.Width(a)/2, 1)
	}
	// A frame serves any values of the unknown coefficients, so it must not rest on them.
	v = v.WithUnknowns(nil)
	centres := f.survey(v)
	priors := f.settle(v, centres)
	if fewer := f.uncramped(v, centres); fewer != nil {
		roomy, miss := v.Refit(fewer).probeFrame()
		roomy.home = f.home
		return roomy, miss
	}
	if f.findOffsets(v, centres) {
		f.noisy = true
		f.settle(v, centres)
	} else if v.hasEquations() && !slices.Contains(f.Lengths[:v.axes], 0) {
		if f.unresolved(priors) {
			f.inform(v, centres)
		}
		if !f.sparse {
			f.findHiddenNoise(v, priors)
		}
	}
	f.lendNoise(v)
	return f, f.unexplained(v, priors)
}

// settle probes until the lengths stay put, since the neighbourhoods depend on those. It
// returns the last probes.
func (f *Frame) settle(v *View, centres []tile.Point) (priors []*prior) {
	const rounds, settled = 4, 0.6
	for round := range rounds {
		priors = make([]*prior, min(len(centres), 3+5*round))
		each := func(probe func(w *worker, i int) *prior) {
			v.cores.Each(len(priors), func(_, i int) {
				w := v.workers.Get().(*worker)
				defer v.workers.Put(w)
				priors[i] = probe(w, i)
			})
		}
		each(func(w *worker, i int) *prior { return w.probe(v, f, centres[i], round > 0) })
		if !slices.ContainsFunc(priors, f.roomy) {
			each(func(w *worker, i int) *prior { return w.widen(v, f, priors[i]) })
		}
		for _, p := range priors {
			f.noteFaulty(p.banned)
		}
		before := f.Lengths
		f.pool(v, priors)
		change := 0.0
		for a := range v.axes {
			change = max(change, math.Abs(math.Log(f.Lengths[a]/before[a])))
		}
		if round > 0 && change < settled {
			break
		}
	}
	f.ample = !f.noisy && !slices.ContainsFunc(priors, func(p *prior) bool { return !f.resolves(p) })
	f.complete(v)
	return priors
}

// newPrior starts from the frame's lengths.
func (f *Frame) newPrior(v *View, origin tile.Point, doubt float64) *prior {
	// A tile may hold a far finer feature than most, but a longer length only ever
	// comes from a quiet spot among its data.
	const shortest, longest = 32, 1.5
	p := &prior{axes: v.axes, origin: origin, columns: make([]columnPrior, v.columns), banned: make([]blacklist, v.columns)}
	for a, l := range f.Lengths[:v.axes] {
		p.lengths[a] = believe(l, doubt, l/shortest, l*longest)
	}
	return p
}

// pool sets the frame's lengths and noise from the probes. The lengths follow the
// probes with the strongest signal, since that is where errors will be largest.
func (f *Frame) pool(v *View, priors []*prior) {
	weights := make([]float64, len(priors))
	for c := range f.Columns {
		scale := &f.Columns[c]
		lowest, highest := scale.low, scale.high
		for _, p := range priors {
			for _, d := range p.columns[c].data {
				lowest, highest = min(lowest, d.value), max(highest, d.value)
			}
		}
		scale.Spread = cmp.Or(highest-lowest, scale.Spread)
		scale.Rounding = roundingError(priors, c)
		scale.Noise = max(consensus(priors, c), scale.Rounding)
		unexplained := 1.0 // the least share of any probe's variance
		for i, p := range priors {
			unexplained = min(unexplained, p.columns[c].miss/(p.columns[c].trend.variance+math.SmallestNonzeroFloat64))
			weights[i] += math.Sqrt(max(p.columns[c].trend.variance-square(max(scale.Noise, scale.stated)), 0))/scale.Spread + faintest
		}
		// Noise is suspect if it is nearly all the variation.
		scale.aliased = scale.Noise * max(ramp(scale.Noise/scale.Spread, 0.12, 0.2), ramp(unexplained, 0.5, 0.8))
		if !slices.ContainsFunc(priors, func(p *prior) bool { return !p.columns[c].stated }) {
			scale.Noise = 0 // what the probes took for it is detail that they did not resolve
		}
	}
	f.judgeNoise()
	logs := make([]float64, len(priors))
	for a := range v.axes {
		for i, p := range priors {
			logs[i] = math.Log(p.lengths[a].value / f.Lengths[a])
		}
		// In steps, so that small changes to the samples seldom move the tiles.
		const step = math.Ln2 / 4
		f.Lengths[a] *= math.Exp(step * math.Round(stat.Mean(logs, weights)/step))
	}
}

// clone returns a copy of f that can be changed for a trial.
func (f *Frame) clone() Frame {
	trial := *f
	trial.Columns, trial.faulty = slices.Clone(f.Columns), slices.Clone(f.faulty)
	return trial
}

func (f *Frame) judgeNoise() {
	f.noisy = slices.ContainsFunc(f.Columns, func(s ColumnScale) bool { return max(s.Noise, s.stated, s.Offset) > averagingNoise*s.Spread })
}

// complete finds the lengths that the samples cannot show, and lays the lattice.
func (f *Frame) complete(v *View) {
	bounds := v.samples.Bounds()
	for a := range v.axes {
		if bounds.Width(a) == 0 {
			f.Lengths[a] = 0
		}
	}
	for a := range v.axes {
		if f.Lengths[a] == 0 {
			f.Lengths[a] = f.impliedLength(v, a)
		}
		// The margin keeps the outermost samples clear of the overlap with the next cell.
		// It is uneven, so that a grid's distances from the middle do not tie.
		const margin = 1.15 * overlap
		width := cmp.Or(bounds.Width(a), f.Lengths[a])
		f.home.Lo[a], f.home.Hi[a] = bounds.Lo[a]-margin*width, bounds.Lo[a]+(1+1.3*margin)*width
	}
	if slices.Contains(f.Lengths[:v.axes], 0) {
		return
	}
	var near []sample.Neighbor
	gaps := make([]float64, 32)
	for i := range gaps {
		x := bounds.At(spreadPoint(i, v.axes))
		near = v.samples.Nearest(near, x[:v.axes], f.Lengths[:v.axes], 1, nil)
		gaps[i] = math.Sqrt(near[0].Distance2)
	}
	slices.Sort(gaps)
	f.spacing = min(gaps[len(gaps)/2], 1) // any more is a void between separate groups
}
