package local

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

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

// A parcel is a cell of the lattice. Its halves and its summary are found on first use. They
// depend only on the readings in it, so versions of the samples share the parcels where they agree.
type parcel struct {
	span  tile.Box // in the depot's metric, without its upper faces
	axis  int      // on which it is widest
	count int      // of readings, up to bulky+1

	halving, summing sync.Once
	halves           atomic.Pointer[[2]*parcel]
	summary          []member
	earlier          predecessor[[2]*parcel] // the halves in an earlier version, until it has its own
}

func (p *parcel) width() float64 { return p.span.Width(p.axis) }

// A predecessor is something of an earlier version, which still holds outside a box.
type predecessor[T any] struct {
	held    *T // nil if there is none
	changed *tile.Box
}

// A stock holds a View's lattices: the root parcel for each way of pooling a column.
type stock struct {
	roots sync.Map
	used  atomic.Bool
}

// bequest returns the stock that a View of v's samples, changed within a box, can draw on.
func (v *View) bequest(changed tile.Box) predecessor[stock] {
	if v.stock.used.Load() || v.earlier.held == nil {
		return predecessor[stock]{v.stock, &changed}
	}
	return predecessor[stock]{v.earlier.held, new(changed.Union(*v.earlier.changed))}
}

// A depot works on the lattice for one way of pooling a column.
type depot struct {
	view *View
	request
	root *parcel
}

// depot returns the depot for a request, whose lattice it shares with all that pool alike.
func (v *View) depot(q *request) *depot {
	d := &depot{view: v, metric: q.metric, pooling: q.pooling, banned: &blacklist{codes: q.banned.common}}
	for a := range d.axes {
		d.origin[a] = v.scales.bounds.Lo[a] - offCentre*d.lengths[a]
	}
	// The first cuts pass through the origin, so the cells do not depend on the root's size.
	_, size := math.Frexp(d.farthest(v.samples.Bounds()) + 2*farthestUseful)
	key := struct {
		pooling
		lengths tile.Point
		size    int
		codes   digest
	}{pooling: q.pooling, lengths: q.lengths, size: size}
	key.codes.number(slices.Sorted(slices.Values(q.banned.common))...)
	root, ok := v.stock.roots.Load(key)
	if !ok {
		earlier := predecessor[parcel]{changed: v.earlier.changed}
		if v.earlier.held != nil {
			root, _ = v.earlier.held.roots.Load(key)
			earlier.held, _ = root.(*parcel)
		}
		unit := metric{axes: d.axes, lengths: tile.Point{1, 1, 1, 1}}
		root, _ = v.stock.roots.LoadOrStore(key, d.lay(unit.cube(math.Ldexp(1, size)), 0, earlier))
		v.stock.used.Store(true)
	}
	d.root = root.(*parcel)
	return d
}

// lay returns the parcel of a cell, which is the earlier one if nothing in it has changed.
func (d *depot) lay(span tile.Box, axis int, earlier predecessor[parcel]) *parcel {
	box := d.box(&span)
	if earlier.held != nil && !box.Meets(earlier.changed) {
		return earlier.held
	}
	p := &parcel{span: span, axis: axis, count: d.view.samples.Count(box, bulky+1)}
	if earlier.held != nil && p.count > loose {
		p.earlier = predecessor[[2]*parcel]{earlier.held.halves.Load(), earlier.changed}
	}
	return p
}

// box returns the closed box that holds the same points as a cell.
func (d *depot) box(span *tile.Box) tile.Box {
	box := tile.Box{Lo: d.unscaled(span.Lo), Hi: d.unscaled(span.Hi)}
	for a := range d.axes {
		box.Hi[a] = math.Nextafter(box.Hi[a], -inf)
	}
	return box
}

func (d *depot) halves(p *parcel) *[2]*parcel {
	p.halving.Do(func() {
		var spans [2]tile.Box
		var halves [2]*parcel
		spans[0], spans[1] = p.span.Cut(p.axis, p.span.Lo[p.axis]+p.width()/2)
		for k, span := range spans {
			earlier := predecessor[parcel]{changed: p.earlier.changed}
			if p.earlier.held != nil {
				earlier.held = p.earlier.held[k]
			}
			halves[k] = d.lay(span, (p.axis+1)%d.axes, earlier)
		}
		p.earlier.held = nil
		p.halves.Store(&halves)
	})
	return p.halves.Load()
}

// summary returns what stands for all the readings of a cell: one member for each side of a wall.
func (d *depot) summary(w *worker, p *parcel) []member {
	p.summing.Do(func() {
		var members []member
		box := d.box(&p.span)
		if p.count > bulky && p.width() > finestParcel {
			halves := d.halves(p)
			members = slices.Concat(d.summary(w, halves[0]), d.summary(w, halves[1]))
		} else if p.count > 0 {
			w.parcelled = d.view.read(w.parcelled[:0], &d.request, box, tile.Point{}, inf)
			members = w.parcelled
		}
		const off = offCentre - 0.5
		middle, region := p.span.At(tile.Point{off, off, off, off}), d.view.region
		for walled := len(members) > 1 && !d.view.boxed() && !d.view.isOpen(box); len(members) > 0; {
			n := len(members)
			if walled {
				first := slices.MinFunc(members, compareMembers).at
				n = moveToFront(members, func(m *member) bool { return m.at == first || region.Visible(first[:d.axes], m.at[:d.axes]) })
			}
			p.summary, members = append(p.summary, d.merge(group{members: members[:n], middle: middle})), members[n:]
		}
	})
	return p.summary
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
		w.members = d.view.read(w.members, o.request, d.box(&p.span), o.shift, o.radius)
	default:
		for _, half := range d.halves(p) {
			d.deliver(w, half, o)
		}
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
