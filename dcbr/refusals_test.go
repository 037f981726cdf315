package dcbr_test

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func expectRefusal(t *testing.T, err, kind error, mentions ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got %v, want %v", err, kind)
		return
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%q does not mention %q", err, text)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadOptionsAreRefused(t *testing.T) {
	for name, options := range map[string]dcbr.Options{
		"Method": {Method: 9}, "Noise has 2": {Noise: []float64{1, 1}}, "Noise[0]": {Noise: []float64{-1}},
		"Neighbors": {Neighbors: -1}, "Rho": {Rho: math.NaN()}, "Tolerance": {Tolerance: math.Inf(1)},
		"Workers": {Workers: -2}, "CacheBytes": {CacheBytes: -1}, "RefineBytes": {RefineBytes: -1},
	} {
		expectRefusal(t, errorOf(dcbr.New(heatSystem, options)), dcbr.ErrInvalid, name)
	}
	expectRefusal(t, errorOf(dcbr.New(nil, dcbr.Options{})), dcbr.ErrInvalid, "system")
	expectRefusal(t, errorOf(dcbr.New(new(pde.System), dcbr.Options{})), dcbr.ErrInvalid, "system")
	expectRefusal(t, errorOf(dcbr.New(heatSystem, dcbr.Options{Method: dcbr.Pairwise, Neighbors: 1e6})), dcbr.ErrLimit, "Neighbors")
	expectRefusal(t, errorOf(dcbr.New(must(pde.Parse(rodVars, "u_t = u_xxx")), dcbr.Options{Method: dcbr.Pairwise})), dcbr.ErrUnsupported, "Local")
}

func TestBadInputChangesNothing(t *testing.T) {
	nan, inf, at := math.NaN(), math.Inf(1), []float64{0.5, 0.5}
	for _, method := range []dcbr.Method{dcbr.Local, dcbr.Pairwise} {
		model := modelWith(t, heatSystem, dcbr.Options{Method: method}, nil)
		expectRefusal(t, errorOf(model.Predict(at)), dcbr.ErrEmpty, "no samples")

		model = modelWith(t, heatSystem, dcbr.Options{Method: method}, measure(lattice(6, 6), decay))
		p := answerAt(t, model, at...)
		stats := model.Stats()
		for mention, bad := range map[string]dcbr.Sample{
			"1 coordinates": {At: at[:1], Values: at[:1]}, "x is NaN": {At: []float64{nan, 0}, Values: at[:1]},
			"t is +Inf": {At: []float64{0, inf}, Values: at[:1]}, "Values has 2": {At: at, Values: at}, "Values has 0": {At: at},
			"u is -Inf": {At: at, Values: []float64{-inf}}, "Std has 2": {At: at, Values: at[:1], Std: at},
			"Std of u is -1": {At: at, Values: at[:1], Std: []float64{-1}},
		} {
			expectRefusal(t, model.Add(dcbr.Sample{At: at, Values: []float64{9}}, bad), dcbr.ErrInvalid, "sample 1", mention, "must")
		}
		for _, err := range []error{
			errorOf(model.Predict(nil)), errorOf(model.Predict([]float64{nan, 0})), errorOf(model.Predict([]float64{0, -inf})),
			model.PredictInto(nil, at), model.Fill(t.Context(), at[:1], nil, nil), model.Fill(t.Context(), at, at, nil),
			model.FillGrid(t.Context(), [][]float64{at}, at, nil), errorOf(model.Remove(nil)), errorOf(model.Forget(nan)), model.Invalidate(nan),
			errorOf(p.Derivative("v")), errorOf(p.Derivative("u", "z")), errorOf(p.Derivative("u", "x", "x", "x", "x", "x")),
		} {
			expectRefusal(t, err, dcbr.ErrInvalid)
		}
		expectRefusal(t, errorOf(model.Remove(func(dcbr.Sample) bool { panic("oops") })), dcbr.ErrPanic, "oops")
		expectRefusal(t, errorOf(dcbr.Prediction{}.Gradient("u")), dcbr.ErrOutOfReach)
		if after := model.Stats(); !reflect.DeepEqual(after, stats) || answerAt(t, model, at...).Values[0] != p.Values[0] {
			t.Errorf("%v: the model changed from %+v to %+v", method, stats, after)
		}
	}
}

func TestAModelThatNewDidNotMakeIsRefused(t *testing.T) {
	for _, model := range []*dcbr.Model{nil, new(dcbr.Model)} {
		at := []float64{0, 0}
		for _, err := range []error{
			model.Add(dcbr.Sample{}), errorOf(model.Predict(at)), errorOf(model.PredictContext(t.Context(), at)), errorOf(model.PredictAll(t.Context(), [][]float64{at})),
			model.Fill(t.Context(), at, at, nil), model.FillGrid(t.Context(), nil, nil, nil), errorOf(model.Forget(0)), model.Invalidate(0),
			errorOf(model.Audit(t.Context())), errorOf(model.Refine(t.Context())), errorOf(model.Remove(func(dcbr.Sample) bool { return true })),
		} {
			if err == nil {
				t.Error("a call succeeded")
			}
		}
	}
}

// faulty is the heat equation, until it is given a fault.
type faulty struct {
	fault atomic.Pointer[func() float64]
}

func (*faulty) Name() string      { return "my plug-in" }
func (*faulty) Terms() []pde.Term { return []pde.Term{pde.D("u", "t"), pde.D("u", "x", "x")} }

func (f *faulty) Residual(_, terms, grad []float64) float64 {
	if fault := f.fault.Load(); fault != nil {
		return (*fault)()
	}
	grad[0], grad[1] = 1, -0.1
	return terms[0] - 0.1*terms[1]
}

func TestAFaultyPlugInFailsOnlyThatCall(t *testing.T) {
	goroutines := runtime.NumGoroutine()
	for _, fault := range []func() float64{math.NaN, func() float64 { panic("oops") }} {
		for _, method := range []dcbr.Method{dcbr.Local, dcbr.Pairwise} {
			plugIn := new(faulty)
			model := modelWith(t, must(pde.NewSystem(rodVars, plugIn)), dcbr.Options{Method: method}, measure(lattice(8, 8), decay))
			plugIn.fault.Store(&fault)
			expectRefusal(t, errorOf(model.Predict([]float64{0.5, 0.5})), pde.ErrEvaluation, "my plug-in", " at [")
			expectRefusal(t, errorOf(model.PredictAll(t.Context(), lattice(4, 4))), pde.ErrEvaluation, "my plug-in")
			if method == dcbr.Local {
				expectRefusal(t, errorOf(model.Refine(t.Context())), pde.ErrEvaluation, "my plug-in")
			}
			plugIn.fault.Store(nil)
			expectNear(t, "u after the fault", answerAt(t, model, 0.5, 0.5).Values[0], 0.610498, 1e-2)
		}
	}
	for deadline := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > goroutines; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatal("goroutines were left behind")
		}
	}
}
