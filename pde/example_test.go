package pde_test

import (
	"fmt"
	"math"

	"github.com/dcbr-go/dcbr/pde"
)

func ExampleParse() {
	vars := pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}, Params: map[string]float64{"nu": 0.5}}
	sys, _ := pde.Parse(vars, "u_t + u*u_x = nu*u_xx")

	// The slots are u_t, u, u_x and u_xx.
	grad := make([]float64, 4)
	residual, _ := sys.Equations()[0].Eval([]float64{0, 0}, []float64{1, 2, 3, 4}, grad)
	fmt.Println(residual, grad)

	_, err := pde.Parse(vars, "u_t = mu*u_xx")
	fmt.Println(err)
	// Output:
	// 5 [1 3 2 -0.5]
	// equation 1: pde: column 7: unknown name "mu"; did you mean "nu"?
	// 	u_t = mu*u_xx
	// 	      ^
}

func ExampleFunc() {
	pendulum := pde.Func([]pde.Term{pde.D("angle", "t", "t"), pde.Value("angle")},
		func(_, terms []float64) float64 { return terms[0] + 9.8*math.Sin(terms[1]) })
	sys, _ := pde.NewSystem(pde.Vars{Axes: []string{"t"}, Time: "t", Fields: []string{"angle"}}, pendulum)

	grad := make([]float64, 2)
	residual, _ := sys.Equations()[0].Eval([]float64{0}, []float64{0, 0}, grad)
	fmt.Printf("%g %.6f\n", residual, grad)
	// Output: 0 [1.000000 9.800000]
}

func ExampleLookup() {
	heat, _ := pde.Lookup("heat")
	sys, _ := heat.System(pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"T"}, Unknown: map[string]float64{"alpha": 1}})
	fmt.Println(sys.Order(), sys.Unknowns())
	// Output: [2 1 0 0] [{alpha 1}]
}

func ExampleSystem_Within() {
	sys, _ := pde.Heat(0.1).System(pde.Vars{Axes: []string{"x", "y", "t"}, Time: "t", Fields: []string{"u"}})
	plate := pde.Box{Lo: []float64{0, 0}, Hi: []float64{1, 1}}
	hole := pde.Ball{Center: []float64{0.3, 0.3}, Radius: 0.1}
	sys, _ = sys.Within(pde.During(pde.Without(plate, hole), 0, math.Inf(1)),
		pde.On(pde.Initial(), "u = 0"),
		pde.On(hole.Surface(), "u_n + 2*u = 1"),
		pde.Dirichlet(plate.Lower(0), "u", pde.Constant(0)))

	for _, b := range sys.Region().Conditions() {
		fmt.Println(b.Name)
	}
	fmt.Println(sys.Region().Contains([]float64{0.3, 0.3, 5}))
	// Output:
	// u = 0 on t = 0
	// u_n + 2*u = 1 on the ball at [0.3 0.3]
	// Dirichlet on x = 0
	// false
}

func ExampleGridded() {
	vars := pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"c"}}
	wind, _ := pde.Gridded(vars, pde.Grid{Lo: []float64{0}, Hi: []float64{10}, Count: []int{2}},
		pde.Frame{Time: 0, Values: []float64{1, 3}})
	vars.Funcs = map[string]func([]float64) float64{"wind": wind.At}

	x := []float64{5, 30}
	fmt.Println(pde.IsUndefined(wind.At(x)))
	fmt.Println(wind.Append(pde.Frame{Time: 60, Values: []float64{3, 5}}), wind.At(x))
	// Output:
	// true
	// <nil> 3
}
