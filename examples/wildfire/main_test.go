package main

import (
	"path/filepath"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/wildfire"
)

func TestBothMethodsReconstructTheFire(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates and reconstructs a snapshot")
	}
	fire := wildfire.Simulate()
	for method, bound := range map[dcbr.Method]float64{dcbr.Local: 5e-4, dcbr.Pairwise: 5e-2} {
		if miss, err := run(fire, method, 5, filepath.Join(t.TempDir(), "fire.png")); err != nil || !(miss < bound) {
			t.Errorf("%v: relative error %g, want below %g; error %v", method, miss, bound, err)
		}
	}
}
