package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A jury is the neighbours that judge a suspect reading.
type jury struct {
	suspect datum
	scale   *ColumnScale
	data    []datum // nearest first
	beside  []datum // those that were nearest before any was excused
}

// fewestJurors is how many neighbours a verdict takes.
const fewestJurors = 8

// jurors returns how many neighbours a verdict may use, and beside how many of them are next to the suspect.
func (m *Method) jurors() int { return 12 * (m.axes + 1) }
func (m *Method) beside() int { return 2*m.axes + 4 }

// newJury returns nil if a reading's place acquits it.
func (v *View) newJury(f *Frame, column int, suspect reading) *jury {
	j := &jury{scale: &f.Columns[column], suspect: datum{at: suspect.at, value: suspect.value, share: 1}}
	near := v.witnesses(f, column, suspect)
	if len(near) < fewestJurors || inLayer(suspect, near, column) {
		return nil
	}
	for r := range v.samples.In(tile.Box{Lo: suspect.at, Hi: suspect.at}) {
		j.suspect.stated = max(j.suspect.stated, v.statedVariance(&r, column))
	}
	j.data = v.dataOf(near, column)
	if tame := slices.DeleteFunc(slices.Clone(j.data), func(d datum) bool { return j.scale.isGross(d.value) }); 5*len(tame) >= 4*len(j.data) {
		j.data = tame
	}
	j.beside = slices.Clone(j.data[:min(v.beside(), len(j.data))])
	return j
}

// witnesses returns the samples nearest to a suspect that can speak to it. A failed sensor repeats its code, which
// is no corroboration. Nor is a code on the other side, or another code on the same.
func (v *View) witnesses(f *Frame, column int, suspect reading) (near []sample.Neighbor) {
	const repeats, mostCodes = 3, 3
	scale := &f.Columns[column]
	gross, codes := scale.isGross(suspect.value), []float64{suspect.value}
	for {
		near = v.samples.Nearest(near, suspect.at[:v.axes], f.Lengths[:v.axes], v.jurors(), func(r sample.Reading) bool {
			value := r.Values[column]
			if !gross {
				return !math.IsNaN(value) && (value != suspect.value || tile.PointOf(r.At) != suspect.at)
			}
			opposite := scale.isGross(value) && (value > scale.high) != (suspect.value > scale.high)
			return !math.IsNaN(value) && !opposite && !slices.Contains(codes, value)
		})
		if !gross || len(codes) > mostCodes {
			return near
		}
		others := slices.DeleteFunc(sample.RepeatedExtremes(valuesOf(v.dataOf(near, column)), repeats), func(value float64) bool { return !scale.isGross(value) })
		if len(others) == 0 || !v.isRepeated(f, column, suspect) {
			return near
		}
		codes = append(codes, others...)
	}
}

// isRepeated reports whether another of the samples around a reading has its value. One on the way up to a plateau has none.
func (v *View) isRepeated(f *Frame, column int, r reading) bool {
	return slices.ContainsFunc(v.samples.Nearest(nil, r.at[:v.axes], f.Lengths[:v.axes], v.jurors(), nil), func(n sample.Neighbor) bool {
		return n.Values[column] == r.value && n.Distance2 > 0
	})
}

// nearest returns the range of the nearest jurors' values.
func (j *jury) nearest() (lowest, highest float64) {
	values := valuesOf(j.data[:fewestJurors])
	return slices.Min(values), slices.Max(values)
}

// tolerance returns the miss that is too small to matter, however sure the jury is.
func (j *jury) tolerance() float64 {
	const local, global = 0.25, 0.03 // shares of the nearest jurors' range, and of the column's spread
	lowest, highest := j.nearest()
	return max(local*(highest-lowest), global*min(j.scale.Spread, max(j.scale.high-j.scale.low, highest-lowest)))
}

// dissents reports whether the suspect is far enough from some of the nearest jurors to be worth a fit.
func (j *jury) dissents() bool {
	lowest, highest := j.nearest()
	return max(highest-j.suspect.value, j.suspect.value-lowest) > j.tolerance()
}

// outlier returns the juror that lies farthest outside the quartiles, or -1 if none is far.
func (j *jury) outlier() int {
	usual := fence(valuesOf(j.data), max(j.scale.Noise, j.scale.stated))
	beyond := valuesOf(j.data)
	for i, value := range beyond {
		beyond[i] = max(usual.Lo-value, value-usual.Hi)
	}
	if farthest := floats.MaxIdx(beyond); beyond[farthest] > 0 {
		return farthest
	}
	return -1
}

// clump counts the suspect, and the excused jurors beside it that rise toward it.
func (j *jury) clump() int {
	const partway = 0.1 // of the rise
	level, count := median(valuesOf(j.data)), 1
	for _, d := range j.beside {
		if !slices.Contains(j.data, d) && (d.value-level)/(j.suspect.value-level) > partway {
			count++
		}
	}
	return count
}

func (j *jury) excuse(i int) { j.data = slices.Delete(j.data, i, i+1) }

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
