package blockchol

import "slices"

// panelRows caps the unknowns that are merged into one panel. A panel's
// diagonal block is stored square, so wide ones waste memory, while the
// multiplication kernel gains nothing beyond a few hundred rows.
const panelRows = 256

// Plan is the layout of a factor. It is immutable, and any number of matrices
// may share it.
//
// Inside the package a group goes by its rank: its place in the elimination order.
type Plan struct {
	rank    []int // of each of the caller's groups
	size    []int // unknowns, by rank
	start   []int // first unknown in the caller's vectors, by rank
	panelOf []int // by rank
	panels  []panel
	levels  []level // from the leaves up

	entries int
}

// panel is a run of consecutive block rows of U with one pattern.
type panel struct {
	ranks  []int // block columns, ascending; the first own of them are also the rows
	column []int // where each block column starts, and then the total width
	own    int
	offset int     // of the panel in a matrix's storage
	strips []strip // of the columns after its own
}

func (p *panel) rows() int  { return p.column[p.own] }
func (p *panel) width() int { return p.column[len(p.ranks)] }

// columnOf returns where the block column of the given rank starts.
func (p *panel) columnOf(rank int) int {
	k, found := slices.BinarySearch(p.ranks, rank)
	if !found {
		panic("blockchol: block outside the analysed pattern")
	}
	return p.column[k]
}

// Analyse plans the factorisation of a matrix whose groups have the given
// sizes, and in which the groups of each clique are all coupled to one another.
//
// Stages may be nil. Otherwise it has a small number for each group, and lower
// stages are eliminated first, which lets a caller impose a nested dissection.
func Analyse(sizes []int, cliques [][]int, stages []int) *Plan {
	g := newGraph(len(sizes), cliques)
	order := minimumDegree(g, sizes, stages)
	p := &Plan{rank: make([]int, len(sizes)), size: make([]int, len(sizes)), start: make([]int, len(sizes))}
	for r, v := range order {
		p.rank[v], p.size[r] = r, sizes[v]
	}
	first := 0
	for v, size := range sizes {
		p.start[p.rank[v]] = first
		first += size
	}
	p.layOut(p.fill(g))
	p.schedule()
	return p
}

// fill returns the block columns of each block row of U, diagonal first. A row
// has those of the matrix, and passes the rest of its own to the row of its
// first off-diagonal block.
func (p *Plan) fill(g graph) [][]int {
	rows := make([][]int, len(g))
	for v, neighbours := range g {
		r := p.rank[v]
		rows[r] = []int{r}
		for _, w := range neighbours {
			if p.rank[w] > r {
				rows[r] = append(rows[r], p.rank[w])
			}
		}
		slices.Sort(rows[r])
	}
	for _, row := range rows {
		if len(row) > 1 {
			rows[row[1]] = union(nil, rows[row[1]], row[1:])
		}
	}
	return rows
}

// layOut merges block rows into panels and counts their entries.
func (p *Plan) layOut(rows [][]int) {
	p.panelOf = make([]int, len(rows))
	for r := 0; r < len(rows); {
		pan := panel{ranks: rows[r], column: make([]int, len(rows[r])+1), offset: p.entries}
		for k, rank := range pan.ranks {
			pan.column[k+1] = pan.column[k] + p.size[rank]
		}
		for pan.own == 0 || r < len(rows) && slices.Equal(rows[r], pan.ranks[pan.own:]) && pan.rows()+p.size[r] <= panelRows {
			p.panelOf[r] = len(p.panels)
			pan.own++
			r++
		}
		p.panels = append(p.panels, pan)
		p.entries += pan.rows() * pan.width()
	}
}

// Couples reports whether the block of two groups lies in the factor's pattern.
func (p *Plan) Couples(i, j int) bool {
	_, found := slices.BinarySearch(p.panels[p.panelOf[min(p.rank[i], p.rank[j])]].ranks, max(p.rank[i], p.rank[j]))
	return found
}

// Bytes returns the memory that the entries of one matrix take.
func (p *Plan) Bytes() int64 { return 8 * int64(p.entries) }
