// Command gen writes the vector kernels of package kernel. Each is described
// once and emitted for both AVX2 and AVX-512.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("!purego")
	for _, set := range []isa{avx2(), avx512()} {
		set.product()
		set.dot()
		set.axpy()
		set.addProduct()
		set.run()
		set.simplex()
	}
	Generate()
}
