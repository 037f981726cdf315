package boxtree

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomBoxes(rng *rand.Rand, n int) []Box {
	boxes := make([]Box, n)
	for i := range boxes {
		b := &boxes[i]
		for a := range 3 {
			b.Lo[a] = rng.Float64()
			b.Hi[a] = b.Lo[a] + 0.1*rng.Float64()
		}
		b.Lo[3], b.Hi[3] = math.Inf(-1), math.Inf(1)
	}
	return boxes
}

func TestASearchFindsTheLeastGapAmongFewItems(t *testing.T) {
	const searches = 200
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 5, 1000} {
		boxes, visits := randomBoxes(rng, n), 0
		tree := New(boxes, 3)
		for k := range searches {
			from, along := Point{rng.Float64(), rng.Float64(), rng.Float64()}, Point{rng.NormFloat64(), rng.NormFloat64(), float64(k % 3)}
			gap := func(b *Box) float64 { return b.Distance(&from) }
			if k%2 == 0 {
				gap = func(b *Box) float64 { return b.Entry(&from, &along, 0) }
			}
			want := 5.0
			for i := range boxes {
				want = min(want, gap(&boxes[i]))
			}
			got := tree.Search(gap, 5, func(i int, reach float64) float64 {
				visits++
				return min(reach, gap(&boxes[i]))
			})
			if got != want {
				t.Fatalf("among %d boxes the least gap is %g, want %g", n, got, want)
			}
		}
		if visits > 30*searches {
			t.Errorf("a search visits %d of %d boxes", visits/searches, n)
		}
	}
}

func TestGapsOfASquare(t *testing.T) {
	square, never := Box{Lo: Point{1, 1}, Hi: Point{2, 2}}, math.Inf(1)
	for _, c := range []struct {
		from, along     Point
		distance, entry float64
	}{
		{Point{-2, -3}, Point{1, 1}, 5, 4},
		{Point{1.5, 1.5}, Point{0, 1}, 0, 0},
		{Point{5, 2}, Point{-2, 0}, 3, 1.5},
		{Point{5, 2}, Point{2, 0}, 3, never},
		{Point{1, 3}, Point{1, 0}, 1, never},
	} {
		if d, s := square.Distance(&c.from), square.Entry(&c.from, &c.along, 0); d != c.distance || s != c.entry {
			t.Errorf("%+v: got %g and %g", c, d, s)
		}
	}
}
