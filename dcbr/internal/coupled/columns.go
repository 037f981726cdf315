package coupled

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/dcbr-go/dcbr/dcbr/internal/law"
	"github.com/dcbr-go/dcbr/taylor"
)

// A column is a field or an output.
type column struct {
	law *law.Law

	// A field is offset + scale·series, so that units and offsets do not matter.
	offset, scale float64
	measured      bool // the samples are enough to tell the scale
	ambiguous     bool // the rival finds several solutions, such as a root of either sign, and nothing here picks one

	noise     float64 // of a reading that states none
	estimated bool    // the noise is not given
	mostNoise float64 // that a later estimate may be
	found     Flaws
}

// unresolved returns the part of the estimated noise that may be detail of the
// field, which the tiles miss, rather than error of the readings. A slight
// scatter can be either, so it counts toward the standard error, as does any bias.
func (c *column) unresolved() float64 {
	const slight = 1e-3
	if !c.estimated {
		return c.found.Bias
	}
	return c.found.Bias + min(2*c.noise, slight*c.scale)
}

// leastReadings is how many readings it takes to tell a field's scale or noise.
const leastReadings = 8

// describeColumns finds the offsets and scales that the samples tell.
func (e *evidence) describeColumns() {
	e.columns = nil
	for f := range e.fields {
		e.columns = append(e.columns, column{law: law.Derivative(f, taylor.Index{})})
	}
	for _, output := range e.System.Outputs() {
		e.columns = append(e.columns, column{law: law.Of(output)})
	}
	for k, flaws := range e.Flaws {
		e.columns[k].found = flaws
	}
	for k := range e.columns {
		c := &e.columns[k]
		values := e.valuesOf(k)
		if len(values) > 0 {
			c.offset, c.scale = stat.PopMeanStdDev(values, nil)
		}
		c.measured = len(values) >= leastReadings && c.scale > leastSpread*math.Abs(c.offset)
		switch {
		case k < len(e.Noise) && e.Noise[k] != 0:
			c.noise = max(e.Noise[k], 0)
		case len(values) >= leastReadings:
			c.estimated, c.mostNoise = true, math.Inf(1)
		default:
			c.noise = c.found.Noise
		}
		if k < e.fields && len(values) == 0 {
			c.offset = e.typicalValue(k)
		}
	}
}

// valuesOf returns what the readings measure of a column.
func (e *evidence) valuesOf(column int) []float64 {
	var values []float64
	for _, r := range e.readings {
		if v := r.Values[column]; !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

// leastSpread is the spread of a field, relative to its size, below which it
// may be rounding alone.
const leastSpread = 1e-13

// typicalValue returns a value that a field without samples may start from: the
// mean of what is prescribed for it, or else the nearest to zero in its bounds.
func (e *evidence) typicalValue(field int) float64 {
	if e.before != nil {
		return e.before.columns[field].offset
	}
	var values []float64
	for _, b := range e.conditions {
		if f, fixes := b.Dirichlet(); !fixes || f != field {
			continue
		}
		for _, node := range b.Nodes(e.box.Lo[:e.axes], e.box.Hi[:e.axes], leastReadings) {
			if v, err := b.Value(node.At); err == nil {
				values = append(values, v)
			}
		}
	}
	if len(values) > 0 {
		return stat.Mean(values, nil)
	}
	bounds := e.System.Bounds()[field]
	return min(max(0, bounds.Lo), bounds.Hi)
}

// noiseOf returns the standard deviation of one value of a reading.
func (c *column) noiseOf(r *reading, column int) float64 {
	return cmp.Or(r.StdOf(column), c.noise)
}
