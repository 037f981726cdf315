package trial

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/boxtree"
	"github.com/dcbr-go/dcbr/pde"
)

// rounding is the relative distance within which a point is on a curved piece, and
// the relative error of a value there.
const rounding = 0x1p-51

// A Function corrects the blends of one system. It is safe for concurrent use.
type Function struct {
	region     *pde.Region
	bounds     tile.Box
	axes, time int
	fields     []prescription
}

// A prescription is the pieces on which one field is prescribed.
type prescription struct {
	pieces []piece
	tree   boxtree.Tree
}

// A piece is a smooth part of the boundary on which a field is prescribed.
type piece struct {
	*pde.Boundary
	bounds boxtree.Box // with the slack
	flat   bool        // it is a face
	plain  bool        // nothing can hide it
	slack  float64     // the distance within which a point is on it
}

// New returns the trial function of a system, or nil if no condition prescribes a value.
func New(sys *pde.System) *Function {
	region := sys.Region()
	if region == nil {
		return nil
	}
	f := &Function{region: region, bounds: tile.BoxOf(region.Bounds()), axes: len(sys.Axes()), time: sys.TimeAxis()}
	for _, b := range region.Conditions() {
		field, ok := b.Dirichlet()
		if !ok {
			continue
		}
		for len(f.fields) <= field {
			f.fields = append(f.fields, prescription{})
		}
		f.fields[field].pieces = append(f.fields[field].pieces, f.newPiece(b))
	}
	if f.fields == nil {
		return nil
	}
	for i, list := range f.fields {
		const leaf = 8 // takes all the faces of a box
		boxes := make([]boxtree.Box, len(list.pieces))
		for k, p := range list.pieces {
			boxes[k] = p.bounds
		}
		f.fields[i].tree = boxtree.New(boxes, leaf)
	}
	return f
}

func (f *Function) newPiece(b *pde.Boundary) piece {
	axis, _, flat := b.Face()
	p, box := piece{Boundary: b, flat: flat, plain: f.region.IsBox() || flat && axis == f.time}, b.Bounds()
	if !flat { // a point can be exactly on a face
		p.slack = rounding * (f.inSpace(&f.bounds.Lo) + f.inSpace(&f.bounds.Hi))
	}
	for a := range f.axes {
		p.bounds.Lo[a], p.bounds.Hi[a] = box.Lo[a]-p.slack, box.Hi[a]+p.slack
	}
	return p
}

// inSpace returns the length of v over the space axes.
func (f *Function) inSpace(v *tile.Point) float64 {
	sum := 0.0
	for a, c := range v[:f.axes] {
		if a != f.time {
			sum += c * c
		}
	}
	return math.Sqrt(sum)
}

// Fields is a set of fields.
type Fields uint32

// Has reports whether a field is in the set.
func (s Fields) Has(field int) bool { return s>>field&1 != 0 }

// Apply corrects the fields' values and standard errors at b.At, as they came from
// b, which may be empty. A standard error is infinite where b does not determine the
// field. Apply returns the fields of which a condition alone gives the value, and
// nothing gives the derivatives. It does not allocate.
func (f *Function) Apply(b *tile.Blend, values, std []float64) (bare Fields, err error) {
	var around survey
	around.begin(f, b, 1)
	for field := range f.fields {
		l := around.layer(field)
		if l == nil {
			continue
		}
		if len(l.under) > 0 {
			if !(std[field] < math.Inf(1)) {
				bare |= 1 << field
			}
			values[field], std[field], err = l.prescribed()
		} else {
			err = l.correct(b, &values[field], &std[field])
		}
		if l.release(); err != nil {
			return 0, err
		}
	}
	return bare, nil
}
