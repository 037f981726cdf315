package coupled

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/internal/kernel"
	"github.com/dcbr-go/dcbr/taylor"
)

// A reach tells what the rows leave free. The prior makes every problem
// solvable, so a small standard error alone would not: instead the prior's centre
// is moved by smooth fields of unit size, and whatever follows is not determined.
type reach struct {
	responses []*tile.Tree
	params    []float64 // the response of each unknown coefficient to its own shift
	final     bool      // it was probed on a mesh that resolves the fields
}

const (
	// faintPrior is the weight of the prior in the probe, relative to the rows:
	// as weak as double precision can tell from none.
	faintPrior = 1e-6
	// probes is the number of shifts. The first is a constant, and a free mode is
	// most unlikely to be orthogonal to all the rest.
	probes = 4
	// From freeResponse on something counts as free, and below faintResponse it may be rounding.
	freeResponse, faintResponse = 0.1, 1e-3
)

// probeReach finds the reach on the present mesh. It spoils the weights and the factor.
func (s *solve) probeReach(ctx context.Context) error {
	if s.Warm != nil {
		// It left nothing free, and more samples cannot change that.
		s.reach.params = make([]float64, len(s.params))
		return nil
	}
	columns := slices.Clone(s.columns)
	for k := range s.columns {
		s.columns[k].noise = 0
	}
	s.weigh(1, 0)
	s.columns = columns
	s.assemble()
	weights := s.problem.Weights
	for _, p := range s.patches {
		for j := range p.prior {
			weights[j] = square(faintPrior/p.level) * math.Pow(2, float64(s.basis.Indices[j%s.basis.Len()].Order()))
		}
		weights = weights[len(p.prior):]
	}
	for k := 0; k < len(s.params) && s.before == nil; k++ {
		weights[k] = square(faintPrior/s.patches[0].level) * float64(len(s.patches))
	}
	if err := s.posterior.Factor(ctx, &s.problem); err != nil {
		return err
	}

	n, size := s.problem.Unknowns(), s.fields*s.basis.Len()
	rng := rand.New(rand.NewPCG(1, 1))
	for k := range probes {
		response := s.smoothShift(rng, min(2*k, 3))
		if err := s.sift(response); err != nil {
			return err
		}
		s.reach.responses = append(s.reach.responses, s.tree(func(p *patch) *tile.Tile {
			return s.bareTile(p, response[p.number*size:][:size])
		}))
	}
	s.reach.params = nil
	for k := range s.params {
		shift, response, j := make([]float64, n), make([]float64, n), len(s.patches)*size+k
		shift[j] = 1
		if err := s.posterior.Response(response, shift); err != nil {
			return err
		}
		s.reach.params = append(s.reach.params, response[j])
	}
	return nil
}

// sift replaces a shift by its response. Where linear laws are all there is, it does so again
// and again: what they hold only weakly then fades. What stays is free, and is brought back to
// unit size, since a smooth shift has little of a mode that oscillates.
func (s *solve) sift(shift []float64) error {
	const passes, stays = 30, 0.99 // of its size, in a pass
	size, last := s.sizeOf(shift), 0.0
	for pass := 0; pass < passes && size > faintResponse; pass++ {
		if err := s.posterior.Response(shift, shift); err != nil || !s.exact() {
			return err
		}
		size, last = s.sizeOf(shift), size
	}
	if size > max(faintResponse, stays*last) && size < 1 {
		floats.Scale(1/size, shift)
	}
	return nil
}

// sizeOf returns the largest coefficient of a shift. A cut cell has modes that lie outside the domain, which
// are always free and of no account, so there it takes the largest value at the nodes.
func (s *solve) sizeOf(shift []float64) (size float64) {
	for _, p := range s.patches {
		own := shift[p.number*len(p.series):][:len(p.series)]
		if !p.cell.cut {
			size = max(size, floats.Norm(own, math.Inf(1)))
			continue
		}
		values := p.nodes.Table(taylor.Index{})
		for series := range slices.Chunk(own, s.basis.Len()) {
			for i := range values.Rows {
				size = max(size, math.Abs(kernel.Dot(series, values.Row(i))))
			}
		}
	}
	return size
}

// reachIsDue reports whether to probe after a round: the first, and with only linear laws also the
// first that resolves the fields, since a mesh too coarse for those may be so for what is free.
func (s *solve) reachIsDue() bool {
	const resolved = 1e-6
	if !s.exact() || s.reach.final {
		return s.rounds == 1
	}
	tail, _ := s.worst()
	s.reach.final = tail < resolved
	return s.reach.final || s.rounds == 1
}

// smoothShift returns the unknowns of one random polynomial a field, with the
// given degree over the whole mesh and coefficients of unit size.
func (s *solve) smoothShift(rng *rand.Rand, degree int) []float64 {
	shift := make([]float64, s.problem.Unknowns())
	whole := taylor.NewBasis(s.axes, degree)
	for f := range s.fields {
		series := make([]float64, whole.Len())
		for j := range series {
			series[j] = float64(2*rng.IntN(2) - 1)
		}
		polynomial := tile.Tile{Box: s.box, Polynomials: whole.Pack(series)}
		for _, p := range s.patches {
			interpolate(s.basis, &p.cell.box, s.field(shift[p.number*len(p.series):], f), func(x tile.Point) float64 {
				return polynomial.Derivative(&x, 0, taylor.Index{})
			})
		}
	}
	return shift
}

// interpolate sets a series to the one that matches a function in a box.
func interpolate(basis *taylor.Basis, box *tile.Box, series []float64, function func(x tile.Point) float64) {
	for j, m := range basis.Indices {
		var z tile.Point
		taylor.Node(m, z[:basis.Axes])
		series[j] = function(box.At(z))
	}
	basis.Interpolate(series)
}
