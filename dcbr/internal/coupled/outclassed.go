package coupled

import (
	"context"
	"math"
)

// outclassed reports whether the rival is so far ahead that no mesh within the memory
// budget would catch up, as on dense samples of four axes. Room is how many more patches fit.
func (s *solve) outclassed(ctx context.Context, latest *Solution, room int) bool {
	const (
		margin = 10 // for what better weights and priors may yet gain
		cheap  = 16 // rounds that take less than this share of the budget are not worth asking about
	)
	// The solve must go on if it yields anything that the rival cannot.
	if s.Rival == nil || s.knowsMore() || len(s.unknowns) > 0 || s.posterior.Bytes() < s.MaxBytes/cheap {
		return false
	}
	// The error of a series falls as the width of its tile, to the power of its degree plus one.
	hope := latest.typicalMiss / margin / math.Pow(1+float64(room)/float64(len(s.patches)), float64(s.degree+1)/float64(s.axes))
	// The fewest duels can clear the solution, but only a full fight condemns it.
	for _, hurried := range []bool{true, false} {
		if s.rivalMiss >= hope {
			return false
		}
		duels, err := s.fight(ctx, latest, hurried)
		if err != nil || len(duels) == 0 {
			return false // the judge will meet the same error
		}
		_, s.rivalMiss = rootMeanSquares(duels)
	}
	return s.rivalMiss < hope
}
