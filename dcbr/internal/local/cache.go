package local

import (
	"maps"
	"sync"

	"github.com/dcbr-go/dcbr/dcbr/internal/tile"
)

// An outcome is what became of a site: a tile, or the advice to split it or to try harder.
type outcome struct {
	tile    *tile.Tile // nil if the site is to be split, or has no data
	axis    int        // to split across, or -1
	rough   bool       // the site deserves the thorough effort
	restart bool       // the site should be solved as an initial-value problem
}

func (o outcome) bytes() int {
	const entry = 400 // with its node in a tree
	if o.tile == nil {
		return entry
	}
	return entry + o.tile.Bytes()
}

// A cache holds outcomes under the digest of all that went into them. So it is
// shared between versions of the samples and never needs telling what changed.
//
// It has two generations of half the budget each. When the young one is full the
// old one is dropped, and with it whatever was not used in the meantime.
type cache struct {
	budget int

	mutex                sync.Mutex
	young, old           map[digest]outcome
	youngBytes, oldBytes int
	generation           int
}

func newCache(budget int) *cache { return &cache{budget: budget, young: map[digest]outcome{}} }

func (c *cache) get(key digest) (outcome, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	o, ok := c.young[key]
	if !ok {
		if o, ok = c.old[key]; ok {
			delete(c.old, key)
			c.oldBytes -= o.bytes()
			c.insert(key, o)
		}
	}
	return o, ok
}

func (c *cache) put(key digest, o outcome) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.insert(key, o)
}

func (c *cache) insert(key digest, o outcome) {
	if replaced, ok := c.young[key]; ok {
		c.youngBytes -= replaced.bytes()
	}
	if c.youngBytes+o.bytes() > c.budget/2 {
		c.old, c.young = c.young, map[digest]outcome{}
		c.oldBytes, c.youngBytes = c.youngBytes, 0
		c.generation++
	}
	c.young[key] = o
	c.youngBytes += o.bytes()
}

func (c *cache) age() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.generation
}

func (c *cache) size() (tiles, bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, generation := range []map[digest]outcome{c.young, c.old} {
		for _, o := range generation {
			if o.tile != nil {
				tiles++
			}
		}
	}
	return tiles, c.youngBytes + c.oldBytes
}

// filter returns a new cache with the tiles that keep accepts. Solves that are
// under way go on writing to the old one.
func (c *cache) filter(keep func(*tile.Tile) bool) *cache {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	next := newCache(c.budget)
	next.young, next.old = maps.Clone(c.young), maps.Clone(c.old)
	for bytes, generation := range map[*int]map[digest]outcome{&next.youngBytes: next.young, &next.oldBytes: next.old} {
		for key, o := range generation {
			if o.tile != nil && keep(o.tile) {
				*bytes += o.bytes()
			} else {
				delete(generation, key)
			}
		}
	}
	return next
}
