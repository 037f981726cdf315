package coupled

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// wins returns the overall verdict.
func (e *evidence) wins(duels []duel) bool {
	// A nonlinear fit that misses by this share of the spread is on a wrong branch, and is worse
	// still between the samples.
	const astray = 0.25
	ours, their := totals(duels)
	switch lead, majority := lead(duels), majority(duels); {
	case e.oneInstant() && ours < square(astray)*float64(len(duels)):
		return true
	case beaten(duels), ours > square(astray)*float64(len(duels)) && !e.knowsMore(),
		ours > max(square(grossMiss)*float64(len(duels)), rout*their) && len(e.conditions) == 0:
		return false
	case math.Abs(lead) > likelySigmas:
		return lead > 0
	case e.knowsMore():
		return true
	case mostlyNoise(duels):
		// The duels cannot see through it, so the smaller standard error decides.
		ours, their = 0, 0
		for _, d := range duels {
			ours, their = ours+d.ourClaim, their+d.theirClaim
		}
		return ours < their && lead > -1
	default:
		// A lower total may be the luck of a few duels, and so may a higher one.
		return majority > plainSigmas || majority > -likelySigmas && ours <= clearGain*their
	}
}

// knowsMore reports whether a solution has more to give than the duels test.
func (e *evidence) knowsMore() bool {
	return len(e.conditions) > 0 || slices.ContainsFunc(e.columns[:e.fields], func(c column) bool { return !c.measured && !c.ambiguous })
}

// oneInstant reports whether the samples only start a solution off, so that duels say nothing of the rest.
func (e *evidence) oneInstant() bool {
	return e.time >= 0 && e.closed() && e.Samples.Bounds().Hi[e.time] == e.box.Lo[e.time]
}

func totals(duels []duel) (ours, their float64) {
	for _, d := range duels {
		ours, their = ours+d.ours, their+d.their
	}
	return ours, their
}

// rootMeanSquares returns the errors of the solution and its rival over some duels.
func rootMeanSquares(duels []duel) (ours, their float64) {
	ours, their = totals(duels)
	return math.Sqrt(ours / float64(len(duels))), math.Sqrt(their / float64(len(duels)))
}

// medians returns their usual squared errors.
func medians(duels []duel) (ours, their float64) {
	ourAll, theirAll := make([]float64, len(duels)), make([]float64, len(duels))
	for i, d := range duels {
		ourAll[i], theirAll[i] = d.ours, d.their
	}
	return quantile(ourAll, 0.5), quantile(theirAll, 0.5)
}

// routed reports whether the solution's error at all samples is far below the
// rival's usual one or, given more duels, well below its total.
func routed(duels []duel, heldOut float64) bool {
	_, usual := medians(duels)
	ours, their := totals(duels)
	return rout*square(heldOut) < usual ||
		len(duels) >= 2*leastDuels && overturn*max(ours, float64(len(duels))*square(heldOut)) < their && majority(duels) > 0
}

// beaten reports whether the solution's usual error is far above the rival's mean one.
func beaten(duels []duel) bool {
	usual, _ := medians(duels)
	_, their := totals(duels)
	return len(duels) >= enoughDuels && rout*their/float64(len(duels)) < usual
}

// mostlyNoise reports whether the errors are the noise of the samples: much the same
// for both methods, and with no heavy tail.
func mostlyNoise(duels []duel) bool {
	const alike, heavy = 1.5, 2.5
	_, usual := medians(duels)
	ours, their := totals(duels)
	return len(duels) >= enoughDuels && max(ours, their) < alike*min(ours, their) &&
		their < heavy*float64(len(duels))*usual/square(medianOfNormal)
}

// lead returns how many standard errors the solution is ahead by in total.
func lead(duels []duel) float64 {
	return sigmas(duels, func(d duel) float64 { return d.their - d.ours })
}

// majority is lead with the same say for every duel whose errors matter at all.
func majority(duels []duel) float64 {
	floor := slight(duels)
	return sigmas(duels, func(d duel) float64 { return (d.their - d.ours) / (d.their + d.ours + floor) })
}

// slight returns a squared error that adds next to nothing to the better total.
func slight(duels []duel) float64 {
	const share = 0.1
	ours, their := totals(duels)
	return share*min(ours, their)/float64(len(duels)) + math.SmallestNonzeroFloat64
}

func sigmas(duels []duel, gain func(duel) float64) float64 {
	sum, squares := 0.0, math.SmallestNonzeroFloat64
	for _, d := range duels {
		sum, squares = sum+gain(d), squares+square(gain(d))
	}
	return sum / math.Sqrt(squares)
}

// losses returns the function that tells which places go to the rival.
func (e *evidence) losses(duels []duel) func(x tile.Point) bool {
	wins := len(duels) == 0 || e.wins(duels)
	if len(duels) < enoughDuels || e.oneInstant() {
		return func(tile.Point) bool { return !wins }
	}
	floor := localDuels * slight(duels)
	return func(x tile.Point) bool {
		near := nearest(duels, localDuels, func(d duel) float64 { return e.separation(&x, &d.at) })
		// One fluke must not decide, so most of the duels have to agree.
		ours, their := totals(near)
		won := 0
		for _, d := range near {
			if d.ours <= d.their {
				won++
			}
		}
		if wins {
			return ours > overturn*their+floor && won < localDuels/2
		}
		return their < overturn*overturn*ours || won < localDuels
	}
}

func square(v float64) float64 { return v * v }
