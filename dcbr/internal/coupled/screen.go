package coupled

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/sample"
)

const (
	// screenNeighbours is how many neighbours a value is compared with.
	screenNeighbours = 6
	// screenPatience is how many suspects in a row must be cleared to end the search.
	screenPatience = 8
	// wildSigmas is how many standard errors from the rival make a value wild.
	wildSigmas = 6
)

// A suspect is a value, and how far it is from the median of its neighbours.
type suspect struct {
	reading   *reading
	deviation float64
	flanked   bool // by lower and higher neighbours, as on a front
}

// screen blanks the values that the rival leaves out as wild, and reports whether
// there were any. Least squares would spread each over the whole solution. Asking
// the rival is dear, so it is asked only about those that stand out most, and
// not about those that are flanked.
func (e *evidence) screen(ctx context.Context) (found bool, err error) {
	if e.Rival == nil {
		return false, nil
	}
	rival := e.Rival(e.Samples, nil)
	for k := range e.columns {
		failed, err := e.blankFailures(ctx, rival, k)
		if err != nil {
			return false, err
		}
		found = found || failed
		suspects := e.suspects(k)
		// The search ends so many suspects after the last wild one.
		for from, to := 0, screenPatience; from < min(to, len(suspects)); {
			batch := suspects[from:min(to, len(suspects))]
			var questions []question
			for _, s := range batch {
				if !s.flanked {
					questions = append(questions, question{s.reading.At, k})
				}
			}
			replies, err := e.ask(ctx, rival, nil, questions...)
			if err != nil {
				return false, err
			}
			for _, s := range batch {
				if from++; s.flanked {
					continue
				}
				// The usual deviation bounds the noise.
				noise := cmp.Or(s.reading.StdOf(k), suspects[len(suspects)/2].deviation/medianOfNormal)
				if miss := math.Abs(replies[0].value - s.reading.Values[k]); miss > wildSigmas*math.Hypot(replies[0].std, noise) && miss > s.deviation/2 {
					blank(k, s.reading)
					found, to = true, from+screenPatience
				}
				replies = replies[1:]
			}
		}
	}
	return found, nil
}

// usualRange returns the span of most of a column's values, with as much again on each side.
func (e *evidence) usualRange(column int) (low, high float64) {
	values := e.valuesOf(column)
	low, high = quantile(values, 0.1), quantile(values, 0.9)
	return 2*low - high, 2*high - low
}

// suspects lists the values of a column, those that stand out most first.
func (e *evidence) suspects(column int) (list []suspect) {
	if !e.columns[column].measured {
		return nil
	}
	lengths, values := make([]float64, e.axes), []float64(nil)
	for a := range lengths {
		lengths[a] = e.box.Width(a)
	}
	var near []sample.Neighbor
	low, high := e.usualRange(column)
	for _, r := range e.readings {
		if math.IsNaN(r.Values[column]) {
			continue
		}
		near = e.Samples.Nearest(near, r.At, lengths, screenNeighbours, func(n sample.Reading) bool {
			return !math.IsNaN(n.Values[column]) && !slices.Equal(n.At, r.At)
		})
		values = values[:0]
		for _, n := range near {
			values = append(values, n.Values[column])
		}
		if n := len(values); n > 0 {
			slices.Sort(values)
			v, doubted := r.Values[column], 0
			if n > 1 && (v < low || v > high) {
				doubted = 1 // a neighbour that is yet farther out may be wild too
			}
			list = append(list, suspect{r, math.Abs(v - quantile(values, 0.5)), values[doubted] < v && v < values[n-1-doubted]})
		}
	}
	slices.SortStableFunc(list, func(a, b suspect) int { return cmp.Compare(b.deviation, a.deviation) })
	return list
}
