package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// simplex emits the sum of c·x[i]·y[j]·z[k] over i < layers and i + j + k < n. It
// takes one vector's width of k at a time, so that z is applied only once to each.
func (s isa) simplex() {
	s.begin("simplex", "func(c, x, y, z *float64, layers, n int) float64")
	c, z, n, total := integer("c"), integer("z"), integer("n"), s.zero()
	skipped := clone(U32(0)) // entries of each line that earlier strips took
	while(n, 1, s.lanes, func() {
		layer, x, longest, strip := clone(c), integer("x"), clone(n), s.zero()
		layers := integer("layers")
		CMPQ(n, layers)
		CMOVQLT(n, layers)
		while(layers, 1, 1, func() {
			line, y, length, sum, other := clone(layer), integer("y"), clone(longest), s.zero(), s.zero()
			while(length, 1, 1, func() {
				// Two sums take turns, so that no line waits for the one before.
				next := s.read(Mem{Base: line}, s.mask(length))
				VFMADD213PD(sum, s.broadcast(Mem{Base: y}), next)
				VMOVAPD(other, sum)
				VMOVAPD(next, other)
				skip(line, length, skipped)
				ADDQ(U8(8), y)
			})
			VADDPD(other, sum, sum)
			VFMADD231PD(sum, s.broadcast(Mem{Base: x}), strip)
			ADDQ(U8(8), x)
			// A layer whose longest line has m entries has m(m + 1)/2 in all.
			m, size := GP64(), GP64()
			LEAQ(Mem{Base: longest, Index: skipped, Scale: 1}, m)
			LEAQ(Mem{Base: m, Disp: 1}, size)
			IMULQ(m, size)
			LEAQ(Mem{Base: layer, Index: size, Scale: 4}, layer)
			DECQ(longest)
		})
		VFMADD231PD(s.read(Mem{Base: z}, s.mask(n)), strip, total)
		ADDQ(U32(s.bytes()), c)
		ADDQ(U32(s.bytes()), z)
		ADDQ(U32(s.lanes), skipped)
	})
	sum := s.sum(total)
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

// skip moves a pointer past a + b entries.
func skip(pointer, a, b reg.Register) {
	entries := GP64()
	LEAQ(Mem{Base: a, Index: b, Scale: 1}, entries)
	LEAQ(Mem{Base: pointer, Index: entries, Scale: 8}, pointer)
}
