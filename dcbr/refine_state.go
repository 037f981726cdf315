package dcbr

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/dcbr-go/dcbr/dcbr/internal/coupled"
	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
)

// A refinement is the part of a version that Refine owns.
type refinement struct {
	solution *coupled.Solution // nil unless one is in force
	mask     *coupled.Mask     // where Local answers all the same
	solved   *sample.Set       // the samples behind the solution
	onward   *onward           // unless nil, it answers after the solution ends

	params []coupled.Estimate

	due   bool // a prediction must refine first
	epoch *epoch
}

// An epoch lasts from one change of the model to the next. Epochs link forward, so
// that a Refine can apply to its result the changes that it missed, and are
// collected once no call looks at them.
type epoch struct {
	next   *epoch // guarded by Model.updating, as is change
	change func(*refinement)

	// The outcome of the Refine that predictions start by themselves.
	turn    chan struct{}
	outcome atomic.Pointer[outcome]
}

type outcome struct {
	version *version
	err     error
}

// record applies a change to what Refine has made, and starts a new epoch. It must
// be the last step of an update, and one that cannot fail.
func (m *Model) record(v *version, change func(*refinement)) {
	r, next := &v.refined, &epoch{turn: make(chan struct{}, 1)}
	change(r)
	if r.epoch != nil {
		r.epoch.next, r.epoch.change = next, change
	}
	v.lookAhead(m.time)
	r.epoch, r.due = next, m.pairwise == nil && m.mustRefine(v)
}

// fewSamples are too few for Local to take over from a solution that rests on conditions.
const fewSamples = 32

// mustRefine reports whether a version has no sound answer until it is refined.
func (m *Model) mustRefine(v *version) bool {
	switch r := &v.refined; {
	case v.local.Samples().Blank():
		return m.hasConditions() && r.solution == nil
	case len(m.system.Unknowns()) > 0:
		return v.unknowns == nil
	default:
		return m.hasConditions() && r.solution != nil && r.mask != r.solution.Mask && r.solved.Len() < fewSamples
	}
}

// noteNew prepares the first version of a model.
func (m *Model) noteNew(v *version) { m.record(v, unchanged) }

// noteAdded hands back to Local the surroundings of new samples that the solution
// does not already predict.
func (m *Model) noteAdded(v *version, samples []Sample) {
	if r := &v.refined; r.solution != nil {
		r.mask = r.mask.Around(r.solution, r.solved, m.timely(v, samples))
	}
	m.record(v, unchanged)
}

func unchanged(*refinement) {}

// noteRemoved drops the solution, since every sample has a say in all of it.
func (m *Model) noteRemoved(v *version) { m.record(v, (*refinement).drop) }

// noteForgotten drops a solution that lies wholly before the cut.
func (m *Model) noteForgotten(v *version) {
	cut := v.cut
	m.record(v, func(r *refinement) {
		if r.solution != nil && r.solution.End(r.mask) < cut {
			r.drop()
		}
	})
}

// noteInvalidated drops as much of a solution as used the equations at or after a time.
func (m *Model) noteInvalidated(v *version, from float64) {
	m.record(v, func(r *refinement) {
		if r.solution == nil {
			return
		}
		if r.solution = r.solution.Before(from); r.solution == nil {
			r.drop()
		}
	})
}

func (r *refinement) drop() { r.solution, r.mask, r.solved = nil, nil, nil }

// adopt puts in force the solution of a version, which is v or an earlier one.
func (v *version) adopt(solution *coupled.Solution, of *version) {
	r := &v.refined
	r.solution, r.mask, r.solved = solution, solution.Mask, of.local.Samples()
	r.params, r.due = solution.Params, false
	if solution.Kept == 0 {
		r.drop()
	}
	if len(solution.Params) > 0 {
		v.unknowns = solution.Values()
		trusted := v.unknowns
		if solution.RanAway {
			trusted = nil // Local would take them as exact
		}
		v.local = v.local.WithUnknowns(trusted)
	}
}

// publish puts in force the solution of a version, with the changes since then.
func (m *Model) publish(of *version, solution *coupled.Solution) error {
	return m.update(func(v *version) error {
		v.adopt(solution, of)
		for e := of.refined.epoch; e.next != nil; e = e.next {
			e.change(&v.refined)
		}
		if r, now := &v.refined, v.local.Samples(); r.solution != nil && now != r.solved {
			r.mask = r.mask.Around(solution, r.solved, now.All())
		}
		m.record(v, unchanged)
		return nil
	})
}

// refinedIfDue returns the version to answer from: v, or v refined if it can give
// no answer otherwise.
func (m *Model) refinedIfDue(ctx context.Context, v *version) (*version, error) {
	if !v.refined.due {
		return v, nil
	}
	return m.refineOnce(ctx, v)
}

// refineOnce lets one of the predictions from a version refine it, and the others
// wait. It reports no progress, since the callback might predict.
func (m *Model) refineOnce(ctx context.Context, v *version) (*version, error) {
	e := v.refined.epoch
	if o := e.outcome.Load(); o != nil {
		return o.version, o.err
	}
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return v, ctx.Err()
	}
	if o := e.outcome.Load(); o != nil {
		return o.version, o.err
	}
	refined, _, err := m.refine(ctx, v, nil)
	if err != nil {
		refined = v
	}
	// A later call may have more time, more frames, or a plug-in that has recovered.
	if ctx.Err() == nil && !errors.Is(err, pde.ErrUndefined) && !errors.Is(err, pde.ErrPanic) {
		e.outcome.Store(&outcome{refined, err})
	}
	return refined, err
}
