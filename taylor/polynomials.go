package taylor

// Polynomials are some truncated series of one [Basis], laid out to be evaluated
// quickly. They are never modified, so they are safe for concurrent use.
type Polynomials struct {
	Basis *Basis

	coefficients []float64
}

// Pack returns a copy of some series.
func (b *Basis) Pack(series ...[]float64) Polynomials {
	size := b.layout.Len()
	p := Polynomials{b, make([]float64, len(series)*size)}
	for k, s := range series {
		for i, place := range b.places {
			p.coefficients[k*size+int(place)] = s[i]
		}
	}
	return p
}

// Count returns the number of series.
func (p *Polynomials) Count() int { return len(p.coefficients) / p.Basis.layout.Len() }

// Bytes returns how much memory the coefficients take.
func (p *Polynomials) Bytes() int { return 8 * len(p.coefficients) }

// AddValues adds to each entry of out a multiple of one series at z, from the first
// series on. Out must not be empty.
func (p *Polynomials) AddValues(out []float64, weight float64, z *[MaxAxes]float64) {
	p.Basis.layout.AddSums(out, weight, p.coefficients, z, ofValues)
}

// Derivative returns a derivative of series k at z. The zero Index gives its value.
func (p *Polynomials) Derivative(k int, z *[MaxAxes]float64, derivative Index) float64 {
	var out [1]float64
	p.Basis.layout.AddSums(out[:], 1, p.coefficients[k*p.Basis.layout.Len():], z, recurrenceOf(derivative))
	return out[0]
}
