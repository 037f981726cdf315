package main

import (
	"runtime"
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
	b.table("Samples", "`Add`", "First answer", "Allocated", "Kept", "Error there")
	for n := 10_000; float64(n) <= most; n *= 10 {
		samples, query := p.Samples(p.Points(n, 1)), p.Points(1, 2)[0]
		before, start := memory(), time.Now()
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
		answering := time.Since(start) - adding
		after := memory()
		b.row(scientific(float64(n)), each(adding, 1), each(answering, 1),
			megabytes(after.TotalAlloc, before.TotalAlloc), megabytes(after.HeapAlloc, before.HeapAlloc),
			scoreOf(first.Values, nil, []float64{p.Value(0, query)}, 0).String())
		runtime.KeepAlive(model)
		runtime.KeepAlive(samples)
	}
	return nil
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
