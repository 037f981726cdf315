package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis is a name and evenly spaced, rising coordinates.
type Axis struct {
	Name  string
	Ticks []float64
}

// A Map shows a field in colour.
type Map struct {
	Title  string
	X, Y   Axis
	Values []float64 // X varies fastest; NaN is grey

	// Scale, unless nil, holds the values that the colours must span, so that
	// several maps can share them.
	Scale []float64
	// Log colours the magnitude, over a few decades below the largest.
	Log bool
	// Marks are points to dot, of which the first two coordinates count.
	Marks [][]float64
}

// Compare returns a map of the truth, one of a prediction of it on the same
// scale, and one of the error, which alone has the Marks.
func Compare(truth Map, title string, predicted []float64) []Panel {
	prediction, miss := truth, truth
	prediction.Title, prediction.Values, prediction.Scale = title, predicted, truth.Values
	miss.Title, miss.Values, miss.Log = "Absolute error", slices.Clone(predicted), true
	for i, v := range truth.Values {
		miss.Values[i] -= v
	}
	truth.Marks, prediction.Marks = nil, nil
	return []Panel{truth, prediction, miss}
}

const (
	shades   = 128
	decades  = 4
	barWidth = 0.66 * vg.Inch
)

var (
	blank color.Color = color.Gray{Y: 0x90}

	fieldColours     = moreland.ExtendedBlackBody().Palette(shades).Colors()
	magnitudeColours = moreland.SmoothBlueRed().Palette(shades).Colors()
)

func (m Map) draw(c draw.Canvas) error {
	lo, hi := m.span()
	colours, fraction := fieldColours, func(v float64) float64 { return (v - lo) / (hi - lo) }
	if m.Log {
		colours, fraction = magnitudeColours, func(v float64) float64 { return math.Log(math.Abs(v)/lo) / math.Log(hi/lo) }
	}
	width, height := len(m.X.Ticks), len(m.Y.Ticks)
	field := image.NewRGBA(image.Rect(0, 0, width, height))
	for i, v := range m.Values {
		colour := blank
		if !math.IsNaN(v) {
			colour = colours[int(min(max(fraction(v)*shades, 0), shades-1))]
		}
		field.Set(i%width, height-1-i/width, colour)
	}
	p := newPlot(m.Title, m.X.Name, m.Y.Name)
	p.Add(plotter.NewImage(field, m.X.Ticks[0], m.Y.Ticks[0], m.X.Ticks[width-1], m.Y.Ticks[height-1]))
	dots := &plotter.Scatter{Color: color.Black, Radius: 1, Shape: draw.CircleGlyph{}}
	for _, at := range m.Marks {
		dots.XYs = append(dots.XYs, plotter.XY{X: at[0], Y: at[1]})
	}
	p.Add(dots)
	left := draw.Crop(c, 0, -barWidth, 0, 0)
	p.Draw(left)

	ramp := image.NewRGBA(image.Rect(0, 0, 1, shades))
	for i, colour := range colours {
		ramp.Set(0, shades-1-i, colour)
	}
	bar := newPlot("", "", "")
	if bar.HideX(); m.Log {
		lo, hi = math.Log10(lo), math.Log10(hi)
		var powers plot.ConstantTicks
		for e := math.Ceil(lo); e <= hi; e++ {
			powers = append(powers, plot.Tick{Value: e, Label: fmt.Sprint("1e", int(e))})
		}
		bar.Y.Tick.Marker = powers
	}
	bar.Add(plotter.NewImage(ramp, 0, lo, 1, hi))
	beside := p.DataCanvas(left)
	beside.Min.X, beside.Max.X = left.Max.X+gap/2, c.Max.X
	bar.Draw(beside)
	return nil
}

// span returns the values at the two ends of the colours.
func (m Map) span() (lo, hi float64) {
	values := m.Scale
	if values == nil {
		values = m.Values
	}
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(values) > 0 {
		lo, hi = slices.Min(values), slices.Max(values)
	}
	if m.Log {
		hi = max(-lo, hi)
		lo = hi / math.Pow10(decades)
	}
	if lo == hi {
		return lo + 1, lo + 2
	}
	return lo, hi
}
