package local

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// bareGrove returns a grove of the past with no tree, for patches that make no tile. Its frame need have no lattice yet.
func (v *View) bareGrove(f *Frame) *grove {
	g := &grove{forest: &forest{view: v, frame: f}, slab: -1, reach: v.domain()}
	if v.time >= 0 {
		g.last = v.samples.Bounds().Hi[v.time]
	}
	return g
}

// sound solves a patch with tight equations, as far as some lengths from a point, and shows
// it to look. If that fails it does nothing, and leaves the failure for the tiles to report.
func (g *grove) sound(centre tile.Point, reach float64, look func(*patch)) {
	v, s, ctx := g.view, g.soundingSite(centre, reach), context.Background()
	if s == nil {
		return
	}
	data, _ := g.data(ctx, s) // only a forecast's can fail
	w := v.workers.Get().(*worker)
	defer v.workers.Put(w)
	p := g.newPatch(w, s, g.newPrior(s))
	w.study(v, g.frame, p.prior, g.request(s), data, fitSteps, nil)
	if p.start(firstStretch) == nil && p.tighten() {
		look(p)
	}
}

// tighten solves a patch that has started with tight equations, and reports whether it could.
func (p *patch) tighten() bool {
	return len(p.physics) > 0 && p.attempt(context.Background(), firstStretch, tightSlack) == nil && p.miss < inf
}

// soundingSite returns a site that reaches some lengths from a point, on its side of any wall, or nil.
func (g *grove) soundingSite(centre tile.Point, reach float64) *site {
	v := g.view
	whole := g.newSite((&metric{v.axes, centre, g.frame.Lengths}).cube(reach).Intersect(v.samples.Bounds()))
	if whole == nil {
		return nil
	}
	sides, _ := v.sides(whole)
	if len(sides) == 0 {
		return nil
	}
	return sides[max(slices.IndexFunc(sides, func(s *site) bool { return s.only != nil && s.only(centre) }), 0)]
}

// slightest is the least noise, relative to the spread, that soundings look for.
const slightest = 5e-6

// clearGain is the fall in a trial's loss that is worth changing the frame for.
const clearGain = math.Ln2

// A search tries frames on a few neighbourhoods.
type search struct {
	view    *View
	centres []tile.Point
}

// A trial is a frame, and what the patches that were solved in it say.
type trial struct {
	Frame
	loss    float64     // their mean; see check
	patches int         // how many there were
	noises  [][]float64 // of each column, from each patch that can tell it
}

func (s search) try(f Frame) trial {
	const judges = 8 // samples in a site
	v := s.view
	g, checks := v.bareGrove(&f), make([]check, len(s.centres))
	v.cores.Each(len(checks), func(_, i int) {
		near := v.samples.Nearest(nil, s.centres[i][:v.axes], f.Lengths[:v.axes], judges, nil)
		checks[i] = unsolved
		g.sound(s.centres[i], math.Sqrt(near[len(near)-1].Distance2/float64(v.axes)), func(p *patch) { checks[i] = p.check })
	})
	t := trial{Frame: f, patches: len(checks), noises: make([][]float64, v.columns)}
	for _, c := range checks {
		t.loss += c.loss / float64(len(checks))
		for k, std := range c.noises {
			if std > 0 {
				t.noises[k] = append(t.noises[k], std)
			}
		}
	}
	return t
}

// stretch multiplies all the lengths by a factor, over and over while that helps.
func (s search) stretch(best trial, by float64) trial {
	const steps, worthwhile = 3, 0.05
	for range steps {
		f := best.Frame
		floats.Scale(by, f.Lengths[:])
		next := s.try(f)
		if !(next.loss < best.loss-worthwhile) {
			break
		}
		best = next
	}
	return best
}

// settleNoise takes the noise that the patches find, until they find what they were given.
func (s search) settleNoise(t trial) trial {
	const rounds, settled, tolerated = 5, 0.3, 0.3
	for range rounds {
		f, moved := t.clone(), false
		for c := range f.Columns {
			scale := &f.Columns[c]
			before := scale.Noise
			scale.Noise = t.noise(c)
			moved = moved || math.Abs(scale.Noise-before) > settled*before
		}
		if !moved {
			break
		}
		next := s.try(f)
		if !(next.loss < t.loss+tolerated) {
			break
		}
		t = next
	}
	return t
}

// noise returns the lower median of a column's noise as the patches find it, or zero if one
// finds next to none.
func (t *trial) noise(column int) float64 {
	found := slices.Sorted(slices.Values(t.noises[column]))
	if found == nil || !(found[0] > slightest*t.Columns[column].Spread) {
		return 0
	}
	return found[(len(found)-1)/2]
}

// unanimous reports whether the patches find about the same noise in a column. A fault of the
// equations, or a feature too fine for them, seldom looks alike everywhere.
func (t *trial) unanimous(column int) bool {
	const alike = 3
	noise, agreeing := t.noise(column), 0
	for _, found := range t.noises[column] {
		if found > noise/alike && found < noise*alike {
			agreeing++
		}
	}
	return 3*agreeing > 2*len(t.noises[column]) && 2*agreeing >= t.patches
}
