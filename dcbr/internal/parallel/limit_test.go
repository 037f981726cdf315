package parallel_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr/internal/parallel"
)

func TestEachCallsEveryIndexOnceWithinTheLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for _, limit := range []parallel.Limit{1, 3} {
		calls := make([]int, 200)
		var busy atomic.Int64
		limit.Each(len(calls), func(i int) {
			if now := busy.Add(1); now > int64(limit) {
				t.Errorf("%d goroutines are busy, with a limit of %d", now, limit)
			}
			runtime.Gosched()
			calls[i]++
			busy.Add(-1)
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
	parallel.Limit(0).Each(100, func(int) { panic("broken") })
}
