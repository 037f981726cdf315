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
	middle  = stencil / 2
	// step is the stencil's spacing as a share of the layer. It balances truncation
	// in a first derivative against rounding in a fourth.
	step = 1.0 / 64
	// stencilReach, in layers, takes in every piece that some point of a stencil feels.
	stencilReach = 1 + 2*stencil*step
)

// Derivative returns what the trial functions add to a derivative of b.
func (f *Function) Derivative(b *tile.Blend, field int, order taylor.Index) (float64, error) {
	if field >= len(f.fields) {
		return 0, nil
	}
	var around survey
	around.begin(f, b, stencilReach)
	l := around.layer(field)
	if l == nil {
		return 0, nil
	}
	defer l.release()
	var sum, total float64
	for _, part := range b.Parts() {
		l.known = l.known[:0]
		d, err := l.difference(part.Tile, new(b.At), order, 0)
		if err != nil {
			return 0, err
		}
		sum, total = sum+part.Weight*d, total+part.Weight
	}
	return sum / total, nil
}

// difference returns a derivative of a tile's shift, along the given axis and those after it.
// It moves x, and puts it back.
func (l *layer) difference(t *tile.Tile, x *tile.Point, order taylor.Index, axis int) (sum float64, err error) {
	for axis < l.axes && order[axis] == 0 {
		axis++
	}
	if axis == l.axes {
		for i := range l.near {
			l.near[i].Nearest(x[:l.axes], l.near[i].foot[:])
		}
		sum, _, err = l.shift(t, x)
		return sum, err
	}
	// The stencil slides to stay within the bounds, past which feet stop at the rim of a face.
	h, at, weights := step*layerDepth*t.Box.Width(axis), x[axis], centred[order[axis]]
	centre := max(min(at, l.bounds.Hi[axis]-middle*h), l.bounds.Lo[axis]+middle*h)
	if centre != at {
		weights = weightsAt(middle+(at-centre)/h, int(order[axis]))
	}
	for node, weight := range weights {
		if weight == 0 {
			continue
		}
		x[axis] = centre + float64(node-middle)*h
		d, err := l.difference(t, x, order, axis+1)
		if err != nil {
			return 0, err
		}
		sum += weight * d
	}
	x[axis] = at
	for range order[axis] {
		sum /= h
	}
	return sum, nil
}

// centred has the weights at the middle node, for each order. An odd one does without that node.
var centred = func() (weights [stencil][stencil]float64) {
	for order := range weights {
		if weights[order] = weightsAt(middle, order); order%2 == 1 {
			weights[order][middle] = 0
		}
	}
	return weights
}()

// weightsAt returns each node's weight in a derivative at z, where the nodes are at 0, 1, ….
func weightsAt(z float64, order int) (weights [stencil]float64) {
	for node := range weights {
		weights[node] = lagrange(node, z, order)
	}
	return weights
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
