package taylor_test

import (
	"fmt"
	"log"

	"github.com/dcbr-go/dcbr/taylor"
)

func ExampleStencil() {
	points := [][]float64{{0, 0}, {1, 0}, {0, 1}}
	values := [][]float64{{3}, {4}, {5}}
	stencil, err := taylor.NewStencil([]float64{0.3, 0.3}, points, values)
	if err != nil {
		log.Fatal(err)
	}
	a, _ := stencil.Matrix()
	fmt.Println(a.Dims())
	// Output: 24 29
}
