package coupled

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A duel is the squared errors of the solution and its rival at a value that neither
// was given, relative to the column's scale.
type duel struct {
	at          tile.Point
	ours, their float64
	// The variances that each claims there, likewise.
	ourClaim, theirClaim float64
}

const (
	// A verdict takes leastDuels if it is a rout, and otherwise enoughDuels if it is
	// plain. Seeing a difference through noise takes manyDuels, or up to mostDuels
	// on three axes, where the solve costs far more than they do.
	leastDuels, enoughDuels, manyDuels, mostDuels = 16, 48, 256, 1024
	// dearFolds is the most folds that are held out for more than enoughDuels. Each
	// costs the rival about as much as predicting everywhere.
	dearFolds = 4
	// So many standard errors make a difference likely, and plain.
	likelySigmas, plainSigmas = 2, 3
	// rout is the ratio of squared errors past which no more duels are needed.
	rout = 100
	// mostDoubts is the most places at which the two standard errors are compared.
	mostDoubts = 200
	// localDuels is how many of the nearest duels speak for a place. They overturn
	// the overall verdict there if their squared errors differ by overturn.
	localDuels, overturn = 10, 6
)

// judge masks the solution wherever the rival predicts held-out samples better.
// If it is hurried, it settles for the fewest duels.
func (e *evidence) judge(ctx context.Context, s *Solution, hurried bool) error {
	if len(e.conditions) == 0 && !slices.ContainsFunc(e.columns, func(c column) bool { return c.measured }) {
		// The samples are too few to tell, or all alike, and either suits the rival.
		s.Mask = fullMask(s.box, e.axes)
		return nil
	}
	duels, err := e.fight(ctx, s, hurried)
	if err != nil {
		return err
	}
	if len(duels) > 0 {
		s.HeldOut, s.RivalHeldOut = rootMeanSquares(duels)
	}
	loses, rival, budget := e.losses(duels), e.Rival(e.Samples, s.Values()), mostDoubts
	// The rival may not have a hidden field at all, so doubt alone hands it nothing.
	if hurried || e.hasHiddenField() {
		budget = 0
	}
	if err := e.maskNodes(ctx, s, loses, rival, budget); err != nil {
		return err
	}
	return e.maskFlares(ctx, s, rival, budget)
}

// groups deals a spread-out choice of the checks into groups to hold out together.
func (e *evidence) groups(checks []check) (groups [][]check) {
	byFold := slices.ContainsFunc(checks, func(c check) bool { return c.fold > 0 })
	most := mostDuels
	if e.axes < 3 {
		most = manyDuels
	}
	size := min(max(len(e.readings)/folds, 1), most/dearFolds) * len(e.columns)
	checks = e.spreadOut(checks, min(most, max(enoughDuels, dearFolds*size)))
	slices.SortStableFunc(checks, func(a, b check) int { return a.fold - b.fold })
	for len(checks) > 0 {
		n := 1
		for n < len(checks) && checks[n].fold == checks[0].fold && (byFold || n < size) {
			n++
		}
		groups, checks = append(groups, checks[:n]), checks[n:]
	}
	return groups
}

// spreadOut returns some of the checks, in an order that covers the box evenly and
// keeps those at one point together. A cluster counts for only a few.
func (e *evidence) spreadOut(checks []check, most int) []check {
	const deepest = 4
	checks = slices.Clone(checks)
	slices.SortStableFunc(checks, func(a, b check) int { return cmp.Compare(e.lotOf(a.at), e.lotOf(b.at)) })
	bins, layers, depths := e.newBins(most/2), [deepest][]check{}, map[[2]int]int{}
	for _, c := range checks {
		key := [2]int{bins.Of(c.at), c.column}
		if depth := depths[key]; depth < deepest {
			layers[depth], depths[key] = append(layers[depth], c), depth+1
		}
	}
	checks = slices.Concat(layers[:]...)
	return checks[:min(len(checks), most)]
}

// fight has the rival predict one group of checks after another from the other
// samples, until the verdict is plain.
func (e *evidence) fight(ctx context.Context, s *Solution, hurried bool) (duels []duel, err error) {
	for _, group := range e.groups(s.checks) {
		rival := e.Rival(e.without(group), s.Values())
		for len(group) > 0 {
			n := min(leastDuels-len(duels)%leastDuels, len(group))
			more, err := e.duels(ctx, s, rival, group[:n])
			if err != nil {
				return nil, err
			}
			if duels, group = append(duels, more...), group[n:]; len(duels)%leastDuels == 0 && (hurried || routed(duels, s.HeldOut) || beaten(duels)) {
				return duels, nil
			}
		}
		if len(duels) >= enoughDuels && max(math.Abs(lead(duels)), math.Abs(majority(duels))) > plainSigmas {
			break
		}
	}
	return duels, nil
}

// without returns the samples less those of a group of checks, and of their fold.
func (e *evidence) without(group []check) *sample.Set {
	points, fold := map[tile.Point]bool{}, group[0].fold
	for _, c := range group {
		points[tile.PointOf(c.at)] = true
	}
	return e.Samples.Without(e.box, func(r sample.Reading) bool {
		return points[tile.PointOf(r.At)] || fold > 0 && e.foldOf(r.At) == fold
	})
}

func (e *evidence) duels(ctx context.Context, s *Solution, rival Gatherer, checks []check) (duels []duel, err error) {
	const rounding = 1e-11 // misses below it are a draw
	replies, err := e.ask(ctx, rival, s.Values(), questionsOf(checks)...)
	for i, c := range checks {
		r, scale := replies[i], cmp.Or(e.columns[c.column].scale, s.columns[c.column].scale, 1)
		if math.IsNaN(r.value) {
			r = reply{value: c.value + scale, std: scale} // no answer is as good as the mean
		}
		duels = append(duels, duel{
			at: tile.PointOf(c.at), ours: square(max(math.Abs(c.miss)/scale, rounding)), their: square(max(math.Abs(r.value-c.value)/scale, rounding)),
			ourClaim: square(s.inflation * c.spread / scale), theirClaim: square(r.std / scale),
		})
	}
	return duels, err
}
