package coupled

import (
	"cmp"
	"context"
	"slices"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// maskNodes sets the solution's mask: where it is unfounded or loses, and where a doubt
// proves founded, up to a budget of doubts.
func (e *evidence) maskNodes(ctx context.Context, s *Solution, loses func(tile.Point) bool, rival Gatherer, budget int) error {
	mask := blankMask(s.box, e.axes)
	var doubts []doubt
	var nodes []int // of those
	for node := range mask.marked {
		x := mask.node(node)
		unfounded := s.unfounded(x)
		if s.loose = s.loose || unfounded; unfounded || loses(x) {
			mask.marked[node] = true
		} else if len(doubts) < budget {
			if d, ok := e.doubtAt(s, x); ok {
				doubts, nodes = append(doubts, d), append(nodes, node)
			}
		}
	}
	founded, err := e.settle(ctx, s, rival, doubts...)
	if err != nil {
		return err
	}
	for i, node := range nodes {
		mask.marked[node] = founded[i]
	}
	if s.Mask = mask; mask.unmarked() == 1 {
		s.Mask = nil
	}
	return nil
}

// maskFlares marks the doubtful places at which the solution is close to giving no answer.
// They may lie in small tiles, between the nodes of the mask.
func (e *evidence) maskFlares(ctx context.Context, s *Solution, rival Gatherer, budget int) error {
	for _, t := range s.tiles {
		for f, limit := range t.Limit[:e.fields] {
			if slices.Max(t.Std[f]) < limit/2 {
				continue
			}
			for i, z := range regularGrid(t.Basis, t.StdNodes).Z {
				x := t.Box.At(z)
				if budget == 0 || t.Std[f][i] < limit/2 || s.Mask.Share(&x) == 1 {
					continue
				}
				d, ok := e.doubtAt(s, x)
				if !ok {
					continue
				}
				budget--
				if founded, err := e.settle(ctx, s, rival, d); err != nil {
					return err
				} else if founded[0] {
					s.Mask = cmp.Or(s.Mask, blankMask(s.box, e.axes))
					s.Mask.mark(&x, 0)
				}
			}
		}
	}
	return nil
}

// A doubt is a place where the solution's standard error is more than the rival's usual miss.
type doubt struct {
	question
	std float64
}

func (e *evidence) doubtAt(s *Solution, x tile.Point) (doubt, bool) {
	b := gather(s.Tree, x)
	if b.Leader() == nil || !e.box.Contains(x[:e.axes]) {
		return doubt{}, false
	}
	std := make([]float64, len(e.columns))
	b.Evaluate(make([]float64, e.fields), std)
	usual := s.RivalHeldOut
	if len(e.conditions) > 0 {
		// On a wall the rival is sure of itself, whatever it misses beside the wall.
		usual = max(usual, plans[e.axes-1].decent)
	}
	for f, c := range e.columns[:e.fields] {
		if c.measured && std[f] > usual*c.scale {
			return doubt{question{x[:e.axes], f}, std[f]}, true
		}
	}
	return doubt{}, false
}

// settle reports for each doubt whether the solution is far less sure than the rival. That
// happens where no sample is held out because there is none, as in a corner that nothing
// flows from.
func (e *evidence) settle(ctx context.Context, s *Solution, rival Gatherer, doubts ...doubt) (founded []bool, err error) {
	const far = 3
	questions := make([]question, len(doubts))
	for i, d := range doubts {
		questions[i] = d.question
	}
	replies, err := e.ask(ctx, rival, s.Values(), questions...)
	for i, d := range doubts {
		founded = append(founded, d.std > far*replies[i].std)
	}
	return founded, err
}
