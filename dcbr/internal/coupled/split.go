package coupled

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

const (
	// markedRange is how far below the worst patch another may be and still be split.
	markedRange = 20
	// heavyRange is the same for the patch that adds most to the residual.
	heavyRange = 3
	// markedShare limits the share of the patches that one round splits.
	markedShare = 0.35
	// splitGain is the least by which halving is expected to cut a residual.
	splitGain = 4
	// tailReach is the factor within which the residual that a patch causes matches its tail. Any more
	// comes from a neighbour, or from samples that contradict the equations; any less has gone to a neighbour.
	tailReach = 30
	// sizePower is the power of a patch's volume in its urgency.
	sizePower = 0.25
)

// urgency ranks the patches for splitting. A small patch matters less than a
// large one with the same residual, or a singular corner would draw every split;
// but not in proportion, since its error spreads to its neighbours.
func (s *solve) urgency(p *patch) float64 {
	return s.blame(p) * math.Pow(s.share(p.cell), sizePower)
}

// blame returns the residual that a patch causes.
func (s *solve) blame(p *patch) float64 {
	tail := s.tail(p)
	return min(max(p.residual, tail/tailReach), tailReach*tail)
}

// split halves the worst cells, adding no more than the given number, and
// reports whether there were any.
func (s *solve) split(room int) (done bool, err error) {
	ranked := slices.Clone(s.patches)
	slices.SortStableFunc(ranked, func(p, q *patch) int { return cmp.Compare(s.urgency(q), s.urgency(p)) })
	const leastMarked = 8 // a small mesh is cheap, so it may grow faster
	last := min(max(int(markedShare*float64(len(ranked))), leastMarked), len(ranked)) - 1
	// A singular corner stays the most urgent however small it gets, and must not shut out the
	// patch that adds most to the residual.
	heaviest := slices.MaxFunc(ranked, func(p, q *patch) int {
		return cmp.Compare(s.share(p.cell)*square(s.blame(p)), s.share(q.cell)*square(s.blame(q)))
	})
	// The margin keeps mirror images together, whatever the rounding.
	threshold := 0.99 * max(min(s.urgency(ranked[0])/markedRange, s.urgency(heaviest)/heavyRange), s.urgency(ranked[last]))
	for _, p := range ranked {
		if s.urgency(p) < threshold || room <= 0 {
			break
		}
		if axes := s.roughAxes(p); p.cell.low == nil && len(axes) > 0 {
			if err := s.divide(p.cell, axes, &room); err != nil {
				return false, err
			}
			done = true
		}
	}
	s.number()
	return done, nil
}

// resolved reports whether the series have converged well past the residual,
// which a split then cannot lower.
func (s *solve) resolved() bool {
	tail, residual := s.worst()
	return tail < max(residual/tailReach, s.tolerance/10)
}

// worst returns the largest tail and the largest residual of any patch.
func (s *solve) worst() (tail, residual float64) {
	for _, p := range s.patches {
		tail, residual = max(tail, s.tail(p)), max(residual, p.residual)
	}
	return tail, residual
}

// tail returns the root mean square of the two highest degrees of a patch's series, or the
// residual that it would have to follow in its rim.
func (s *solve) tail(p *patch) float64 {
	if p.frayed != nil {
		return p.residual
	}
	sum := 0.0
	for j, c := range p.series {
		if j %= s.basis.Len(); s.basis.Indices[j].Order() >= s.basis.Degree-1 {
			sum += c * c * s.meanSquares[j]
		}
	}
	return p.leverage * math.Sqrt(sum)
}

// roughAxes returns the axes along which a patch's highest terms are largest.
func (s *solve) roughAxes(p *patch) (axes []int) {
	if p.frayed != nil {
		return p.frayed
	}
	var roughness [taylor.MaxAxes]float64
	for j, c := range p.series {
		m := s.basis.Indices[j%s.basis.Len()]
		if m.Order() < s.basis.Degree-1 {
			continue
		}
		for a := range s.axes {
			if p.cell.divisible(a) {
				roughness[a] += c*c*float64(m[a])*float64(m[a]) + math.SmallestNonzeroFloat64
			}
		}
	}
	const tie = 0.999 // a symmetric field is split alike along its axes, whatever the rounding
	roughest := floats.Max(roughness[:])
	for a, r := range roughness {
		if r > tie*roughest {
			axes = append(axes, a)
		}
	}
	return axes
}

// divide halves a leaf across some axes. The new patches carry on the old series.
func (s *solve) divide(c *cell, axes []int, room *int) error {
	parent := *c
	if err := s.halveAndSearch(c, axes, room); err != nil {
		return err
	}
	for leaf := range c.leaves() {
		s.survey(leaf)
		restriction := s.restriction(parent.part(leaf.span))
		for _, p := range leaf.patches {
			s.allot(p)
			from := s.patchAt(&parent, p.nodes.at[0])
			if from == nil {
				from = parent.patches[0]
			}
			s.inherit(p, from, restriction)
		}
	}
	for _, p := range parent.patches {
		s.deal(c, p.readings)
	}
	return nil
}

func (s *solve) restriction(part taylor.Part) kernel.Matrix {
	if _, known := s.restrictions[part]; !known {
		s.restrictions[part] = s.basis.Restriction(part)
	}
	return s.restrictions[part]
}

func (s *solve) inherit(p, from *patch, restriction kernel.Matrix) {
	p.residual = from.residual / splitGain
	for f := range s.fields {
		series, variance := s.field(from.series, f), s.field(from.variance, f)
		for j := range restriction.Rows {
			s.field(p.series, f)[j] = kernel.Dot(restriction.Row(j), series)
			for k, v := range restriction.Row(j) {
				s.field(p.variance, f)[j] += v * v * variance[k]
			}
		}
	}
}

// allot gives a new patch zero series, and the prior that knows nothing.
func (s *solve) allot(p *patch) {
	n := s.fields * s.basis.Len()
	p.series, p.variance, p.prior = make([]float64, n), make([]float64, n), make([]float64, n)
	for f := range s.fields {
		s.firstPrior(s.field(p.prior, f))
	}
}

// number lists the patches and faces after the mesh has changed.
func (s *solve) number() {
	s.patches = s.patches[:0]
	for c := range s.root.leaves() {
		for _, p := range c.patches {
			if p.number = len(s.patches); p.rows == nil {
				s.furnish(p)
			}
			s.patches = append(s.patches, p)
		}
	}
	s.findFaces()
}

// deal hands readings to the patches below c that hold them.
func (s *solve) deal(c *cell, readings []*reading) {
	for _, r := range readings {
		x := tile.PointOf(r.At)
		if p := s.patchAt(c.leafAt(x), x); p != nil {
			p.readings = append(p.readings, r)
		}
	}
}
