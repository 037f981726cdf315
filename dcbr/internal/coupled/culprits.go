package coupled

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// A value may be wrong by too little for the screen, or lie on a front. Tight equations
// then spread its error far, or the mesh contorts the fields to reach it. A round
// without it tells it from a true value that is merely hard to fit: only around a wrong
// one are all the others then predicted well.

// A datum names one value of the samples.
type datum struct {
	at     tile.Point
	column int
}

func (c *check) datum() datum { return datum{tile.PointOf(c.at), c.column} }

func (s *solve) isBanned(at []float64, column int) bool {
	_, found := s.banned[datum{tile.PointOf(at), column}]
	return found
}

// banCulprits repeats the last round without its culprits, for as long as some prove
// wrong. It returns the last solution in which one did, and leaves the state at that.
func (s *solve) banCulprits(ctx context.Context, last *Solution) (*Solution, error) {
	const (
		slight = 1e-4 // a held-out error that is not worth a round
		trials = 4    // a wrong value can hide another
	)
	for trial := 0; trial < trials && last.HeldOut > slight; trial++ {
		culprits, before := s.culprits(last), maps.Clone(s.banned)
		if culprits == nil {
			break
		}
		for _, c := range culprits {
			s.banned[c.datum()] = 0
		}
		s.tighten()
		next, err := s.round(ctx)
		if errors.Is(err, pde.ErrPanic) {
			return nil, err
		}
		if err != nil || !slices.ContainsFunc(culprits, func(c check) bool { return s.isBanned(c.at, c.column) }) {
			s.banned, s.columns, s.params = before, slices.Clone(last.columns), last.Values()
			s.recall(s.root, last.Tree.Root)
			break
		}
		last = next
	}
	return last, ctx.Err()
}

// culprits returns the few checks that strain a solution far more than most do. Only the
// two worst of a neighbourhood count, since the rest may be their victims.
func (s *solve) culprits(solution *Solution) (culprits []check) {
	const (
		most, mostShare = 256, 0.1 // checks to look at, and of all checks
		notable         = 0.01     // share of the greatest strain
		rivals          = 6        // neighbours
	)
	// Without a value, the sum of squared misfits falls by its strain.
	strain := func(c check) float64 { return c.leftOver * square(c.miss/s.columns[c.column].scale) }
	checks := slices.DeleteFunc(slices.Clone(solution.checks), func(c check) bool { return !s.columns[c.column].measured })
	slices.SortStableFunc(checks, func(a, b check) int { return cmp.Compare(strain(b), strain(a)) })
	for _, c := range checks[:min(int(mostShare*float64(len(checks))), most)] {
		if strain(c) <= max(notable*strain(checks[0]), square(wildSigmas/medianOfNormal)*strain(checks[len(checks)/2])) {
			break
		}
		stronger := slices.DeleteFunc(s.neighbours(c, checks, rivals), func(other check) bool { return strain(other) <= strain(c) })
		if math.Abs(c.miss) > wildSigmas*c.noise && len(stronger) <= 1 {
			culprits = append(culprits, c)
		}
	}
	return culprits
}

// reviewBans lifts the ban on each value that may be true after all, and returns the
// checks of all values that are then not banned.
func (s *solve) reviewBans(checks []check) []check {
	var trusted, suspects []check
	for _, c := range checks {
		if s.isBanned(c.at, c.column) {
			suspects = append(suspects, c)
		} else {
			trusted = append(trusted, c)
		}
	}
	// Those that are cleared first bear witness for the rest.
	slices.SortStableFunc(suspects, func(a, b check) int { return cmp.Compare(math.Abs(a.miss), math.Abs(b.miss)) })
	for _, c := range suspects {
		// A finer mesh closes in on a true value, and never on a wrong one.
		miss, worst := math.Abs(c.miss), s.banned[c.datum()]
		if worst > 0 && miss > worst/2 || worst == 0 && s.isWrong(c, trusted) {
			s.banned[c.datum()] = max(miss, worst)
		} else {
			delete(s.banned, c.datum())
			trusted = append(trusted, c)
		}
	}
	return trusted
}

// isWrong judges a value that was left out by the checks of those that were not. A true
// one near a singularity is missed by much too, but so are its neighbours.
func (s *solve) isWrong(c check, others []check) bool {
	const (
		witnesses = 12  // neighbours
		glaring   = 100 // times the held-out error: no witness is needed
		alone     = 8   // times the miss of any witness
		calm      = 20  // times the witnesses' median miss, and again the factor by which that exceeds the usual one
	)
	scale := s.columns[c.column].scale
	miss, overall := math.Abs(c.miss), scale*heldOutError(others, s.columns)
	if miss <= max(wildSigmas*c.noise, plainSigmas*c.spread, plainSigmas*overall) {
		return false
	}
	near := s.neighbours(c, others, witnesses)
	return miss > glaring*overall ||
		miss/scale*typicalMiss(others, s.columns) > calm*square(typicalMiss(near, s.columns)) &&
			!slices.ContainsFunc(near, func(other check) bool { return alone*math.Abs(other.miss) > miss })
}

// neighbours returns the checks of the same column that are nearest to c.
func (s *solve) neighbours(c check, checks []check, count int) []check {
	at := tile.PointOf(c.at)
	return nearest(checks, count, func(other check) float64 {
		if x := tile.PointOf(other.at); other.column == c.column && x != at {
			return s.separation(&at, &x)
		}
		return math.Inf(1)
	})
}
