package main

import (
	"sync"
	"testing"
)

// A name can be registered only once, however often the test runs.
var registerOnce = sync.OnceValue(register)

func TestThePlugInReconstructsTheBreather(t *testing.T) {
	if err := registerOnce(); err != nil {
		t.Fatal(err)
	}
	if worst, err := run("sine-gordon"); err != nil || !(worst < 1e-3) {
		t.Errorf("largest error %g; error %v", worst, err)
	}
}
