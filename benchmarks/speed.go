package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/internal/wildfire"
)

// A timing is how long some number of things took.
type timing struct {
	total time.Duration
	count int
}

func (t timing) String() string { return each(t.total, t.count) }

// A race times the library and its rivals on the fire, from 100 random samples an
// instant. After an error it measures nothing more.
type race struct {
	*bench
	err error
}

// speed prints the ratios to the peers, and then the cost of many samples.
func (b *bench) speed(side int, most float64) error {
	fire := wildfire.Simulate()
	snapshot := &casefile.Case{Name: "rand100", Spec: fireSpec, Samples: fire.RandomSamples(100, 1)}
	scattered := *snapshot
	addSnapshot(snapshot, fire, pictured, side)
	points := fire.RandomSamples(40, 3)
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	for _, p := range points {
		scattered.Queries, scattered.Truth = append(scattered.Queries, p.At...), append(scattered.Truth, p.Values...)
	}
	few := scattered.Every(10)

	r := &race{bench: b}
	b.table("Measure", "Time", "Rival", "Its time", "Times faster")
	clarabel := r.peer(b.peers.clarabel, few)
	r.compare("Pairwise, a query", timing{r.median(pairwise, few), few.Len()}, "Clarabel, a query", timing{clarabel.querying, few.Len()})
	r.compare("Local, from `New` to the first answer", r.firstAnswer(few.Every(8)), "Clarabel, a query", timing{clarabel.querying, few.Len()})

	rbf, cold := r.peer(b.peers.rbf, snapshot), timing{r.median(local, snapshot), 1}
	r.compare(fmt.Sprintf("Local, a cold %d×%[1]d snapshot", side), cold, "RBF, the same", timing{rbf.setup + rbf.querying, 1})
	if runtime.NumCPU() >= 2 {
		runtime.GOMAXPROCS(2)
		shared := timing{r.median(local, snapshot), 1}
		runtime.GOMAXPROCS(1)
		r.compare("The same on two cores", shared, "one core", cold)
	}

	// The cost of a query does not depend on how long the network has trained.
	hasty := peers{b.peers.python, time.Second}
	network := timing{r.peer(hasty.network, &scattered).querying, scattered.Len()}
	predict, predictInto := r.cached(&scattered)
	r.compare("A cached `Predict`", predict, "Network, a query in a batch", network)
	r.compare("A cached `PredictInto`", predictInto, "Network, a query in a batch", network)
	if r.err != nil {
		return r.err
	}
	return b.growth(most)
}

func (r *race) compare(measure string, ours timing, rival string, theirs timing) {
	if r.err != nil {
		return
	}
	ratio := none
	if theirs.total > 0 {
		ratio = rounded(float64(theirs.total) / float64(theirs.count) / float64(ours.total) * float64(ours.count))
	}
	r.row(measure, ours.String(), rival, theirs.String(), ratio)
}

func (r *race) solve(solve func(*casefile.Case) (answer, error), c *casefile.Case) (a answer) {
	if r.err == nil {
		runtime.GC()
		a, r.err = solve(c)
	}
	return a
}

// peer takes no time without Python.
func (r *race) peer(solve func(*casefile.Case) (answer, error), c *casefile.Case) answer {
	if r.peers.python == "" {
		return answer{}
	}
	return r.solve(solve, c)
}

// median returns the middle of three times from nothing to the last answer.
func (r *race) median(solve func(*casefile.Case) (answer, error), c *casefile.Case) time.Duration {
	var times [3]time.Duration
	for i := range times {
		a := r.solve(solve, c)
		times[i] = a.setup + a.querying
	}
	return median(times[:])
}

// firstAnswer returns the median time of a fresh model for each query of a case.
func (r *race) firstAnswer(c *casefile.Case) timing {
	var times []time.Duration
	for i := range c.Len() {
		one := *c
		one.Queries, one.Truth = c.Queries[i*len(c.Axes):][:len(c.Axes)], c.Truth[i:][:1]
		a := r.solve(local, &one)
		times = append(times, a.setup+a.querying)
	}
	return timing{median(times), 1}
}

// cached times single queries in scattered order, once their tiles are solved.
func (r *race) cached(c *casefile.Case) (predict, predictInto timing) {
	if r.err != nil {
		return predict, predictInto
	}
	model, err := newModel(c, dcbr.Local)
	var p dcbr.Prediction
	measure := func(ask func(x []float64) error) timing {
		// The first pass of all solves the tiles, and the median leaves it out.
		var times [21]time.Duration
		for i := range times {
			start := time.Now()
			for x := range slices.Chunk(c.Queries, len(c.Axes)) {
				if err == nil {
					err = ask(x)
				}
			}
			times[i] = time.Since(start)
		}
		return timing{median(times[:]), c.Len()}
	}
	predict = measure(func(x []float64) (err error) { p, err = model.Predict(x); return err })
	predictInto = measure(func(x []float64) error { return model.PredictInto(&p, x) })
	r.err = err
	return predict, predictInto
}
