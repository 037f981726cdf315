package dcbr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// A scene is a system with a solution in closed form, and a box to look at it in.
type scene struct {
	vars       pde.Vars
	equations  []string
	box        pde.Box
	domain     pde.Domain // nil for none
	conditions []pde.Condition
	truth      func(x []float64) []float64
}

// overAxes declares one field u over axes that are one letter each; t is time.
func overAxes(letters string) pde.Vars {
	vars := pde.Vars{Fields: []string{"u"}}
	for _, letter := range letters {
		if vars.Axes = append(vars.Axes, string(letter)); letter == 't' {
			vars.Time = "t"
		}
	}
	return vars
}

// spanning returns the box with the given ends, two an axis.
func spanning(ends ...float64) (box pde.Box) {
	for a := 0; a < len(ends); a += 2 {
		box.Lo, box.Hi = append(box.Lo, ends[a]), append(box.Hi, ends[a+1])
	}
	return box
}

func oneField(u func(x []float64) float64) func([]float64) []float64 {
	return func(x []float64) []float64 { return []float64{u(x)} }
}

// coolingScene is a sine that cools under the given diffusivity, which should be 0.1.
func coolingScene(diffusivity string) scene {
	return scene{
		vars: overAxes("xt"), equations: []string{"u_t = " + diffusivity + "*u_xx"}, box: spanning(0, 1, 0, 1),
		truth: oneField(func(x []float64) float64 { return math.Exp(-0.1*math.Pi*math.Pi*x[1]) * math.Sin(math.Pi*x[0]) }),
	}
}

// frontScene is a travelling front of Burgers' equation, whose viscosity should be 0.05.
func frontScene(viscosity string) scene {
	return scene{
		vars: overAxes("xt"), equations: []string{"u_t + u*u_x = " + viscosity + "*u_xx"}, box: spanning(-1, 1, 0, 1),
		truth: oneField(func(x []float64) float64 { return 0.5 - math.Tanh((x[0]-0.5*x[1]+0.2)/0.1) }),
	}
}

func (s scene) model(t *testing.T, options dcbr.Options, samples ...dcbr.Sample) *dcbr.Model {
	t.Helper()
	sys, err := pde.Parse(s.vars, s.equations...)
	if err == nil && s.domain != nil {
		sys, err = sys.Within(s.domain, s.conditions...)
	}
	if err != nil {
		t.Fatal(err)
	}
	m, err := dcbr.New(sys, options)
	if err == nil {
		err = m.Add(samples...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// scatter returns noisy samples at random points of the box at which the truth is known.
func (s scene) scatter(count int, noise float64, seed uint64) (samples []dcbr.Sample) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for len(samples) < count {
		x := make([]float64, len(s.box.Lo))
		for a := range x {
			x[a] = s.box.Lo[a] + rng.Float64()*(s.box.Hi[a]-s.box.Lo[a])
		}
		if values := s.truth(x); values != nil {
			for k := range values {
				values[k] += noise * rng.NormFloat64()
			}
			samples = append(samples, dcbr.Sample{At: x, Values: values})
		}
	}
	return samples
}

// lattice returns exact samples on a regular grid over the box.
func (s scene) lattice(counts ...int) (samples []dcbr.Sample) {
	for i := 0; ; i++ {
		x, rest := make([]float64, len(counts)), i
		for a, n := range counts {
			x[a], rest = s.box.Lo[a]+float64(rest%n)/float64(n-1)*(s.box.Hi[a]-s.box.Lo[a]), rest/n
		}
		if rest > 0 {
			return samples
		}
		samples = append(samples, dcbr.Sample{At: x, Values: s.truth(x)})
	}
}

// score returns a model's relative L2 error over the box, and the share of its errors
// that lie within two standard errors.
func (s scene) score(t *testing.T, m *dcbr.Model) (relative, covered float64) {
	t.Helper()
	var misses, sizes, count float64
	for _, q := range s.scatter(300, 0, 99) {
		p, err := m.Predict(q.At)
		if err != nil {
			t.Fatalf("at %v: %v", q.At, err)
		}
		for k, want := range q.Values {
			miss := p.Values[k] - want
			if misses, sizes, count = misses+miss*miss, sizes+want*want, count+1; math.Abs(miss) <= 2*p.Std[k] {
				covered++
			}
		}
	}
	return math.Sqrt(misses / sizes), covered / count
}

// expect fails the test unless a model's relative error is within a bound.
func (s scene) expect(t *testing.T, m *dcbr.Model, bound float64) {
	t.Helper()
	if relative, _ := s.score(t, m); !(relative <= bound) {
		t.Errorf("the relative error is %.2g, want at most %.2g", relative, bound)
	}
}

func refined(t *testing.T, m *dcbr.Model) dcbr.Report {
	t.Helper()
	report, err := m.Refine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// expectAt fails the test unless the first field at x is within a distance of want.
func expectAt(t *testing.T, m *dcbr.Model, want, distance float64, x ...float64) {
	t.Helper()
	if p, err := m.Predict(x); err != nil || !(math.Abs(p.Values[0]-want) <= distance) {
		t.Errorf("at %v: got %v, %v, want %v to %g", x, p.Values, err, want, distance)
	}
}
