package taylor

import "github.com/dcbr-go/dcbr/internal/kernel"

// A Plane is some [Polynomials] with all but two coordinates fixed, to be evaluated
// along lines. A point then costs as much as on one axis. It is not safe for concurrent use.
type Plane struct {
	steps [][2]float64
	// Each row holds one degree across the lines: series after series, by degree along them.
	coefficients kernel.Matrix
	line         []float64 // the rows' sum on the chosen line
}

// Plane returns the series on the plane through z that two axes span. Any axis that
// is not in use will do as the second.
func (p *Polynomials) Plane(z *[MaxAxes]float64, along, across int) *Plane {
	b, n := p.Basis, p.Basis.Degree+1
	var f kernel.Table
	ofValues.Fill(&f, z, n)
	for k := range n {
		f[along][k], f[across][k] = 1, 1
	}
	c, count := kernel.NewMatrix(n, n*p.Count()), p.Count()
	for i, m := range b.Indices {
		factor, place := f[0][m[0]]*f[1][m[1]]*f[2][m[2]]*f[3][m[3]], int(m[across])*c.Stride+int(m[along])
		for k := range count {
			c.Data[place+k*n] += factor * p.coefficients[k*b.layout.Len()+int(b.places[i])]
		}
	}
	return &Plane{steps: recurrence[:b.Degree], coefficients: c, line: make([]float64, c.Cols)}
}

// Choose picks the line at a coordinate across the plane.
func (p *Plane) Choose(z float64) {
	var room [MaxDegree + 1]float64
	kernel.RecurAt(room[:], z, p.steps)
	clear(p.line)
	for k := range p.coefficients.Rows {
		kernel.Axpy(room[k], p.coefficients.Row(k), p.line)
	}
}

// Values sets out to series k at some coordinates along the chosen line.
func (p *Plane) Values(out []float64, k int, z []float64) {
	kernel.Series(out, z, p.line[k*p.coefficients.Rows:], p.steps)
}
