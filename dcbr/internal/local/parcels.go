package local

import (
	"math"
	"slices"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A fast sensor puts far more readings near a tile than it can use, and the same ones near
// every other. So beyond some number they are summed up once, in the cells of a fixed lattice,
// and a tile takes from each place the widest cells that its groups allow.
const (
	// plentiful is how many readings around a tile call for that.
	plentiful = 8192
	// A cell of up to loose readings is taken as it is, unless all of it may be pooled. One of
	// more than bulky is summed up from its halves.
	loose, bulky = 24, 512
	// finestParcel is the width, in lengths, at which a cell is not halved on any ground.
	finestParcel = 0x1p-20
)

// A depot is the lattice for one way of pooling a column.
type depot struct {
	view *View
	request
	root parcel
}

// A parcel is a cell of a depot. Its halves and its summary are found on first use.
type parcel struct {
	span  tile.Box // in the depot's metric, without its upper faces
	axis  int      // on which it is widest
	count int      // of readings, up to bulky+1

	halving, summing sync.Once
	halves           *[2]parcel
	summary          []member // one for each side of a wall
}

// depot returns the depot for a request, which it shares with all that pool alike.
func (v *View) depot(q *request) *depot {
	type key struct {
		pooling
		lengths tile.Point
		codes   digest
	}
	k := key{pooling: q.pooling, lengths: q.lengths}
	k.codes.number(q.banned.codes...)
	if d, ok := v.depots.Load(k); ok {
		return d.(*depot)
	}
	d := &depot{view: v, metric: q.metric, pooling: q.pooling, banned: &blacklist{codes: slices.Clone(q.banned.codes)}}
	for a := range d.axes {
		d.origin[a] = v.scales.bounds.Lo[a] - offCentre*d.lengths[a]
	}
	// The first cuts pass through the origin, so the cells do not depend on the root's size.
	_, exponent := math.Frexp(d.farthest(v.samples.Bounds()) + 2*farthestUseful)
	unit := metric{axes: d.axes, lengths: tile.Point{1, 1, 1, 1}}
	d.lay(&d.root, unit.cube(math.Ldexp(1, exponent)), 0)
	kept, _ := v.depots.LoadOrStore(k, d)
	return kept.(*depot)
}

func (d *depot) lay(p *parcel, span tile.Box, axis int) {
	p.span, p.axis = span, axis
	p.count = d.view.samples.Count(d.box(p), bulky+1)
}

// box returns the closed box that holds the same points as a cell.
func (d *depot) box(p *parcel) tile.Box {
	box := tile.Box{Lo: d.unscaled(p.span.Lo), Hi: d.unscaled(p.span.Hi)}
	for a := range d.axes {
		box.Hi[a] = math.Nextafter(box.Hi[a], -inf)
	}
	return box
}

func (p *parcel) width() float64 { return p.span.Width(p.axis) }

func (d *depot) halves(p *parcel) *[2]parcel {
	p.halving.Do(func() {
		low, high := p.span.Cut(p.axis, p.span.Lo[p.axis]+p.width()/2)
		p.halves = new([2]parcel)
		d.lay(&p.halves[0], low, (p.axis+1)%d.axes)
		d.lay(&p.halves[1], high, (p.axis+1)%d.axes)
	})
	return p.halves
}

// summary returns what stands for all the readings of a cell.
func (d *depot) summary(w *worker, p *parcel) []member {
	p.summing.Do(func() {
		var members []member
		if p.count > bulky && p.width() > finestParcel {
			halves := d.halves(p)
			members = slices.Concat(d.summary(w, &halves[0]), d.summary(w, &halves[1]))
		} else if p.count > 0 {
			w.parcelled = d.view.read(w.parcelled[:0], &d.request, d.box(p), tile.Point{}, inf)
			members = w.parcelled
		}
		v, middle := d.view, p.span.At(tile.Point{offCentre - 0.5, offCentre - 0.5, offCentre - 0.5, offCentre - 0.5})
		for walled := len(members) > 1 && v.region != nil && !v.region.IsBox() && !v.isOpen(d.box(p)); len(members) > 0; {
			n := len(members)
			if walled {
				n = v.inView(members)
			}
			p.summary, members = append(p.summary, d.merge(group{members: members[:n], middle: middle})), members[n:]
		}
	})
	return p.summary
}

// inView moves to the front the members that are in view of the first in canonical order,
// and returns how many those are.
func (m *Method) inView(members []member) int {
	from := slices.MinFunc(members, compareMembers).at
	return moveToFront(members, func(b *member) bool { return b.at == from || m.region.Visible(from[:m.axes], b.at[:m.axes]) })
}

// An order is a request to a depot, for a ball as one periodic image sees it.
type order struct {
	*request
	shift              tile.Point
	centre             tile.Point // in the depot's metric
	radius, coarseness float64
}

// deliver adds to w's members what a cell has for an order.
func (d *depot) deliver(w *worker, p *parcel, o *order) {
	const share = 0.75 // of a group's width
	out := distance(p.span.Nearest(o.centre), o.centre)
	if p.count == 0 || out > o.radius {
		return
	}
	switch {
	case p.width() <= share*o.coarseness*groupWidth(o.radius, o.core, out) && d.deliverSummary(w, p, o):
	case p.count <= loose || p.width() <= finestParcel:
		w.members = d.view.read(w.members, o.request, d.box(p), o.shift, o.radius)
	default:
		halves := d.halves(p)
		d.deliver(w, &halves[0], o)
		d.deliver(w, &halves[1], o)
	}
}

// deliverSummary reports false, and adds nothing, if the summary rests on a banned reading.
func (d *depot) deliverSummary(w *worker, p *parcel, o *order) bool {
	before := len(w.members)
	for _, m := range d.summary(w, p) {
		m = m.shifted(o.shift)
		if extremes := m.extremes(); o.banned.holds(extremes[0]) || o.banned.holds(extremes[1]) {
			w.members = w.members[:before]
			return false
		}
		if m.z = o.scaled(m.at[:]); norm(m.z) <= o.radius {
			w.members = append(w.members, m)
		}
	}
	return true
}
