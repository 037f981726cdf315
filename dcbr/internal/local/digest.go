package local

import "math"

// A digest is a running 64-bit hash, the same in every process.
type digest uint64

func (h *digest) word(v uint64) {
	x := (uint64(*h) ^ v + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	*h = digest(x ^ x>>32)
}

func (h *digest) number(values ...float64) {
	for _, v := range values {
		h.word(math.Float64bits(v))
	}
}

func (h *digest) text(s string) {
	for i := range len(s) {
		h.word(uint64(s[i]))
	}
}
