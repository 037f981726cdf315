package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is what differs between the instruction sets.
type isa struct {
	name   string
	lanes  int
	height int // rows of the largest product tile that fits in the registers
	vector func() reg.VecVirtual
	// mask selects the first min(n, lanes) lanes. With slowMasks, n is less than lanes.
	mask  func(n reg.Register) Op
	load  func(from Mem, mask Op, to reg.VecVirtual)
	store func(from reg.VecVirtual, mask Op, to Mem)
	// slowMasks keeps masks to the one vector that needs them.
	slowMasks bool
}

func avx2() isa {
	const lanes = 4
	// A mask is a window on a table of ones and then zeros.
	edge := GLOBL("edge", RODATA|NOPTR)
	for i := range 2 * lanes {
		DATA(8*i, I64((i-lanes)>>63))
	}
	return isa{
		name: "AVX2", lanes: lanes, height: 4, vector: YMM, slowMasks: true,
		mask: func(n reg.Register) Op {
			m, zeros, back := YMM(), GP64(), clone(n)
			LEAQ(edge.Offset(8*lanes), zeros)
			NEGQ(back)
			VMOVUPD(Mem{Base: zeros, Index: back, Scale: 8}, m)
			return m
		},
		load:  func(from Mem, mask Op, to reg.VecVirtual) { VMASKMOVPD(from, mask, to) },
		store: func(from reg.VecVirtual, mask Op, to Mem) { VMASKMOVPD(from, mask, to) },
	}
}

func avx512() isa {
	ramp := GLOBL("wideRamp", RODATA|NOPTR)
	for i := range 8 {
		DATA(8*i, U64(i))
	}
	return isa{
		name: "AVX512", lanes: 8, height: 8, vector: ZMM,
		mask: func(n reg.Register) Op {
			count, m := ZMM(), K()
			VPBROADCASTQ(n, count)
			VPCMPGTQ(ramp, count, m)
			return m
		},
		load:  func(from Mem, mask Op, to reg.VecVirtual) { VMOVUPD_Z(from, mask, to) },
		store: func(from reg.VecVirtual, mask Op, to Mem) { VMOVUPD(from, mask, to) },
	}
}

func (s isa) bytes() int { return 8 * s.lanes }

func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	VXORPD(v, v, v)
	return v
}

func (s isa) broadcast(from Op) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSD(from, v)
	return v
}

// read loads a vector, under a mask unless that is nil.
func (s isa) read(from Mem, mask Op) reg.VecVirtual {
	v := s.vector()
	if mask == nil {
		VMOVUPD(from, v)
	} else {
		s.load(from, mask, v)
	}
	return v
}

// write stores a vector, under a mask unless that is nil.
func (s isa) write(v reg.VecVirtual, mask Op, to Mem) {
	if mask == nil {
		VMOVUPD(v, to)
	} else {
		s.store(v, mask, to)
	}
}

// sum adds the lanes of v.
func (s isa) sum(v reg.VecVirtual) reg.Register {
	total, half := YMM(), XMM()
	if s.lanes == 8 {
		VEXTRACTF64X4(U8(1), v, total)
		VADDPD(v.AsY(), total, total)
	} else {
		VMOVAPD(v, total)
	}
	VEXTRACTF128(U8(1), total, half)
	VADDPD(total.AsX(), half, half)
	VHADDPD(half, half, half)
	return half
}

// sweep covers n entries: body(vectors, nil) while that many whole vectors
// remain, then single vectors for the rest, with a mask. With slowMasks only a last,
// partial vector has one. The pointers advance and n is spent.
func (s isa) sweep(n reg.Register, vectors int, pointers []reg.Register, body func(vectors int, mask Op)) {
	advance := func(vectors int) {
		for _, p := range pointers {
			ADDQ(U32(vectors*s.bytes()), p)
		}
	}
	while(n, vectors*s.lanes, vectors*s.lanes, func() { body(vectors, nil); advance(vectors) })
	if s.slowMasks {
		while(n, s.lanes, s.lanes, func() { body(1, nil); advance(1) })
	}
	while(n, 1, s.lanes, func() { body(1, s.mask(n)); advance(1) })
}

// while emits: for ; n >= least; n -= step { body }.
func while(n Op, least, step int, body func()) {
	top, done := label(), label()
	CMPQ(n, U32(least))
	JL(LabelRef(done))
	Label(top)
	body()
	SUBQ(U32(step), n)
	CMPQ(n, U32(least))
	JGE(LabelRef(top))
	Label(done)
}

var labels int

func label() string {
	labels++
	return fmt.Sprint("l", labels)
}

var constants = map[float64]Mem{}

func constant(v float64) Mem {
	if _, ok := constants[v]; !ok {
		constants[v] = ConstData(fmt.Sprint("constant", len(constants)), U64(math.Float64bits(v)))
	}
	return constants[v]
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

func address(name string) Mem {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

func clone(from Op) reg.Register {
	r := GP64()
	MOVQ(from, r)
	return r
}
