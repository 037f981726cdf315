package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// isWild judges a reading by its own neighbours, fitted without it. A front does
// not qualify: with neighbours on both sides of it, the fit expects large misses.
func (w *worker) isWild(v *View, f *Frame, column int, suspect reading) bool {
	const (
		fewest      = 8    // neighbours for a verdict
		unlikely    = 12   // standard deviations
		localShare  = 0.25 // of the nearest neighbours' range, which the miss must exceed
		globalShare = 0.03 // and of the column's spread
	)
	scale := &f.Columns[column]
	gross := scale.isGross(suspect.value)
	near := v.samples.Nearest(nil, suspect.at[:v.axes], f.Lengths[:v.axes], 12*(v.axes+1), func(r sample.Reading) bool {
		// A failed sensor repeats its code, which is no corroboration.
		value := r.Values[column]
		return !math.IsNaN(value) && (value != suspect.value || !gross && tile.PointOf(r.At) != suspect.at)
	})
	if len(near) < fewest || inLayer(suspect, near, column) {
		return false
	}
	data, lowest, highest := v.dataOf(near, column), inf, -inf
	if others := v.withoutLoners(f, scale, data, suspect); 5*len(others) >= 4*len(data) {
		data = others // a few wild neighbours must not mask this one
	}
	if len(data) < fewest {
		return false
	}
	for _, d := range data[:fewest] {
		lowest, highest = min(lowest, d.value), max(highest, d.value)
	}
	threshold := max(localShare*(highest-lowest), globalShare*min(scale.Spread, max(scale.high-scale.low, highest-lowest)))
	if max(highest-suspect.value, suspect.value-lowest) <= threshold {
		return false
	}

	p := f.newPrior(v, suspect.at, 1)
	ruler := p.metric()
	p.columns = []columnPrior{w.newColumnPrior(&ruler, &ColumnScale{Spread: scale.Spread, Noise: scale.Noise}, data)}
	c := &p.columns[0]
	if scale.Noise == 0 { // the frame may not have found the noise yet
		c.variances[noise] = believe(1e-6*c.variances[signal].value, 20, 0, math.Inf(1))
	}
	w.fit(p, len(data), 6)
	self := datum{at: suspect.at, value: suspect.value, share: 1}
	for r := range v.samples.In(tile.Box{Lo: suspect.at, Hi: suspect.at}) {
		self.stated = max(self.stated, v.statedVariance(&r, column))
	}
	c.data = append(data, self)
	miss, variance := w.lastMiss(p)
	return math.Abs(miss) > max(unlikely*math.Sqrt(variance), threshold)
}

// withoutLoners returns a suspect's neighbours less those that are gross, or that lie far outside
// the quartiles with at most one of their own nearest rising toward them.
func (v *View) withoutLoners(f *Frame, scale *ColumnScale, data []datum, suspect reading) []datum {
	const partway = 0.1 // of the rise
	values := valuesOf(data)
	usual, level := fence(values, max(scale.Noise, scale.stated)), median(values)
	return slices.DeleteFunc(slices.Clone(data), func(d datum) bool {
		if gross := scale.isGross(d.value); gross || usual.Lo <= d.value && d.value <= usual.Hi {
			return gross
		}
		around, rising := metric{v.axes, d.at, f.Lengths}, 0
		all := around.nearestFirst(append(slices.Clone(data), datum{at: suspect.at, value: suspect.value}))
		for _, n := range all[:min(2*v.axes+4, len(all))] { // from itself on
			if (n.value-level)/(d.value-level) > partway {
				rising++
			}
		}
		return rising <= 2
	})
}

// inLayer reports whether a reading lies in a boundary layer: it is at the edge of its
// neighbours, and the nearest of them climb toward it, each a fair way to the next.
func inLayer(r reading, near []sample.Neighbor, column int) bool {
	const steps, least, most = 2, 2, 100 // the last two are ratios of one rise to the next
	values := make([]float64, len(near))
	for i := range near {
		values[i] = near[i].Values[column]
	}
	level, axes := median(values), len(near[0].At)
	var rises, sizes []float64 // as shares of the reading's own
	below := tile.Nowhere()
	for i, v := range values {
		if rise := (v - level) / (r.value - level); rise < 1 { // the others are deeper in the layer
			rises, sizes = append(rises, rise), append(sizes, math.Abs(rise))
			below.Include(near[i].At)
		}
	}
	if len(sizes) < 4*steps || below.Contains(r.at[:axes]) {
		return false
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	above := 1.0
	for k, size := range sizes[:steps] {
		if above > most*size || !slices.Contains(rises[:(k+1)*axes], size) {
			return false
		}
		above = size
	}
	return above < most*sizes[steps] && above > least*sizes[len(sizes)/4]
}

// lastMiss returns by how much the other data of p's one column miss its last
// datum, and the variance of that miss.
func (w *worker) lastMiss(p *prior) (miss, variance float64) {
	c, ruler := &p.columns[0], p.metric()
	n, size := len(c.data), c.variances[signal].value
	w.matrix.Resize(n, n)
	w.gram.Values(w.matrix, nil, ruler.columns(positions(c.data)))
	y, diagonal := c.residuals(w.matrix, n)
	var precision [1]float64
	if w.dual.Factor(w.matrix, diagonal) != nil || w.dual.Solve(y) != nil || w.dual.Precisions(n-1, precision[:]) != nil {
		return 0, 0
	}
	return y[n-1] / precision[0], size / precision[0]
}
