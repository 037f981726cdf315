package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror program.go in package kernel.
const (
	programLanes = 32
	stepBytes    = 24
	opExp        = 1
)

// run emits the interpreter of a Program.
func (s isa) run() {
	s.begin("run", "func(steps *int32, n int, registers, scalars *float64)")
	step, registers, scalars := integer("steps"), integer("registers"), integer("scalars")
	operand := func(field int, base reg.Register) Mem {
		offset := GP64()
		MOVLQSX(Mem{Base: step, Disp: 4 * field}, offset)
		return Mem{Base: base, Index: offset, Scale: 8}
	}
	each := func(body func(at int)) {
		for at := 0; at < 8*programLanes; at += s.bytes() {
			body(at)
		}
	}
	while(integer("n"), 1, 1, func() {
		exp, invSqrt, done := label(), label(), label()
		to, a, k := operand(1, registers), operand(2, registers), s.broadcast(operand(5, scalars))
		CMPL(Mem{Base: step}, U8(opExp))
		JE(LabelRef(exp))
		JG(LabelRef(invSqrt))
		b, c := operand(3, registers), operand(4, registers)
		each(func(at int) {
			v := s.vector()
			VMULPD(c.Offset(at), k, v)
			VFMADD231PD(b.Offset(at), s.read(a.Offset(at), nil), v)
			VMOVUPD(v, to.Offset(at))
		})
		JMP(LabelRef(done))

		Label(invSqrt)
		one := s.broadcast(constant(1))
		each(func(at int) {
			v := s.read(a.Offset(at), nil)
			VFMADD213PD(one, k, v)
			VSQRTPD(v, v)
			VDIVPD(v, one, v)
			VMOVUPD(v, to.Offset(at))
		})
		JMP(LabelRef(done))

		Label(exp)
		for at := 0; at < 8*programLanes; at += 4 * s.bytes() {
			x := make([]reg.VecVirtual, 4)
			for j := range x {
				x[j] = s.vector()
				VMULPD(a.Offset(at+j*s.bytes()), k, x[j])
			}
			for j, v := range s.exp(x) {
				VMOVUPD(v, to.Offset(at+j*s.bytes()))
			}
		}
		Label(done)
		ADDQ(U8(stepBytes), step)
	})
	end()
}

// exp emits eˣ = 2ⁿ·eʳ, with |r| ≤ ½ ln 2, on several vectors at once so that
// their latencies overlap. It spoils x.
func (s isa) exp(x []reg.VecVirtual) []reg.VecVirtual {
	const (
		floor   = -200            // far below any effect, and keeps later products clear of denormals
		rounder = 3<<51 + 1023    // adding it leaves n, biased as an exponent, in the low bits
		ln2High = 0x1.62e42feep-1 // n times this is exact
		degree  = 13              // of the series for eʳ: its next term is below 2⁻⁵⁷
	)
	with := func(c float64, body func(j int, c reg.VecVirtual)) {
		v := s.broadcast(constant(c))
		for j := range x {
			body(j, v)
		}
	}
	power, y := make([]reg.VecVirtual, len(x)), make([]reg.VecVirtual, len(x))
	with(floor, func(j int, c reg.VecVirtual) { VMAXPD(x[j], c, x[j]) })
	with(math.Log2E, func(j int, c reg.VecVirtual) { power[j] = s.vector(); VMULPD(c, x[j], power[j]) })
	with(rounder, func(j int, c reg.VecVirtual) {
		y[j] = s.vector()
		VADDPD(c, power[j], power[j])
		VSUBPD(c, power[j], y[j])
		VPSLLQ(U8(52), power[j], power[j])
	})
	with(ln2High, func(j int, c reg.VecVirtual) { VFNMADD231PD(c, y[j], x[j]) })
	with(math.Ln2-ln2High, func(j int, c reg.VecVirtual) { VFNMADD231PD(c, y[j], x[j]) })
	with(1/math.Gamma(degree+1), func(j int, c reg.VecVirtual) { VMOVAPD(c, y[j]) })
	for k := degree; k > 0; k-- {
		with(1/math.Gamma(float64(k)), func(j int, c reg.VecVirtual) { VFMADD213PD(c, x[j], y[j]) })
	}
	for j := range y {
		VMULPD(power[j], y[j], y[j])
	}
	return y
}
