package main

import (
	"math"
	"path/filepath"
	"testing"
)

func TestTheDiffusivityIsFound(t *testing.T) {
	alpha, miss, err := run(filepath.Join(t.TempDir(), "soil.png"))
	if err != nil {
		t.Fatal(err)
	}
	if off := math.Abs(alpha.Value - trueDiffusivity); !(off < 0.02*trueDiffusivity && off < 3*alpha.Std) {
		t.Errorf("the diffusivity is %g ± %g, want %g", alpha.Value, alpha.Std, trueDiffusivity)
	}
	if !(miss < noise) {
		t.Errorf("the temperature error is %g, above the noise of %g", miss, noise)
	}
}
