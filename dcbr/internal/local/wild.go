package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A standard is how strong the case against a reading must be.
type standard struct {
	sigmas float64 // by which its neighbours miss it
	clump  int     // wild readings that may lie side by side by chance
}

// standardFor is milder where some data have already had wild readings taken out.
func (b *blacklist) standardFor(data []datum) standard {
	if len(b.readings) > 0 || slices.ContainsFunc(data, func(d datum) bool { return d.sifted }) {
		return standard{sigmas: 5, clump: 4}
	}
	return standard{sigmas: 12, clump: 2}
}

// isWild judges a reading by its own neighbours, fitted without it. A front does not qualify: with
// neighbours on both sides of it, the fit expects large misses. Wild neighbours have the same effect, so
// the oddest few are excused in turn, and the case must get stronger for it. If more than a clump of them
// stand beside the suspect, they are a feature of the field, unless the others show no trace of its foot.
func (w *worker) isWild(v *View, f *Frame, column int, suspect reading, proof standard) bool {
	const (
		most, traceless = 100, 1e4 // standard deviations
		dearer          = 3        // times as many, for each juror that is excused
		odd, misleading = 6, 12    // squared z-scores of a juror
		mostExcused     = 4
	)
	j, needed := v.newJury(f, column, suspect), proof.sigmas
	for excused := 0; j != nil && len(j.data) >= fewestJurors && j.dissents(); excused++ {
		outlier := j.outlier()
		if outlier >= 0 && excused < proof.clump-1 { // chance puts so many there
			j.excuse(outlier)
			continue
		}
		h := w.hear(v, f, j)
		guilty := h.sigmas > needed
		if j.clump() > proof.clump {
			guilty = h.sigmas > traceless && !h.level // a patch on level ground need have no foot
		}
		switch {
		case excused == mostExcused, outlier < 0 && h.surprise <= odd, guilty && (h.surprise <= misleading || h.sigmas > traceless):
			return guilty
		case outlier >= 0:
			j.excuse(outlier)
		default:
			j.excuse(h.oddest)
		}
		if !guilty {
			needed = min(dearer*needed, most)
		}
	}
	return false
}

// A hearing is what the fit of a jury says.
type hearing struct {
	sigmas   float64 // by which it misses the suspect, or zero if that miss is too small to matter
	level    bool    // the jurors' values are all the same
	oddest   int     // the juror that the others miss most
	surprise float64 // the squared z-score of that
}

func (w *worker) hear(v *View, f *Frame, j *jury) (h hearing) {
	const steps = 6
	p := f.newPrior(v, j.suspect.at, 1)
	p.columns = []columnPrior{w.newColumnPrior(new(p.metric()), &ColumnScale{Spread: j.scale.Spread, Noise: j.scale.Noise}, j.data)}
	c := &p.columns[0]
	if j.scale.Noise == 0 { // the frame may not have found the noise yet
		c.variances[noise] = believe(1e-6*c.variances[signal].value, 20, 0, math.Inf(1))
	}
	if w.fit(p, len(j.data), steps); c.surprise != nil {
		h.oddest = floats.MaxIdx(c.surprise)
		h.surprise = c.surprise[h.oddest]
	}
	if miss, variance := w.missAt(p, 0, j.suspect); math.Abs(miss) > j.tolerance() {
		h.sigmas = math.Abs(miss) / math.Sqrt(variance)
	}
	h.level = c.trend.variance == 0
	return h
}

// missAt returns by how much the data of one of p's columns miss another datum, and the variance of that miss.
func (w *worker) missAt(p *prior, column int, other datum) (miss, variance float64) {
	c, ruler := p.columns[column], p.metric()
	c.data = append(slices.Clip(c.data), other)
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
