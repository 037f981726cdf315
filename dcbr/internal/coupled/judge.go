package coupled

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// A Gatherer adds to a blend the tiles that reach its point.
type Gatherer interface {
	Gather(ctx context.Context, b *tile.Blend) error
}

// A Rival is the method that a solution has to match, given some of the samples and
// the unknown coefficients, which may be nil.
type Rival func(samples *sample.Set, params []float64) Gatherer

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
		s.Mask = newMask(s.box, e.axes, func(tile.Point) bool { return true })
		return nil
	}
	duels, err := e.fight(ctx, s, hurried)
	if err != nil {
		return err
	}
	if ours, their := totals(duels); len(duels) > 0 {
		s.HeldOut, s.RivalHeldOut = math.Sqrt(ours/float64(len(duels))), math.Sqrt(their/float64(len(duels)))
	}
	loses, rival, budget := e.losses(duels), e.Rival(e.Samples, s.Values()), mostDoubts
	// The rival may not have a hidden field at all, so doubt alone hands it nothing.
	if hurried || e.hasHiddenField() {
		budget = 0
	}
	flareBudget := budget
	s.Mask = newMask(s.box, e.axes, func(x tile.Point) (marked bool) {
		if s.unfounded(x) {
			s.loose = true
			return true
		}
		if marked = loses(x); !marked && err == nil {
			marked, err = e.doubts(ctx, s, rival, x, &budget)
		}
		return marked
	})
	if err != nil {
		return err
	}
	return e.maskFlares(ctx, s, rival, flareBudget)
}

// maskFlares marks the doubtful places at which the solution is close to giving no answer.
// They may lie in small tiles, between the nodes of the mask.
func (e *evidence) maskFlares(ctx context.Context, s *Solution, rival Gatherer, budget int) error {
	for _, t := range s.tiles {
		for f, limit := range t.Limit[:e.fields] {
			if slices.Max(t.Std[f]) < limit/2 {
				continue
			}
			for i, z := range regularGrid(t.Basis, t.StdNodes).Z {
				x := t.Box.At(z)
				if t.Std[f][i] < limit/2 || s.Mask.Share(&x) == 1 {
					continue
				}
				if marked, err := e.doubts(ctx, s, rival, x, &budget); err != nil {
					return err
				} else if marked {
					s.Mask = cmp.Or(s.Mask, blankMask(s.box, e.axes))
					s.Mask.mark(&x, 0, 0, 0)
				}
			}
		}
	}
	return nil
}

// doubts reports whether the solution is far less sure at x than the rival. That happens
// where no sample is held out because there is none, as in a corner that nothing flows
// from. The rival is asked only while the budget lasts, and only if the standard error
// is more than its usual miss.
func (e *evidence) doubts(ctx context.Context, s *Solution, rival Gatherer, x tile.Point, budget *int) (bool, error) {
	const far = 3
	b := gather(s.Tree, x)
	if b.Leader() == nil || *budget == 0 || !e.box.Contains(x[:e.axes]) {
		return false, nil
	}
	std := make([]float64, len(e.columns))
	b.Evaluate(make([]float64, e.fields), std)
	for f, c := range e.columns[:e.fields] {
		if c.measured && std[f] > s.RivalHeldOut*c.scale {
			*budget--
			_, theirs, err := e.ask(ctx, rival, x[:e.axes], f, s.Values())
			return std[f] > far*theirs, err
		}
	}
	return false, nil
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
		key := [2]int{bins.of(c.at), c.column}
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
		for _, c := range group {
			d, err := e.duel(ctx, s, rival, c)
			if err != nil {
				return nil, err
			}
			if duels = append(duels, d); len(duels)%leastDuels == 0 && (hurried || routed(duels, s.HeldOut)) {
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

func (e *evidence) duel(ctx context.Context, s *Solution, rival Gatherer, c check) (duel, error) {
	value, std, err := e.ask(ctx, rival, c.at, c.column, s.Values())
	scale := cmp.Or(e.columns[c.column].scale, s.columns[c.column].scale, 1)
	if math.IsNaN(value) {
		value, std = c.value+scale, scale // no answer is as good as the mean
	}
	return duel{
		at: tile.PointOf(c.at), ours: square(c.miss / scale), their: square((value - c.value) / scale),
		ourClaim: square(s.inflation * c.spread / scale), theirClaim: square(std / scale),
	}, err
}

// ask returns a method's value of a column and its standard error, or NaNs if it
// has none. Only a panic or the end of the context is an error.
func (e *evidence) ask(ctx context.Context, method Gatherer, at []float64, column int, params []float64) (value, std float64, err error) {
	var b tile.Blend
	b.Reset(at)
	if err := cmp.Or(ctx.Err(), method.Gather(ctx, &b)); ctx.Err() != nil || errors.Is(err, pde.ErrPanic) {
		return 0, 0, cmp.Or(ctx.Err(), err)
	} else if err != nil || b.Leader() == nil {
		return math.NaN(), math.NaN(), nil
	}
	stds := make([]float64, len(e.columns))
	b.Evaluate(make([]float64, e.fields), stds)
	l := e.columns[column].law
	terms := make([]float64, len(l.slots))
	for k, slot := range l.slots {
		if terms[k] = math.NaN(); slot.Field >= 0 {
			terms[k] = b.Derivative(slot.Field, slot.Order)
		} else if params != nil {
			terms[k] = params[slot.Unknown]
		}
	}
	value, err = l.eval(b.At[:e.axes], nil, terms, make([]float64, len(terms)))
	if err != nil || math.IsInf(stds[column], 1) {
		return math.NaN(), math.NaN(), nil
	}
	return value, stds[column], nil
}
