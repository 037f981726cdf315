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
	certain  []float64  // and those that they held too often to be true
	sensors  []tile.Box // the histories of sensors that are faulty
	frozen   []tile.Box // and of those that repeat a code
}

func (b *blacklist) isEmpty() bool { return len(b.readings)+len(b.codes)+len(b.sensors) == 0 }

func (b *blacklist) holds(r reading) bool {
	return b != nil && (slices.Contains(b.codes, r.value) || slices.Contains(b.readings, r) ||
		slices.ContainsFunc(b.sensors, func(history tile.Box) bool { return history.Contains(r.at[:]) }))
}

// add bans a reading that was found beside some data, and its value too if that is gross.
func (b *blacklist) add(r reading, scale *ColumnScale, data []datum) {
	const symmetric = 8 // the most data that have one value by the symmetry of a true feature on a grid
	if b.readings = append(b.readings, r); !scale.isGross(r.value) {
		return
	}
	holders := 0
	for i := range data {
		if data[i].holdsValue(r.value) {
			holders++
		}
	}
	switch {
	case holders > symmetric:
		b.addCode(r.value)
	case holders > 1:
		b.codes, b.common = append(b.codes, r.value), append(b.common, r.value)
	default:
		b.codes = append(b.codes, r.value)
	}
}

// addCode bans for good a value that many readings hold.
func (b *blacklist) addCode(value float64) {
	b.codes, b.common, b.certain = append(b.codes, value), append(b.common, value), append(b.certain, value)
}

// beyondAppeal returns the part of the list that no appeal can lift.
func (b *blacklist) beyondAppeal() blacklist {
	return blacklist{codes: b.certain, common: b.certain, sensors: b.sensors}
}

// release takes the readings behind some data off the list, and their values.
func (b *blacklist) release(data []datum) {
	held := func(value float64) bool {
		return slices.ContainsFunc(data, func(d datum) bool { return d.holdsValue(value) })
	}
	b.readings = slices.DeleteFunc(slices.Clone(b.readings), func(r reading) bool { return held(r.value) })
	b.codes, b.common = slices.DeleteFunc(slices.Clone(b.codes), held), slices.DeleteFunc(slices.Clone(b.common), held)
}
