package coupled

import (
	"os"
	"strconv"
)

// Debug, unless nil, is told of each round.
var Debug func(*Solution)

func knob(name string, value float64) float64 {
	if text := os.Getenv(name); text != "" {
		value, _ = strconv.ParseFloat(text, 64)
	}
	return value
}
