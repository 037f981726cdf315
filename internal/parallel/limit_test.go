package parallel_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/dcbr-go/dcbr/internal/parallel"
)

func TestEachCallsEveryIndexOnceWithinTheLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for _, limit := range []parallel.Limit{1, 3} {
		calls := make([]int, 200)
		busy := make([]atomic.Bool, limit)
		limit.Each(len(calls), func(worker, i int) {
			if busy[worker].Swap(true) {
				t.Errorf("worker %d has two calls at once", worker)
			}
			runtime.Gosched()
			calls[i]++
			busy[worker].Store(false)
		})
		if slices.Min(calls) != 1 || slices.Max(calls) != 1 {
			t.Errorf("the calls for each index are %v", calls)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	parallel.Limit(0).Each(100, func(_, _ int) { panic("broken") })
}
