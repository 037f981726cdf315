package pde_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dcbr-go/dcbr/pde"
)

// differenced returns a derivative of k, named as in text, at x.
func differenced(k func([]float64) float64, derivative string, x ...float64) float64 {
	v := over([]string{"x", "y"}[:len(x)]...)
	v.Funcs = funcs{"k": k}
	return must(first(v, derivative+"*u").Eval(x, []float64{1}, nil))
}

func TestFuncDerivativesInAnyUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ origin, scale, mean float64 }{
		{0, 1, 0}, {0, 1, 300}, {0, 1e-3, 0}, {0, 1e-9, 2}, {0, 1e3, 0}, {0, 1e7, 2}, {7.5e6, 1, 0}, {5e5, 1e4, 2}, {1.7e9, 1, 0}, {1.7e9, 86400, 2},
	} {
		k := func(x []float64) float64 {
			return c.mean + math.Sin((x[0]-c.origin)/c.scale)*math.Exp(x[1]/c.scale)
		}
		worst := map[string]float64{}
		for i := range 50 {
			x := c.origin + c.scale*float64(i)*random.Float64()
			sin, cos := math.Sincos((x - c.origin) / c.scale)
			for name, want := range map[string]float64{"k_x": cos, "k_xx": -sin, "k_xy": cos} {
				got := differenced(k, name, x, 0) * math.Pow(c.scale, float64(len(name)-2))
				worst[name] = max(worst[name], math.Abs(got-want))
			}
		}
		near(t, fmt.Sprint(c, " k_x"), worst["k_x"], 0, 1e-10+0x1p-52*c.origin/c.scale) // the coordinate is itself rounded
		near(t, fmt.Sprint(c, " k_xx"), worst["k_xx"], 0, 1e-6)
		near(t, fmt.Sprint(c, " k_xy"), worst["k_xy"], 0, 1e-6)
	}
}

func TestFastWavesDoNotAlias(t *testing.T) {
	random, v := rand.New(rand.NewPCG(7, 8)), over("x")
	var length float64
	v.Funcs = funcs{"k": func(x []float64) float64 { return math.Sin(x[0] / length) }}
	e := first(v, "k_xx*u")
	for range 5000 {
		length = math.Pow(10, -3-6*random.Float64())
		phase := 20 * random.Float64()
		near(t, "error of k_xx", must(e.Eval([]float64{phase * length}, []float64{1}, nil))*length*length+math.Sin(phase), 0, 1e-6)
	}
}

func TestAwkwardFuncs(t *testing.T) {
	table := []float64{1, 3}
	for name, c := range map[string]struct {
		k            func(x float64) float64
		x, want, tol float64
	}{
		"constant":           {func(float64) float64 { return 7 }, 1, 0, 0},
		"on a jump":          {math.Floor, 1, 0, 0},
		"beside a jump":      {func(x float64) float64 { return math.Floor(x) + x }, 1 + 1e-5, 1, 1e-9},
		"beside a kink":      {math.Abs, 1e-6, 1, 1e-9},
		"at its range's end": {func(x float64) float64 { return math.Exp(x) + 0*math.Sqrt(x) }, 0, 1, 1e-9},
		"near a pole":        {math.Log, 1e-7, 1e7, 1e-9},
		"panics outside":     {func(x float64) float64 { return table[int(math.Floor(x))] * x }, 0, 1, 1e-9},
		"cancellation":       {func(x float64) float64 { return 1 - math.Exp(-x) }, 0, 1, 1e-9},
		"single precision":   {func(x float64) float64 { return float64(float32(math.Sin(x))) }, 1, math.Cos(1), 1e-3},
		"single, and slow":   {func(x float64) float64 { return float64(float32(2 + math.Sin(x/1e3))) }, 1e3, math.Cos(1) / 1e3, 1e-4},
		"round period":       {func(x float64) float64 { return math.Sin(2 * math.Pi * 8192 * x) }, 0.5, 2 * math.Pi * 8192, 1e-8},
		"rounded Unix time":  {func(x float64) float64 { return math.Sin(x / 3) }, 1.7e9, math.Cos(1.7e9/3) / 3, 1e-5},
	} {
		near(t, name, differenced(func(x []float64) float64 { return c.k(x[0]) }, "k_x", c.x), c.want, c.tol)
	}
}

func TestFuncGradientAtAnySize(t *testing.T) {
	terms := []pde.Term{pde.D(0, 1), pde.Value(0), pde.D(0, 0)}
	for _, size := range []float64{1e-9, 1e-3, 1, 1e3, 1e9} {
		c := pde.Func(terms, func(_, u []float64) float64 { return u[0] + size*math.Exp(u[1]/size) - u[2]*u[2]/size - size })
		for _, at := range [][]float64{{0, 0, 0}, {0, 0.5, 2}, {1e-20, 1e-12, 1}, {-3, 1, 1e-3}, {1e6, 0, 1e3}} {
			grad := make([]float64, 3)
			c.Residual(nil, []float64{at[0] * size, at[1] * size, at[2] * size}, grad)
			for i, want := range []float64{1, math.Exp(at[1]), -2 * at[2]} {
				near(t, fmt.Sprint("gradient ", i, " at ", size, at), grad[i], want, 1e-7)
			}
		}
	}
}
