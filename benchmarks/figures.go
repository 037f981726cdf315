package main

import (
	"fmt"
	"path/filepath"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/picture"
	"github.com/dcbr-go/dcbr/internal/wildfire"
)

// figures holds the panels of each figure, by its number in the paper.
type figures map[int][]picture.Panel

func (f figures) save(folder string) error {
	const columns = 3
	for number, panels := range f {
		if err := picture.Save(filepath.Join(folder, fmt.Sprintf("figure%d.png", number)), min(columns, len(panels)), panels...); err != nil {
			return err
		}
	}
	return nil
}

func (s *study) truth(snapshot, side int) picture.Map {
	ticks := wildfire.Ticks(side)
	return picture.Map{
		Title: fmt.Sprintf("Truth at t = %g", wildfire.Time(snapshot)), Values: s.fire.Snapshot(snapshot, side),
		X: picture.Axis{Name: "x", Ticks: ticks}, Y: picture.Axis{Name: "y", Ticks: ticks},
	}
}

// drawEvolution draws figure 1.
func (s *study) drawEvolution() {
	scale := s.fire.Snapshot(wildfire.Last, s.side)
	for k := 0; k <= wildfire.Last; k += 10 {
		m := s.truth(k, s.side)
		m.Scale = scale
		s.figures[1] = append(s.figures[1], m)
	}
}

// drawInterpolation adds a row of maps for each method, and one chart of their errors.
func (s *study) drawInterpolation(l layout, samples []dcbr.Sample, all []series) {
	chart := picture.Chart{Title: "Interpolation, " + l.title, X: "t", Y: "relative error", Log: true}
	for _, r := range all {
		chart.Lines = append(chart.Lines, picture.Line{Name: r.method, X: r.times, Y: r.errors})
		if l.maps == 0 {
			continue
		}
		truth := s.truth(pictured, r.side)
		for _, sample := range samples {
			if sample.At[2] == wildfire.Time(pictured) {
				truth.Marks = append(truth.Marks, sample.At)
			}
		}
		s.figures[l.maps] = append(s.figures[l.maps], picture.Compare(truth, r.method+", "+l.title, r.shown)...)
	}
	s.figures[l.errors] = append(s.figures[l.errors], chart)
}

// drawForecasts adds a chart for each method, all on one scale, with a line for each start.
func (s *study) drawForecasts(l layout, all [][]series) {
	var scale []float64
	for _, runs := range all {
		for _, r := range runs {
			scale = append(scale, r.errors...)
		}
	}
	for _, runs := range all {
		chart := picture.Chart{Title: runs[0].method + " forecast, " + l.title, X: "t", Y: "relative error", Log: true, Scale: scale}
		for i, r := range runs {
			chart.Lines = append(chart.Lines, picture.Line{Name: fmt.Sprintf("from t = %g", wildfire.Time(starts[i])), X: r.times, Y: r.errors})
		}
		s.figures[l.forecast] = append(s.figures[l.forecast], chart)
	}
}
