package local

import (
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// The frame may come from only some of the samples. The tiles always use them all.

// fitFrame finds the frame of the samples, less any that lie too far away to tell of it.
func (v *View) fitFrame() *Frame {
	const poor, clearly = 0.08, 3 // an unexplained share of the spread, and a ratio of such
	if bulk := v.samples.Bulk(); bulk != v.samples {
		return v.Refit(bulk).Frame()
	}
	f, miss := v.probeFrame()
	// Across a void that is far wider than the samples on its sides, all their variation may go unexplained.
	if miss > poor {
		if group := v.samples.MainGroup(); group != v.samples {
			if own, left := v.Refit(group).probeFrame(); clearly*left < miss {
				return own
			}
		}
	}
	return f
}

// unexplained returns the most of any column's spread that is noise, or that the probes usually miss. That is
// all of it, if they could not even tell a few of the samples apart.
func (f *Frame) unexplained(v *View, priors []*prior) (share float64) {
	const few = 6
	for c, scale := range f.Columns {
		if share = max(share, scale.Noise/scale.Spread); f.sparse {
			continue // the equations did better than the probes
		}
		if v.samples.Measured(c) > 2*few && len(priors[0].columns[c].data) < few {
			return 1
		}
		share = max(share, usualMiss(priors, c)/scale.Spread)
	}
	return share
}

// uncramped returns fewer samples, if noisy ones are so dense that the probes spanned too little of the field,
// and otherwise nil. Such probes find lengths that are too short, which make many tiles, each with few readings.
func (f *Frame) uncramped(v *View, centres []tile.Point) *sample.Set {
	const reach, excessive = 2, 2 // lengths, and times what is scanned
	if !f.noisy || slices.Contains(f.Lengths[:v.axes], 0) || v.samples.Len() < 2*excessive*scanned {
		return nil
	}
	crowds := make([]float64, len(centres))
	for i, centre := range centres {
		crowds[i] = float64(v.samples.Count(new(metric{v.axes, centre, f.Lengths}).cube(reach), math.MaxInt)) / scanned
	}
	if median(crowds) < excessive {
		return nil
	}
	kept := v.samples.Thinned(f.home, int(float64(v.samples.Len())/median(crowds)/excessive))
	if 2*len(kept) > v.samples.Len() {
		return nil
	}
	return sample.NewSet(v.axes, v.columns, v.cores).With(slices.Values(kept))
}
