package main

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/dcbr-go/dcbr/benchmarks/internal/manufactured"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// growth times one bulk Add and the first answer, for ever more samples of three axes.
func (b *bench) growth(most float64) error {
	p := manufactured.New(3, 1)
	sys, err := pde.Parse(p.Vars, p.Equations()...)
	if err != nil {
		return err
	}
	b.table("Samples", "`Add`", "First answer", "Peak heap", "Kept", "Allocated", "Error there")
	for n := 10_000; float64(n) <= most; n *= 10 {
		if err := b.load(p, sys, n); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) load(p *manufactured.Problem, sys *pde.System, n int) error {
	samples, query := p.Samples(p.Points(n, 1)), p.Points(1, 2)[0]
	before, peak, start := memory(), watchHeap(), time.Now()
	defer peak()
	model, err := dcbr.New(sys, dcbr.Options{})
	if err == nil {
		err = model.Add(samples...)
	}
	if err != nil {
		return err
	}
	adding := time.Since(start)
	first, err := model.Predict(query)
	if err != nil {
		return err
	}
	answering, highest, after := time.Since(start)-adding, peak(), memory()
	b.row(scientific(float64(n)), each(adding, 1), each(answering, 1),
		megabytes(highest, before.HeapAlloc), megabytes(after.HeapAlloc, before.HeapAlloc), megabytes(after.TotalAlloc, before.TotalAlloc),
		scoreOf(first.Values, nil, []float64{p.Value(0, query)}, 0).String())
	runtime.KeepAlive(model)
	runtime.KeepAlive(samples)
	return nil
}

// watchHeap polls the size of the heap, garbage included. The function that it
// returns ends the watch, and gives the largest.
func watchHeap() func() uint64 {
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		heap, peak := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for watching := true; watching; {
			select {
			case <-stop:
				watching = false
			case <-time.After(time.Millisecond):
			}
			metrics.Read(heap)
			peak = max(peak, heap[0].Value.Uint64())
		}
		result <- peak
	}()
	return sync.OnceValue(func() uint64 { close(stop); return <-result })
}

// memory returns the state of the heap with no garbage in it, nor in any pool.
func memory() (m runtime.MemStats) {
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m
}

func megabytes(after, before uint64) string {
	return rounded((float64(after)-float64(before))/1e6) + " MB"
}
