package picture

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestAMapIsUprightAndEmptyPanelsAreDrawn(t *testing.T) {
	nan, axis := math.NaN(), Axis{"x", []float64{0, 1}}
	path := filepath.Join(t.TempDir(), "figure.png")
	err := Save(path, 3,
		Map{X: axis, Y: axis, Values: []float64{0, 1, 1, 1}},
		Map{X: axis, Y: axis, Values: []float64{nan, nan, nan, nan}, Log: true},
		Chart{Log: true, Lines: []Line{{X: []float64{0, 1}, Y: []float64{0, nan}}}})
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	image, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	size := image.Bounds().Size()
	below, _, _, _ := image.At(size.X/12, size.Y*7/10).RGBA()
	above, _, _, _ := image.At(size.X/12, size.Y*2/10).RGBA()
	if below > 0x4000 || above < 0xc000 {
		t.Errorf("the first value should be dark at the bottom left, but red is %#x there and %#x above", below, above)
	}
}
