package parallel

import (
	"cmp"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Limit is how many goroutines a call may keep busy. Zero means one a core.
type Limit int

// Workers returns how many goroutines to use for some number of tasks: at least one.
func (l Limit) Workers(tasks int) int {
	return max(min(cmp.Or(int(l), math.MaxInt), runtime.GOMAXPROCS(0), tasks), 1)
}

// Each calls work for every index below n, and waits for all. Calls that run at once
// have different workers, which are below the limit and below n. A panic is raised again
// in the caller's goroutine, where it cannot end the host program unseen.
func (l Limit) Each(n int, work func(worker, i int)) {
	var next atomic.Int64
	var cause atomic.Pointer[any]
	drain := func(worker int) {
		defer func() {
			if r := recover(); r != nil {
				cause.Store(&r)
			}
		}()
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			work(worker, i-1)
		}
	}
	var helpers sync.WaitGroup
	for worker := range l.Workers(n) - 1 {
		helpers.Go(func() { drain(worker + 1) })
	}
	drain(0)
	helpers.Wait()
	if r := cause.Load(); r != nil {
		panic(*r)
	}
}
