package local

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/solver"
)

// A discrepancy is the shift of each of some sensors that best reconciles a column with the
// equations.
type discrepancy struct {
	places     []tile.Point // in lengths
	shifts     []float64
	covariance kernel.Matrix // of their errors
	nearness   kernel.Matrix // the correlation of a shift that varies smoothly with place
	worst      int           // the sensor that stands out most
	strain     float64       // that the shifts leave; see check
}

// discrepanciesAt returns the discrepancy of each column that has sensors around a point.
// The grove's frame must allow offsets.
func (g *grove) discrepanciesAt(centre tile.Point) map[int]discrepancy {
	const reach = 1.25 // lengths
	found := map[int]discrepancy{}
	g.sound(centre, reach, func(p *patch) {
		for _, b := range p.measured {
			if d, ok := p.discrepancy(b); ok {
				found[slices.Index(g.view.measures, b.relation)] = d
			}
		}
	})
	return found
}

// discrepancy is generalised least squares. With C the covariance of the rows and Z marking
// each sensor's, the shifts are (ZᵀC⁻¹Z)⁻¹ZᵀC⁻¹y. That inverse is the covariance of their
// errors, plus that of the offsets which C already allows.
func (p *patch) discrepancy(b *block) (d discrepancy, ok bool) {
	data := b.column.data
	sensors := p.view.bySensor(data)
	n, exact := len(sensors), slices.ContainsFunc(data, func(d datum) bool { return d.stated == 0 && d.share == 0 })
	if exact || n < 3 || 3*n > 2*len(data) {
		return d, false
	}
	information, marks := kernel.NewMatrix(n, n), kernel.NewMatrix(len(p.multipliers), n)
	d.places, d.shifts = make([]tile.Point, n), make([]float64, n)
	for k, rows := range sensors {
		d.places[k] = data[rows[0]].z
		d.places[k][p.view.time] = 0
		for _, i := range rows {
			marks.Row(b.first + i)[k] = 1
			d.shifts[k] += p.multipliers[b.first+i]
		}
	}
	_ = p.dual.Explain(information, marks) // the shapes are the factor's
	floats.Scale(-1, information.Data)
	scores := make([]float64, n) // squared, of each sensor's shift if the others had none
	for k, s := range d.shifts {
		scores[k] = s * s / information.Row(k)[k]
	}
	var dual solver.Dual
	if dual.Factor(information, make([]float64, n)) != nil || dual.Solve(d.shifts) != nil {
		return d, false
	}
	dual.Inverse(&d.covariance)
	d.covariance.Mirror()
	d.worst, d.nearness = floats.MaxIdx(scores), nearness(d.places)
	for k := range n {
		d.covariance.Row(k)[k] -= b.column.variances[offset].value
	}
	explained, _ := dual.Evidence()
	total, _ := p.dual.Evidence()
	d.strain = (total - explained) / float64(p.dataRows()-n)
	return d, true
}

// nearness is a Matérn correlation, which allows the kink that a point source makes.
func nearness(places []tile.Point) kernel.Matrix {
	const reach = 2 // lengths
	m := kernel.NewMatrix(len(places), len(places))
	for i, y := range places {
		for j, z := range places {
			r := distance(y, z) / reach
			m.Row(i)[j] = (1 + r) * math.Exp(-r)
		}
	}
	return m
}

// trimmed leaves out the sensors around the worst. A narrow feature that lasts, such as a
// boundary layer, shifts only those, while offsets shift all.
func (d discrepancy) trimmed() (rest discrepancy) {
	const share = 0.3
	order := make([]int, len(d.places))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(distance(d.places[i], d.places[d.worst]), distance(d.places[j], d.places[d.worst]))
	})
	kept := order[int(math.Round(share*float64(len(order)))):]
	rest.covariance = kernel.NewMatrix(len(kept), len(kept))
	for a, i := range kept {
		rest.places, rest.shifts = append(rest.places, d.places[i]), append(rest.shifts, d.shifts[i])
		for b, j := range kept {
			rest.covariance.Row(a)[b] = d.covariance.Row(i)[j]
		}
	}
	rest.nearness = nearness(rest.places)
	return rest
}

// cost returns −2 log p of the shifts, given the standard deviations of each sensor's own
// part and of a smooth one.
func (d discrepancy) cost(own, smooth float64) float64 {
	var dual solver.Dual
	covariance := d.covariance
	covariance.Data = floats.AddScaledTo(make([]float64, len(covariance.Data)), covariance.Data, square(smooth), d.nearness.Data)
	if dual.Factor(covariance, slices.Repeat([]float64{square(own)}, len(d.shifts))) != nil || dual.Solve(slices.Clone(d.shifts)) != nil {
		return inf
	}
	misfit, logDet := dual.Evidence()
	return misfit + logDet
}
