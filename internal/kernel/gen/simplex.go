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
		for k := 0; k < size; k += together * s.lanes {
			sums, weight := s.stripSums(c, y, size, k, masks), s.broadcast(Mem{Base: x})
			for i, sum := range sums {
				VFMADD231PD(sum, weight, strips[k/s.lanes+i])
			}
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

// together is how many strips share one load of y, which the registers limit.
const together = 4

// stripSums emits the sum over j of y[j] times line j of a triangle, from entry k on.
func (s isa) stripSums(c, y reg.Register, size, k int, masks []Op) (sums []reg.VecVirtual) {
	for j, line := 0, 0; k < size-j; j, line = j+1, line+size-j {
		weight := s.broadcast(Mem{Base: y, Disp: 8 * j})
		for i, at := 0, k; i < together && at < size-j; i, at = i+1, at+s.lanes {
			var entries Op = Mem{Base: c, Disp: 8 * (line + at)}
			if mask := masks[size-j-at]; mask != nil {
				entries = s.read(entries.(Mem), mask)
			}
			if j == 0 {
				sums = append(sums, s.vector())
				VMULPD(entries, weight, sums[i])
			} else {
				VFMADD231PD(entries, weight, sums[i])
			}
		}
	}
	return sums
}
