package dcbr_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// A boundaryCase is an equation whose exact solution gives its samples and its prescribed values.
type boundaryCase struct {
	vars     pde.Vars
	equation string
	exact    func(x []float64) float64
	domain   pde.Domain
	pieces   []pde.Piece
	samples  int
}

var (
	unitSquare = pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, 1}}
)

func laplaceWithin(domain pde.Domain) boundaryCase {
	exact := func(x []float64) float64 { return math.Exp(2*x[0]) * math.Cos(2*x[1]) }
	return boundaryCase{planeVars, "lap(u) = 0", exact, domain, []pde.Piece{pde.Walls()}, 60}
}

func heatedRod() boundaryCase {
	exact := func(x []float64) float64 { return math.Exp(-2.5*x[1]) * math.Sin(5*x[0]+1) }
	vars := pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}}
	return boundaryCase{vars, "u_t = 0.1*u_xx", exact, unitSquare, []pde.Piece{pde.Walls(), pde.Initial()}, 60}
}

func (c boundaryCase) system(t *testing.T) *pde.System {
	t.Helper()
	var conditions []pde.Condition
	for _, piece := range c.pieces {
		conditions = append(conditions, pde.Dirichlet(piece, "u", c.exact))
	}
	sys, err := pde.Parse(c.vars, c.equation)
	if err == nil {
		sys, err = sys.Within(c.domain, conditions...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return sys
}

// pointsWithin returns uniform points of the part of a region that is in the unit cube.
func pointsWithin(region *pde.Region, n int, seed uint64) (points [][]float64) {
	for random := rand.New(rand.NewPCG(seed, 0)); len(points) < n; {
		x := make([]float64, len(region.Bounds().Lo))
		for a := range x {
			x[a] = random.Float64()
		}
		if region.Contains(x) {
			points = append(points, x)
		}
	}
	return points
}

func (c boundaryCase) model(t *testing.T, options dcbr.Options) (*dcbr.Model, *pde.Region) {
	t.Helper()
	sys := c.system(t)
	model, err := dcbr.New(sys, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range pointsWithin(sys.Region(), c.samples, 1) {
		if err := model.Add(dcbr.Sample{At: x, Values: []float64{c.exact(x)}}); err != nil {
			t.Fatal(err)
		}
	}
	return model, sys.Region()
}

func TestPrescribedValuesHoldBetweenNodes(t *testing.T) {
	unsampled := heatedRod()
	unsampled.samples = 0
	for name, c := range map[string]boundaryCase{
		"rod": heatedRod(), "rod with no samples": unsampled,
		"disc":    laplaceWithin(pde.Ball{Center: []float64{0.5, 0.5}, Radius: 0.5}),
		"polygon": laplaceWithin(pde.Polygon{Vertices: [][]float64{{0, 0}, {1, 0.5}, {0, 1}, {0.3, 0.5}}}),
		"holes":   laplaceWithin(pde.Without(unitSquare, pde.Ball{Center: []float64{0.3, 0.3}, Radius: 0.15}, pde.Ball{Center: []float64{1, 0.6}, Radius: 0.2})),
		"ellipse": laplaceWithin(pde.NewShape(unitSquare, func(x []float64) float64 { return math.Hypot((x[0]-0.5)/0.48, (x[1]-0.5)/0.3) - 1 })),
	} {
		t.Run(name, func(t *testing.T) {
			// A loose tolerance leaves a miss for the trial function to remove.
			model, region := c.model(t, dcbr.Options{Tolerance: 1e-4})
			check := func(method string) {
				for _, b := range region.Conditions() {
					for _, node := range b.Nodes(unitSquare.Lo, unitSquare.Hi, 17) {
						for _, depth := range []float64{0, 1e-11} {
							x := []float64{node.At[0] - depth*node.Normal[0], node.At[1] - depth*node.Normal[1]}
							if p := answerAt(t, model, x...); !(math.Abs(p.Values[0]-c.exact(x)) < 1e-12 && p.Std[0] < 1e-10) {
								t.Fatalf("%s at %v: error %g, Std %g", method, x, p.Values[0]-c.exact(x), p.Std[0])
							}
						}
					}
				}
				for _, x := range pointsWithin(region, 200, 2) {
					if miss := answerAt(t, model, x...).Values[0] - c.exact(x); !(math.Abs(miss) < 1e-3) {
						t.Fatalf("%s at %v: error %g", method, x, miss)
					}
				}
			}
			check("Predict")
			if _, err := model.Refine(t.Context()); err != nil {
				t.Fatal(err)
			}
			check("Refine")
		})
	}
}

func TestDerivativesAndOutputsFollowThePrescribedValue(t *testing.T) {
	c := heatedRod()
	c.vars.Outputs = []pde.Output{{Name: "rate", Expr: "u_t"}}
	model, _ := c.model(t, dcbr.Options{})
	for _, time := range []float64{0, 0.01, 0.37, 1} {
		p, want := answerAt(t, model, 1, time), -2.5*c.exact([]float64{1, time})
		gradient, err := p.Gradient("u")
		if err != nil || math.Abs(gradient[1]-want) > 1e-7 || math.Abs(p.Values[1]-want) > 1e-7 {
			t.Errorf("at t = %g the gradient is %v and the rate %v, want %v; error %v", time, gradient, p.Values[1], want, err)
		}
	}
}

func TestAPrescribedValueNeedsNoSampleNearby(t *testing.T) {
	long := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, 1e4}}
	c := laplaceWithin(long)
	c.pieces = []pde.Piece{long.Upper(1)}
	model, _ := c.model(t, dcbr.Options{})
	p := answerAt(t, model, 0.5, 1e4)
	if want := c.exact([]float64{0.5, 1e4}); p.Values[0] != want {
		t.Errorf("the value is %v, want %v", p.Values[0], want)
	}
	if gradient, err := p.Gradient("u"); !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("the gradient is %v, with the error %v", gradient, err)
	}
	if err := model.PredictInto(&p, []float64{0.5, 5e3}); !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("far from everything, the value is %v, with the error %v", p.Values, err)
	}
}

func TestPrescribedValuesCostNoAllocation(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector empties pools")
	}
	model, _ := heatedRod().model(t, dcbr.Options{})
	for _, x := range [][]float64{{0.5, 0.5}, {0.001, 0.001}, {0.5, 0}} {
		p := answerAt(t, model, x...)
		if n := testing.AllocsPerRun(100, func() { _ = model.PredictInto(&p, x) }); n != 0 {
			t.Errorf("%v allocations at %v", n, x)
		}
	}
}

func TestAQueryOrSampleOutsideTheDomainIsRefused(t *testing.T) {
	model, _ := laplaceWithin(pde.Without(unitSquare, pde.Ball{Center: []float64{0.5, 0.5}, Radius: 0.2})).model(t, dcbr.Options{})
	for _, x := range [][]float64{{0.5, 0.5}, {0.5, 0.69999}, {1.00001, 0.5}, {-1e50, 0}} {
		p, err := model.Predict(x)
		if !errors.Is(err, dcbr.ErrOutsideDomain) || errors.Is(err, dcbr.ErrOutOfReach) || !math.IsNaN(p.Values[0]) {
			t.Errorf("at %v the value is %v, with the error %v", x, p.Values, err)
		}
		if err := model.Add(dcbr.Sample{At: x, Values: []float64{1}}); !errors.Is(err, dcbr.ErrOutsideDomain) {
			t.Errorf("a sample at %v gives the error %v", x, err)
		}
	}
	// A mesh node that misses the boundary by rounding is on it.
	if got, want := answerAt(t, model, 1+1e-12, 0).Values[0], math.Exp(2); math.Abs(got-want) > 1e-10 {
		t.Errorf("just outside a corner the value is %v, want %v", got, want)
	}
}

func TestNoSampleIsBorrowedAcrossAWall(t *testing.T) {
	for _, thickness := range []float64{0.02, 1e-5} {
		const left = 0.47
		c := laplaceWithin(pde.Without(unitSquare, pde.Box{Lo: []float64{left, -1}, Hi: []float64{left + thickness, 2}}))
		c.pieces, c.samples = nil, 150
		c.exact = func(x []float64) float64 {
			if x[0] > left+thickness/2 {
				return 10 + x[0]*x[1]
			}
			return x[0]*x[0] - x[1]*x[1]
		}
		model, _ := c.model(t, dcbr.Options{Tolerance: 1e-6})
		check := func(method string) {
			for _, x := range []float64{left - 0.01, left, left + thickness, left + thickness + 0.01} {
				for _, y := range []float64{0.2, 0.5, 0.8} {
					if miss := answerAt(t, model, x, y).Values[0] - c.exact([]float64{x, y}); !(math.Abs(miss) < 1e-2) {
						t.Errorf("%s, a wall %g thick: error %g at (%g, %g)", method, thickness, miss, x, y)
					}
				}
			}
		}
		check("Predict")
		if _, err := model.Refine(t.Context()); err != nil {
			t.Fatal(err)
		}
		check("Refine")
	}
}

func TestPairwiseRefusesConditions(t *testing.T) {
	pairwise := dcbr.Options{Method: dcbr.Pairwise}
	sys := laplaceWithin(unitSquare).system(t)
	periodic, err := sys.Within(unitSquare, pde.Periodic(0))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*pde.System{sys, periodic} {
		if _, err := dcbr.New(s, pairwise); !errors.Is(err, dcbr.ErrUnsupported) || !strings.Contains(err.Error(), "Local") {
			t.Errorf("the error is %v, and should name the Local method", err)
		}
	}
}

func TestAWallOfManySmallPieces(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	var cog pde.Polygon
	for i := range 300 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 300)
		radius := 0.45 + 0.005*float64(i%2)
		cog.Vertices = append(cog.Vertices, []float64{0.5 + radius*cos, 0.5 + radius*sin})
	}
	sys := must(laplaceSystem.Within(cog, pde.Dirichlet(pde.Walls(), "u", ripples)))
	model := modelOf(t, sys, measure(pointsWithin(sys.Region(), 100, 1), ripples))
	expectBelow(t, "the error", gradeOf(t, model, 0, ripples, pointsWithin(sys.Region(), 50, 2)).rms, 1e-5)
	expectBelow(t, "the error on the wall", gradeOf(t, model, 0, ripples, cog.Vertices[:20]).rms, 1e-14)
}

func TestEveryNookOfADomainIsInReach(t *testing.T) {
	arrow := must(laplaceSystem.Within(pde.Polygon{Vertices: [][]float64{{0, 0}, {1, 0.5}, {0, 1}, {0.3, 0.5}}}))
	model := modelOf(t, arrow, measure(pointsWithin(arrow.Region(), 600, 1), ripples))
	var p dcbr.Prediction
	for i := 1; i < 200; i++ {
		s := float64(i) / 200
		for _, x := range [][]float64{{0.3*s + 1e-6, 0.5 * s}, {0.3*s + 1e-6, 1 - 0.5*s}, {s, 0.5*s + 1e-6}} {
			expectNear(t, "u by the wall", answerAt(t, model, x...).Values[0], ripples(x), 1e-3)
			if !testing.Short() { // the race detector empties pools
				expectBelow(t, "the allocations", testing.AllocsPerRun(1, func() { _ = model.PredictInto(&p, x) }), 0)
			}
		}
	}
}
