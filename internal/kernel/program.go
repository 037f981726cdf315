package kernel

// Lanes is how many entries a [Program] works on at once: enough to hide the
// latency of a step, few enough for the registers to stay in the
// first-level cache.
const Lanes = 64

// decays is how many results [Program.Decay] has.
const decays = 3

// A Register names a vector of [Lanes] entries in a [Program].
type Register int32

// A Scalar names a number that applies to every lane of a [Program].
type Scalar int32

// A Product is the term A·B of a sum.
type Product struct{ A, B Register }

// A Multiple is the term K·C of a sum.
type Multiple struct {
	K Scalar
	C Register
}

// A step of the code is these four words, then two for each product and each
// multiple. The vector kernels depend on that layout.
const (
	wordTo = iota
	wordProducts
	wordMultiples
	wordDecay
	headerWords
)

// A Program is straight-line arithmetic on short vectors. It lets a formula that
// is known only at run time, such as a derivative of a kernel, use the vector
// units. The zero Program is empty. A Program is not safe for concurrent use.
type Program struct {
	code      []int32
	initial   []float64 // of each register
	registers []float64
	scalars   []float64
}

// NewRegister returns a register that holds v in every lane.
func (p *Program) NewRegister(v float64) Register {
	p.initial = append(p.initial, v)
	return Register((len(p.initial) - 1) * Lanes)
}

// Finish makes the registers. It must come after the last step is appended, and before any use.
func (p *Program) Finish() {
	p.registers = make([]float64, len(p.initial)*Lanes)
	for r, v := range p.initial {
		for lane := 0; v != 0 && lane < Lanes; lane++ {
			p.registers[r*Lanes+lane] = v
		}
	}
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

// Times returns the term k·c, for a constant k.
func (p *Program) Times(k float64, c Register) Multiple {
	return Multiple{p.NewScalar(k), c}
}

// Sum appends a step that sets a new register to a sum of terms.
func (p *Program) Sum(products []Product, multiples ...Multiple) Register {
	to := p.NewRegister(0)
	p.SumInto(to, products, multiples)
	return to
}

// SumInto is Sum into a given register, which may be one of the terms.
func (p *Program) SumInto(to Register, products []Product, multiples []Multiple) {
	p.code = append(p.code, int32(to), int32(len(products)), int32(len(multiples)), 0)
	for _, t := range products {
		p.code = append(p.code, int32(t.A), int32(t.B))
	}
	for _, t := range multiples {
		p.code = append(p.code, int32(t.K), int32(t.C))
	}
}

// Decay appends a step that takes a sum of products s, which must not be negative,
// and sets new registers to exp(−s/6), its cube, and the cube of that. A first
// result below e⁻⁶⁰ may be given as that.
func (p *Program) Decay(products []Product) (to [decays]Register) {
	for i := range to {
		to[i] = p.NewRegister(0)
	}
	step := len(p.code)
	p.SumInto(to[0], products, nil)
	p.code[step+wordDecay] = 1
	return to
}

// Run carries out the steps in order, on the lanes in [from, to) and perhaps on others.
func (p *Program) Run(from, to int) {
	if len(p.code) > 0 {
		run(p.code, p.registers, p.scalars, max(from, 0), min(to, Lanes))
	}
}
