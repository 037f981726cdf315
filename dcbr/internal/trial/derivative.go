package trial

import (
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// Neither the prescribed values nor the feet come with derivatives, so the
// correction is differenced. It is as small as the solve's error, and its scale is
// known, so a fixed stencil leaves an error far below that of the series.
const (
	stencil = taylor.MaxOrder + 1
	// step is the stencil's spacing as a share of the layer. It balances truncation
	// in a first derivative against rounding in a fourth.
	step = 1.0 / 64
	// stencilReach, in layers, takes in every piece that some point of a stencil feels.
	stencilReach = 1 + 2*stencil*step
)

// Derivative returns what the trial functions add to a derivative of b.
func (f *Function) Derivative(b *tile.Blend, field int, order taylor.Index) (float64, error) {
	if field >= len(f.pieces) {
		return 0, nil
	}
	around := f.survey(b, stencilReach)
	l := around.layer(field)
	if l == nil {
		return 0, nil
	}
	defer l.release()
	var sum, total float64
	for _, part := range b.Parts() {
		d, err := l.difference(part.Tile, b.At, order, 0)
		if err != nil {
			return 0, err
		}
		sum, total = sum+part.Weight*d, total+part.Weight
	}
	return sum / total, nil
}

// difference returns a derivative of a tile's shift, along the given axis and those after it.
func (l *layer) difference(t *tile.Tile, x tile.Point, order taylor.Index, axis int) (sum float64, err error) {
	for axis < l.axes && order[axis] == 0 {
		axis++
	}
	if axis == l.axes {
		for i := range l.near {
			l.near[i].Nearest(x[:l.axes], l.near[i].foot[:])
		}
		sum, _, err = l.shift(t, &x)
		return sum, err
	}
	// The stencil slides to stay within the bounds, past which feet stop at the rim of a face.
	h, at := step*layerDepth*t.Box.Width(axis), x[axis]
	first := max(min(at-stencil/2*h, l.bounds.Hi[axis]-(stencil-1)*h), l.bounds.Lo[axis])
	for node := range stencil {
		x[axis] = first + float64(node)*h
		d, err := l.difference(t, x, order, axis+1)
		if err != nil {
			return 0, err
		}
		sum += d * lagrange(node, (at-first)/h, int(order[axis]))
	}
	for range order[axis] {
		sum /= h
	}
	return sum, nil
}

// lagrange returns a derivative at z of the polynomial that is 1 at one of the
// nodes 0, 1, … of the stencil, and 0 at the others.
func lagrange(node int, z float64, order int) float64 {
	derivatives := [stencil]float64{1}
	for other := range stencil {
		if other == node {
			continue
		}
		slope := 1 / float64(node-other)
		for k := order; k > 0; k-- {
			derivatives[k] = slope * ((z-float64(other))*derivatives[k] + float64(k)*derivatives[k-1])
		}
		derivatives[0] *= slope * (z - float64(other))
	}
	return derivatives[order]
}
