package picture

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart shows lines.
type Chart struct {
	Title, X, Y string
	Lines       []Line
	// Log makes the vertical axis logarithmic.
	Log bool
	// Scale holds values that the vertical axis must span too, so that several charts can share it.
	Scale []float64
}

// A Line is a curve of a Chart. Points that cannot be drawn are left out.
type Line struct {
	Name string
	X, Y []float64
	Dots bool // in place of a stroke
}

// Add appends a point.
func (l *Line) Add(x, y float64) { l.X, l.Y = append(l.X, x), append(l.Y, y) }

func (c Chart) drawable(y float64) bool {
	return !math.IsNaN(y) && !math.IsInf(y, 0) && (y > 0 || !c.Log)
}

func (c Chart) draw(canvas draw.Canvas) error {
	p := newPlot(c.Title, c.X, c.Y)
	for i, l := range c.Lines {
		var points plotter.XYs
		for k, y := range l.Y {
			if c.drawable(y) {
				points = append(points, plotter.XY{X: l.X[k], Y: y})
			}
		}
		stroke, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		stroke.Color, stroke.Width = plotutil.DarkColors[i%len(plotutil.DarkColors)], 1.2
		dots.GlyphStyle = draw.GlyphStyle{Color: stroke.Color, Radius: 1.5, Shape: draw.CircleGlyph{}}
		if l.Dots || len(points) == 1 {
			p.Add(dots)
			p.Legend.Add(l.Name, dots)
		} else {
			p.Add(stroke)
			p.Legend.Add(l.Name, stroke)
		}
	}
	for _, y := range c.Scale {
		if c.drawable(y) {
			p.Y.Min, p.Y.Max = min(p.Y.Min, y), max(p.Y.Max, y)
		}
	}
	// The legend gets a strip of its own above the lines.
	headroom := 0.09 * float64(len(c.Lines))
	if c.Log && p.Y.Min <= p.Y.Max {
		p.Y.Min, p.Y.Max = math.Pow10(int(math.Floor(math.Log10(p.Y.Min)))), 2*p.Y.Max
		p.Y.Max *= math.Pow(p.Y.Max/p.Y.Min, headroom)
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: 1}
	} else {
		p.Y.Max += headroom * (p.Y.Max - p.Y.Min)
	}
	p.Legend.Top = true
	p.Draw(canvas)
	return nil
}
