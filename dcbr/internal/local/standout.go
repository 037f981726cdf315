package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
)

// A standout is what a fit would be without all the data of one fixed sensor.
type standout struct {
	worst  reading // about the one of them that the others miss most
	miss   float64 // by how much
	relief float64 // by how much the misfit would fall
	count  int
}

// bySensor returns the numbers of the data of each sensor, nearest first.
func (m *Method) bySensor(data []datum) (sensors [][]int) {
	numbers := make(map[uint64]int, len(data))
	for i := range data {
		// Only noisy data have a site, and those may be means of several places.
		place := data[i].site
		if place == 0 {
			place = m.site(&sample.Reading{At: data[i].at[:m.axes]})
		}
		n, known := numbers[place]
		if !known {
			n, sensors = len(sensors), append(sensors, nil)
			numbers[place] = n
		}
		sensors[n] = append(sensors[n], i)
	}
	return sensors
}

// sensorsOf is bySensor, but nil unless there are a few sensors and they repeat their readings.
func (m *Method) sensorsOf(data []datum) [][]int {
	sensors := m.bySensor(data)
	if len(sensors) < 3 || 4*len(sensors) > 3*len(data) {
		return nil
	}
	return sensors
}

// standouts leaves out one sensor at a time from the problem that was last solved, whose rows from first on
// are the data. With P the inverse of its matrix and s a sensor's rows, the misses are Pₛₛ⁻¹λₛ. The greatest
// relief comes first.
func (w *worker) standouts(data []datum, sensors [][]int, first int, multipliers []float64) (list []standout) {
	if sensors == nil {
		return nil
	}
	const clearly = 1.5 // times the miss of a nearer datum
	marks, minusP := kernel.NewMatrix(len(multipliers), len(data)), kernel.NewMatrix(len(data), len(data))
	for i := range data {
		marks.Row(first + i)[i] = 1
	}
	_ = w.dual.Explain(minusP, marks) // the shapes are the factor's
	var dual solver.Dual
	for _, rows := range sensors {
		block, misses := dual.Room(len(rows)), make([]float64, len(rows))
		for a, i := range rows {
			misses[a] = multipliers[first+i]
			for b := a; b < len(rows); b++ {
				block.Row(a)[b] = -minusP.Row(i)[rows[b]]
			}
		}
		if dual.Factor(block, make([]float64, len(rows))) != nil || dual.Solve(misses) != nil {
			continue
		}
		s := standout{count: len(rows)}
		s.relief, _ = dual.Evidence()
		for a, miss := range misses {
			if math.Abs(miss) >= clearly*s.miss {
				s.worst, s.miss = data[rows[a]].extremes[0], math.Abs(miss)
				if miss > 0 {
					s.worst = data[rows[a]].extremes[1]
				}
			}
		}
		list = append(list, s)
	}
	slices.SortStableFunc(list, func(a, b standout) int { return cmp.Compare(b.relief, a.relief) })
	return list
}

// oddSensors returns a reading of each of the few sensors that carry most of a column's misfit. A prior
// makes room for a faulty one by shortening its lengths, so they are judged at far longer ones.
func (w *worker) oddSensors(v *View, f *Frame, p *prior, column int) (list []reading) {
	const longer = 3
	c := &p.columns[column]
	sensors, n := v.sensorsOf(c.data), len(c.data)
	if sensors == nil {
		return nil
	}
	ruler := p.metric()
	for a, l := range f.Lengths[:v.axes] {
		if a != v.time {
			ruler.lengths[a] = longer * max(ruler.lengths[a], l)
		}
	}
	w.matrix.Resize(n, n)
	w.gram.Values(w.matrix, nil, ruler.columns(positions(c.data)))
	y, diagonal := c.residuals(w.matrix, n)
	addOffsets(w.matrix, c.data, c.variances[offset].value/c.variances[signal].value)
	if w.dual.Factor(w.matrix, diagonal) != nil || w.dual.Solve(y) != nil {
		return nil
	}
	return w.dominant(w.standouts(c.data, sensors, 0, y), n, &f.Columns[column])
}

// strainingSensors is the same for the last solution of a patch, if that was strained.
func (p *patch) strainingSensors(column int) []reading {
	if !(p.strain > slightStrain) || p.miss == inf {
		return nil
	}
	return p.dominant(p.standoutsOf(column), p.dataRows(), &p.frame.Columns[column])
}

// standoutsOf returns those of a column in a patch's last solution.
func (p *patch) standoutsOf(column int) []standout {
	b := p.blockOf(column)
	if b == nil {
		return nil
	}
	return p.standouts(b.column.data, p.view.sensorsOf(b.column.data), b.first, p.multipliers)
}

// isNotable reports whether a sensor that is off by so much is worth a trial.
func (s *ColumnScale) isNotable(miss float64) bool {
	const share, sigmas = 0.02, 3 // of the spread, and times the noise
	return math.Abs(miss) > max(share*s.Spread, sigmas*max(s.Noise, s.stated, s.Offset))
}

// dominant returns a reading of the first few standouts, of n data, that misfit far more than the rest.
func (w *worker) dominant(standouts []standout, n int, scale *ColumnScale) (list []reading) {
	const most, dominant = 2, 10
	misfit, _ := w.dual.Evidence()
	for _, s := range standouts {
		if len(list) < most && s.relief*float64(n-s.count) > dominant*(misfit-s.relief)*float64(s.count) && scale.isNotable(s.miss) {
			list = append(list, s.worst)
		}
	}
	return list
}
