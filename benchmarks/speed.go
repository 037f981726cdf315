package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
	"github.com/dcbr-go/dcbr/dcbr"
)

// A timing is how long some number of things took.
type timing struct {
	total time.Duration
	count int
}

func (t timing) String() string { return each(t.total, t.count) }

// against writes t, and how many times faster than a rival it is.
func (t timing) against(rival timing) string {
	if rival.total == 0 {
		return t.String()
	}
	return fmt.Sprintf("%v, %s×", t, rounded(float64(rival.total)/float64(rival.count)/float64(t.total)*float64(t.count)))
}

// A race times the library and its rivals on one input. After an error it measures
// nothing more.
type race struct {
	*bench
	err error
}

// speed prints the ratios to the peers, and then the cost of many samples.
func (b *bench) speed(only string, side int, most float64) error {
	chosen, err := selected(inputs(), func(i input) string { return i.name }, only)
	if err != nil {
		return err
	}
	b.table("Input", "A Pairwise query, against Clarabel", "The first answer, against Clarabel", "A cold snapshot, against RBF",
		"Its error: Local, RBF", "On two cores, against one", "A cached `Predict`, against the network", "`Refine`, against its training")
	for _, in := range chosen {
		r := &race{bench: b}
		cells := r.run(in.cases(side))
		if r.err != nil {
			return fmt.Errorf("%s: %w", in.name, r.err)
		}
		b.row(append([]string{in.name}, cells...)...)
	}
	if err := b.growth(most); err != nil {
		return err
	}
	return b.sensors(most)
}

// run returns the cells of a row.
func (r *race) run(snapshot, scattered *casefile.Case) (cells []string) {
	few := scattered.Every(10)
	clarabel := timing{0, few.Len()}
	if len(few.Fields) == 1 { // it takes no more
		clarabel.total = r.peer(r.peers.clarabel, few).querying
	}
	published, _ := r.medians(pairwise, few, 1)
	cells = append(cells, timing{published[0], few.Len()}.against(clarabel), r.firstAnswer(few.Every(8)).against(clarabel))

	rbf := r.peer(r.peers.rbf, snapshot)
	times, ours := r.medians(local, snapshot, 2)
	cold, shared := times[0], times[1]
	cells = append(cells, timing{cold, 1}.against(timing{rbf.setup + rbf.querying, 1}), errorOf(ours, snapshot)+", "+errorOf(rbf, snapshot))
	cells = append(cells, timing{shared, 1}.against(timing{cold, 1}))

	// The cost of a query does not depend on how long the network has trained.
	hasty := peers{r.peers.python, time.Second}
	network := timing{r.peer(hasty.network, scattered).querying, scattered.Len()}
	cells = append(cells, r.cached(scattered).against(network))
	return append(cells, timing{r.solve(refine, scattered.Every(scattered.Len())).setup, 1}.against(timing{r.peers.training, 1}))
}

func errorOf(a answer, c *casefile.Case) string {
	if a.values == nil {
		return none
	}
	return scoreOf(a.values, nil, c.Truth, 0).String()
}

func (r *race) solve(solve func(*casefile.Case) (answer, error), c *casefile.Case) (a answer) {
	if r.err == nil {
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

// medians returns the median time from nothing to the last answer on one core, and on each
// number up to the given one, and an answer. They take turns, so that a drifting machine
// treats them alike, and short runs are repeated more often.
func (r *race) medians(solve func(*casefile.Case) (answer, error), c *casefile.Case, cores int) (middle []time.Duration, a answer) {
	const fewest, most, enough = 3, 15, 2 * time.Second
	defer runtime.GOMAXPROCS(1)
	times := make([][]time.Duration, cores)
	for run, start := 0, time.Now(); run < fewest || run < most && time.Since(start) < enough; run++ {
		for k := range times {
			runtime.GOMAXPROCS(k + 1)
			a = r.solve(solve, c)
			times[k] = append(times[k], a.setup+a.querying)
		}
	}
	for _, t := range times {
		middle = append(middle, median(t))
	}
	return middle, a
}

// firstAnswer returns the median time of a fresh model for each query of a case.
func (r *race) firstAnswer(c *casefile.Case) timing {
	var times []time.Duration
	for i := range c.Len() {
		one := *c
		one.Queries, one.Truth = c.Queries[i*len(c.Axes):][:len(c.Axes)], c.Truth[i*len(c.Fields):][:len(c.Fields)]
		a := r.solve(local, &one)
		times = append(times, a.setup+a.querying)
	}
	return timing{median(times), 1}
}

// cached times single queries in scattered order, once their tiles are solved.
func (r *race) cached(c *casefile.Case) timing {
	var model *dcbr.Model
	if r.err == nil {
		model, r.err = newModel(c, dcbr.Local)
	}
	// The first pass solves the tiles, and the median leaves it out.
	var times [21]time.Duration
	for i := range times {
		start := time.Now()
		for x := range slices.Chunk(c.Queries, len(c.Axes)) {
			if r.err == nil {
				_, r.err = model.Predict(x)
			}
		}
		times[i] = time.Since(start)
	}
	return timing{median(times[:]), c.Len()}
}
