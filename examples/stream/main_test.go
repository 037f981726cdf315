package main

import (
	"math"
	"path/filepath"
	"testing"
)

func TestTheForecastBeatsAPerfectSensorAtTheSchool(t *testing.T) {
	if testing.Short() {
		t.Skip("marches at every step")
	}
	const steps = 9
	// The rival knows the air at the school exactly, and guesses that it will stay so.
	var change, size float64
	for step := range steps {
		now, next := concentration(schoolX, schoolY, interval*float64(step)), concentration(schoolX, schoolY, interval*float64(step+1))
		change, size = math.Hypot(change, next-now), math.Hypot(size, next)
	}
	if miss, err := run(steps, 2, filepath.Join(t.TempDir(), "stream.png")); err != nil || !(miss < change/size) {
		t.Errorf("relative error %g, and the rival's %g; error %v", miss, change/size, err)
	}
}
