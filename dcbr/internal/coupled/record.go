package coupled

import "cmp"

const (
	// clearGain is the share of the best score that a round must reach to count as a gain.
	clearGain = 0.7
	// tolerated is how many times the best score a later round may have and be kept.
	// One sample can sway a score, and the finer mesh is usually the better.
	tolerated = 3
	// patience is how many rounds without a gain end the solve. It is less if they
	// are costly, or the residual hardly matters.
	patience, lessPatience = 6, 2
	// The residual no longer matters below these shares of the held-out error and of
	// the standard error.
	negligibleShare, starvedShare = 1e-3, 1e-7
	// Rounds that only learn the prior go on while they leave less than this share of
	// the standard error.
	learning = 0.9
	// Rounds are costly once the factor takes 1/costlyShare of the memory budget.
	costlyShare = 4
	// effort is the size of all rounds' factors together, a second or two of work, after
	// which a solve that was given no tolerance settles for a decent error.
	effort = 160 << 20
	// roundingResidual is the residual that rounding alone leaves.
	roundingResidual = 2e-15
	// fastFall is the factor by which a residual falls in a round that needs no split.
	fastFall = 3
)

// A record follows the rounds, to tell which is best and when they stop gaining.
type record struct {
	resumed bool // the first round already had the mesh of an earlier solve
	rounds  []Summary
	best    float64 // the least score
	mark    float64 // the score at the last clear gain
	idle    int     // rounds since then
	spent   int64   // bytes of factor
}

// score is the error by which rounds are compared.
func (s *Summary) score() float64 { return cmp.Or(s.HeldOut, s.Residual) }

// starved reports whether the samples, not the mesh, set the error. Splitting would
// then only trade the prior of a large tile for those of small ones, which know less.
func (s *Summary) starved() bool {
	return !s.unsettled && s.HeldOut > 0 && s.Residual < max(negligibleShare*s.typicalMiss, starvedShare*s.Estimate)
}

// add records a round, and reports whether it is the one to keep.
func (r *record) add(latest *Solution, bytes int64) bool {
	r.spent += bytes
	score := latest.score()
	if r.rounds = append(r.rounds, latest.Summary); len(r.rounds) == 1 {
		r.best, r.mark = score, score
		return true
	}
	if r.idle++; score < clearGain*r.mark {
		r.mark, r.idle = score, 0
	}
	r.best = min(r.best, score)
	if latest.unsettled {
		r.idle = 0
	}
	// Resuming again and again must not grow the mesh for nothing.
	return score <= tolerated*r.best && (r.idle == 0 || !r.resumed)
}

func (r *record) stalled(costly bool, decent float64) bool {
	last, limit := r.rounds[len(r.rounds)-1], patience
	if n := len(r.rounds); n > 1 && last.starved() && r.rounds[n-2].starved() {
		return last.Estimate > learning*r.rounds[n-2].Estimate || r.spent > effort || n >= maxRounds
	}
	if costly || r.resumed || last.Residual < max(negligibleShare*last.HeldOut, roundingResidual) {
		limit = lessPatience
	}
	return r.idle >= limit || r.spent > effort && cmp.Or(last.HeldOut, last.Estimate) < decent || len(r.rounds) >= maxRounds
}

// fairEffort reports whether enough has been spent to judge a solve by.
func (r *record) fairEffort() bool { return r.spent > effort/2 }

// falling reports whether the residual is still dropping fast without a split,
// as it does while the prior's pull is most of it.
func (r *record) falling() bool {
	n := len(r.rounds)
	return n == 1 || r.rounds[n-1].Residual < r.rounds[n-2].Residual/fastFall
}

// suspectsCulprits reports whether to look for wrong values after a round that is not yet
// added: the second, which is cheap, or the first or third in a row to gain nothing.
func (r *record) suspectsCulprits(latest *Solution) bool {
	// A large error that outlasts the early rounds is a jump. A fine mesh would move
	// that to suit the other samples, and so make the nearest one look wrong.
	const early, large = 4, 0.01
	n := len(r.rounds)
	if n > early && latest.HeldOut > large {
		return false
	}
	return n == 1 || n > 1 && latest.score() >= clearGain*r.mark && (r.idle == 0 || r.idle == 2)
}
