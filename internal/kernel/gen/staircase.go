package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror package kernel.
const longestLine, flightWidth = 24, 12

// staircase emits the sums of some series that are laid out as a Staircase. Its tables
// live in its own frame, which nothing has to clear.
func (s isa) staircase() {
	TEXT("staircase"+s.name, 0, "func(out []float64, weight float64, c, at, terms *float64, axes, n int, flights *uint16, count int)")
	Pragma("noescape")
	table := s.local(4 * rowBytes)
	for row := range 3 {
		// The products read a little before a row, where stray bits could pass for slow denormals.
		s.write(s.zero(), nil, Mem{Base: table, Disp: (row+1)*rowBytes - s.bytes()})
	}
	s.tabulate(clone(table))
	down, across := s.sides(table)
	s.products(down, 4)
	s.products(across, 3)
	// Load would use an SSE move, and one of those among AVX code stalls for hundreds of cycles.
	c, out, weight := integer("c"), Load(Param("out").Base(), GP64()), XMM()
	VMOVSD(address("weight"), weight)
	while(Load(Param("out").Len(), GP64()), 1, 1, func() {
		total, flight, columns := s.zero(), integer("flights"), clone(across)
		while(integer("count"), 1, 1, func() {
			s.flight(total, c, clone(down), columns, flight)
			ADDQ(U32(flightWidth*s.bytes()), columns)
			ADDQ(U8(2*(flightWidth+1)), flight)
		})
		sum := s.sum(total)
		VFMADD213SD(Mem{Base: out}, weight, sum)
		VMOVSD(sum, Mem{Base: out})
		ADDQ(U8(8), out)
	})
	end()
}

// local returns the address of so many bytes in the frame, aligned to a vector.
func (s isa) local(bytes int) reg.Register {
	start := GP64()
	LEAQ(AllocLocal(bytes+s.bytes()).Offset(s.bytes()-1), start)
	ANDQ(I8(-s.bytes()), start)
	return start
}

// sides returns the first row of a table for each side of a Staircase.
func (s isa) sides(table reg.Register) (down, across reg.Register) {
	down, across, idle := clone(table), integer("axes"), GP64()
	SHRQ(U8(1), across)
	LEAQ(Mem{Base: table, Disp: rowBytes}, idle)
	CMOVQEQ(idle, down)
	IMUL3Q(U32(rowBytes), across, across)
	ADDQ(table, across)
	return down, across
}

// products leaves the address of a row as it is or, from so many axes on, points it to the
// products of that row with the next, by total degree.
func (s isa) products(factors reg.Register, fromAxes int) {
	done := label()
	CMPQ(integer("axes"), U8(fromAxes))
	JL(LabelRef(done))

	first, to, n, full := clone(factors), s.local(8*longestLine*(longestLine+1)/2+s.bytes()), integer("n"), label()
	MOVQ(to, factors)
	var low []reg.VecVirtual
	for degree := range longestLine {
		if degree%s.lanes == 0 {
			low = append(low, s.read(Mem{Base: first, Disp: 8 * degree}, nil))
		}
		// The last vector of a degree runs over, into what the next degree overwrites.
		for i, v := range low {
			high := s.vector()
			VPERMPD(U8(0b00011011), Mem{Base: first, Disp: 8 * (longestLine + degree - (i+1)*s.lanes + 1)}, high)
			VMULPD(v, high, high)
			s.write(high, nil, Mem{Base: to, Disp: i * s.bytes()})
		}
		ADDQ(U32(8*(degree+1)), to)
		DECQ(n)
		JZ(LabelRef(full))
	}
	Label(full)
	s.write(s.zero(), nil, Mem{Base: to})
	Label(done)
}

// flight emits one pass down the rows, with a sum for each vector of columns. Those get
// their own factors only at the end.
func (s isa) flight(total reg.VecVirtual, c, rows, columns, flight reg.Register) {
	entry := func(i int) reg.Register {
		r := GP64()
		MOVWQZX(Mem{Base: flight, Disp: 2 * i}, r)
		return r
	}
	sums := make([]reg.VecVirtual, flightWidth)
	for k := range sums {
		sums[k] = s.zero()
	}
	for width := flightWidth; width > 0; width-- {
		while(entry(width), 1, 1, func() {
			factor := s.broadcast(Mem{Base: rows})
			for k, sum := range sums[:width] {
				VFMADD231PD(Mem{Base: c, Disp: k * s.bytes()}, factor, sum)
			}
			ADDQ(U32(width*s.bytes()), c)
			ADDQ(U8(8), rows)
		})
	}
	// Two chains of sums hide half the latency.
	used, done, halves := entry(0), label(), []reg.VecVirtual{total, s.zero()}
	for k, sum := range sums {
		VFMADD231PD(Mem{Base: columns, Disp: k * s.bytes()}, sum, halves[k%2])
		DECQ(used)
		JZ(LabelRef(done))
	}
	Label(done)
	VADDPD(halves[1], total, total)
}
