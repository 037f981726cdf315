package dcbr

import (
	"math"

	"github.com/dcbr-go/dcbr/taylor"
)

// impose makes the Dirichlet and initial values hold in a prediction that has been
// evaluated from its tiles.
func (s *schema) impose(p *Prediction) (err error) {
	if s.trial != nil {
		p.bare, err = s.trial.Apply(&p.blend, p.Values, p.Std)
	}
	return err
}

// imposeAlone answers a query that no tile reaches, as far as a condition prescribes
// a value there. It reports whether any does.
func (s *schema) imposeAlone(p *Prediction) (bool, error) {
	for c := range p.Values {
		p.Values[c], p.Std[c] = math.NaN(), math.Inf(1)
	}
	err := s.impose(p)
	return p.bare != 0, err
}

// tileDerivative returns a derivative of the tiles, with the conditions imposed.
func (p *Prediction) tileDerivative(field int, order taylor.Index) (float64, error) {
	d := p.blend.Derivative(field, order)
	if p.schema.trial == nil {
		return d, nil
	}
	correction, err := p.schema.trial.Derivative(&p.blend, field, order)
	if err != nil {
		return math.NaN(), err
	}
	return d + correction, nil
}
