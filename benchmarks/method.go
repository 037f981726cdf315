package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/dcbr"
)

// A method answers the queries of a case, starting from nothing.
type method struct {
	name  string
	solve func(*casefile.Case) (answer, error)
	peer  bool

	// A method that solves afresh for each query gets only every stride-th query of
	// a case, and a coarser snapshot, with at most this many points a side.
	stride, side int
}

// An answer has the layout of Case.Truth, with NaN where a method gave nothing.
type answer struct {
	values, std []float64 // std is nil for the peers
	// setup is the time from nothing until the method takes queries, and querying
	// that of all the queries.
	setup, querying time.Duration
}

// The coarse snapshots share no inner point with the grids of samples.
const coarse, coarsest, full = 51, 23, math.MaxInt

func (b *bench) catalogue() []method {
	return []method{
		{name: "Pairwise", solve: pairwise, stride: 10, side: coarse},
		{name: "Local", solve: local, stride: 1, side: full},
		{name: "Refine", solve: refine, stride: 1, side: full},
		{name: "Clarabel", solve: b.peers.clarabel, peer: true, stride: 10, side: coarsest},
		{name: "RBF", solve: b.peers.rbf, peer: true, stride: 1, side: coarse},
		{name: "RBF-tuned", solve: b.peers.tunedRBF, peer: true, stride: 1, side: coarse},
		{name: "Network", solve: b.peers.network, peer: true, stride: 1, side: full},
	}
}

func namesOf(methods []method) (names []string) {
	for _, m := range methods {
		names = append(names, m.name)
	}
	return names
}

func (b *bench) choose(names string) ([]method, error) {
	chosen, err := selected(b.catalogue(), func(m method) string { return m.name }, names)
	unavailable := func(m method) bool { return m.peer && b.peers.python == "" }
	if i := slices.IndexFunc(chosen, unavailable); i >= 0 && names != "" {
		return nil, fmt.Errorf("the method %s needs -python", chosen[i].name)
	}
	return slices.DeleteFunc(chosen, unavailable), err
}

// attempt solves a case. If the method cannot, it logs why and answers NaN, so that
// one refusal does not cost the rest of a long run.
func (m method) attempt(c *casefile.Case) answer {
	a, err := m.solve(c)
	if err != nil {
		log.Printf("%s on %s: %v", m.name, c.Name, err)
		return answer{values: slices.Repeat([]float64{math.NaN()}, len(c.Truth))}
	}
	return a
}

func pairwise(c *casefile.Case) (answer, error) { return library(c, dcbr.Pairwise, false) }
func local(c *casefile.Case) (answer, error)    { return library(c, dcbr.Local, false) }
func refine(c *casefile.Case) (answer, error)   { return library(c, dcbr.Local, true) }

func library(c *casefile.Case, m dcbr.Method, refined bool) (answer, error) {
	a := answer{values: make([]float64, len(c.Truth)), std: make([]float64, len(c.Truth))}
	runtime.GC() // so that none of the benchmark's own garbage is collected on the clock
	start := time.Now()
	model, err := newModel(c, m)
	if err == nil && refined {
		_, err = model.Refine(context.Background())
	}
	if err != nil {
		return a, err
	}
	a.setup = time.Since(start)
	if c.Grid != nil {
		err = model.FillGrid(context.Background(), c.Grid, a.values, a.std)
	} else {
		err = model.Fill(context.Background(), c.Queries, a.values, a.std)
	}
	a.querying = time.Since(start) - a.setup
	if failed, ok := errors.AsType[*dcbr.BatchError](err); ok {
		log.Printf("%v on %s: %v", m, c.Name, failed)
		return a, nil
	}
	return a, err
}

func newModel(c *casefile.Case, m dcbr.Method) (*dcbr.Model, error) {
	sys, err := c.System()
	if err != nil {
		return nil, err
	}
	model, err := dcbr.New(sys, dcbr.Options{Method: m})
	if err != nil {
		return nil, err
	}
	return model, model.Add(c.Samples...)
}
