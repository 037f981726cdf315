// Custompde writes an equation as a Go plug-in, checks its gradient, registers it
// under a name, and reconstructs a sine-Gordon breather with it.
//
//	go run ./examples/custompde
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// sineGordon is u_tt − c²·u_xx + sin u = 0, where c is a coefficient of the system.
type sineGordon struct{}

func (sineGordon) Name() string { return "sine-Gordon" }

// Terms lists what Residual needs, in the order in which it gets them.
func (sineGordon) Terms() []pde.Term {
	return []pde.Term{pde.Value("u"), pde.D("u", "t", "t"), pde.D("u", "x", "x"), pde.Param("c")}
}

// Residual returns what must be zero, and writes its derivative by each term.
func (sineGordon) Residual(_, terms, grad []float64) float64 {
	u, utt, uxx, c := terms[0], terms[1], terms[2], terms[3]
	copy(grad, []float64{math.Cos(u), 1, -c * c, -2 * c * uxx})
	return utt - c*c*uxx + math.Sin(u)
}

const speed = 1.5

// breather is an exact solution.
func breather(x, t float64) float64 {
	const frequency, decay = 0.8, 0.6 // their squares sum to 1
	return 4 * math.Atan(decay/frequency*math.Cos(frequency*t)/math.Cosh(decay*x/speed))
}

func main() {
	log.SetFlags(0)
	if err := register(); err != nil {
		log.Fatal(err)
	}
	if _, err := run("sine-gordon"); err != nil {
		log.Fatal(err)
	}
}

// register lets the rest of a program, or its configuration file, name the equation.
func register() error {
	if err := pde.Check(sineGordon{}, []float64{0.3, 0.7}, []float64{1.2, -0.4, 0.9, speed}); err != nil {
		return err
	}
	return pde.Register("sine-gordon", func(pde.Vars) ([]pde.Constraint, error) { return []pde.Constraint{sineGordon{}}, nil })
}

// run prints some predictions under the named equation, and returns their largest error.
func run(name string) (worst float64, err error) {
	factory, err := pde.Lookup(name)
	if err != nil {
		return 0, err
	}
	sys, err := factory.System(pde.Vars{Axes: []string{"x", "t"}, Time: "t", Fields: []string{"u"}, Params: map[string]float64{"c": speed}})
	if err != nil {
		return 0, err
	}
	model, err := dcbr.New(sys, dcbr.Options{})
	if err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		x, t := 16*random.Float64()-8, 8*random.Float64()
		if err := model.Add(dcbr.Sample{At: []float64{x, t}, Values: []float64{breather(x, t)}}); err != nil {
			return 0, err
		}
	}

	fmt.Println("   x    t      truth  predicted      Std        u_t")
	for _, at := range [][]float64{{0, 1}, {-2, 2.5}, {1, 4}, {4, 5.5}, {-0.5, 7}} {
		p, err := model.Predict(at)
		if err != nil {
			return 0, err
		}
		rate, err := p.Derivative("u", "t")
		if err != nil {
			return 0, err
		}
		truth := breather(at[0], at[1])
		fmt.Printf("%4.1f %4.1f %10.6f %10.6f %8.1e %10.6f\n", at[0], at[1], truth, p.Values[0], p.Std[0], rate)
		worst = max(worst, math.Abs(p.Values[0]-truth))
	}
	fmt.Printf("largest error %.1e\n", worst)
	return worst, nil
}
