package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

func TestThinningSparesSparsePlacesAndRareColumns(t *testing.T) {
	const cluster, sparse, rare, most = 20_000, 200, 30, 1000
	rng, list := rand.New(rand.NewPCG(3, 4)), []Reading(nil)
	for i := range cluster + sparse {
		r := Reading{At: []float64{rng.Float64() / 4, rng.Float64() / 4}, Values: []float64{1, math.NaN()}}
		if i >= cluster {
			r.At[0] += 0.5
		} else if i < rare {
			r.Values[1] = 2
		}
		list = append(list, r)
	}
	box := tile.Box{Hi: tile.Point{1, 1}}
	kept := NewSet(2, 2, 0).With(slices.Values(list)).Thinned(box, most)
	spared := slices.DeleteFunc(slices.Clone(kept), func(r Reading) bool { return r.At[0] < 0.5 && r.Values[1] != 2 })
	if len(spared) != sparse+rare || len(kept) < most || len(kept) > 2*most {
		t.Errorf("kept %d, of which %d are sparse or rare", len(kept), len(spared))
	}
	slices.Reverse(list)
	again := NewSet(2, 2, 0).With(slices.Values(list)).Thinned(box, most)
	slices.SortFunc(kept, Compare)
	if slices.SortFunc(again, Compare); slices.CompareFunc(kept, again, Compare) != 0 {
		t.Error("the order of arrival changes what is kept")
	}
}
