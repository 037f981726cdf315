package trial

import (
	"math"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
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
	pieces     [][]piece // one list a field
	curved     bool      // some piece is no face
}

// A piece is a smooth part of the boundary on which a field is prescribed.
type piece struct {
	*pde.Boundary
	axis  int     // that it lies across, or -1 if it is no face
	at    float64 // its place along that axis
	slack float64 // the distance within which a point is on it
}

// New returns the trial function of a system, or nil if no condition prescribes a value.
func New(sys *pde.System) *Function {
	region := sys.Region()
	if region == nil {
		return nil
	}
	box := region.Bounds()
	f := &Function{
		region: region, bounds: tile.Box{Lo: tile.PointOf(box.Lo), Hi: tile.PointOf(box.Hi)},
		axes: len(box.Lo), time: sys.TimeAxis(),
	}
	for _, b := range region.Conditions() {
		field, ok := b.Dirichlet()
		if !ok {
			continue
		}
		p := piece{Boundary: b, axis: -1, slack: rounding * (f.inSpace(&f.bounds.Lo) + f.inSpace(&f.bounds.Hi))}
		if axis, at, ok := b.Face(); ok {
			p.axis, p.at, p.slack = axis, at, 0 // a point can be exactly on a face
		}
		for len(f.pieces) <= field {
			f.pieces = append(f.pieces, nil)
		}
		f.pieces[field], f.curved = append(f.pieces[field], p), f.curved || p.axis < 0
	}
	if f.pieces == nil {
		return nil
	}
	return f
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
	around := f.survey(b, 1)
	for field := range f.pieces {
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

// A survey holds what rules out most pieces, before any foot is sought.
type survey struct {
	*Function
	x         tile.Point
	depths    tile.Point // of the deepest layer along each axis
	depth     float64    // the same in any direction in space
	clearance float64    // at most the distance from x to the walls
}

// survey prepares to find the pieces that are within stretch layers of b.At.
func (f *Function) survey(b *tile.Blend, stretch float64) survey {
	s := survey{Function: f, x: b.At}
	for _, part := range b.Parts() {
		for a := range f.axes {
			s.depths[a] = max(s.depths[a], stretch*layerDepth*part.Tile.Box.Width(a))
		}
	}
	if f.curved {
		s.depth, s.clearance = f.inSpace(&s.depths), -f.region.Distance(b.At[:f.axes])
	}
	return s
}

// layer returns the pieces of a field that are near, or nil if there are none. A
// piece does not count where a wall hides it, or a hole has cut it away.
func (s *survey) layer(field int) (l *layer) {
	const tie = 1 + 1e-6 // a piece that is this nearly the nearest wall is in plain view
	x := s.x[:s.axes]
	for i := range s.pieces[field] {
		p := &s.pieces[field][i]
		gap, depth := s.clearance, s.depth
		if p.axis >= 0 {
			gap, depth = math.Abs(x[p.axis]-p.at), s.depths[p.axis]
		}
		if gap > depth+p.slack {
			continue
		}
		var foot tile.Point
		distance := p.Nearest(x, foot[:])
		if p.axis < 0 && distance > depth+p.slack {
			continue
		}
		if !s.region.IsBox() && distance > max(tie*s.clearance, p.slack) && !s.region.Visible(x, foot[:s.axes]) {
			continue
		}
		if l == nil {
			l = newLayer(s.Function, field)
		}
		if l.near = append(l.near, contact{p, foot}); distance <= p.slack {
			l.under = append(l.under, contact{p, s.x})
		}
	}
	return l
}
