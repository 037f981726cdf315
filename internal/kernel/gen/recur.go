package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowBytes is the size of a row of a Table.
const rowBytes = 8 * longestLine

// recur emits the kernel that fills a Table.
func (s isa) recur() {
	s.begin("recur", "func(table, at, terms *float64, n int)")
	s.tabulate(integer("table"))
	end()
}

// tabulate emits a Recurrence with one family in each lane, four terms at a time. Those are
// turned to run along the table's rows, which can then be read back without a stall.
func (s isa) tabulate(table reg.Register) {
	// The caller has just written the point entry by entry, and a wider load would wait for that.
	at, z, upper := integer("at"), s.vector(), XMM()
	for i, pair := range []reg.Register{z.AsX(), upper} {
		VMOVSD(Mem{Base: at, Disp: 16 * i}, pair)
		VMOVHPD(Mem{Base: at, Disp: 16*i + 8}, pair, pair)
	}
	VINSERTF128(U8(1), upper, z, z)
	terms, p := integer("terms"), [4]reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
	while(integer("n"), 1, len(p), func() {
		for k, next := range p {
			rise, first := s.vector(), 3*k*s.bytes()
			VMULPD(Mem{Base: terms, Disp: first}, z, rise)
			VMOVUPD(Mem{Base: terms, Disp: first + 2*s.bytes()}, next)
			VFNMADD231PD(Mem{Base: terms, Disp: first + s.bytes()}, p[(k+2)%4], next)
			VFMADD231PD(rise, p[(k+3)%4], next)
		}
		for parity, unpack := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
			early, late := s.vector(), s.vector()
			unpack(p[1], p[0], early)
			unpack(p[3], p[2], late)
			for half, halves := range []U8{0x20, 0x31} {
				row := s.vector()
				VPERM2F128(halves, late, early, row)
				s.write(row, nil, Mem{Base: table, Disp: (2*half + parity) * rowBytes})
			}
		}
		ADDQ(U32(3*len(p)*s.bytes()), terms)
		ADDQ(U8(s.bytes()), table)
	})
}

// series emits the sum of one series of orthogonal polynomials, at a point in each lane.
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
