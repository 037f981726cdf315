package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
		s.step(z, now, before, s.broadcast(Mem{Base: steps}), s.broadcast(Mem{Base: steps, Disp: 8}))
		store()
		ADDQ(U8(16), steps)
	})
	end()
}

// series emits the sum of one series of such a recurrence, at a point in each lane.
func (s isa) series() {
	s.begin("series", "func(out, at []float64, c *float64, steps [][2]float64)")
	out, at := Load(Param("out").Base(), GP64()), Load(Param("at").Base(), GP64())
	s.sweep(Load(Param("out").Len(), GP64()), 2, []reg.Register{out, at}, func(vectors int, mask Op) {
		c, steps := integer("c"), Load(Param("steps").Base(), GP64())
		var z, now, before, sum [2]reg.VecVirtual
		for i := range vectors {
			z[i], sum[i] = s.read(Mem{Base: at, Disp: i * s.bytes()}, mask), s.broadcast(Mem{Base: c})
			now[i], before[i] = s.broadcast(constant(1)), s.zero()
		}
		while(Load(Param("steps").Len(), GP64()), 1, 1, func() {
			ADDQ(U8(8), c)
			a, b, coefficient := s.broadcast(Mem{Base: steps}), s.broadcast(Mem{Base: steps, Disp: 8}), s.broadcast(Mem{Base: c})
			for i := range vectors {
				s.step(z[i], now[i], before[i], a, b)
				VFMADD231PD(coefficient, now[i], sum[i])
			}
			ADDQ(U8(16), steps)
		})
		for i := range vectors {
			s.write(sum[i], mask, Mem{Base: out, Disp: i * s.bytes()})
		}
	})
	end()
}

// step emits before, now = now, a·z·now − b·before.
func (s isa) step(z, now, before, a, b reg.VecVirtual) {
	rise, fall := s.vector(), s.vector()
	VMULPD(z, a, rise)
	VMULPD(before, b, fall)
	VMOVAPD(now, before)
	VFMSUB213PD(fall, rise, now)
}
