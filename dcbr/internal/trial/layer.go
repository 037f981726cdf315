package trial

import (
	"math"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

const (
	// layerDepth is how far a correction reaches, as a share of the tile's width. A
	// thinner layer would steepen it, and a deeper one carry the miss to where the
	// equations have damped it.
	layerDepth = 1.0 / 4
	// overhang, over the square of its degree, is how far a series is trusted beyond
	// its box, as a share of the width. Its error grows at most 27-fold there.
	overhang = 4
	// longestOdds stand for certainty, and keep a product with any value finite.
	longestOdds = 1e150
)

// A layer is the pieces of one field that are near a point.
type layer struct {
	*Function
	field int
	near  []contact
	under []contact // those of them that the point is on
	known []finding // of one tile; the points of a stencil share their feet on a face
}

// A finding is the miss of a tile at a foot.
type finding struct {
	contact
	miss float64
}

// A contact is a piece, and the foot of the point on it.
type contact struct {
	*piece
	foot tile.Point
}

// Whatever is passed to the caller's code lives on the heap, so layers are pooled.
var layers = sync.Pool{New: func() any { return new(layer) }}

func newLayer(f *Function, field int) *layer {
	l := layers.Get().(*layer)
	l.Function, l.field, l.near, l.under = f, field, l.near[:0], l.under[:0]
	return l
}

func (l *layer) release() { layers.Put(l) }

// prescribed returns the value at a point of the boundary. At a corner where pieces
// disagree it is midway between them, with a standard error that spans them.
func (l *layer) prescribed() (value, std float64, err error) {
	lo, hi := math.Inf(1), math.Inf(-1)
	for i := range l.under {
		g, err := l.under[i].Value(l.under[i].foot[:l.axes])
		if err != nil {
			return 0, 0, err
		}
		lo, hi = min(lo, g), max(hi, g)
	}
	value = lo + (hi-lo)/2
	return value, (hi-lo)/2 + rounding*math.Abs(value), nil
}

// correct turns the value and the standard error of b into those of its trial functions.
func (l *layer) correct(b *tile.Blend, value, std *float64) error {
	if !(*std < math.Inf(1)) {
		return nil
	}
	var shift, doubt, total float64
	for _, part := range b.Parts() {
		l.known = l.known[:0]
		s, d, err := l.shift(part.Tile, &b.At)
		if err != nil {
			return err
		}
		shift, doubt, total = shift+part.Weight*s, doubt+part.Weight*d, total+part.Weight
	}
	shift, doubt = shift/total, doubt/total
	// The miss is a measured error of the series, which its Std may not have foreseen.
	*value, *std = *value+shift, doubt*math.Hypot(*std, shift)+rounding*math.Abs(*value)
	return nil
}

// shift returns what the trial function of a tile adds to its series at x, whose feet
// l holds, and the share of the series' error that is left. That falls only in
// proportion to the distance from a piece, since the error of the slope remains.
func (l *layer) shift(t *tile.Tile, x *tile.Point) (shift, doubt float64, err error) {
	if t.Basis.Degree == 0 {
		return 0, 1, nil // a lone reading, whose box means nothing
	}
	total, doubt := 1.0, 1.0
	for i := range l.near {
		c := &l.near[i]
		q := remoteness(t, x, &c.foot)
		if q >= 1 {
			continue
		}
		missed, err := l.miss(t, c)
		if err != nil {
			return 0, 0, err
		}
		// These are the odds of w = (1 − q²)³, written so that nothing cancels near the piece.
		odds := min(cube(1-q*q)/(q*q*(3-q*q*(3-q*q))), longestOdds)
		shift, total = shift+odds*missed, total+odds
		doubt = min(doubt, 1-cube(1-math.Sqrt(q)))
	}
	return shift / total, doubt, nil
}

// miss returns the prescribed value less a tile's series, at a foot.
func (l *layer) miss(t *tile.Tile, c *contact) (float64, error) {
	for i := range l.known {
		if m := &l.known[i]; m.piece == c.piece && m.foot == c.foot {
			return m.miss, nil
		}
	}
	g, err := c.Value(c.foot[:l.axes])
	by := g - t.Derivative(&c.foot, l.field, taylor.Index{})
	if c.flat {
		l.known = append(l.known, finding{*c, by})
	}
	return by, err
}

// remoteness is the squared distance from x to its foot, in layers of a tile. It
// rises sooner if the foot is outside the tile, where the series soon means nothing.
func remoteness(t *tile.Tile, x, foot *tile.Point) (q float64) {
	trusted := overhang / float64(t.Basis.Degree*t.Basis.Degree)
	for a := range t.Basis.Axes {
		outside := max(min(t.Box.Lo[a], x[a])-foot[a], foot[a]-max(t.Box.Hi[a], x[a]), 0)
		along, beyond := (foot[a]-x[a])/t.Box.Width(a)/layerDepth, outside/t.Box.Width(a)/trusted
		q += along*along + beyond*beyond
	}
	return q
}

func cube(v float64) float64 { return v * v * v }
