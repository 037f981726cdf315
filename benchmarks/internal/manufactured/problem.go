package manufactured

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

const (
	diffusivity = 0.1
	level       = 4.0 // above the waves, so that the reaction damps
	// highestWavenumber, along each axis, puts up to one period across the cube.
	highestWavenumber = 2 * math.Pi
)

// A Problem is a system of equations and its solution.
type Problem struct {
	pde.Vars
	waves [][3]wave // one set a field
}

type wave struct {
	k     []float64
	phase float64
}

// New returns the problem of 1 to 4 axes and 1 to 3 fields.
func New(axes, fields int) *Problem {
	p := &Problem{
		Axes: append([]string{"x", "y", "z"}[:axes-1], "t"), Time: "t", Fields: []string{"u", "v", "w"}[:fields],
		waves: make([][3]wave, fields),
	}
	random := rand.New(rand.NewPCG(uint64(axes), uint64(fields)))
	for f := range fields {
		for i := range p.waves[f] {
			w := &p.waves[f][i]
			for w.phase = 2 * math.Pi * random.Float64(); len(w.k) < axes; {
				w.k = append(w.k, highestWavenumber*(2*random.Float64()-1))
			}
		}
	}
	return p
}

// Value returns a field of the solution.
func (p *Problem) Value(field int, x []float64) float64 {
	u := level
	for _, w := range p.waves[field] {
		u += math.Sin(floats.Dot(w.k, x) + w.phase)
	}
	return u
}

func (p *Problem) next(field int) int { return (field + 1) % len(p.Fields) }

// rates returns what a wave adds to the source, for each unit of its cosine and sine.
func (w wave) rates() (cos, sin float64) {
	time := len(w.k) - 1
	return w.k[time], diffusivity * floats.Dot(w.k[:time], w.k[:time])
}

func (p *Problem) source(field int, x []float64) float64 {
	s := p.Value(field, x) * p.Value(p.next(field), x)
	for _, w := range p.waves[field] {
		sin, cos := math.Sincos(floats.Dot(w.k, x) + w.phase)
		byCos, bySin := w.rates()
		s += byCos*cos + bySin*sin
	}
	return s
}

// Equations returns the system as text, written out so that the peers can read it too.
func (p *Problem) Equations() (equations []string) {
	for f, u := range p.Fields {
		terms := []string{fmt.Sprintf("(%s)*(%s) - %s*%s", p.formula(f), p.formula(p.next(f)), u, p.Fields[p.next(f)])}
		for _, w := range p.waves[f] {
			byCos, bySin := w.rates()
			terms = append(terms, fmt.Sprintf("(%v)*cos(%s) + %v*sin(%[2]s)", byCos, p.angle(w), bySin))
		}
		for _, a := range p.Axes[:len(p.Axes)-1] {
			terms = append(terms, fmt.Sprintf("%v*%s_%s%[3]s", diffusivity, u, a))
		}
		equations = append(equations, u+"_t = "+strings.Join(terms, " + "))
	}
	return equations
}

// formula is Value as text.
func (p *Problem) formula(field int) string {
	text := fmt.Sprint(level)
	for _, w := range p.waves[field] {
		text += " + sin(" + p.angle(w) + ")"
	}
	return text
}

func (p *Problem) angle(w wave) string {
	text := fmt.Sprint(w.phase)
	for a, k := range w.k {
		text += fmt.Sprintf(" %+g*%s", k, p.Axes[a])
	}
	return text
}

// Constraints returns the system as Go plug-ins.
func (p *Problem) Constraints() (constraints []pde.Constraint) {
	for f := range p.Fields {
		constraints = append(constraints, plugIn{p, f})
	}
	return constraints
}

type plugIn struct {
	problem *Problem
	field   int
}

func (c plugIn) Terms() []pde.Term {
	time := len(c.problem.Axes) - 1
	terms := []pde.Term{pde.D(c.field, time), pde.Value(c.field), pde.Value(c.problem.next(c.field))}
	for a := range time {
		terms = append(terms, pde.D(c.field, a, a))
	}
	return terms
}

func (c plugIn) Residual(x, terms, grad []float64) float64 {
	grad[0], grad[1], grad[2] = 1, terms[2], terms[1]
	for i := 3; i < len(grad); i++ {
		grad[i] = -diffusivity
	}
	return terms[0] + terms[1]*terms[2] - diffusivity*floats.Sum(terms[3:]) - c.problem.source(c.field, x)
}

// Points returns uniform points of the cube.
func (p *Problem) Points(n int, seed uint64) [][]float64 {
	random, flat := rand.New(rand.NewPCG(seed, 0)), make([]float64, n*len(p.Axes))
	for i := range flat {
		flat[i] = random.Float64()
	}
	return slices.AppendSeq(make([][]float64, 0, n), slices.Chunk(flat, len(p.Axes)))
}

// Samples returns the solution at some points.
func (p *Problem) Samples(points [][]float64) []dcbr.Sample {
	fields := len(p.Fields)
	samples, values := make([]dcbr.Sample, len(points)), make([]float64, len(points)*fields)
	for i, x := range points {
		samples[i] = dcbr.Sample{At: x, Values: values[i*fields:][:fields]}
		for f := range fields {
			samples[i].Values[f] = p.Value(f, x)
		}
	}
	return samples
}
