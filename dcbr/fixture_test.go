package dcbr_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// A field is a closed form.
type field func(x []float64) float64

// saddle solves Laplace's equation, and decay solves u_t = 0.1 u_xx.
func saddle(x []float64) float64 { return x[0]*x[0] - x[1]*x[1] }
func decay(x []float64) float64 {
	return math.Exp(-0.1*math.Pi*math.Pi*x[1]) * math.Sin(math.Pi*x[0])
}

// ripples solves Laplace's equation too, but is no polynomial.
func ripples(x []float64) float64 { return math.Sin(3*x[0]) * math.Cosh(3*x[1]) / 10 }

var (
	lineVars  = pde.Vars{Axes: []string{"x"}, Fields: []string{"u"}}
	planeVars = pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}
	rodVars   = pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}}

	laplaceSystem = must(pde.Parse(planeVars, "lap(u) = 0"))
	heatSystem    = must(pde.Parse(rodVars, "u_t = 0.1*u_xx"))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// lattice returns a regular grid on the unit square.
func lattice(across, up int) (points [][]float64) {
	for j := range up {
		for i := range across {
			points = append(points, []float64{float64(i) / float64(across-1), float64(j) / float64(up-1)})
		}
	}
	return points
}

// scattered returns random points of the unit cube.
func scattered(n, axes int, seed uint64) [][]float64 {
	rng, points := rand.New(rand.NewPCG(seed, 0)), make([][]float64, n)
	for i := range points {
		for range axes {
			points[i] = append(points[i], rng.Float64())
		}
	}
	return points
}

func measure(points [][]float64, fields ...field) []dcbr.Sample {
	samples := make([]dcbr.Sample, len(points))
	for i, x := range points {
		samples[i].At = x
		for _, f := range fields {
			samples[i].Values = append(samples[i].Values, f(x))
		}
	}
	return samples
}

// noisy returns f with a fresh normal error at every call.
func noisy(f field, std float64, seed uint64) field {
	rng := rand.New(rand.NewPCG(seed, 1))
	return func(x []float64) float64 { return f(x) + std*rng.NormFloat64() }
}

func gap([]float64) float64 { return math.NaN() }

// A reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func modelWith(t reporter, sys *pde.System, options dcbr.Options, samples []dcbr.Sample) *dcbr.Model {
	t.Helper()
	model, err := dcbr.New(sys, options)
	if err == nil {
		err = model.Add(samples...)
	}
	if err != nil {
		t.Fatalf("making a model: %v", err)
	}
	return model
}

func modelOf(t reporter, sys *pde.System, samples []dcbr.Sample) *dcbr.Model {
	t.Helper()
	return modelWith(t, sys, dcbr.Options{}, samples)
}

func answerAt(t reporter, model *dcbr.Model, x ...float64) dcbr.Prediction {
	t.Helper()
	p, err := model.Predict(x)
	if err != nil {
		t.Fatalf("at %v: %v", x, err)
	}
	return p
}

func expectNear(t reporter, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.10g, want %.10g to within %.2g (off by %.2g)", what, got, want, tolerance, got-want)
	}
}

func expectBelow(t reporter, what string, got, limit float64) {
	t.Helper()
	if !(got <= limit) {
		t.Errorf("%s is %.3g, want at most %.3g", what, got, limit)
	}
}

// A grade is how well a model predicts one column.
type grade struct {
	rms     float64
	covered float64 // the share of the errors that are within 2 Std
}

func gradeOf(t reporter, model *dcbr.Model, column int, truth field, queries [][]float64) (g grade) {
	t.Helper()
	for _, x := range queries {
		p := answerAt(t, model, x...)
		miss := p.Values[column] - truth(x)
		if g.rms += miss * miss; math.Abs(miss) <= 2*p.Std[column] {
			g.covered++
		}
	}
	return grade{math.Sqrt(g.rms / float64(len(queries))), g.covered / float64(len(queries))}
}

// rmsError grades the first field at points spread over the unit square.
func rmsError(t reporter, model *dcbr.Model, truth field) float64 {
	t.Helper()
	return gradeOf(t, model, 0, truth, scattered(200, 2, 99)).rms
}

// eachMethod runs a test on Local, and on Local followed by Refine.
func eachMethod(t *testing.T, test func(t *testing.T, build func(*pde.System, []dcbr.Sample) *dcbr.Model)) {
	t.Run("Local", func(t *testing.T) {
		t.Parallel()
		test(t, func(sys *pde.System, samples []dcbr.Sample) *dcbr.Model { return modelOf(t, sys, samples) })
	})
	t.Run("Refine", func(t *testing.T) {
		skipIfShort(t)
		t.Parallel()
		test(t, func(sys *pde.System, samples []dcbr.Sample) *dcbr.Model {
			model := modelOf(t, sys, samples)
			if _, err := model.Refine(t.Context()); err != nil {
				t.Fatal(err)
			}
			return model
		})
	})
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("takes too long for -short")
	}
}

var slow = flag.Bool("slow", false, "also run the tests whose names start with TestSlow")

// skipUnlessSlow keeps the dearest tests out of a plain run.
func skipUnlessSlow(t *testing.T) {
	t.Helper()
	if !*slow {
		t.Skip("needs -slow")
	}
}
