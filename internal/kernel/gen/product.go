package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// product emits C = beta·C + alpha·A·B, where A(i, k) is a[i·next + k·step].
// Entries of A are broadcast, so A may be transposed and nothing is packed. When beta is +0, C is not read.
func (s isa) product() {
	s.begin("product", "func(c, a, b *float64, rows, cols, depth, cStride, next, step, bStride int, beta, alpha float64)")
	inBytes := func(name string) reg.Register {
		r := integer(name)
		SHLQ(U8(3), r)
		return r
	}
	next, step, bStride := inBytes("next"), inBytes("step"), inBytes("bStride")
	next3 := GP64()
	LEAQ(Mem{Base: next, Index: next, Scale: 2}, next3)
	local := func(name string) Mem {
		m := AllocLocal(8)
		MOVQ(integer(name), m)
		return m
	}
	rows, cTop, aTop := local("rows"), local("c"), local("a")

	tile := func(c, b reg.Register, height, vectors int, mask Op) {
		sums := make([]reg.VecVirtual, height*vectors)
		for i := range sums {
			sums[i] = s.zero()
		}
		bRow, aColumn := clone(b), []reg.Register{clone(aTop)}
		if height > 4 {
			lower := GP64()
			LEAQ(Mem{Base: aColumn[0], Index: next, Scale: 4}, lower)
			aColumn = append(aColumn, lower)
		}
		while(integer("depth"), 1, 1, func() {
			right := make([]reg.VecVirtual, vectors)
			for j := range right {
				right[j] = s.read(Mem{Base: bRow, Disp: j * s.bytes()}, mask)
			}
			for i := range height {
				at := [4]Mem{{}, {Index: next, Scale: 1}, {Index: next, Scale: 2}, {Index: next3, Scale: 1}}[i%4]
				at.Base = aColumn[i/4]
				left := s.broadcast(at)
				for j := range right {
					VFMADD231PD(right[j], left, sums[i*vectors+j])
				}
			}
			ADDQ(bStride, bRow)
			for _, p := range aColumn {
				ADDQ(step, p)
			}
		})
		alpha, beta := s.broadcast(address("alpha")), s.broadcast(address("beta"))
		cRow, cStride, fresh, done := clone(c), inBytes("cStride"), label(), label()
		finish := func(readsC bool) {
			for i := range height {
				for j := range vectors {
					at, sum := Mem{Base: cRow, Disp: j * s.bytes()}, sums[i*vectors+j]
					if VMULPD(alpha, sum, sum); readsC {
						VFMADD231PD(s.read(at, mask), beta, sum)
					}
					s.write(sum, mask, at)
				}
				ADDQ(cStride, cRow)
			}
		}
		CMPQ(address("beta"), U8(0))
		JE(LabelRef(fresh))
		finish(true)
		JMP(LabelRef(done))
		Label(fresh)
		finish(false)
		Label(done)
	}

	for height := s.height; height > 0; height /= 2 {
		vectors := 3
		if height <= 2 {
			vectors = 4
		}
		while(rows, height, height, func() {
			c, b := clone(cTop), integer("b")
			s.sweep(integer("cols"), vectors, []reg.Register{c, b}, func(vectors int, mask Op) { tile(c, b, height, vectors, mask) })
			for _, advance := range []struct {
				stride  string
				pointer Mem
			}{{"cStride", cTop}, {"next", aTop}} {
				by := GP64()
				IMUL3Q(U32(8*height), integer(advance.stride), by)
				ADDQ(by, advance.pointer)
			}
		})
	}
	end()
}

func (s isa) dot() {
	s.begin("dot", "func(x, y []float64) float64")
	x, y := Load(Param("x").Base(), GP64()), Load(Param("y").Base(), GP64())
	sums := []reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
	s.sweep(Load(Param("x").Len(), GP64()), len(sums), []reg.Register{x, y}, func(vectors int, mask Op) {
		for j := range vectors {
			at := j * s.bytes()
			VFMADD231PD(s.read(Mem{Base: x, Disp: at}, mask), s.read(Mem{Base: y, Disp: at}, mask), sums[j])
		}
	})
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	total := s.sum(sums[0])
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()
}

func (s isa) axpy() {
	s.begin("axpy", "func(alpha float64, x, y []float64)")
	x, y := Load(Param("x").Base(), GP64()), Load(Param("y").Base(), GP64())
	alpha := s.broadcast(address("alpha"))
	s.sweep(Load(Param("x").Len(), GP64()), 2, []reg.Register{x, y}, func(vectors int, mask Op) {
		for j := range vectors {
			to := Mem{Base: y, Disp: j * s.bytes()}
			sum := s.read(to, mask)
			VFMADD231PD(s.read(Mem{Base: x, Disp: j * s.bytes()}, mask), alpha, sum)
			s.write(sum, mask, to)
		}
	})
	end()
}

func (s isa) addProduct() {
	s.begin("addProduct", "func(sum, x, y []float64)")
	to, x, y := Load(Param("sum").Base(), GP64()), Load(Param("x").Base(), GP64()), Load(Param("y").Base(), GP64())
	s.sweep(Load(Param("sum").Len(), GP64()), 2, []reg.Register{to, x, y}, func(vectors int, mask Op) {
		for j := range vectors {
			at := j * s.bytes()
			sum := s.read(Mem{Base: to, Disp: at}, mask)
			VFMADD231PD(s.read(Mem{Base: x, Disp: at}, mask), s.read(Mem{Base: y, Disp: at}, mask), sum)
			s.write(sum, mask, Mem{Base: to, Disp: at})
		}
	})
	end()
}
