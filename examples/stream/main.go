// Stream is a pollution twin in small. Sensors of two grades report every quarter of
// an hour, a weather model supplies the wind and then revises it, and one sensor is
// recalled. At each step the twin forecasts the air at a school, and forgets old readings.
//
//	go run ./examples/stream
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/picture"
)

const (
	schoolX, schoolY = 5.5, 5.5
	recalled         = "sensor-7"
)

func main() {
	out := flag.String("out", "stream.png", "the picture to write")
	flag.Parse()
	log.SetFlags(0)
	if _, err := run(24, 100, *out); err != nil {
		log.Fatal(err)
	}
}

// run returns the relative error of the forecasts at the school.
func run(steps, pixels int, out string) (float64, error) {
	world := newHost(100)
	model, err := newTwin(wind(0))
	if err != nil {
		return 0, err
	}
	truth, forecast := picture.Line{Name: "truth"}, picture.Line{Name: "forecast", Dots: true}
	fmt.Println("   t  samples  forecast for t+¼h    truth")
	for step := range steps {
		t := interval * float64(step)
		if err := model.advance(t, world.report(t), wind(t)); err != nil {
			return 0, err
		}
		if step == steps/2 {
			removed, err := model.Remove(func(s dcbr.Sample) bool { return s.Source == recalled })
			if err != nil {
				return 0, err
			}
			world.retire(recalled)
			fmt.Printf("      %s is recalled, and its %d readings withdrawn\n", recalled, removed)
		}

		p, err := model.Predict([]float64{schoolX, schoolY, t + interval})
		if err != nil {
			return 0, err
		}
		actual := concentration(schoolX, schoolY, t+interval)
		fmt.Printf("%4.2f %8d %11.2f ± %4.2f %8.2f\n", t, model.Stats().Samples, p.Values[0], p.Std[0], actual)
		truth.Add(t+interval, actual)
		forecast.Add(t+interval, p.Values[0])
	}
	miss := floats.Distance(forecast.Y, truth.Y, 2) / floats.Norm(truth.Y, 2)
	fmt.Printf("relative error of the forecasts %.1e\nwriting %s\n", miss, out)

	maps, err := lastForecast(model, world, interval*float64(steps), pixels)
	if err != nil {
		return 0, err
	}
	school := picture.Chart{Title: "At the school", X: "t (h)", Y: "µg/m³", Lines: []picture.Line{truth, forecast}}
	return miss, picture.Save(out, 2, append(maps, school)...)
}

// lastForecast maps the whole town at time t.
func lastForecast(model *twin, world *host, t float64, pixels int) ([]picture.Panel, error) {
	ticks := floats.Span(make([]float64, pixels), 0, side)
	values := make([]float64, pixels*pixels)
	// What blows in from beyond the sensors may be out of reach, and is then drawn grey.
	if err := model.FillGrid(context.Background(), [][]float64{ticks, ticks, {t}}, values, nil); err != nil && !errors.Is(err, dcbr.ErrOutOfReach) {
		return nil, err
	}
	truth := picture.Map{Title: fmt.Sprintf("Truth at t = %g h", t), X: picture.Axis{Name: "x (km)", Ticks: ticks}, Y: picture.Axis{Name: "y (km)", Ticks: ticks}}
	for i := range values {
		truth.Values = append(truth.Values, concentration(ticks[i%pixels], ticks[i/pixels], t))
	}
	for _, s := range world.sensors {
		truth.Marks = append(truth.Marks, []float64{s.x, s.y})
	}
	return picture.Compare(truth, "Forecast, ¼ h before", values), nil
}
