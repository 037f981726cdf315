package dcbr

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
	"github.com/dcbr-go/dcbr/pde"
)

// Stats describes a model.
type Stats struct {
	Samples int // that it holds
	Gaps    int // NaN values of fields among them
	Late    int // samples that were dropped because their time was already forgotten

	Tiles      int // that are cached
	CacheBytes int

	// Scales holds, for each axis, the length over which the fields vary. Noise and
	// Offsets hold, for each field and output, the standard deviation of the readings
	// and of their sensors' fixed errors, as given or as found. All three are nil for
	// Pairwise, and without samples.
	Scales, Noise, Offsets []float64

	// Contradicted lists the boxes, among those that were queried since the last
	// change, in which the samples contradict the equations. [Model.Audit] looks everywhere.
	Contradicted []pde.Box
}

// Stats solves no tile.
func (m *Model) Stats() Stats {
	v := m.current.Load()
	set, summary := v.local.Samples(), v.local.Summary()
	s := Stats{
		Samples: set.Len() - m.countBefore(v, v.cut), Late: v.late,
		Tiles: summary.Tiles, CacheBytes: summary.Bytes, Contradicted: m.boxes(summary.Contradicted),
	}
	for f := range m.fields {
		s.Gaps += set.Len() - set.Measured(f)
	}
	if m.time >= 0 {
		for r := range set.In(v.local.Before(v.cut)) {
			for _, value := range r.Values[:len(m.fields)] {
				if math.IsNaN(value) {
					s.Gaps--
				}
			}
		}
	}
	if m.pairwise != nil {
		return s
	}
	frame := v.local.Frame()
	if frame == nil {
		return s
	}
	s.Scales = slices.Clone(frame.Lengths[:len(m.axes)])
	for c, column := range frame.Columns {
		s.Noise, s.Offsets = append(s.Noise, max(column.Noise, m.options.Noise[c])), append(s.Offsets, column.Offset)
	}
	return s
}

// An Audit lists the trouble in a model's samples.
type Audit struct {
	// Distrusted are the samples with a value that is left out as wild, or as that of a
	// faulty sensor. Their other values are NaN here.
	Distrusted []Sample
	// Contradicted are the boxes in which the samples contradict the equations, and
	// predictions fall back toward the samples.
	Contradicted []pde.Box
}

// Audit solves the tile of every sample, and reports what it finds.
func (m *Model) Audit(ctx context.Context) (audit Audit, err error) {
	defer contain(&err)
	if m.pairwise != nil {
		return audit, fmt.Errorf("%w: Pairwise distrusts nothing; use the Local method", ErrUnsupported)
	}
	v := m.current.Load()
	wild, contradicted, err := v.local.Audit(ctx)
	for _, r := range wild {
		if !m.forgotten(v, r.At) {
			audit.Distrusted = append(audit.Distrusted, export(r))
		}
	}
	audit.Contradicted = m.boxes(contradicted)
	return audit, err
}

func (s *schema) boxes(list []tile.Box) (boxes []pde.Box) {
	for _, b := range list {
		boxes = append(boxes, pde.Box{Lo: b.Lo[:len(s.axes)], Hi: b.Hi[:len(s.axes)]})
	}
	return boxes
}
