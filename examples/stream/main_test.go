package main

import (
	"path/filepath"
	"testing"
)

func TestTheTwinForecastsTheSchool(t *testing.T) {
	if testing.Short() {
		t.Skip("marches at every step")
	}
	if miss, err := run(9, 2, filepath.Join(t.TempDir(), "stream.png")); err != nil || !(miss < 0.05) {
		t.Errorf("relative error %g; error %v", miss, err)
	}
}
