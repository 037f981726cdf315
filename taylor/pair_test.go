package taylor

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// monomials is a polynomial, by the exponents of its terms.
type monomials struct {
	exponents    []Index
	coefficients []float64
}

func (p monomials) derivative(order Index, x []float64) (sum float64) {
	for k, exponent := range p.exponents {
		term := p.coefficients[k]
		for a, v := range x {
			for n := range int(order[a]) {
				term *= float64(int(exponent[a]) - n)
			}
			term *= math.Pow(v, float64(max(int(exponent[a])-int(order[a]), 0)))
		}
		sum += term
	}
	return sum
}

// stencilMiss returns the largest residual of a stencil's rows at the true
// derivatives of random polynomials, with no slack.
func stencilMiss(t *testing.T, axes, degree int) float64 {
	t.Helper()
	const fields, samples = 2, 5
	random := rand.New(rand.NewPCG(uint64(axes), uint64(degree)))
	draw := func(n int) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = 2*random.Float64() - 1
		}
		return v
	}
	exponents := Indices(axes, degree)
	truth := [fields]monomials{{exponents, draw(len(exponents))}, {exponents, draw(len(exponents))}}
	var points, values [][]float64
	for range samples + 1 {
		x := draw(axes)
		points, values = append(points, x), append(values, []float64{truth[0].derivative(Index{}, x), truth[1].derivative(Index{}, x)})
	}
	values[samples][1] = math.NaN()
	s, err := NewStencil(points[0], points[1:], values[1:])
	if err != nil {
		t.Fatal(err)
	}
	theta := make([]float64, s.Unknowns())
	copy(theta, values[0])
	for node, x := range points {
		for field, p := range truth {
			for k, term := range PairTerms(axes) {
				theta[s.Offset(node, field)+k] = p.derivative(term, x)
			}
		}
	}
	a, b := s.Matrix()
	if want := 4 * (fields*samples*(samples+1)/2 - samples); len(b) != want {
		t.Fatalf("%d rows, want %d", len(b), want)
	}
	product := make([]float64, len(b))
	a.MulVecTo(product, false, theta)
	return floats.Distance(product, b, math.Inf(1))
}

func TestPairRowsAreExactToDegreeFour(t *testing.T) {
	for axes := 1; axes <= MaxAxes; axes++ {
		if exact, beyond := stencilMiss(t, axes, 4), stencilMiss(t, axes, 5); exact > 1e-13 || beyond < 1e-3 {
			t.Errorf("%d axes: the rows miss by %g at degree 4 and by %g at degree 5", axes, exact, beyond)
		}
	}
}

func TestStencilBlocks(t *testing.T) {
	s, err := NewStencil([]float64{0}, [][]float64{{2}, {3}}, [][]float64{{5}, {7}})
	if err != nil {
		t.Fatal(err)
	}
	query, _ := s.QueryBlock()
	const third = 1.0 / 3
	want := mat.NewDense(4, 9, []float64{
		1, 1, third, -32, -16, 1, -third, -32, 0,
		-1, -1, -third, -32, -16, -1, third, -32, 0,
		1, 1, third, -32, 0, 1, -third, -32, -16,
		-1, -1, -third, -32, 0, -1, third, -32, -16,
	})
	if got := query.ToDense().Slice(0, 4, 0, 9); !mat.EqualApprox(got, want, 1e-15) {
		t.Errorf("the first pair is\n%v", mat.Formatted(got))
	}
	samples, b := s.SampleBlock()
	whole, _ := s.Matrix()
	var stacked mat.Dense
	stacked.Stack(query, samples)
	if !mat.Equal(whole, &stacked) || !floats.Equal(b, []float64{2, -2, 2, -2}) {
		t.Errorf("the sample block is\n%v with %v", mat.Formatted(samples), b)
	}
}

func TestStencilRefusesBadInput(t *testing.T) {
	one := [][]float64{{1}}
	for name, c := range map[string]struct {
		query          []float64
		points, values [][]float64
	}{
		"five axes":      {make([]float64, 5), one, one},
		"no samples":     {one[0], nil, nil},
		"ragged point":   {one[0], [][]float64{{1, 2}}, one},
		"NaN query":      {[]float64{math.NaN()}, one, one},
		"infinite value": {one[0], one, [][]float64{{math.Inf(1)}}},
	} {
		if _, err := NewStencil(c.query, c.points, c.values); !errors.Is(err, ErrStencil) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
