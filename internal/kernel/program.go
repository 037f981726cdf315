package kernel

// Lanes is how many entries a [Program] works on at once: enough to hide the
// cost of decoding a step, few enough for the registers to stay in the
// first-level cache.
const Lanes = 32

// A Register names a vector of [Lanes] entries in a [Program].
type Register int32

// A Scalar names a number that applies to every lane of a [Program].
type Scalar int32

const (
	opMulAdd = iota
	opExp
	opInvSqrt
)

// step is one instruction. The vector kernels depend on its layout.
type step struct {
	op, to, a, b, c, scalar int32
}

// A Program is straight-line arithmetic on short vectors. It lets a formula that
// is known only at run time, such as a derivative of a kernel, use the vector
// units. The zero Program is empty. A Program is not safe for concurrent use.
type Program struct {
	steps     []step
	registers []float64
	scalars   []float64
}

// NewRegister returns a register that holds v in every lane.
func (p *Program) NewRegister(v float64) Register {
	r := Register(len(p.registers))
	for range Lanes {
		p.registers = append(p.registers, v)
	}
	return r
}

// NewScalar returns a scalar that holds v.
func (p *Program) NewScalar(v float64) Scalar {
	p.scalars = append(p.scalars, v)
	return Scalar(len(p.scalars) - 1)
}

// Lanes returns the entries of r, to read or to write.
func (p *Program) Lanes(r Register) []float64 {
	return p.registers[r : r+Lanes]
}

// Set gives s a new value.
func (p *Program) Set(s Scalar, v float64) {
	p.scalars[s] = v
}

// MulAdd appends the step to = a·b + k·c.
func (p *Program) MulAdd(to, a, b Register, k Scalar, c Register) {
	p.steps = append(p.steps, step{opMulAdd, int32(to), int32(a), int32(b), int32(c), int32(k)})
}

// Exp appends the step to = exp(k·a), where k·a must not be positive.
func (p *Program) Exp(to Register, k Scalar, a Register) {
	p.steps = append(p.steps, step{op: opExp, to: int32(to), a: int32(a), scalar: int32(k)})
}

// InvSqrt appends the step to = 1/√(1 + k·a).
func (p *Program) InvSqrt(to Register, k Scalar, a Register) {
	p.steps = append(p.steps, step{op: opInvSqrt, to: int32(to), a: int32(a), scalar: int32(k)})
}

// Run carries out the steps in order.
func (p *Program) Run() {
	if len(p.steps) > 0 {
		run(p.steps, p.registers, p.scalars)
	}
}
