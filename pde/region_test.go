package pde_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

func at(x ...float64) []float64 { return x }

var (
	square = pde.Box{Lo: at(0, 0), Hi: at(1, 1)}
	notch  = pde.Box{Lo: at(0.5, 0.5), Hi: at(1, 1)}
	disc   = pde.Ball{Center: at(0.5, 0.5), Radius: 0.25}
	ell    = pde.Polygon{Vertices: [][]float64{{0, 0}, {0, 1}, {0.5, 1}, {0.5, 0.5}, {1, 0.5}, {1, 0}, {0, 0}}}
	// ellipse has a function that is no true distance.
	ellipse = pde.NewShape(square, func(x []float64) float64 {
		a, b := (x[0]-0.5)/0.4, (x[1]-0.5)/0.2
		return a*a + b*b - 1
	})
)

func within(v pde.Vars, domain pde.Domain, conditions ...pde.Condition) (*pde.System, error) {
	return must(pde.Parse(v, "u = 0")).Within(domain, conditions...)
}

func plane(domain pde.Domain, conditions ...pde.Condition) *pde.Region {
	return must(within(over("x", "y"), domain, conditions...)).Region()
}

func regularPolygon(sides int) (p pde.Polygon) {
	for i := range sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		p.Vertices = append(p.Vertices, at(0.5+0.4*cos, 0.5+0.4*sin))
	}
	return p
}

func TestContains(t *testing.T) {
	far := pde.Ball{Center: at(5e5, 7.5e6), Radius: 0.01}
	for i, c := range []struct {
		domain  pde.Domain
		in, out [][]float64
	}{
		{square, [][]float64{{0, 0}, {1 + 1e-10, 0.5}}, [][]float64{{1 + 1e-8, 0.5}, {math.NaN(), 0}, {0}}},
		{pde.Box{Lo: at(0, 0), Hi: at(1e-9, 1e9)}, [][]float64{{1e-9, 1e9 + 0.1}}, [][]float64{{2e-9, 1}}},
		{far, [][]float64{{5e5 + 0.006, 7.5e6 + 0.008}}, [][]float64{{5e5 + 0.006, 7.5e6 + 0.008001}}},
		{pde.Without(square, disc), [][]float64{{0.65, 0.7}, {0.1, 0.1}}, [][]float64{{0.5, 0.5}, {0.65, 0.7 - 1e-8}}},
		{pde.Without(square, pde.Without(disc, pde.Ball{Center: disc.Center, Radius: 0.1})), [][]float64{{0.5, 0.5}}, [][]float64{{0.7, 0.5}}},
		{pde.Without(square, pde.Ball{Center: at(0.5, 0.25), Radius: 0.25}), [][]float64{{0.5, 0}}, nil},
		{pde.Without(square, notch), [][]float64{{1, 0.5}, {0.5, 1}, {0.5, 0.5}}, [][]float64{{1, 0.8}, {1, 1}, {0.8, 0.8}}},
		{ell, [][]float64{{1, 0.5}, {0.25, 0.5}, {0.5, 0.5}}, [][]float64{{1, 0.8}, {0.8, 0.8}, {0.8, 1}}},
		{ellipse, [][]float64{{0.9, 0.5}, {0.5, 0.5}}, [][]float64{{0.5, 0.700001}}},
	} {
		r := plane(c.domain)
		for k, x := range slices.Concat(c.in, c.out) {
			if r.Contains(x) != (k < len(c.in)) {
				t.Errorf("domain %d is wrong about %v", i, x)
			}
			noAllocation(t, "Contains", func() { r.Contains(x) })
		}
	}
}

func TestTwoWaysToAnEllAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	a, b := plane(ell), plane(pde.Without(square, notch))
	for range 2000 {
		x, y := at(random.Float64(), random.Float64()), at(random.Float64(), random.Float64())
		if a.Contains(x) != b.Contains(x) || a.Visible(x, y) != b.Visible(x, y) || a.Contains(x) && math.Abs(a.Distance(x)-b.Distance(x)) > 1e-15 {
			t.Fatalf("they differ at %v and %v", x, y)
		}
	}
}

func TestAFinePolygonAgreesWithItsCircle(t *testing.T) {
	const sides, sagitta = pde.MaxVertices, 2e-7
	random, circle := rand.New(rand.NewPCG(5, 6)), pde.Ball{Center: disc.Center, Radius: 0.4}
	zero := pde.Constant(0)
	a := plane(pde.Without(square, regularPolygon(sides)), pde.Dirichlet(regularPolygon(sides).Surface(), "u", zero))
	b := plane(pde.Without(square, circle), pde.Dirichlet(circle.Surface(), "u", zero))
	for range 2000 {
		x, y := at(random.Float64(), random.Float64()), at(random.Float64(), random.Float64())
		if a.Visible(x, y) != b.Visible(x, y) || math.Abs(a.Distance(x)-b.Distance(x)) > sagitta ||
			math.Abs(a.Conditions()[0].Nearest(x, nil)-b.Conditions()[0].Nearest(x, nil)) > sagitta {
			t.Fatalf("they differ at %v and %v", x, y)
		}
	}
}

func TestTheNearestOfManyHolesGivesTheDistance(t *testing.T) {
	const radius = 0.01
	random, holes := rand.New(rand.NewPCG(7, 8)), make([]pde.Domain, 300)
	for i := range holes {
		holes[i] = pde.Ball{Center: at(random.Float64(), random.Float64()), Radius: radius}
	}
	r := plane(pde.Without(square, holes...))
	for range 500 {
		x, y := random.Float64(), random.Float64()
		want := min(x, y, 1-x, 1-y)
		for _, hole := range holes {
			centre := hole.(pde.Ball).Center
			want = min(want, math.Hypot(x-centre[0], y-centre[1])-radius)
		}
		if got := -r.Distance(at(x, y)); math.Abs(got-want) > 1e-15 || r.Contains(at(x, y)) != (want > 0) {
			t.Fatalf("at (%g, %g) the depth is %g, want %g", x, y, got, want)
		}
	}
}

func TestThinWallsHide(t *testing.T) {
	const half = 1e-7
	slab := pde.Box{Lo: at(0.5-half, 0), Hi: at(0.5+half, 0.8)}
	for i, wall := range []pde.Domain{
		slab,
		pde.Polygon{Vertices: [][]float64{slab.Lo, {0.5 + half, 0}, slab.Hi, {0.5 - half, 0.8}}},
		pde.NewShape(square, func(x []float64) float64 { return max(math.Abs(x[0]-0.5)-half, x[1]-0.8) }),
	} {
		r := plane(pde.Without(square, wall))
		for _, c := range []struct {
			a, b []float64
			want bool
		}{
			{at(0.1, 0.2), at(0.93, 0.7), false}, {at(0.499, 0.1), at(0.5013, 0.7), false}, {at(0.5-half, 0.5), at(0.6, 0.5), false}, {at(0.2, 0), at(0.9, 0), false},
			{at(0.1, 0.9), at(0.9, 0.81), true}, {at(0.5-half, 0.1), at(0.5-half, 0.9), true}, {at(0, 0), at(0, 1), true}, {at(0.2, 0.2), at(0.2, 0.2), true},
		} {
			if r.Visible(c.a, c.b) != c.want || r.Visible(c.b, c.a) != c.want {
				t.Errorf("wall %d: Visible(%v, %v) is not %v", i, c.a, c.b, c.want)
			}
		}
	}
	if r := plane(pde.Without(square, disc)); r.Visible(at(0.25, 0.5), at(0.5, 0.75)) || !r.Visible(at(0, 0.75), at(1, 0.75)) {
		t.Error("a chord of a hole is visible, or a tangent is not")
	}
}

// wallNodes returns the nodes of all conditions in a box, having checked that
// each is in the box, is on the boundary and has a normal that leads out.
func wallNodes(t *testing.T, r *pde.Region, lo, hi []float64, n int) (nodes []pde.Node) {
	t.Helper()
	for _, b := range r.Conditions() {
		for _, node := range b.Nodes(lo, hi, n) {
			out, in, length, inBox := slices.Clone(node.At), slices.Clone(node.At), 0.0, true
			for a, c := range node.Normal {
				out[a], in[a], length = out[a]+1e-8*c, in[a]-1e-8*c, length+c*c
				inBox = inBox && node.At[a] >= lo[a]-1e-8 && node.At[a] <= hi[a]+1e-8
			}
			if !inBox || !r.Contains(node.At) || !r.Contains(in) || r.Contains(out) || math.Abs(length-1) > 1e-12 || b.Nearest(node.At, nil) > 1e-12 {
				t.Fatalf("%s has the bad node %v in %v to %v", b.Name, node, lo, hi)
			}
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func TestEveryTileOnTheBoundaryGetsNodes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	bite := pde.Ball{Center: at(1, 0.4), Radius: 0.3}
	for i, domain := range []pde.Domain{square, disc, ell, ellipse, regularPolygon(5), regularPolygon(100), pde.Without(square, disc, bite), pde.Without(square, notch), pde.Without(square, ellipse)} {
		r := plane(domain, pde.On(pde.Walls(), "u = 0"))
		for _, node := range wallNodes(t, r, square.Lo, square.Hi, 12) {
			// A tile that holds the node, perhaps only just.
			reach := func() float64 { return 0.3 * math.Pow(1e-5, random.Float64()) }
			lo, hi := at(node.At[0]-reach(), node.At[1]-reach()), at(node.At[0]+reach(), node.At[1]+reach())
			if n := len(wallNodes(t, r, lo, hi, 8)); n < 4 || n > 40 {
				t.Errorf("domain %d has %d nodes in %v to %v", i, n, lo, hi)
			}
		}
	}
}

func TestNodesOfASphere(t *testing.T) {
	ball := pde.Ball{Center: at(0, 0, 0), Radius: 1}
	r := must(within(over("x", "y", "z"), ball, pde.On(ball.Surface(), "u_n = 0"))).Region()
	corner := 1/math.Sqrt(3) - 1e-5
	for _, c := range []struct {
		lo          []float64
		least, most int
	}{{at(-2, -2, -2), 36, 216}, {at(0.99999, -2, -2), 18, 72}, {at(corner, corner, corner), 18, 72}, {at(0.6, 0.6, 0.6), 0, 0}} {
		if n := len(wallNodes(t, r, c.lo, at(2, 2, 2), 6)); n < c.least || n > c.most {
			t.Errorf("%d nodes from %v", n, c.lo)
		}
	}
}

func TestNodesOnOneAxis(t *testing.T) {
	rod := pde.Box{Lo: at(0), Hi: at(1)}
	for _, domain := range []pde.Domain{rod, pde.Ball{Center: at(0.5), Radius: 0.5}, pde.NewShape(pde.Box{Lo: at(-1), Hi: at(2)}, func(x []float64) float64 { return x[0] * (x[0] - 1) })} {
		nodes := wallNodes(t, must(within(over("x"), domain, pde.On(pde.Walls(), "u_n = 2"))).Region(), rod.Lo, rod.Hi, 5)
		if len(nodes) != 2 || nodes[0].Normal[0] != -1 || nodes[1].Normal[0] != 1 {
			t.Errorf("nodes %v", nodes)
		}
	}
	ode := must(within(over("t"), rod, pde.InitialValue("u", pde.Constant(1)))).Region()
	if got := fmt.Sprint(wallNodes(t, ode, rod.Lo, rod.Hi, 5)); got != "[{[0] [-1]}]" {
		t.Errorf("nodes %s", got)
	}
}

func TestDomainInTime(t *testing.T) {
	r := must(within(over("t", "x", "y"), pde.During(disc, 2, math.Inf(1)), pde.On(disc.Surface(), "u = t"), pde.InitialRate(0, pde.Constant(3)))).Region()
	if got := fmt.Sprint(r.Bounds(), r.Contains(at(1e9, 0.5, 0.5)), r.Contains(at(1.9, 0.5, 0.5)), r.Distance(at(7, 0.5, 0.5))); got != "{[2 0.25 0.25] [+Inf 0.75 0.75]} true false -0.25" {
		t.Error(got)
	}
	side, start, foot := r.Conditions()[0], r.Conditions()[1], make([]float64, 3)
	wallNodes(t, r, at(0, 0, 0), at(3, 1, 1), 6)
	if n := len(start.Nodes(at(2, 0, 0), at(3, 0.324, 0.324), 6)); n < 18 || len(start.Nodes(at(3, 0, 0), at(4, 1, 1), 6)) > 0 {
		t.Errorf("a tile that grazes the first instant has %d nodes, or a later one has some", n)
	}
	if d := side.Nearest(at(5, 0.5, 0.625), foot); d != 0.125 || !slices.Equal(foot, at(5, 0.5, 0.75)) {
		t.Errorf("the side is %g away, at %v", d, foot)
	}
	if d := start.Nearest(at(5, 0.5, 0.625), foot); d != 3 || !slices.Equal(foot, at(2, 0.5, 0.625)) {
		t.Errorf("the start is %g away, at %v", d, foot)
	}
	near(t, "u_t - 3", must(start.Eval(foot, at(-1, 0, 0), at(5), nil)), 2, 0)
}

func TestFaceHasGaussNodes(t *testing.T) {
	box := pde.Box{Lo: at(0, 0), Hi: at(1, math.Inf(1))}
	b := must(within(over("x", "t"), box, pde.On(box.Upper(0), "u = 0"))).Region().Conditions()[0]
	nodes := b.Nodes(at(0.5, 0), at(1, 2), 2)
	near(t, "first node", nodes[0].At[1], 1-1/math.Sqrt(3), 1e-15)
	if axis, x, ok := b.Face(); len(nodes) != 2 || axis != 0 || x != 1 || !ok || len(b.Nodes(at(0, 0), at(0.5, 2), 2)) > 0 || len(b.Nodes(box.Lo, box.Hi, 2)) > 0 {
		t.Errorf("nodes %v on axis %d at %g", nodes, axis, x)
	}
}

func TestNearestPointOfAShape(t *testing.T) {
	b := plane(ellipse, pde.On(ellipse.Surface(), "u = 0")).Conditions()[0]
	for _, x := range [][]float64{{0.7, 0.6}, {0.95, 0.9}, {0.2, 0.45}} {
		want := math.Inf(1)
		for angle := 0.0; angle < 2*math.Pi; angle += 1e-4 {
			want = min(want, math.Hypot(0.5+0.4*math.Cos(angle)-x[0], 0.5+0.2*math.Sin(angle)-x[1]))
		}
		near(t, "distance", b.Nearest(x, nil), want, 1e-6)
	}
}

func TestConditionsInTextAndGo(t *testing.T) {
	g := func(x []float64) float64 { return x[1] }
	slip := pde.Func([]pde.Term{pde.Value(0), pde.Normal(0), pde.Outward("y")}, func(x, u []float64) float64 { return 2*u[0] + 3*u[1] - x[1]*u[2]/0.8 })
	for _, c := range []pde.Condition{
		pde.On(disc.Surface(), "2*u + 3*u_n = y"), pde.On(disc.Surface(), "2*u + 3*(n_x*u_x + n_y*u_y) = y"),
		pde.Robin(disc.Surface(), "u", 2, 3, g), pde.Impose(disc.Surface(), slip),
	} {
		b, grad := plane(disc, c).Conditions()[0], make([]float64, 3)
		x, normal, terms := at(0.65, 0.7), at(0.6, 0.8), at(1, 2, 3)
		near(t, b.Name, must(b.Eval(x, normal, terms, grad)), 2+3*(1.2+2.4)-0.7, 1e-14)
		for i, want := range at(2, 1.8, 2.4) {
			near(t, b.Name+" gradient", grad[i], want, 1e-9)
		}
		noAllocation(t, b.Name, func() { must(b.Eval(x, normal, terms, grad)); b.Nearest(x, grad) })
		refused(t, failure(b.Value(x)), pde.ErrInvalid, "does not fix")
	}
	side := square.Upper(0)
	for _, c := range []pde.Condition{pde.On(side, "u = y"), pde.On(side, "2*y - 2*u*n_x = 0"), pde.Dirichlet(side, 0, g), pde.Robin(side, 0, 1, 0, g)} {
		b, x := plane(square, c).Conditions()[0], at(1, 0.3)
		near(t, b.Name, must(b.Value(x)), 0.3, 0)
		noAllocation(t, b.Name, func() { must(b.Value(x)) })
	}
	for _, c := range []pde.Condition{pde.On(side, "u^3 = 1"), pde.Neumann(side, 0, g)} {
		if b := plane(square, c).Conditions()[0]; len(b.Slots) != 1 || failure(b.Value(at(1, 0))) == nil {
			t.Errorf("%s has slots %v, or counts as Dirichlet", b.Name, b.Slots)
		}
	}
}

func TestPeriodicFacesAreNoWalls(t *testing.T) {
	r := plane(square, pde.On(square.Surface(), "u = 0"), pde.Periodic("x"))
	if c := r.Conditions(); len(c) != 2 || c[0].Name != "u = 0 on y = 0" || !r.Periodic(0) || r.Periodic(1) || !r.IsBox() {
		t.Errorf("%d conditions, the first %q", len(c), c[0].Name)
	}
}

func TestBadDomains(t *testing.T) {
	for says, domain := range map[string]pde.Domain{
		"is nil": pde.Without(square, nil), "panicked": (*pde.Box)(nil), "entries": pde.Box{Lo: at(0), Hi: at(1)}, "below Hi": pde.Box{Lo: at(0, 1), Hi: at(1, 1)},
		"only time": pde.Box{Lo: at(0, 0), Hi: at(1, math.Inf(1))}, "Center": pde.Ball{Radius: 1}, "Radius": pde.Ball{Center: at(0, 0)},
		"no area": pde.Polygon{}, "in order": pde.Polygon{Vertices: [][]float64{{0, 0}, {2, 2}, {2, 0}, {0, 1}}}, "vertices is": regularPolygon(5000),
		"is empty": pde.Without(disc, square), "no distance": pde.NewShape(square, nil), "gave NaN": pde.NewShape(square, pde.Constant(math.NaN())),
		"no slope": pde.NewShape(square, pde.Constant(1)), "before the end": pde.During(disc, 1, 0), "already": pde.During(pde.During(disc, 0, 1), 0, 1),
		"a hole spans": pde.Without(square, pde.During(disc, 0, 1)),
	} {
		refused(t, failure(within(over("x", "y", "t"), domain)), pde.ErrInvalid, says)
	}
}

func TestBadConditions(t *testing.T) {
	outside := pde.Ball{Center: at(3, 3), Radius: 1}
	for says, c := range map[string]pde.Condition{
		"zero value": {}, "axis 2 of a box": pde.On(square.Lower(2), "u = 0"), "not part of the domain": pde.On(disc.Surface(), "u = 0"),
		"no part of": pde.On(outside.Surface(), "u = 0"), "no edge 9": pde.On(ell.Edge(9), "u = 0"), "column 5": pde.On(square.Lower(1), "u = z"),
		"periodic axis": pde.On(square.Lower(0), "u = 0"), "same field": pde.On(square.Surface(), "u = 1"), "time axis": pde.InitialValue(0, pde.Constant(0)),
		"is nil": pde.Neumann(square.Lower(1), 0, nil), "not both zero": pde.Robin(square.Lower(1), 0, 0, 0, pde.Constant(0)),
		"axis 5": pde.Periodic(5), "holds the normal": pde.On(square.Lower(1), "D(u_n, x)"),
	} {
		refused(t, failure(within(over("x", "y"), pde.Without(square, outside), pde.Periodic(0), pde.On(square.Upper(1), "u = 0"), c)), pde.ErrInvalid, says)
	}
	refused(t, failure(within(over("x", "y"), disc, pde.Periodic(0))), pde.ErrInvalid, "must be a Box")
	refused(t, failure(within(over("x", "y", "t"), disc, pde.On(pde.Initial(), "u = 0"))), pde.ErrInvalid, "During")
}

func BenchmarkRegion(b *testing.B) {
	r := plane(pde.Without(square, disc), pde.On(disc.Surface(), "u = 0"))
	x, y, hole := at(0.1, 0.2), at(0.5, 0.9), r.Conditions()[0]
	for name, f := range map[string]func(){"Contains": func() { r.Contains(x) }, "Visible": func() { r.Visible(x, y) }, "Nodes": func() { hole.Nodes(x, y, 10) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f()
			}
		})
	}
}
