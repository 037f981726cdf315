package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

func BenchmarkParse(b *testing.B) {
	forEach(b, inText(), func(b *testing.B, f *fixture) {
		for equations := f.Equations(); b.Loop(); {
			_, err := pde.Parse(f.Vars, equations...)
			must(b, err)
		}
	})
}

func BenchmarkNew(b *testing.B) {
	forEach(b, shapes(), func(b *testing.B, f *fixture) {
		for b.Loop() {
			_, err := dcbr.New(f.system, dcbr.Options{})
			must(b, err)
		}
	})
}

func BenchmarkAddInBulk(b *testing.B) {
	forEach(b, growing(inText()), func(b *testing.B, f *fixture) {
		for b.Loop() {
			f.model(dcbr.Local, f.samples)
		}
		f.reportEach(len(f.samples), "sample")
	})
}

func BenchmarkAddSingly(b *testing.B) {
	forEach(b, growing(inText()), func(b *testing.B, f *fixture) {
		for b.Loop() {
			m := f.model(dcbr.Local, nil)
			for _, s := range f.samples {
				must(b, m.Add(s))
			}
		}
		f.reportEach(len(f.samples), "sample")
	})
}

// BenchmarkPredictCold times the first answer of a model, which finds its scales too.
func BenchmarkPredictCold(b *testing.B) {
	forEach(b, growing(shapes()), func(b *testing.B, f *fixture) {
		for i := 0; b.Loop(); i++ {
			_, err := f.untimed().Predict(f.queries[i%len(f.queries)])
			must(b, err)
		}
	})
}

func BenchmarkPredictCached(b *testing.B) {
	forEach(b, growing(inText()), func(b *testing.B, f *fixture) {
		m := f.warm()
		for i := 0; b.Loop(); i++ {
			_, err := m.Predict(f.queries[i%len(f.queries)])
			must(b, err)
		}
		f.reportDigits(m, f.queries)
	})
}

func BenchmarkPredictInto(b *testing.B) {
	forEach(b, inText(), func(b *testing.B, f *fixture) {
		m, p := f.warm(), new(dcbr.Prediction)
		for i := 0; b.Loop(); i++ {
			must(b, m.PredictInto(p, f.queries[i%len(f.queries)]))
		}
	})
}

func BenchmarkPredictPairwise(b *testing.B) {
	forEach(b, growing(shapes()), func(b *testing.B, f *fixture) {
		m := f.model(dcbr.Pairwise, f.samples)
		for i := 0; b.Loop(); i++ {
			_, err := m.Predict(f.queries[i%len(f.queries)])
			must(b, err)
		}
		f.reportDigits(m, f.queries)
	})
}

func BenchmarkDerivatives(b *testing.B) {
	forEach(b, inText(), func(b *testing.B, f *fixture) {
		p, err := f.model(dcbr.Local, f.samples).Predict(f.queries[0])
		must(b, err)
		for _, call := range []struct {
			name string
			do   func() error
		}{
			{"Derivative", func() error { _, err := p.Derivative("u", f.Axes[0], "t"); return err }},
			{"Gradient", func() error { _, err := p.Gradient("u"); return err }},
			{"Hessian", func() error { _, err := p.Hessian("u"); return err }},
		} {
			b.Run(call.name, func(b *testing.B) {
				for b.Loop() {
					must(b, call.do())
				}
			})
		}
	})
}

// BenchmarkPredictAll times scattered queries of a cold model.
func BenchmarkPredictAll(b *testing.B) {
	forEach(b, growing(shapes()), func(b *testing.B, f *fixture) {
		queries := f.Points(256, 3)
		for b.Loop() {
			_, err := f.untimed().PredictAll(b.Context(), queries)
			must(b, err)
		}
		f.reportEach(len(queries), "query")
	})
}

// BenchmarkFillGrid times a cold model.
func BenchmarkFillGrid(b *testing.B) {
	forEach(b, inText(), func(b *testing.B, f *fixture) {
		for _, side := range []int{100, 300, 1000} {
			c := f.slice(side)
			b.Run(fmt.Sprint("side=", side), func(b *testing.B) {
				f := *f
				f.b = b
				for values := make([]float64, c.Len()*len(f.Fields)); b.Loop(); {
					must(b, f.untimed().FillGrid(b.Context(), c.Grid, values, nil))
				}
				f.reportEach(c.Len(), "point")
			})
		}
	})
}

func BenchmarkFillGridCached(b *testing.B) {
	refill(b, func(m *dcbr.Model, c *casefile.Case, values []float64) error {
		return m.FillGrid(b.Context(), c.Grid, values, nil)
	})
}

func BenchmarkFillCached(b *testing.B) {
	refill(b, func(m *dcbr.Model, c *casefile.Case, values []float64) error {
		return m.Fill(b.Context(), c.Queries, values, nil)
	})
}

// refill times a slice whose tiles are solved.
func refill(b *testing.B, fill func(*dcbr.Model, *casefile.Case, []float64) error) {
	forEach(b, inText(), func(b *testing.B, f *fixture) {
		m, c := f.model(dcbr.Local, f.samples), f.slice(300)
		values := make([]float64, c.Len()*len(f.Fields))
		for must(b, fill(m, c, values)); b.Loop(); {
			must(b, fill(m, c, values))
		}
		f.reportEach(c.Len(), "point")
	})
}

// BenchmarkForecast times the first answer of a model, a tenth past its samples' span of time.
func BenchmarkForecast(b *testing.B) {
	forEach(b, growing(shapes()), func(b *testing.B, f *fixture) {
		query := append(slices.Repeat([]float64{0.45}, len(f.Axes)-1), 1.1)
		var m *dcbr.Model
		for b.Loop() {
			m = f.untimed()
			_, err := m.Predict(query)
			must(b, err)
		}
		f.reportDigits(m, [][]float64{query})
	})
}

// retiring times a call that takes samples from a model. Building the model takes so
// much longer that the loop must count it to end in time, and so do the allocations.
func retiring(b *testing.B, call func(*dcbr.Model) (int, error)) {
	forEach(b, growing(inText()), func(b *testing.B, f *fixture) {
		var spent time.Duration
		for b.Loop() {
			m := f.model(dcbr.Local, f.samples)
			m.Stats() // which finds the scales
			start := time.Now()
			if n, err := call(m); err != nil || n == 0 {
				b.Fatalf("%d samples went; error %v", n, err)
			}
			spent += time.Since(start)
		}
		b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
	})
}

func BenchmarkForget(b *testing.B) {
	retiring(b, func(m *dcbr.Model) (int, error) { return m.Forget(0.5) })
}

func BenchmarkRemove(b *testing.B) {
	retiring(b, func(m *dcbr.Model) (int, error) { return m.Remove(func(s dcbr.Sample) bool { return s.At[0] < 0.1 }) })
}

func BenchmarkSamples(b *testing.B) {
	forEach(b, growing(nil), func(b *testing.B, f *fixture) {
		for m := f.model(dcbr.Local, f.samples); b.Loop(); {
			if n := len(slices.Collect(m.Samples())); n != len(f.samples) {
				b.Fatalf("%d samples came back", n)
			}
		}
		f.reportEach(len(f.samples), "sample")
	})
}

func BenchmarkStats(b *testing.B) {
	forEach(b, growing(nil), func(b *testing.B, f *fixture) {
		for m := f.warm(); b.Loop(); {
			m.Stats()
		}
	})
}

// BenchmarkInvalidate times the call and the answer that it makes due.
func BenchmarkInvalidate(b *testing.B) {
	forEach(b, inText(), func(b *testing.B, f *fixture) {
		m := f.warm()
		for i := 0; b.Loop(); i++ {
			must(b, m.Invalidate(0))
			_, err := m.Predict(f.queries[i%len(f.queries)])
			must(b, err)
		}
	})
}

func BenchmarkAudit(b *testing.B) {
	forEach(b, []size{{2, 1, 1000, false}, {2, 3, 1000, false}, {3, 1, 1000, false}}, func(b *testing.B, f *fixture) {
		for b.Loop() {
			_, err := f.untimed().Audit(b.Context())
			must(b, err)
		}
	})
}

func BenchmarkRefine(b *testing.B) {
	forEach(b, growing(shapes()), func(b *testing.B, f *fixture) {
		var m *dcbr.Model
		for b.Loop() {
			m = f.untimed()
			_, err := m.Refine(b.Context())
			must(b, err)
		}
		f.reportDigits(m, f.queries)
	})
}
