package coupled

import (
	"math"
	"slices"
)

// wins returns the overall verdict.
func (e *evidence) wins(duels []duel) bool {
	const level = 1.05 // of the totals, when both are mostly the noise of the samples
	ours, their := totals(duels)
	switch lead, majority := lead(duels), majority(duels); {
	case math.Abs(lead) > likelySigmas:
		return lead > 0
	case len(e.conditions) > 0 || e.hasHiddenField():
		return true // it knows more than the duels test
	case len(duels) >= manyDuels/2 && ours < level*their && their < level*ours:
		return lead > -1 // it averages that noise over more samples
	default:
		// A lower total may be the luck of a few duels, and so may a higher one.
		return majority > plainSigmas || majority >= 0 && ours <= clearGain*their
	}
}

func totals(duels []duel) (ours, their float64) {
	for _, d := range duels {
		ours, their = ours+d.ours, their+d.their
	}
	return ours, their
}

// routed reports whether the solution's error at all samples is far below the
// rival's usual one or, given more duels, well below its total.
func routed(duels []duel, heldOut float64) bool {
	theirs := make([]float64, len(duels))
	for i, d := range duels {
		theirs[i] = d.their
	}
	ours, their := totals(duels)
	return rout*square(heldOut) < quantile(theirs, 0.5) ||
		len(duels) >= 2*leastDuels && overturn*max(ours, float64(len(duels))*square(heldOut)) < their && majority(duels) > 0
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

// maskOf marks the places that go to the rival, and returns the share that does not.
func (e *evidence) maskOf(duels []duel, wins bool) (*Mask, float64) {
	mask, kept := newMask(e.box, e.axes), 0
	floor := localDuels * slight(duels)
	nearest, distances := make([]duel, 0, localDuels+1), make([]float64, 0, localDuels+1)
	for node := range mask.marked {
		x := mask.node(node)
		nearest, distances = nearest[:0], distances[:0]
		for _, d := range duels {
			if distance := e.separation(&x, &d.at); len(nearest) < localDuels || distance < distances[localDuels-1] {
				k, _ := slices.BinarySearch(distances, distance)
				nearest, distances = slices.Insert(nearest, k, d), slices.Insert(distances, k, distance)
				nearest, distances = nearest[:min(len(nearest), localDuels)], distances[:min(len(nearest), localDuels)]
			}
		}
		// One fluke must not decide, so most of the duels have to agree.
		ours, their := totals(nearest)
		won := 0
		for _, d := range nearest {
			if d.ours <= d.their {
				won++
			}
		}
		mask.marked[node] = !wins
		switch {
		case len(duels) < enoughDuels:
		case ours > overturn*their+floor && won < localDuels/2:
			mask.marked[node] = true
		case their > overturn*overturn*ours && won == localDuels:
			mask.marked[node] = false
		}
		if !mask.marked[node] {
			kept++
		}
	}
	if kept == len(mask.marked) {
		return nil, 1
	}
	return mask, float64(kept) / float64(len(mask.marked))
}

func square(v float64) float64 { return v * v }
