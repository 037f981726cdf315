// Command gen writes the vector kernels of package kernel. Each is described
// once and emitted for AVX2 and, if its vectors are long enough to gain, for AVX-512.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("!purego")
	narrow := avx2()
	narrow.recur()
	narrow.series()
	narrow.staircase()
	for _, set := range []isa{narrow, avx512()} {
		set.product()
		set.dot()
		set.axpy()
		set.addProduct()
		set.run()
	}
	Generate()
}
