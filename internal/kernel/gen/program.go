package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror program.go in package kernel.
const programLanes, decays = 64, 3

const (
	wordTo = iota
	wordProducts
	wordMultiples
	wordDecay
	headerWords
)

// run emits the interpreter of a Program. A step's sum stays in eight vector
// registers, so narrow vectors go through the code once for each part of the lanes.
func (s isa) run() {
	const vectors = 8
	s.begin("run", "func(code []int32, registers, scalars *float64, lanes int)")
	registers := integer("registers")
	while(integer("lanes"), 1, vectors*s.lanes, func() {
		s.interpret(registers, vectors)
		ADDQ(U32(vectors*s.bytes()), registers)
	})
	end()
}

func (s isa) interpret(registers reg.Register, vectors int) {
	code, last := Load(Param("code").Base(), GP64()), Load(Param("code").Len(), GP64())
	LEAQ(Mem{Base: code, Index: last, Scale: 4}, last)
	scalars := integer("scalars")
	word := func(i int) reg.Register {
		w := GP64()
		MOVLQSX(Mem{Base: code, Disp: 4 * i}, w)
		return w
	}
	operand := func(i int, base reg.Register) Mem { return Mem{Base: base, Index: word(i), Scale: 8} }

	step, exponentiate, done := label(), label(), label()
	Label(step)
	to, products, multiples, exp := operand(wordTo, registers), word(wordProducts), word(wordMultiples), word(wordDecay)
	ADDQ(U8(4*headerWords), code)
	sums := make([]reg.VecVirtual, vectors)
	for j := range sums {
		sums[j] = s.zero()
	}
	while(products, 1, 1, func() {
		a, b := operand(0, registers), operand(1, registers)
		for j, sum := range sums {
			VFMADD231PD(b.Offset(j*s.bytes()), s.read(a.Offset(j*s.bytes()), nil), sum)
		}
		ADDQ(U8(8), code)
	})
	while(multiples, 1, 1, func() {
		k, c := s.broadcast(operand(0, scalars)), operand(1, registers)
		for j, sum := range sums {
			VFMADD231PD(c.Offset(j*s.bytes()), k, sum)
		}
		ADDQ(U8(8), code)
	})
	store := func(vectors []reg.VecVirtual, first int) {
		for j, v := range vectors {
			VMOVUPD(v, to.Offset((first+j)*s.bytes()))
		}
	}
	TESTQ(exp, exp)
	JNZ(LabelRef(exponentiate))
	store(sums, 0)
	CMPQ(code, last)
	JB(LabelRef(step))
	JMP(LabelRef(done))

	Label(exponentiate)
	together := s.lanes // as many as the registers hold, with the others put away
	store(sums[together:], together)
	for j := 0; j < len(sums); j += together {
		for k := j; j > 0 && k < j+together; k++ {
			sums[k] = s.read(to.Offset(k*s.bytes()), nil)
		}
		g := s.decay(sums[j : j+together])
		store(g, j)
		for k := 1; k < decays; k++ {
			for _, v := range g {
				square := s.vector()
				VMULPD(v, v, square)
				VMULPD(square, v, v)
			}
			store(g, j+k*programLanes/s.lanes)
		}
	}
	CMPQ(code, last)
	JB(LabelRef(step))
	Label(done)
}

// decay emits exp(−x/6) = 2ⁿ·eʳ, with |r| ≤ ½ ln 2, on several vectors at once so
// that their latencies overlap. It spoils x.
func (s isa) decay(x []reg.VecVirtual) []reg.VecVirtual {
	const (
		floor   = -60             // far below any effect, and keeps its powers clear of denormals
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
	with(-1.0/6, func(j int, c reg.VecVirtual) { VMULPD(c, x[j], x[j]) })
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
