package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// A blacklist holds the wild readings of one column in one neighbourhood.
type blacklist struct {
	readings []reading
	codes    []float64 // values that are wild wherever they appear, such as -9999
	common   []float64 // those of them that the data held more than once
}

func (b *blacklist) holds(r reading) bool {
	return b != nil && (slices.Contains(b.codes, r.value) || slices.Contains(b.readings, r))
}

// add bans a reading that was found beside some data, and its value too if that is gross.
func (b *blacklist) add(r reading, scale *ColumnScale, data []datum) {
	if b.readings = append(b.readings, r); !scale.isGross(r.value) {
		return
	}
	holds := func(d datum) bool { return d.extremes[0].value == r.value || d.extremes[1].value == r.value }
	if b.codes = append(b.codes, r.value); slices.ContainsFunc(data[slices.IndexFunc(data, holds)+1:], holds) {
		b.common = append(b.common, r.value)
	}
}

// study fits p to the data that were gathered for q, and gathers them again without
// any readings that prove wild. It returns those. Unless nil, adjust may change a column's beliefs
// before the fit.
func (w *worker) study(v *View, f *Frame, p *prior, q request, data [][]datum, iterations int, adjust func(*columnPrior)) []blacklist {
	const rounds = 12
	banned, start := make([]blacklist, v.columns), p.lengths
	few := v.fitted
	if f.noisy {
		few *= 2
	}
	for round := 0; ; round++ {
		p.lengths = start
		for c := range p.columns {
			p.columns[c] = w.newColumnPrior(&q.metric, &f.Columns[c], data[c])
			if f.sparse {
				p.columns[c].variances[noise].doubt = 0
			}
			if adjust != nil {
				adjust(&p.columns[c])
			}
		}
		w.fit(p, few, iterations)
		found := false
		for c := range p.columns {
			suspects := f.Columns[c].suspects(&p.columns[c])
			if banned[c].readings != nil { // where there is one, there may be many
				suspects = append(suspects, f.Columns[c].outliers(&p.columns[c])...)
			}
			for _, suspect := range suspects {
				if round < rounds && !banned[c].holds(suspect) && w.isWild(v, f, c, suspect) {
					banned[c].add(suspect, &f.Columns[c], data[c])
					found = true
				}
			}
		}
		if !found {
			return banned
		}
		data = w.gatherAll(v, f, q, banned)
	}
}

// newColumnPrior starts from the frame's noise and the data's own size.
func (w *worker) newColumnPrior(m *metric, scale *ColumnScale, data []datum) columnPrior {
	const unknown, local, firm = 30, 1, 0.3 // doubts
	c := columnPrior{data: data}
	if len(data) == 0 {
		return c
	}
	c.trend = w.fitTrend(m, data)
	// Noise can hide the curvature that a slope comes with, and the error of the trend
	// itself, so the signal is never taken to be far below it.
	errors := square(max(scale.Noise, scale.stated))
	least, size := max(square(faintest*scale.Spread), errors/4, 3*min(c.trend.variance-errors, 3*errors)), 0.0
	for i := range data {
		size += square(data[i].value-c.trend.derivative(&data[i].at, taylor.Index{})) / float64(len(data))
	}
	c.variances[signal] = believe(max(3*size, least), unknown, least, math.Inf(1))
	// Readings that are exact but for an offset would make the most of every flaw in the rows.
	const wander = 0.01 // of the offset
	if floor := square(wander * scale.Offset); scale.Noise > 0 || floor > 0 {
		c.variances[noise] = believe(max(square(scale.Noise), floor), local, floor, math.Inf(1))
	}
	if scale.Offset > 0 {
		c.variances[offset] = believe(square(scale.Offset), firm, 0, math.Inf(1))
	}
	return c
}

// isGross reports whether a value is far outside the range of most others.
func (s *ColumnScale) isGross(value float64) bool {
	const widths = 10
	margin := widths * (s.high - s.low)
	return margin > 0 && (value < s.low-margin || value > s.high+margin)
}

// suspects returns the few readings that deserve a closer look.
func (s *ColumnScale) suspects(c *columnPrior) (list []reading) {
	var farthest reading
	worst, widest := min(16, float64(len(c.surprise))/4), 0.0
	for i := range c.data {
		d := &c.data[i]
		if i < len(c.surprise) && c.surprise[i] > worst {
			list, worst = append(list[:0], d.extremes[:]...), c.surprise[i]
		}
		for _, r := range d.extremes {
			if off := math.Abs(r.value - c.trend.mean); off > widest {
				farthest, widest = r, off
			}
		}
	}
	if widest > 0 && !slices.Contains(list, farthest) && (s.isGross(farthest.value) || square(widest) > 16*c.trend.variance) {
		list = append(list, farthest)
	}
	return slices.Compact(list)
}

// outliers returns every reading that lies far outside the quartiles of the data.
func (s *ColumnScale) outliers(c *columnPrior) (list []reading) {
	if len(c.data) == 0 {
		return nil
	}
	values := make([]float64, len(c.data))
	for i := range c.data {
		values[i] = c.data[i].value
	}
	usual := fence(values, max(s.Noise, s.stated))
	for i := range c.data {
		for _, r := range c.data[i].extremes {
			if r.value < usual.Lo || r.value > usual.Hi {
				list = append(list, r)
			}
		}
	}
	return slices.Compact(list)
}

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
	values := make([]float64, len(data))
	for i := range data {
		values[i] = data[i].value
	}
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
	if w.dual.Factor(w.matrix, diagonal) != nil || w.dual.Solve(y) != nil || w.dual.Precisions(precision[:]) != nil {
		return 0, 0
	}
	return y[n-1] / precision[0], size / precision[0]
}
