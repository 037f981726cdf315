package local

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A state is the fields on a lattice in space, at a few times up to the start of a
// slab. Its nodes are evaluated when they are first needed.
type state struct {
	from   source
	past   source // nil unless from is another method's
	view   *View
	box    tile.Box
	counts []int
	nodes  sync.Map // a node's tile.Point to its *sample.Reading, or nil if out of reach
}

// roughness returns the share of a state's error that varies from node to node. The
// rest is smooth, and the next slab can only carry it along. Each rate in time that
// is taken from the levels magnifies the rough part, which must not feed on itself.
func (m *Method) roughness() float64 {
	if m.ordinary() {
		return 1e-6 // next to none, see ordinary.go
	}
	return math.Pow(0.1, float64(m.levels()-1))
}

// levels returns how many times a state has. An equation of order k in time needs k, and
// one more shows the length.
func (m *Method) levels() int { return max(int(m.order[m.time]), 1) + 1 }

// stencil is how many nodes of a state a tile spans, and reads on each side.
var stencil = [...]struct{ span, margin float64 }{{}, {10, 10}, {5, 3.6}, {3, 1.9}}

func (f *forest) newState(slab int) *state {
	s := f.stateAt(f.start(slab), -f.step/2, f.preceding(slab))
	if f.takesOver(slab) {
		s.past = f.past.gather
	}
	return s
}

// stateAt lays a lattice whose times run from t over a span, forward or back.
func (f *forest) stateAt(t, span float64, from source) *state {
	const fewest = 12 // nodes across the samples
	v, domain := f.view, f.view.domain()
	s := &state{from: from, view: v, box: v.samples.Bounds(), counts: make([]int, v.axes)}
	for a := range v.axes {
		if v.region != nil && domain.Width(a) < s.box.Width(a)+2*f.frame.Lengths[a] {
			s.box.Lo[a], s.box.Hi[a] = domain.Lo[a], domain.Hi[a]
		}
		s.counts[a] = 1
		if s.box.Width(a) > 0 {
			s.counts[a] += max(int(math.Ceil(s.box.Width(a)/(latticeSpacing*f.frame.Lengths[a])-1e-3)), fewest)
		}
	}
	s.box.Lo[v.time], s.box.Hi[v.time] = min(t, t+span), max(t, t+span)
	s.counts[v.time] = v.levels()
	return s
}

func (s *state) spacing(axis int) float64 {
	return s.box.Width(axis) / float64(max(s.counts[axis]-1, 1))
}

func (s *state) crowded(box tile.Box) bool {
	for a := range s.view.axes {
		if a != s.view.time && s.counts[a] > 1 && box.Width(a) > stencil[s.view.axes-1].span*math.Sqrt2*s.spacing(a) {
			return true
		}
	}
	return false
}

// window returns the part of space in which a site reads every node.
func (s *state) window(at *site) tile.Box {
	v, box := s.view, at.box
	for a := range v.axes {
		if margin := (stencil[v.axes-1].margin - 1) * s.spacing(a); a != v.time {
			box.Lo[a], box.Hi[a] = at.cell.Lo[a]-margin, at.cell.Hi[a]+margin
			if !s.repeats(a) {
				box.Lo[a], box.Hi[a] = min(max(box.Lo[a], s.box.Lo[a]), s.box.Hi[a]), max(min(box.Hi[a], s.box.Hi[a]), s.box.Lo[a])
			}
		}
	}
	return box
}

func (s *state) repeats(axis int) bool { return s.view.region != nil && s.view.region.Periodic(axis) }

// lacks reports whether the place of x is off the lattice, or outside the domain.
func (s *state) lacks(x tile.Point) bool {
	for a := range s.view.axes {
		if a != s.view.time && !s.repeats(a) && (x[a] < s.box.Lo[a] || x[a] > s.box.Hi[a]) {
			return true
		}
	}
	_, inside := s.view.wrap(x)
	return !inside
}

// node returns the fields and their errors at x, or nil if none is known.
func (s *state) node(ctx context.Context, x tile.Point) (*sample.Reading, error) {
	v := s.view
	if r, ok := s.nodes.Load(x); ok {
		return r.(*sample.Reading), nil
	}
	var r *sample.Reading
	if inside, ok := v.wrap(x); ok {
		b := tile.Blend{At: inside}
		if err := s.from(ctx, &b); err != nil {
			return nil, err
		}
		if b.Leader() != nil {
			r = &sample.Reading{At: x[:v.axes], Values: slices.Repeat([]float64{math.NaN()}, v.columns), Std: make([]float64, v.columns)}
			b.Evaluate(r.Values[:v.fields], r.Std)
			if err := s.doubtEdge(ctx, inside, r.Std); err != nil {
				return nil, err
			}
			for c, std := range r.Std {
				if c >= v.fields || math.IsInf(std, 1) {
					r.Values[c], r.Std[c] = math.NaN(), 0
				}
			}
		}
	}
	s.nodes.Store(x, r)
	return r, nil
}

// around returns the nodes near a site, as data.
func (s *state) around(ctx context.Context, at *site) ([][]datum, error) {
	v := s.view
	nodes := []tile.Point{{}}
	for a := range v.axes {
		first, last := 0, s.counts[a]-1
		if h, margin := s.spacing(a), stencil[v.axes-1].margin; a != v.time && h > 0 {
			lo, hi := int(math.Ceil((at.cell.Lo[a]-s.box.Lo[a])/h-margin)), int(math.Floor((at.cell.Hi[a]-s.box.Lo[a])/h+margin))
			if s.repeats(a) {
				first, last = lo, hi
			}
			first, last = max(first, lo), min(last, hi)
		}
		if a == v.time && at.restart {
			first = 1
		}
		var longer []tile.Point
		for _, x := range nodes {
			for i := first; i <= last; i++ {
				x[a] = s.box.Lo[a] + float64(i)*s.spacing(a)
				longer = append(longer, x)
			}
		}
		nodes = longer
	}
	data := make([][]datum, v.columns)
	for _, x := range nodes {
		if at.sees != nil && !at.sees(x[:v.axes]) {
			continue
		}
		r, err := s.node(ctx, x)
		if err != nil {
			return nil, err
		}
		for f := 0; r != nil && f < v.fields; f++ {
			if !math.IsNaN(r.Values[f]) {
				data[f] = append(data[f], datum{at: x, value: r.Values[f], stated: square(v.roughness() * r.Std[f])})
			}
		}
	}
	for f := range data {
		data[f] = at.nearestFirst(data[f])
	}
	return data, nil
}

// resume fits the prior to the nodes of a state. They span too short a time to show
// how much the fields will vary, so the amplitudes stay near those of the past.
func (p *patch) resume(ctx context.Context, from *state, data [][]datum, past *findings) error {
	const decline = 0.3 // any less, and a series of the usual size could count as strained
	p.from, p.violation = from, past.violation
	for c := range data {
		p.prior.columns[c] = p.newColumnPrior(&p.site.metric, &ColumnScale{Spread: p.frame.Columns[c].Spread}, data[c])
		if b := &p.prior.columns[c].variances[signal]; c < len(past.amplitude) {
			b.least = max(b.least, square(decline*past.amplitude[c]))
			b.value = max(b.value, b.least)
		}
	}
	p.prior.lengths[p.view.time].doubt /= 5 // so few times say little
	if p.fit(p.prior, p.view.fitted, fitSteps); p.view.ordinary() {
		return p.takeCovariance(ctx)
	}
	return nil
}
