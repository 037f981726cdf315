package kernel

const (
	// A row of a Staircase is padded to whole vectors of this many entries.
	stairLanes = 4
	// flightWidth is how many of those are summed at once, which the registers limit.
	flightWidth = 12
)

// A Staircase is a layout of the coefficients of a series of bounded total degree, in
// which it is summed at one multiplication a coefficient.
//
// Its rows are the terms in the first half of the axes, and its columns those in the
// rest, both by rising degree. So each row is a prefix of the columns, no longer than
// the row above. The columns are cut into flights, which are stored one after another.
type Staircase struct {
	down, across side
	n            int // the degree, plus one
	size         int
	flights      []flight
	starts       [][]int // of each row of each flight
}

// A flight holds its width in vectors, then at each k how many of its rows have k.
// The vector kernel depends on that layout.
type flight [1 + flightWidth]uint16

// A side is the rows or the columns of a Staircase, as their number of axes: 0 to 2.
type side int

// terms returns how many terms have a degree below n.
func (s side) terms(n int) int { return [...]int{min(n, 1), n, n * (n + 1) / 2}[s] }

// rank returns the place of the term with the given degree along each axis.
func (s side) rank(m []uint8) int {
	switch s {
	case 0:
		return 0
	case 1:
		return int(m[0])
	}
	return s.terms(int(m[0]+m[1])) + int(m[0])
}

// NewStaircase takes 1 to 4 axes, and a degree that a [Table] has room for.
func NewStaircase(axes, degree int) *Staircase {
	s := &Staircase{down: side(axes / 2), across: side(axes - axes/2), n: degree + 1}
	for first := 0; first < s.across.terms(s.n); first += flightWidth * stairLanes {
		var f flight
		var starts []int
		for d := 0; d < s.n && first < s.across.terms(s.n-d); d++ {
			width := min((s.across.terms(s.n-d)-first+stairLanes-1)/stairLanes, flightWidth)
			for range s.down.terms(d+1) - s.down.terms(d) {
				starts, s.size = append(starts, s.size), s.size+width*stairLanes
				f[0] = max(f[0], uint16(width))
				f[width]++
			}
		}
		s.flights, s.starts = append(s.flights, f), append(s.starts, starts)
	}
	return s
}

// Len returns the number of entries that a series takes. The padding must be zero.
func (s *Staircase) Len() int { return s.size }

// Place returns the entry for the term with the given degree along each axis.
func (s *Staircase) Place(m [4]uint8) int {
	const width = flightWidth * stairLanes
	column := s.across.rank(m[s.down:])
	return s.starts[column/width][s.down.rank(m[:])] + column%width
}

// AddSums adds to each entry of out a multiple of one series at a point. The series follow
// one another in c, and r gives their factors along each axis. On one axis, its second
// family must start with 1.
func (s *Staircase) AddSums(out []float64, weight float64, c []float64, at *[4]float64, r *Recurrence) {
	_ = c[len(out)*s.size-1] // the kernel checks no bounds
	staircase(s, out, weight, c, at, r)
}
