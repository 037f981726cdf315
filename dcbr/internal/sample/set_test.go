package sample

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// TestSetAgreesWithAList checks a random history against brute force. Points lie
// on a coarse grid, so ties and replacements are common.
func TestSetAgreesWithAList(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	point := func() []float64 { return []float64{float64(rng.IntN(15)), float64(rng.IntN(40))} }
	same := func(a, b []Reading) bool { return slices.CompareFunc(a, b, Compare) == 0 }
	set, list := NewSet(2, 1, 0), []Reading(nil)
	for step := range 150 {
		batch := make([]Reading, 1+rng.IntN(1+step%7*15))
		for i := range batch {
			r := Reading{At: point(), Values: []float64{rng.Float64()}, Source: []string{"", "a", "b"}[rng.IntN(3)]}
			list = slices.DeleteFunc(list, func(old Reading) bool {
				return r.Source != "" && old.Source == r.Source && slices.Equal(old.At, r.At)
			})
			batch[i], list = r, append(list, r)
		}
		set = set.With(slices.Values(batch))
		if step%10 == 9 {
			low := func(r Reading) bool { return r.Values[0] < 0.6 }
			set, list = set.Without(tile.Everywhere(), low), slices.DeleteFunc(list, low)
		}

		slices.SortFunc(list, Compare)
		if set.Len() != len(list) || !same(slices.SortedFunc(set.All(), Compare), list) {
			t.Fatalf("step %d: the set holds the wrong readings", step)
		}
		box := tile.Nowhere()
		box.Include(point())
		box.Include(point())
		inside := slices.DeleteFunc(slices.Clone(list), func(r Reading) bool { return !box.Contains(r.At) })
		if !same(slices.SortedFunc(set.In(box), Compare), inside) || set.Count(box, 5) != min(5, len(inside)) {
			t.Fatalf("step %d: wrong readings in %v", step, box)
		}

		x := point()
		distance := func(r Reading) float64 { return (r.At[0]-x[0])*(r.At[0]-x[0]) + (r.At[1]-x[1])*(r.At[1]-x[1])/4 }
		slices.SortStableFunc(list, func(a, b Reading) int { return cmp.Compare(distance(a), distance(b)) })
		var nearest []Reading
		for _, n := range set.Nearest(nil, x, []float64{1, 2}, 9, nil) {
			nearest = append(nearest, n.Reading)
		}
		if !same(nearest, list[:min(9, len(list))]) {
			t.Fatalf("step %d: wrong neighbours of %v", step, x)
		}
	}
}

// A batch this large is indexed on several cores, and must come out the same.
func TestALargeBatchIsIndexedAlikeOnAnyCores(t *testing.T) {
	rng, batch := rand.New(rand.NewPCG(3, 4)), make([]Reading, 20000)
	for i := range batch {
		batch[i] = Reading{At: []float64{rng.NormFloat64(), float64(rng.IntN(9) - 4)}, Values: []float64{float64(i)}}
	}
	alone, shared := NewSet(2, 1, 1).With(slices.Values(batch)), NewSet(2, 1, 0).With(slices.Values(batch))
	if slices.CompareFunc(slices.Collect(alone.All()), slices.Collect(shared.All()), Compare) != 0 {
		t.Error("the readings are in another order")
	}
	box := tile.Box{Lo: tile.Point{-1, 0}, Hi: tile.Point{0.5, 3}}
	want := len(slices.DeleteFunc(batch, func(r Reading) bool { return !box.Contains(r.At) }))
	if got := shared.Count(box, math.MaxInt); got != want {
		t.Errorf("counted %d, want %d", got, want)
	}
}
