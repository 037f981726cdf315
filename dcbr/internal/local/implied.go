package local

import (
	"math"

	"github.com/dcbr-go/dcbr/taylor"
)

// impliedLength returns the length for an axis on which all the samples agree: the
// one at which an equation's terms along that axis are as large as its others.
// Failing that it borrows from the domain or from another axis in space.
func (f *Frame) impliedLength(v *View, axis int) float64 {
	bounds, length := v.samples.Bounds(), math.Inf(1)
	x := bounds.Centre()
	for _, r := range v.equations {
		terms, grad := make([]float64, len(r.Slots)), make([]float64, len(r.Slots))
		for i, s := range r.Slots {
			if s.Field < 0 {
				terms[i] = v.guesses[s.Unknown]
			} else if s.Order == (taylor.Index{}) {
				terms[i] = f.Columns[s.Field].high
			}
		}
		if _, err := r.Eval(x[:v.axes], nil, terms, grad); err != nil {
			continue
		}
		ruler := metric{lengths: f.Lengths}
		ruler.lengths[axis] = 1
		var along [taylor.MaxOrder + 1]float64 // the terms' sizes, by order along the axis
		for i, s := range r.Slots {
			if s.Field < 0 {
				continue
			}
			size := math.Abs(grad[i]) * f.Columns[s.Field].Spread * ruler.unit(s.Order) * math.Sqrt(taylor.Covariance(s.Order, s.Order))
			if size < math.Inf(1) {
				along[s.Order[axis]] += size
			}
		}
		for k := taylor.MaxOrder; k > 0 && along[0] > 0; k-- {
			if along[k] > 0 {
				length = min(length, math.Pow(along[k]/along[0], 1/float64(k)))
				break
			}
		}
	}
	if domain := v.domain(); length > domain.Width(axis) {
		return domain.Width(axis)
	}
	if length < math.Inf(1) {
		return length
	}
	for a, l := range f.Lengths[:v.axes] {
		if l > 0 && a != v.time && axis != v.time {
			return l
		}
	}
	return 0
}
