package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// longestLine mirrors simplex.go in package kernel.
const longestLine = 24

// simplex emits the sum of c·x[i]·y[j]·z[k] over i < layers and i + j + k < n.
// Each layer is a triangle, one smaller than the one before. All sizes are written
// out in turn, since loops of ever-changing length would defeat the branch predictor.
func (s isa) simplex() {
	s.begin("simplex", "func(c, x, y, z *float64, layers, n int) float64")
	c, x, y, layers, n := integer("c"), integer("x"), integer("y"), integer("layers"), integer("n")
	masks := make([]Op, longestLine+1) // by the entries that are left in a line
	for left := 1; left < s.lanes; left++ {
		masks[left] = s.mask(clone(U32(left)))
	}
	// A strip is one vector's width of k. It gets its z only at the end.
	strips := make([]reg.VecVirtual, longestLine/s.lanes)
	for k := range strips {
		strips[k] = s.zero()
	}
	done := label()
	for size := longestLine; size > 0; size-- {
		smaller := label()
		CMPQ(n, U8(size))
		JL(LabelRef(smaller))
		for k := 0; k < size; k += s.lanes {
			VFMADD231PD(s.stripSum(c, y, size, k, masks), s.broadcast(Mem{Base: x}), strips[k/s.lanes])
		}
		DECQ(layers)
		JZ(LabelRef(done))
		ADDQ(U32(8*size*(size+1)/2), c)
		ADDQ(U8(8), x)
		Label(smaller)
	}
	Label(done)

	z, total, end := integer("z"), s.zero(), label()
	for k, strip := range strips {
		VFMADD231PD(s.read(Mem{Base: z, Disp: k * s.bytes()}, s.mask(n)), strip, total)
		SUBQ(U8(s.lanes), n)
		JLE(LabelRef(end))
	}
	Label(end)
	sum := s.sum(total)
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

// stripSum emits the sum over j of y[j] times line j of a triangle, from entry k on.
func (s isa) stripSum(c, y reg.Register, size, k int, masks []Op) reg.VecVirtual {
	var sums []reg.VecVirtual // two take turns, so that no line waits for the one before
	for j, line := 0, 0; k < size-j; j, line = j+1, line+size-j {
		var entries Op = Mem{Base: c, Disp: 8 * (line + k)}
		if mask := masks[size-j-k]; mask != nil {
			entries = s.read(entries.(Mem), mask)
		}
		if weight := s.broadcast(Mem{Base: y, Disp: 8 * j}); j < 2 {
			VMULPD(entries, weight, weight)
			sums = append(sums, weight)
		} else {
			VFMADD231PD(entries, weight, sums[j%2])
		}
	}
	if len(sums) > 1 {
		VADDPD(sums[1], sums[0], sums[0])
	}
	return sums[0]
}
