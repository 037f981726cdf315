package trial

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
	"github.com/dcbr-go/dcbr/taylor"
)

// miss bounds the error of the tiles of a fixture.
const miss = 1e-4

func truth(x []float64) float64 { return math.Exp(x[0]) * math.Cos(x[1]) }

var square = pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, 1}}

// A fixture is four tiles over the unit square, each off the truth in its own way.
type fixture struct {
	*Function
	t    *testing.T
	tree *tile.Tree
}

func newFixture(t *testing.T, domain pde.Domain, conditions ...pde.Condition) fixture {
	t.Helper()
	sys, err := pde.Poisson(0).System(pde.Vars{Axes: []string{"x", "y"}, Fields: []string{"u"}})
	if err == nil {
		sys, err = sys.Within(domain, conditions...)
	}
	if err != nil {
		t.Fatal(err)
	}
	tree := &tile.Tree{Root: &tile.Node{Box: tile.Box{Lo: tile.Point{-0.1, -0.1}, Hi: tile.Point{1.1, 1.1}}}, Axes: 2, Overlap: 0.03}
	tree.Root.Split(0, 0.45)
	for i, half := range []*tile.Node{tree.Root.Low, tree.Root.High} {
		half.Split(1, 0.55)
		for j, leaf := range []*tile.Node{half.Low, half.High} {
			box, basis := leaf.Box.Widen(tree.Overlap), taylor.NewBasis(2, 12)
			series := make([]float64, basis.Len())
			for k, m := range basis.Indices {
				var z tile.Point
				taylor.Node(m, z[:2])
				x := box.At(z)
				series[k] = truth(x[:]) + miss*math.Sin(5*x[0]+3*x[1]+0.1*float64(2*i+j))
			}
			basis.Interpolate(series)
			leaf.Tiles = []*tile.Tile{{Box: box, Polynomials: basis.Pack(series), Std: [][]float64{{miss, miss, miss, miss}}, StdNodes: 2}}
			leaf.Seal()
		}
	}
	return fixture{New(sys), t, tree}
}

func (f fixture) blend(x, y float64) *tile.Blend {
	b := new(tile.Blend)
	b.Reset([]float64{x, y})
	if err := f.tree.Gather(context.Background(), b); err != nil {
		f.t.Fatal(err)
	}
	return b
}

func (f fixture) at(x, y float64) (value, std float64) {
	b, values, stds := f.blend(x, y), []float64{0}, []float64{0}
	b.Evaluate(values, stds)
	if _, err := f.Apply(b, values, stds); err != nil {
		f.t.Fatal(err)
	}
	return values[0], stds[0]
}

func (f fixture) derivative(x, y float64, axes ...int) float64 {
	b := f.blend(x, y)
	d, err := f.Derivative(b, 0, taylor.Along(axes...))
	if err != nil {
		f.t.Fatal(err)
	}
	return d + b.Derivative(0, taylor.Along(axes...))
}

func shapes() map[string]pde.Domain {
	var gon pde.Polygon
	for i := range 40 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 40)
		gon.Vertices = append(gon.Vertices, []float64{0.5 + 0.45*cos, 0.5 + 0.4*sin})
	}
	return map[string]pde.Domain{
		"box":    square,
		"disc":   pde.Ball{Center: []float64{0.5, 0.5}, Radius: 0.5},
		"arrow":  pde.Polygon{Vertices: [][]float64{{0, 0}, {1, 0.5}, {0, 1}, {0.4, 0.5}}},
		"40-gon": gon,
		"holes": pde.Without(square, pde.Ball{Center: []float64{0.3, 0.12}, Radius: 0.1}, pde.Ball{Center: []float64{0.4, 0.2}, Radius: 0.1},
			pde.Ball{Center: []float64{1, 0.5}, Radius: 0.2}, pde.Box{Lo: []float64{0.2, 0.7}, Hi: []float64{0.21, 1}}),
		"ellipse": pde.NewShape(square, func(x []float64) float64 { return math.Hypot((x[0]-0.5)/0.6, (x[1]-0.5)/0.3) - 1 }),
	}
}

func TestExactOnTheBoundaryAndNoWorseInside(t *testing.T) {
	for name, domain := range shapes() {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, domain, pde.Dirichlet(pde.Walls(), "u", truth))
			for _, b := range f.region.Conditions() {
				for _, node := range b.Nodes(square.Lo, square.Hi, 23) {
					// The value is reached continuously, not only set on the piece itself.
					for _, depth := range []float64{0, 1e-13, 1e-10} {
						x := []float64{node.At[0] - depth*node.Normal[0], node.At[1] - depth*node.Normal[1]}
						if value, std := f.at(x[0], x[1]); !(math.Abs(value-truth(x)) < 1e-12 && std < 1e-11) {
							t.Fatalf("at %v the error is %g and Std %g", x, value-truth(x), std)
						}
					}
				}
			}
			random := rand.New(rand.NewPCG(1, 2))
			for range 5000 {
				if x := []float64{random.Float64(), random.Float64()}; f.region.Contains(x) {
					if value, std := f.at(x[0], x[1]); !(math.Abs(value-truth(x)) < min(1.1*miss, 2*std)) {
						t.Fatalf("at %v the error is %g and Std %g", x, value-truth(x), std)
					}
				}
			}
		})
	}
}

func TestDerivativesAreThoseOfTheValue(t *testing.T) {
	const h = 1e-5
	for _, name := range []string{"box", "disc", "ellipse"} {
		f := newFixture(t, shapes()[name], pde.Dirichlet(pde.Walls(), "u", truth))
		// The line crosses the layer inside one tile. There the correction's slope is
		// about 15 misses, and its curvature 800.
		for x, y := 0.3, 0.001; y < 0.4; y += 0.0007 {
			if !f.region.Contains([]float64{x, y}) {
				continue
			}
			above, _ := f.at(x, y+h)
			below, _ := f.at(x, y-h)
			if got, want := f.derivative(x, y, 1), (above-below)/(2*h); math.Abs(got-want) > miss/10 {
				t.Errorf("%s: u_y at y = %g is %g, but the values give %g", name, y, got, want)
			}
			if got, want := f.derivative(x, y, 0, 1), (f.derivative(x, y+h, 0)-f.derivative(x, y-h, 0))/(2*h); math.Abs(got-want) > 50*miss {
				t.Errorf("%s: u_xy at y = %g is %g, but u_x gives %g", name, y, got, want)
			}
		}
	}
}

func TestOnAFaceTheSlopeAlongIsPrescribedAndThatAcrossIsKept(t *testing.T) {
	f := newFixture(t, square, pde.Dirichlet(square.Lower(1), "u", truth))
	for _, x := range []float64{0, 1e-4, 0.3, 0.45, 1} {
		if got := f.derivative(x, 0, 0); math.Abs(got-math.Exp(x)) > 1e-9 {
			t.Errorf("u_x at x = %g is off by %g", x, got-math.Exp(x))
		}
		if change := f.derivative(x, 0, 1) - f.blend(x, 0).Derivative(0, taylor.Along(1)); math.Abs(change) > miss/1000 {
			t.Errorf("u_y at x = %g changed by %g", x, change)
		}
	}
}

func TestValueAndGradientAreContinuous(t *testing.T) {
	const h = 2e-5
	plate := pde.Without(square, pde.Ball{Center: []float64{0.45, 0.14}, Radius: 0.1})
	f := newFixture(t, plate, pde.Dirichlet(pde.Walls(), "u", truth))
	// The line passes two corners, the edges of layers, a seam of tiles, and between two pieces.
	var before [3]float64
	for x := 0.0; x <= 1; x += h {
		const y = 0.02
		value, _ := f.at(x, y)
		u := truth([]float64{x, y})
		now := [3]float64{value - u, f.derivative(x, y, 0) - u, f.derivative(x, y, 1) + math.Exp(x)*math.Sin(y)}
		for k, bound := range []float64{100 * miss * h, 1e4 * miss * h, 1e4 * miss * h} {
			if x > 0 && math.Abs(now[k]-before[k]) > bound {
				t.Fatalf("at x = %g error %d jumps from %g to %g", x, k, before[k], now[k])
			}
		}
		before = now
	}
}

func TestNothingCrossesAWallOrComesFromACutAwayPart(t *testing.T) {
	wall := pde.Box{Lo: []float64{0.3, 0}, Hi: []float64{0.301, 0.9}}
	notch := pde.Box{Lo: []float64{0.6, 0}, Hi: []float64{0.9, 0.01}}
	f := newFixture(t, pde.Without(square, wall, notch), pde.On(wall.Lower(0), "u = 50"), pde.On(square.Lower(1), "u = 70"))
	for _, x := range [][]float64{{0.301, 0.4}, {0.305, 0.4}, {0.75, 0.01}, {0.75, 0.02}} {
		if value, _ := f.at(x[0], x[1]); math.Abs(value-truth(x)) > 1.1*miss {
			t.Errorf("at %v the value is %g, not %g", x, value, truth(x))
		}
	}
}

func TestPiecesThatDisagreeHoldUpToTheirCorner(t *testing.T) {
	f := newFixture(t, square, pde.On(square.Lower(0), "u = 100"), pde.On(square.Lower(1), "u = 0"))
	for _, c := range [][4]float64{{0, 1e-9, 100, 0}, {1e-9, 0, 0, 0}, {0, 0, 50, 50}} {
		if value, std := f.at(c[0], c[1]); value != c[2] || math.Abs(std-c[3]) > 1e-12 {
			t.Errorf("at %v: %g ± %g, want %g ± %g", c[:2], value, std, c[2], c[3])
		}
	}
}

func TestAConditionAloneGivesItsValue(t *testing.T) {
	f := newFixture(t, square, pde.On(square.Lower(0), "u = 3"))
	for x, want := range map[float64]bool{0: true, 1e-6: false} {
		var b tile.Blend
		b.Reset([]float64{x, 0.5})
		values, std := []float64{0}, []float64{math.Inf(1)}
		if bare, err := f.Apply(&b, values, std); err != nil || bare.Has(0) != want || (values[0] == 3) != want || math.IsInf(std[0], 1) == want {
			t.Errorf("at x = %g: %g ± %g, bare %v, error %v", x, values[0], std[0], bare, err)
		}
	}
}

func TestAFailingConditionIsReported(t *testing.T) {
	f := newFixture(t, square, pde.Dirichlet(square.Lower(0), "u", pde.Constant(math.NaN())))
	for _, x := range []float64{0, 0.01} {
		_, err := f.Apply(f.blend(x, 0.3), []float64{0}, []float64{0})
		_, errDerivative := f.Derivative(f.blend(x, 0.3), 0, taylor.Along(1))
		if !errors.Is(err, pde.ErrEvaluation) || !errors.Is(errDerivative, pde.ErrEvaluation) {
			t.Errorf("at x = %g the errors are %v and %v", x, err, errDerivative)
		}
	}
}

func TestOnlyPrescribedValuesNeedATrialFunction(t *testing.T) {
	if f := newFixture(t, square, pde.On(pde.Walls(), "u_n + u = 1")); f.Function != nil {
		t.Error("a Robin condition has a trial function")
	}
}

func TestDoesNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector empties pools")
	}
	for name, domain := range shapes() {
		f := newFixture(t, domain, pde.Dirichlet(pde.Walls(), "u", truth))
		var node pde.Node
		for _, b := range f.region.Conditions() {
			if nodes := b.Nodes(square.Lo, square.Hi, 5); len(nodes) > 0 {
				node = nodes[0]
			}
		}
		b, values, std := f.blend(node.At[0]-1e-3*node.Normal[0], node.At[1]-1e-3*node.Normal[1]), []float64{0}, []float64{0}
		if n := testing.AllocsPerRun(100, func() {
			_, _ = f.Apply(b, values, std)
			_, _ = f.Derivative(b, 0, taylor.Along(0))
		}); n != 0 || values[0] == 0 {
			t.Errorf("%s: %v allocations, and a correction of %g", name, n, values[0])
		}
	}
}
