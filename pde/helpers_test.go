package pde_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

type funcs = map[string]func([]float64) float64

// must unwraps a result that the test's own set-up cannot get wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// over declares the field u over the axes, of which "t" is time.
func over(axes ...string) pde.Vars {
	v := pde.Vars{Axes: axes, Fields: []string{"u"}}
	for _, a := range axes {
		if a == "t" {
			v.Time = a
		}
	}
	return v
}

func first(v pde.Vars, text string) *pde.Equation { return must(pde.Parse(v, text)).Equations()[0] }

// typical gives each slot a value of its own, whatever the order of the slots.
func typical(slots []pde.Slot) []float64 {
	terms := make([]float64, len(slots))
	for i, s := range slots {
		key := 7*s.Field + 11*s.Unknown
		for a, k := range s.Order {
			key += int(k) * (1 + 5*a*(a+2))
		}
		terms[i] = 0.5 + 0.3*math.Sin(float64(key)+0.5)
	}
	return terms
}

var somewhere = []float64{0.3, 0.7, 0.2, 0.9}

func sameEquation(t *testing.T, got, want *pde.Equation, axes int) {
	t.Helper()
	eval := func(e *pde.Equation) (float64, map[pde.Slot]float64) {
		grad, bySlot := make([]float64, len(e.Slots)), map[pde.Slot]float64{}
		residual := must(e.Eval(somewhere[:axes], typical(e.Slots), grad))
		for i, s := range e.Slots {
			s.Linear = false
			bySlot[s] = grad[i]
		}
		return residual, bySlot
	}
	residual, grad := eval(got)
	wantResidual, wantGrad := eval(want)
	near(t, got.Name, residual, wantResidual, 1e-8)
	if len(grad) != len(wantGrad) {
		t.Errorf("%s has slots %v, want %v", got.Name, got.Slots, want.Slots)
	}
	for s, g := range wantGrad {
		near(t, got.Name+" gradient", grad[s], g, 1e-8)
	}
}

// near checks a relative error, or an absolute one against zero.
func near(t *testing.T, what string, got, want, tol float64) {
	t.Helper()
	if want != 0 {
		tol *= math.Abs(want)
	}
	if !(math.Abs(got-want) <= tol) {
		t.Errorf("%s = %.15g, want %.15g", what, got, want)
	}
}

func refused(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), says) {
		t.Errorf("got error %.300v, want %q saying %q", err, kind, says)
	}
}

func failure[T any](_ T, err error) error { return err }

func noAllocation(t *testing.T, what string, f func()) {
	t.Helper()
	// The mean is rounded down, which forgives a pool that is emptied now and then.
	if n := testing.AllocsPerRun(200, f); n != 0 {
		t.Errorf("%s allocates %g times", what, n)
	}
}
