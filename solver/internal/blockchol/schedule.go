package blockchol

import (
	"context"

	"github.com/dcbr-go/dcbr/internal/parallel"
)

// stripWidth is the least width of a strip: enough to keep the multiplication
// kernel busy, little enough to stay in cache.
const stripWidth = 96

// A strip is the block columns first to end of a panel.
type strip struct {
	*panel
	first, end int
}

// span returns where the strip starts in its panel, and how many columns it has.
func (s strip) span() (left, cols int) {
	return s.column[s.first], s.column[s.end] - s.column[s.first]
}

// A level is the panels at one height in the elimination tree. None depends on another,
// and each of its lists holds tasks that write to different places.
type level struct {
	panels  []*panel
	strips  []strip   // of all those panels
	updates [][]strip // the same columns, grouped by the later rows that they change
	flops   float64   // roughly, of factoring the panels
}

// schedule sorts the panels into levels.
func (p *Plan) schedule() {
	heights := make([]int, len(p.panels))
	for i := range p.panels {
		pan := &p.panels[i]
		if heights[i] == len(p.levels) {
			p.levels = append(p.levels, level{})
		}
		if pan.own < len(pan.ranks) {
			parent := p.panelOf[pan.ranks[pan.own]]
			heights[parent] = max(heights[parent], heights[i]+1)
		}
		pan.strips = pan.cut(pan.own, len(pan.ranks))
		l := &p.levels[heights[i]]
		l.panels, l.strips = append(l.panels, pan), append(l.strips, pan.strips...)
		l.flops += float64(pan.rows()) * float64(pan.width()) * float64(pan.width())
	}
	bands := p.bands()
	for i := range p.levels {
		p.levels[i].groupUpdates(bands)
	}
}

// cut divides some block columns of a panel into strips.
func (p *panel) cut(first, end int) (strips []strip) {
	for k := first + 1; k <= end; k++ {
		if k == end || p.column[k]-p.column[first] >= stripWidth {
			strips, first = append(strips, strip{p, first, k}), k
		}
	}
	return strips
}

// bands cuts each panel's rows as strips are cut, and returns for each rank the first of its band.
func (p *Plan) bands() (bands []int) {
	for i := range p.panels {
		for _, s := range p.panels[i].cut(0, p.panels[i].own) {
			for range s.end - s.first {
				bands = append(bands, s.ranks[s.first])
			}
		}
	}
	return bands
}

// groupUpdates lists, for each band of rows that the level changes, the columns that change it.
func (l *level) groupUpdates(bands []int) {
	places := map[int]int{}
	for _, pan := range l.panels {
		for k := pan.own; k < len(pan.ranks); {
			band, first := bands[pan.ranks[k]], k
			for k < len(pan.ranks) && bands[pan.ranks[k]] == band {
				k++
			}
			if _, known := places[band]; !known {
				places[band], l.updates = len(l.updates), append(l.updates, nil)
			}
			l.updates[places[band]] = append(l.updates[places[band]], strip{pan, first, k})
		}
	}
}

// team returns as many of the workers as a level can keep busy.
func (m *Matrix) team(l *level) []worker {
	const share = 1e6 // flops that repay the waking of a core
	return m.workers[:int(max(min(l.flops/share, float64(len(m.workers))), 1))]
}

// each does a task for every item, unless the context ends. On one core it allocates nothing.
func each[T any](ctx context.Context, workers []worker, items []T, task func(*worker, T)) {
	if len(workers) > 1 {
		parallel.Limit(len(workers)).Each(len(items), func(w, i int) { each(ctx, workers[w:w+1], items[i:i+1], task) })
		return
	}
	for i := 0; i < len(items) && ctx.Err() == nil; i++ {
		task(&workers[0], items[i])
	}
}
