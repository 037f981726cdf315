package shoot

import (
	"os"
	"strconv"
)

func knob(name string, value float64) float64 {
	if text := os.Getenv(name); text != "" {
		value, _ = strconv.ParseFloat(text, 64)
	}
	return value
}
