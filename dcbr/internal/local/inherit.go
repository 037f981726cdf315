package local

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/taylor"
)

// inheritedErrors returns the error that each row of a block has from the state that its slab
// starts from. That error is smooth, so no posterior variance shows it.
func (p *patch) inheritedErrors(b *block) []float64 {
	std := make([]float64, b.Len())
	if p.covariance != nil {
		covariance := p.propagate(&b.Rows)
		for i := range std {
			std[i] = math.Sqrt(max(covariance.At(i, i), 0))
		}
		return std
	}
	for k, term := range b.Operator.Terms {
		for i, x := range b.at {
			std[i] += math.Abs(b.Weights[k][i]) / p.amplitude[term.Field] * p.inheritedError(term.Field, x)
		}
	}
	if v := p.view; v.fields == 1 && v.levels() == 2 && slices.Max(v.order[:]) <= 2 {
		p.magnify(std, b)
	}
	return std
}

// magnify raises the errors of a block's rows to what the linearised equation makes of the state's,
// taken as all of one sign. That is the worst case for one field that is carried, diffuses and reacts.
func (p *patch) magnify(std []float64, b *block) {
	const mixed, most = 0.9, 3 // for errors that are not of one sign, and for the rows' own roughness
	multipliers, response := make([]float64, len(p.multipliers)), solution{}
	for _, a := range p.active {
		for i := 0; a.column != nil && i < a.Len(); i++ {
			multipliers[a.first+i] = math.Sqrt(a.column.data[i].stated) / p.view.roughness()
		}
		response = append(response, share{&a.Rows, multipliers[a.first:]})
	}
	_ = p.dual.Solve(multipliers) // it has the problem's shape
	for i, r := range p.apply(response, &b.Rows) {
		if !p.from.lacks(b.at[i]) {
			std[i] = min(max(mixed*math.Abs(r), std[i]), most*std[i])
		}
	}
}

// inheritedError returns the error that a field has at x from the state. It moves as the equations
// move the field, and grows where they draw on what lies beyond an open edge.
func (p *patch) inheritedError(column int, x tile.Point) float64 {
	if len(p.prior.columns[column].data) == 0 {
		return 0
	}
	known := p.from.window(p.site)
	edge := known.Nearest(x)
	root := tile.Root(p.carriedError(column, edge, known))
	// Beyond the lattice it keeps rising, or interpolation would wear down that at the edge.
	rise := 0.0
	for a := range p.axes {
		if x[a] != edge[a] {
			cell := p.site.box.Width(a) / float64(p.view.stdNodes-1)
			inward, h := edge, max(cell-math.Abs(x[a]-edge[a]), cell/3) // the next node of the tile's errors
			inward[a] -= math.Copysign(h, x[a]-edge[a])
			rise += max(root-tile.Root(p.carriedError(column, known.Nearest(inward), known)), 0) * math.Abs(x[a]-edge[a]) / h
		}
	}
	return square(square(root + rise))
}

// carriedError is inheritedError for a point of the box in which the state is known.
func (p *patch) carriedError(column int, x tile.Point, known tile.Box) float64 {
	elapsed := max(x[p.view.time]-p.from.box.Hi[p.view.time], 0)
	apart := func(y tile.Point) float64 { return distance(p.site.scaled(x[:]), p.site.scaled(y[:])) }
	std, _ := p.stateError(column, x)
	consider := func(y tile.Point, share float64) {
		if apart(y) == 0 {
			return
		}
		within := known.Nearest(y)
		there, surrounded := p.stateError(column, within)
		if (!surrounded || p.from.lacks(y)) && !p.holds(&x, &y) {
			there = p.grownAtEdge(there, column, &x, apart(y), elapsed)
		}
		std = max(std, there*math.Pow(share, square(apart(within)/apart(y))))
	}
	cone := p.coneAt(column, &x, elapsed)
	consider(cone.foot, 1)
	for a, reach := range cone.reach {
		for _, side := range []float64{-reach, reach} {
			if y := cone.foot; side != 0 {
				y[a] += side
				consider(y, cone.share[a])
			}
		}
	}
	return std
}

// A cone is where, in a slab's first state, the value at some point comes from.
type cone struct {
	foot  tile.Point // the point, carried back by the field's own transport
	reach tile.Point // how far waves or diffusion bring more, on either side of it
	share tile.Point // of an error there that arrives
}

// coneAt weighs the equations' terms in space against those in time.
func (p *patch) coneAt(column int, x *tile.Point, elapsed float64) cone {
	const diffusive, fading = 2, 0.3 // the reach, and the share, where the order in space is the higher
	c, t, z := cone{foot: *x}, p.view.time, p.scaled(x[:])
	for _, b := range p.physics {
		if b.normals != nil {
			continue
		}
		gaps := make([]float64, b.Len())
		for a, along := range b.Points {
			for i, y := range along {
				gaps[i] += square(y - z[a])
			}
		}
		row, inertia, rate, order := floats.MinIdx(gaps), 0.0, 0.0, 0
		for k, term := range b.Operator.Terms {
			if m := term.Order.Order(); m > 0 && m == int(term.Order[t]) {
				inertia, order = inertia+math.Abs(b.Weights[k][row])*math.Pow(p.lengths[t]/elapsed, float64(m)), max(order, m)
				if term.Field == column {
					rate = b.Weights[k][row]
				}
			}
		}
		for k, term := range b.Operator.Terms {
			m, weight := term.Order.Order(), b.Weights[k][row]
			a := slices.IndexFunc(term.Order[:], func(along uint8) bool { return int(along) == m })
			if m == 0 || a < 0 || a == t || !(inertia > 0) {
				continue
			}
			reach, share := p.lengths[a]*math.Pow(math.Abs(weight)/inertia, 1/float64(m)), 1.0
			if m > order {
				reach, share = diffusive*reach, fading
			}
			if transport := m == 1 && order == 1 && slices.Contains(b.Operator.Terms, taylor.Term{Field: term.Field, Order: taylor.Along(t)}); !transport {
				if reach > c.reach[a] {
					c.reach[a], c.share[a] = reach, share
				}
			} else if term.Field == column {
				c.foot[a] = x[a] - math.Copysign(reach, weight*rate)
			}
		}
	}
	return c
}

// stateError returns the error of the state at a place: that of the nearest node, or more if
// those around it have more. It reports whether the nodes around it are all known.
func (p *patch) stateError(column int, x tile.Point) (std float64, surrounded bool) {
	x[p.view.time] = p.from.box.Hi[p.view.time]
	z := p.site.scaled(x[:])
	roots, total, nearest := 0.0, 0.0, inf
	for i := range p.prior.columns[column].data {
		d := &p.prior.columns[column].data[i]
		if gap := distance(d.z, z); gap < nearest {
			std, nearest = math.Sqrt(d.stated), gap
		}
		weight := 1.0
		for a := 0; a < p.axes && weight > 0; a++ {
			weight *= 1 - math.Abs(d.at[a]-x[a])/max(p.from.spacing(a), math.SmallestNonzeroFloat64)
		}
		if weight > 0 {
			roots, total = roots+weight*tile.Root(math.Sqrt(d.stated)), total+weight
		}
	}
	if total > 1e-6 {
		std = max(std, square(square(roots/total)))
	}
	return std / p.view.roughness(), total > 0.9
}

// mostComingIn returns the largest error that is expected through an open edge at x. It goes by
// how much the state varies nearby, so that an edge which is quiet stays so.
func (p *patch) mostComingIn(column int, x *tile.Point) float64 {
	const near, times = 1, 6 // lengths, and ranges
	z, lowest, highest := p.site.scaled(x[:]), inf, -inf
	for i := range p.prior.columns[column].data {
		if d := &p.prior.columns[column].data[i]; distance(d.z, z) < near {
			lowest, highest = min(lowest, d.value), max(highest, d.value)
		}
	}
	if lowest > highest {
		return inf
	}
	return times * (highest - lowest)
}

// holds reports whether a condition of the patch faces the way from x to y.
func (p *patch) holds(x, y *tile.Point) bool {
	const facing = 0.3 // cosine
	way := floats.SubTo(make([]float64, len(x)), y[:], x[:])
	return slices.ContainsFunc(p.physics, func(b *block) bool {
		return slices.ContainsFunc(b.normals, func(n tile.Point) bool { return floats.Dot(n[:], way) > facing*floats.Norm(way, 2) })
	})
}

// grownAtEdge returns what a column's error at an open edge near x becomes while a step of so
// many lengths comes in. It goes as the cube of the whole distance, and one power more for each
// further order in time.
func (p *patch) grownAtEdge(std float64, column int, x *tile.Point, step, elapsed float64) float64 {
	const first, gross = 0.15, 0.1 // lengths by which the samples fall short of the edge, and a share of the spread
	spread, lapse := p.frame.Columns[column].Spread, elapsed/p.frame.Lengths[p.view.time]
	step = min(step, 1.5*lapse) // however fast it comes in, the edge's own past foretells as much
	whole := first + step*float64(p.site.slab)*slabLength/lapse
	if std/spread > gross { // the edge itself then moves inward, as its nodes go out of reach
		whole = min(whole, 1)
	}
	grown := std * math.Pow(1+step/whole, 2+float64(p.view.order[p.view.time]))
	if std < spread/2 { // past that, the state is no guide
		return max(std, min(grown, p.mostComingIn(column, x)))
	}
	return grown
}
