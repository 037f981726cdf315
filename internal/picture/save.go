package picture

import (
	"bytes"
	"fmt"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A Panel is a [Map] or a [Chart].
type Panel interface{ draw(draw.Canvas) error }

const (
	panelWidth  = 3.7 * vg.Inch
	panelHeight = 3.05 * vg.Inch
	gap         = 0.12 * vg.Inch
)

// Save writes panels to a PNG file, in rows of the given length.
func Save(path string, columns int, panels ...Panel) error {
	rows := (len(panels) + columns - 1) / columns
	image := vgimg.New(vg.Length(columns)*panelWidth, vg.Length(rows)*panelHeight)
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: gap, PadY: gap, PadTop: gap / 2, PadBottom: gap / 2, PadLeft: gap / 2, PadRight: gap}
	for i, p := range panels {
		if err := p.draw(tiles.At(draw.New(image), i%columns, i/columns)); err != nil {
			return fmt.Errorf("%s: panel %d: %w", path, i+1, err)
		}
	}
	var file bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: image}).WriteTo(&file); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	for _, style := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 9
	}
	p.Title.TextStyle.Font.Size = 11
	return p
}
