package local

import (
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// A blacklist holds the wild readings of one column in one neighbourhood.
type blacklist struct {
	readings []reading
	codes    []float64  // values that are wild wherever they appear, such as -9999
	common   []float64  // those of them that the data held more than once
	sensors  []tile.Box // the histories of sensors that are faulty
	frozen   []tile.Box // and of those that repeat a code
}

func (b *blacklist) isEmpty() bool { return b.readings == nil && len(b.codes) == 0 && b.sensors == nil }

func (b *blacklist) holds(r reading) bool {
	return b != nil && (slices.Contains(b.codes, r.value) || slices.Contains(b.readings, r) ||
		slices.ContainsFunc(b.sensors, func(history tile.Box) bool { return history.Contains(r.at[:]) }))
}

// add bans a reading that was found beside some data, and its value too if that is gross.
func (b *blacklist) add(r reading, scale *ColumnScale, data []datum) {
	if b.readings = append(b.readings, r); !scale.isGross(r.value) {
		return
	}
	holds := func(d datum) bool { return d.extremes[0].value == r.value || d.extremes[1].value == r.value }
	if b.codes = append(b.codes, r.value); slices.ContainsFunc(data[slices.IndexFunc(data, holds)+1:], holds) {
		b.common = append(b.common, r.value)
	}
}

// addCode bans a value that many readings hold.
func (b *blacklist) addCode(value float64) {
	b.codes, b.common = append(b.codes, value), append(b.common, value)
}

// release takes the readings behind some data off the list, and their values.
func (b *blacklist) release(data []datum) {
	var kept []reading
	for _, r := range b.readings {
		if slices.ContainsFunc(data, func(d datum) bool { return d.holds(r) }) {
			b.codes = slices.DeleteFunc(slices.Clone(b.codes), func(code float64) bool { return code == r.value })
		} else {
			kept = append(kept, r)
		}
	}
	b.readings = kept
}
