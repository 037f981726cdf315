package dcbr_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func ticks(n int, from, to float64) []float64 { return floats.Span(make([]float64, n), from, to) }

// A filled is what Fill or FillGrid gave.
type filled struct {
	values, std []float64
	failures    map[int]error
}

func fill(t *testing.T, entries int, call func(values, std []float64) error) filled {
	t.Helper()
	f := filled{values: make([]float64, entries), std: make([]float64, entries)}
	err := call(f.values, f.std)
	if batch, ok := errors.AsType[*dcbr.BatchError](err); ok {
		f.failures = batch.Errors
	} else if err != nil {
		t.Fatal(err)
	}
	return f
}

// expectGridLikePoints compares FillGrid with Fill on a model with so many columns. It
// returns how many points failed.
func expectGridLikePoints(t *testing.T, m *dcbr.Model, columns int, grid ...[]float64) (failures int) {
	t.Helper()
	points := [][]float64{nil}
	for _, axis := range slices.Backward(grid) {
		var longer [][]float64
		for _, rest := range points {
			for _, x := range axis {
				longer = append(longer, append([]float64{x}, rest...))
			}
		}
		points = longer
	}
	got := fill(t, columns*len(points), func(values, std []float64) error { return m.FillGrid(t.Context(), grid, values, std) })
	want := fill(t, len(got.values), func(values, std []float64) error { return m.Fill(t.Context(), slices.Concat(points...), values, std) })
	bare := fill(t, len(got.values), func(values, _ []float64) error { return m.FillGrid(t.Context(), grid, values, nil) })
	if !floats.Same(bare.values, got.values) {
		t.Error("the values depend on whether std is wanted")
	}
	agree := func(a, b, scale float64) bool { return math.Abs(a-b) <= 1e-12*scale || math.IsNaN(a) && math.IsNaN(b) }
	for k, value := range want.values {
		i := k / columns
		if !agree(got.values[k], value, 1+math.Abs(value)) || !agree(got.std[k], want.std[k], want.std[k]) || fmt.Sprint(got.failures[i]) != fmt.Sprint(want.failures[i]) {
			t.Fatalf("at %v the grid has %v ± %v (%v), and the point %v ± %v (%v)", points[i], got.values[k], got.std[k], got.failures[i], value, want.std[k], want.failures[i])
		}
	}
	if len(want.failures) == len(points) {
		t.Error("every point failed")
	}
	return len(want.failures)
}

func TestAGridAgreesWithItsPointsAlongEveryAxis(t *testing.T) {
	for space, samples := range []int{40, 200, 200, 60} {
		vars := pde.Vars{Axes: append([]string{"t"}, []string{"x", "y", "z"}[:space]...), Time: "t", Fields: []string{"u", "v"}}
		wave := func(phase float64) field {
			return func(x []float64) float64 { return math.Sin(x[0] + phase + 0.5*floats.Sum(x[1:])) }
		}
		model := modelOf(t, must(pde.Parse(vars, "u_t = v")), measure(scattered(samples, space+1, 1), wave(0), wave(math.Pi/2)))
		for along := range space + 1 {
			grid := slices.Repeat([][]float64{{0.3}}, space+1)
			grid[along] = ticks(150, 0.05, 0.95)
			for a := along + 1; a < len(grid); a++ {
				grid[a] = []float64{0.7, 0.52, 0.2}
			}
			expectGridLikePoints(t, model, 2, grid...)
		}
	}
}

func TestAGridAgreesWithItsPointsBeyondTheSamples(t *testing.T) {
	eachMethod(t, func(t *testing.T, build builder) {
		model := build(heatSystem, measure(scattered(100, 2, 3), decay))
		must(model.Forget(0.1))
		row := slices.Concat([]float64{math.NaN(), -1e300}, ticks(200, -4, 5), []float64{5, math.Inf(1)})
		if expectGridLikePoints(t, model, 1, row, ticks(8, 0, 1.4)) == 0 {
			t.Error("no point was out of reach")
		}
		expectGridLikePoints(t, model, 1, []float64{0.4}, ticks(600, -0.1, 2))
		expectGridLikePoints(t, model, 1, ticks(2000, 0.5, 1.2), []float64{0.3, 0.8})
		expectGridLikePoints(t, model, 1, ticks(60, 1, 0), []float64{0.5})
	})
}

func TestAGridAgreesWithItsPointsInADomain(t *testing.T) {
	wall, hole := pde.Box{Lo: []float64{0.47, -1}, Hi: []float64{0.4701, 2}}, pde.Ball{Center: []float64{0.5, 0.5}, Radius: 0.2}
	split := laplaceWithin(pde.Without(unitSquare, wall))
	split.pieces = nil
	for _, c := range []boundaryCase{heatedRod(), split, laplaceWithin(pde.Without(unitSquare, hole))} {
		c.vars.Outputs, c.vars.Bounds = []pde.Output{{Name: "flux", Expr: "u*u_x"}}, map[string]pde.Interval{"u": pde.AtLeast(-4)}
		model, _ := c.model(t, dcbr.Options{})
		if expectGridLikePoints(t, model, 2, ticks(241, -0.1, 1.1), ticks(11, 0, 1)) == 0 {
			t.Error("no point was outside")
		}
	}
}

func TestAGridAgreesWithItsPointsWhereOneMethodHandsOver(t *testing.T) {
	s := coolingScene("0.1")
	m, corner := s.model(t, dcbr.Options{}, s.scatter(150, 0, 1)...), s
	refined(t, m)
	corner.box = spanning(0.4, 0.5, 0.1, 0.2)
	if err := m.Add(offsetSamples(corner, 10, 0.05)...); err != nil {
		t.Fatal(err)
	}
	expectGridLikePoints(t, m, 1, ticks(300, 0, 1), ticks(21, 0, 1))

	marching := posed("t", "u_tt = -u", spanning(0, 1), nil, atStart("u = 1"), atStart("u_t = 0")).endless().model(t, dcbr.Options{})
	expectGridLikePoints(t, marching, 1, ticks(2000, 0, 100))
}

func TestAGridAgreesWithItsPointsWhereAnEquationFails(t *testing.T) {
	vars := rodVars
	vars.Funcs = map[string]func([]float64) float64{"k": func(x []float64) float64 { return 0.1 + 0*math.Sqrt(math.Abs(x[0]-0.35)-0.015) }}
	model := modelOf(t, must(pde.Parse(vars, "u_t = k*u_xx")), measure(lattice(8, 8), decay))
	if expectGridLikePoints(t, model, 1, ticks(100, 0, 1), ticks(3, 0, 1)) == 0 {
		t.Error("no point failed")
	}
}

func TestAGridThroughALoneSampleHasOneAnswer(t *testing.T) {
	model := modelOf(t, laplaceSystem, measure([][]float64{{0.5, 0.25}}, saddle))
	if failures := expectGridLikePoints(t, model, 1, ticks(65, 0, 1), []float64{0.25}); failures != 64 {
		t.Errorf("%d of 65 points failed", failures)
	}
}

func TestAGridDoesNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	answers := func(workers int) []float64 {
		model := modelWith(t, laplaceSystem, dcbr.Options{Workers: workers}, measure(scattered(200, 2, 4), ripples))
		f := fill(t, 101*50, func(values, std []float64) error {
			return model.FillGrid(t.Context(), [][]float64{ticks(101, 0, 1), ticks(50, 0, 1)}, values, std)
		})
		return append(f.values, f.std...)
	}
	if !slices.Equal(answers(1), answers(0)) {
		t.Error("one core and four give different answers")
	}
}
