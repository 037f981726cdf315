package local

import (
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// A latency is what a patch finds out about its latent fields: those that have no data near it, and whose
// values enter the equations nonlinearly. Gauss-Newton finds the solution nearest to its start, and zero
// is a poor one: there a square has no slope, and a rate such as exp(−E/T) has vanished.
type latency struct {
	fields []int     // those whose values can be set against what is measured
	levels []float64 // constant starts for those, the likeliest first; nil if no field is latent
	// ambiguous says that another start led to other values, which explain the data as well.
	ambiguous bool
}

// unmeasured reports whether a slot is of a field that the patch has no data of.
func (p *patch) unmeasured(s pde.Slot) bool {
	return s.Field >= 0 && len(p.prior.columns[s.Field].data) == 0
}

// latent reports whether a slot is the value of such a field.
func (p *patch) latent(s pde.Slot) bool { return p.unmeasured(s) && s.Order == taylor.Index{} }

// findLevels looks for latent fields in a patch whose data are fitted, and starts them at the likeliest level.
func (p *patch) findLevels() {
	const enough = 8 // points, near enough to each other for one level to fit them all
	curved := func(s pde.Slot) bool { return p.latent(s) && !s.Linear }
	if !slices.ContainsFunc(p.all(), func(b *block) bool { return slices.ContainsFunc(b.Slots, curved) }) {
		return
	}
	var telling []*block // those that set a latent field against what is measured
	for _, b := range p.all() {
		differentiates := func(s pde.Slot) bool { return s.Order.Order() > 0 && !p.unmeasured(s) }
		if b.boundary != nil || b.column == nil && !slices.ContainsFunc(b.Slots, differentiates) || !slices.ContainsFunc(b.Slots, p.latent) {
			continue
		}
		for _, s := range b.Slots {
			if p.latent(s) && !slices.Contains(p.latency.fields, s.Field) {
				p.latency.fields = append(p.latency.fields, s.Field)
			}
		}
		whole := *b.relation
		whole.nonlinear = whole.operator
		few := p.newBlock(&whole, &points{at: b.at[:min(b.Len(), enough)]})
		few.column, telling = b.column, append(telling, few)
	}
	p.nonlinearTerms(telling)
	p.latency.levels = dips(func(level float64) (sum float64) {
		for _, b := range telling {
			sum += math.Log(p.misfit(b, level))
		}
		return sum
	})
	p.setLevel(p.latency.levels[0])
	p.balance()
}

// misfit returns the sum of a block's squared residuals at its next jet, with the latent fields at a level.
func (p *patch) misfit(b *block, level float64) (sum float64) {
	for i := range b.at {
		x, _ := p.view.wrap(b.at[i])
		residual, err := p.view.residual(b.relation, x, func(s pde.Slot) float64 {
			if p.latent(s) {
				return level
			}
			return b.next[taylor.Term{Field: s.Field, Order: s.Order}][i]
		})
		if err != nil {
			return inf
		}
		if b.column != nil {
			residual -= b.column.data[i].value
		}
		sum += square(residual)
	}
	return sum
}

func (p *patch) setLevel(level float64) {
	for _, f := range p.latency.fields {
		p.prior.columns[f].trend.mean = p.view.within(pde.Slot{Field: f}, level)
	}
}

// A landing is where the solution went from one level.
type landing struct {
	check
	level, value float64 // the latter is a latent field's, in the middle of the tile
}

// chooseLevel follows a first attempt with one from each of the other levels, and from some
// guesses if the rows are still in conflict. It keeps the one that predicts the data best.
func (p *patch) chooseLevel(ctx context.Context) error {
	likely := p.latency.levels
	if p.latency.fields == nil {
		return nil
	}
	best := p.landing(likely[0])
	landings := []landing{best}
	for i, level := range slices.Concat(likely, []float64{0, 3 * likely[0], -likely[0]}) {
		if i >= len(likely) && best.strain <= strained || slices.ContainsFunc(landings, func(l landing) bool { return l.level == level }) {
			continue
		}
		_, restore := p.setAside()
		p.setLevel(level)
		if err := p.attempt(ctx, firstStretch, tightSlack); err != nil {
			return err
		}
		if landings = append(landings, p.landing(level)); p.loss < best.loss {
			best = landings[len(landings)-1]
		} else {
			restore()
			p.setLevel(best.level)
		}
		if i+1 >= len(likely) && slices.ContainsFunc(landings, func(l landing) bool { return l.rivals(best, p.frame.noisy) }) {
			p.latency.ambiguous = true
		}
	}
	return nil
}

func (p *patch) landing(level float64) landing {
	f := p.latency.fields[0]
	middle := p.termRows(p.view.operator(taylor.Term{Field: f}), p.columns([]tile.Point{p.site.origin}))
	return landing{p.check, level, p.prior.columns[f].trend.mean + p.apply(p.solution, middle)[0]}
}

// astray reports whether the solution gives no ground for believing its latent fields. It may be
// one of two, or on a wrong branch, where the equations seem not to hold.
func (p *patch) astray() bool {
	const diverged = 100 // times the error
	return p.latency.levels != nil && (p.latency.ambiguous || p.strain > strained ||
		p.slack >= looseSlack && p.tightStrain > uneasy || p.unsettled > diverged*p.level())
}

// rivals reports whether l is another solution than the best, and about as good.
func (l landing) rivals(best landing, noisy bool) bool {
	const distinct, strain = 0.1, 3 // a share of the way between their levels, and a ratio
	worse := 1.0                    // in the loss
	if noisy {
		worse = 0.1
	}
	return l.loss < best.loss+worse && l.strain < strain*best.strain && math.Abs(l.value-best.value) > distinct*math.Abs(l.level-best.level)
}
