package render

import (
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// A run stops comparing pages that have text of their own once maxFruitless comparisons have found
	// nothing. One that fails counts as failureWeight, since it may have taken the whole timeout.
	maxFruitless, failureWeight = 100, 10
	maxShownLinks               = 100_000
)

// classes is what a run knows of which pages need a browser. It is safe for concurrent use.
type classes struct {
	// rendered holds the stored pages that were, with the requests that each lost. It is fixed after seeding.
	rendered map[uint64]int

	mu        sync.Mutex
	groups    map[uint64]*group
	fruitless int
	// shown holds the links of the pages compared so far. A menu that scripts add to every page is news once.
	shown map[uint64]struct{}
}

type group struct {
	// turn is held during a comparison that may spare the next page its own.
	turn  sync.Mutex
	tally Tally
}

func (c *classes) group(id uint64) *group {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups[id] == nil {
		if c.groups == nil {
			c.groups = map[uint64]*group{}
		}
		c.groups[id] = &group{}
	}
	return c.groups[id]
}

func (c *classes) remember(record *source.Copy, now time.Time) {
	r := &record.Rendering
	if r.Basis == source.ByComparison {
		c.group(r.Group).tally.Add(r, now)
	}
	if r.Browser && record.Stored() {
		if c.rendered == nil {
			c.rendered = map[uint64]int{}
		}
		c.rendered[xxh3.HashString(record.Key)] = r.Lost
	}
}

func (c *classes) standing(g *group) (tally Tally, spent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return g.tally, c.fruitless >= maxFruitless
}

func (c *classes) count(g *group, r *source.Rendering) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g.tally.Add(r, r.Decided)
	if r.Basis == source.Undecided {
		c.fruitless += failureWeight
	} else if !r.Browser {
		c.fruitless++
	}
}

// unshown returns those of the added links that no page compared before has had.
func (c *classes) unshown(added []weburl.URL, rendered *extract.Document) []weburl.URL {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shown == nil {
		c.shown = map[uint64]struct{}{}
	}
	added = slices.DeleteFunc(added, func(link weburl.URL) bool {
		_, shown := c.shown[xxh3.HashString(link.Key())]
		return shown
	})
	for _, link := range rendered.Links[:min(len(rendered.Links), maxShownLinks-len(c.shown))] {
		c.shown[xxh3.HashString(link.URL.AsPage().Key())] = struct{}{}
	}
	return added
}
