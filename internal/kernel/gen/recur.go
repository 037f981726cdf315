package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// recur emits four three-term recurrences, one in each lane of a narrow vector.
func (s isa) recur() {
	const row = 8 * longestLine
	s.begin("recur", "func(table, at *float64, steps [][2]float64)")
	table, z := integer("table"), s.read(Mem{Base: integer("at")}, nil)
	steps, n := Load(Param("steps").Base(), GP64()), Load(Param("steps").Len(), GP64())
	now, before := s.broadcast(constant(1)), s.zero()
	store := func() {
		high := XMM()
		VEXTRACTF128(U8(1), now, high)
		for i, pair := range []Op{now.AsX(), high} {
			VMOVLPD(pair, Mem{Base: table, Disp: 2 * i * row})
			VMOVHPD(pair, Mem{Base: table, Disp: (2*i + 1) * row})
		}
		ADDQ(U8(8), table)
	}
	store()
	while(n, 1, 1, func() {
		a, b := s.broadcast(Mem{Base: steps}), s.broadcast(Mem{Base: steps, Disp: 8})
		VMULPD(z, a, a)
		VMULPD(before, b, b)
		VMOVAPD(now, before)
		VFMSUB213PD(b, a, now)
		store()
		ADDQ(U8(16), steps)
	})
	end()
}
