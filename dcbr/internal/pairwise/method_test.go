package pairwise

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/pde"
)

var plane = pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}}

const heat = "u_t = 0.1*(u_xx + u_yy)"

func warmth(x []float64) []float64 {
	return []float64{2 + math.Exp(-0.2*x[2])*math.Sin(x[0])*math.Cos(x[1])}
}

// scatter samples a function at random points of the unit cube.
func scatter(n, axes int, f func(x []float64) []float64) []sample.Reading {
	random := rand.New(rand.NewPCG(uint64(n), 7))
	readings := make([]sample.Reading, n)
	for i := range readings {
		at := make([]float64, axes)
		for a := range at {
			at[a] = random.Float64()
		}
		readings[i] = sample.Reading{At: at, Values: f(at)}
	}
	return readings
}

// history reads fixed sensors so many times, up to t = 1.
func history(sensors, times int) (readings []sample.Reading) {
	for _, site := range scatter(sensors, 3, warmth) {
		for k := range times {
			at := []float64{site.At[0], site.At[1], float64(k) / float64(times-1)}
			readings = append(readings, sample.Reading{At: at, Values: warmth(at)})
		}
	}
	return readings
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %g", what, got, want, tolerance)
	}
}

func TestRecoversClosedForms(t *testing.T) {
	for _, c := range []struct {
		vars      pde.Vars
		equations []string
		truth     func(x []float64) []float64
		samples   int
	}{
		{pde.Vars{Axes: []string{"x"}, Fields: []string{"u"}}, []string{"u_x = u*(1 - u)"},
			func(x []float64) []float64 { return []float64{1 / (1 + math.Exp(-x[0]))} }, 15},
		{pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}}, []string{"u_t + u*u_x = 0.1*u_xx"},
			func(x []float64) []float64 { return []float64{x[0] / (1 + x[1])} }, 150},
		{pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}, []string{"u_x^2 + u_y^2 = 1"},
			func(x []float64) []float64 { return []float64{math.Hypot(x[0]+1, x[1]+1)} }, 150},
		{pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u", "v"}}, []string{"u_x = v_y", "u_y = -v_x"},
			func(x []float64) []float64 {
				return []float64{math.Exp(x[0]) * math.Cos(x[1]), math.Exp(x[0]) * math.Sin(x[1])}
			}, 150},
		{plane, []string{heat}, warmth, 1000},
		{pde.Vars{Axes: []string{"x", "y", "z", "t"}, Time: "t", Fields: []string{"u"}}, []string{"u_t = 0.1*lap(u)"},
			func(x []float64) []float64 { return []float64{math.Exp(-0.1*x[3]) * math.Sin(0.6*x[0]+0.8*x[2])} }, 5000},
	} {
		axes := len(c.vars.Axes)
		m, set := newMethod(t, parse(t, c.vars, c.equations...), Options{}), setOf(scatter(c.samples, axes, c.truth))
		miss, nearest := 0.0, 0.0
		for _, q := range scatter(10, axes, c.truth) {
			r := predict(t, m, set, q.At...)
			for field, truth := range q.Values {
				miss = math.Hypot(miss, r.Query.Fields[field].Value-truth)
				nearest = math.Hypot(nearest, r.Neighbors[0].Fields[field].Value-truth)
			}
		}
		if !(miss < nearest/5) {
			t.Errorf("%s: the error is %.2g, and that of the nearest sample %.2g", c.equations[0], miss, nearest)
		}
	}
}

func TestStdCoversTheError(t *testing.T) {
	m, set := newMethod(t, parse(t, plane, heat), Options{}), setOf(scatter(300, 3, warmth))
	const queries = 200
	covered, errs, stds := 0, 0.0, 0.0
	for _, q := range scatter(queries, 3, warmth) {
		r := predict(t, m, set, q.At...)
		miss := math.Abs(r.Query.Fields[0].Value - q.Values[0])
		if miss <= 2*r.Std[0] {
			covered++
		}
		errs, stds = math.Hypot(errs, miss), math.Hypot(stds, r.Std[0])
	}
	if covered < 0.8*queries || stds > 3*errs {
		t.Errorf("two Std cover %d of %d errors, and Std is %.2g times the error", covered, queries, stds/errs)
	}
}

func TestNeighborsSpanEveryAxis(t *testing.T) {
	m := newMethod(t, parse(t, plane, heat), Options{})
	for name, c := range map[string]struct {
		readings []sample.Reading
		sites    int
	}{
		"fast sensors":   {history(30, 2000), 9},
		"few sensors":    {history(3, 200), 3},
		"rare snapshots": {history(2000, 2), 9},
	} {
		sites, times := map[[2]float64]bool{}, map[float64]bool{}
		neighbors := predict(t, m, setOf(c.readings), 0.5, 0.5, 0.1).Neighbors
		for _, n := range neighbors {
			sites[[2]float64(n.At)], times[n.At[2]] = true, true
		}
		if len(neighbors) != defaultNeighbors || len(sites) < c.sites || len(times) < 2 {
			t.Errorf("%s: %d neighbours from %d sites and %d times", name, len(neighbors), len(sites), len(times))
		}
	}
}

func TestForecasts(t *testing.T) {
	growth := func(x []float64) []float64 { return []float64{math.Exp(x[2]) * warmth(x)[0]} }
	readings := history(40, 11)
	for _, r := range readings {
		copy(r.Values, growth(r.At))
	}
	query := []float64{0.5, 0.5, 1.2}
	r := predict(t, newMethod(t, parse(t, plane, heat+" + u"), Options{}), setOf(readings), query...)
	change := growth(query)[0] - growth([]float64{0.5, 0.5, 1})[0]
	near(t, "the forecast", r.Query.Fields[0].Value, growth(query)[0], change/10)
}

func TestOrderOfSamplesAndQueriesIsIrrelevant(t *testing.T) {
	var readings []sample.Reading
	for i := range 500 {
		// A lattice, so that distances tie, with each point read four times.
		at := []float64{float64(i % 5), float64(i / 5 % 5), float64(i / 25 % 5)}
		readings = append(readings, sample.Reading{At: at, Values: []float64{warmth(at)[0] + 1e-3/float64(1+i)}})
	}
	m, whole := newMethod(t, parse(t, plane, heat), Options{}), setOf(readings)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(readings), reflect.Swapper(readings))
	streamed := sample.NewSet(3, 1, 1)
	for batch := range slices.Chunk(readings, 37) {
		streamed = streamed.With(slices.Values(batch))
	}
	var group sync.WaitGroup
	for _, query := range [][]float64{{1.5, 1.5, 1.5}, {2, 2, 2}, {0.5, 2, 3}, {4, 4, 5}} {
		want := predict(t, newMethod(t, parse(t, plane, heat), Options{}), whole, query...)
		for range 3 {
			group.Go(func() {
				if got, err := m.Predict(t.Context(), streamed, query); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("at %v: %v, %v, want %v", query, got, err, want)
				}
			})
		}
	}
	group.Wait()
}

func TestQueryAtRepeatedSamples(t *testing.T) {
	readings := scatter(300, 3, warmth)
	tenth, at := 0.1, []float64{0.3, 0.5, 0.5}
	truth := warmth(at)[0]
	readings = append(readings, sample.Reading{At: at, Values: []float64{truth + 1}},
		sample.Reading{At: []float64{3 * tenth, 0.5, 0.5}, Values: []float64{truth - 1}})
	m, set := newMethod(t, parse(t, plane, heat), Options{}), setOf(readings)
	r := predict(t, m, set, at...)
	near(t, "the mean", r.Query.Fields[0].Value, truth, 1e-15)
	near(t, "u_x", r.Query.Fields[0].Gradient[0], math.Exp(-0.1)*math.Cos(0.3)*math.Cos(0.5), 0.02)
	if !r.Query.Fields[0].Measured || r.Std[0] != 0 || len(r.Neighbors) != defaultNeighbors {
		t.Errorf("%+v", r)
	}
	near(t, "a value beside it", predict(t, m, set, 0.3+1e-12, 0.5, 0.5).Query.Fields[0].Value, truth, 1e-9)
}

// The relation with a sample this near is all but implied by the equation at
// its two ends, and its band is narrower than rounding.
func TestQueryBesideASampleOfALattice(t *testing.T) {
	logistic := func(x []float64) []float64 { return []float64{1 / (1 + math.Exp(1-x[0]-x[1]/2))} }
	var readings []sample.Reading
	for i := range 100 {
		at := []float64{float64(i%10) / 5, float64(i/10) / 5}
		readings = append(readings, sample.Reading{At: at, Values: logistic(at)})
	}
	m := newMethod(t, parse(t, pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}, "u_x = u*(1 - u)"), Options{})
	for _, offset := range []float64{1e-2, 1e-4, 1e-8, 1e-12} {
		query := []float64{1 + offset, 0.6}
		near(t, "the value", predict(t, m, setOf(readings), query...).Query.Fields[0].Value, logistic(query)[0], offset/100)
	}
}

// Random points on a line come far closer to each other than any do in a plane.
func TestRandomSamplesOnOneAxis(t *testing.T) {
	sys := parse(t, pde.Vars{Axes: []string{"x"}, Fields: []string{"u", "v"}}, "u_x = 3*v", "v_x = 12 - 3*u")
	truth := func(x float64) []float64 { return []float64{4 + math.Sin(3*x), math.Cos(3 * x)} }
	m, rng := newMethod(t, sys, Options{}), rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{100, 1000} {
		var readings []sample.Reading
		for range n {
			x := rng.Float64()
			readings = append(readings, sample.Reading{At: []float64{x}, Values: truth(x)})
		}
		samples := setOf(readings)
		for x := 0.01; x < 1; x += 0.02 {
			near(t, "u", predict(t, m, samples, x).Query.Fields[0].Value, truth(x)[0], 1e-6)
		}
	}
}

func TestFewSamples(t *testing.T) {
	m := newMethod(t, parse(t, plane, heat), Options{})
	for n := 1; n < defaultNeighbors; n++ {
		readings := scatter(n, 3, warmth)
		r := predict(t, m, setOf(readings), 0.5, 0.5, 0.5)
		if len(r.Neighbors) != n || !(r.Std[0] > 0) {
			t.Errorf("%d samples: %d neighbours, Std %v", n, len(r.Neighbors), r.Std)
		}
		near(t, "the value", r.Query.Fields[0].Value, warmth(r.Query.At)[0], 3*r.Std[0])
		near(t, "a sample", predict(t, m, setOf(readings), readings[0].At...).Query.Fields[0].Value, readings[0].Values[0], 0)
	}
}

func TestGaps(t *testing.T) {
	vars := pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u", "v"}}
	truth := func(x []float64) []float64 { return []float64{1 + x[0]*x[1], 2 + 2*x[0]*x[1]} }
	query := []float64{0.5, 0.6}
	readings := scatter(200, 2, truth)
	for i, r := range readings {
		if i%8 != 0 {
			r.Values[1] = math.NaN()
		}
	}
	r := predict(t, newMethod(t, parse(t, vars, "lap(u) = 0", "lap(v) = 0"), Options{}), setOf(readings), query...)
	near(t, "a rare field", r.Query.Fields[1].Value, truth(query)[1], 0.02)

	for _, r := range readings {
		r.Values[1] = math.NaN()
	}
	r = predict(t, newMethod(t, parse(t, vars, "lap(u) = 0", "v = 2*u"), Options{}), setOf(readings), query...)
	near(t, "a field that an equation gives", r.Query.Fields[1].Value, truth(query)[1], 1e-3)
	if !math.IsInf(r.Std[1], 1) || math.IsInf(r.Std[0], 1) {
		t.Errorf("Std is %v, want +Inf for the unmeasured field alone", r.Std)
	}
}

func TestWallsHideSamples(t *testing.T) {
	box := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, 1}}
	sys, err := parse(t, pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}}, "lap(u) = 0").
		Within(pde.Without(box, pde.Box{Lo: []float64{0.499, 0.1}, Hi: []float64{0.501, 0.9}}))
	if err != nil {
		t.Fatal(err)
	}
	set := setOf(scatter(300, 2, func(x []float64) []float64 { return []float64{math.Round(x[0])} }))
	near(t, "the value beside the wall", predict(t, newMethod(t, sys, Options{}), set, 0.51, 0.5).Query.Fields[0].Value, 1, 1e-3)
}

func TestRefusesWhatLocalIsFor(t *testing.T) {
	withUnknown := plane
	withUnknown.Unknown = map[string]float64{"k": 1}
	systems := []*pde.System{parse(t, plane, "u_t = u_xxy"), parse(t, withUnknown, "u_t = k*u_xx")}
	box := pde.Box{Lo: []float64{0, 0, 0}, Hi: []float64{1, 1, 1}}
	for _, condition := range []pde.Condition{pde.On(box.Lower(0), "u = 0"), pde.Periodic(0)} {
		sys, err := parse(t, plane, heat).Within(box, condition)
		if err != nil {
			t.Fatal(err)
		}
		systems = append(systems, sys)
	}
	for i, sys := range systems {
		if _, err := New(sys, Options{}); !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "Local") {
			t.Errorf("system %d: %v", i, err)
		}
	}
}

func TestErrors(t *testing.T) {
	sys, set := parse(t, plane, heat), setOf(scatter(20, 3, warmth))
	for _, o := range []Options{{Neighbors: -1}, {Neighbors: 1000}, {Rho: -1}, {Rho: math.NaN()}} {
		if _, err := New(sys, o); !errors.Is(err, ErrInvalid) {
			t.Errorf("%+v: %v", o, err)
		}
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	m, centre := newMethod(t, sys, Options{}), []float64{0.5, 0.5, 0.5}
	failure := func(_ *Result, err error) error { return err }
	for _, c := range []struct{ got, want error }{
		{failure(m.Predict(t.Context(), set, centre[:2])), ErrInvalid},
		{failure(m.Predict(t.Context(), set, []float64{0, math.NaN(), 0})), ErrInvalid},
		{failure(m.Predict(t.Context(), sample.NewSet(3, 1, 1), centre)), ErrNoSamples},
		{failure(m.Predict(canceled, set, centre)), context.Canceled},
		{failure(newMethod(t, parse(t, plane, "u_t = log(-u)"), Options{}).Predict(t.Context(), set, centre)), pde.ErrEvaluation},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}
