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
	// A run stops comparing pages that have text without scripts once maxUselessComparisons have found no added
	// content. A failed comparison counts as failureWeight, since it may have taken the whole timeout.
	maxUselessComparisons, failureWeight = 100, 10
	maxSeenLinks                         = 100_000
)

// classes is what a run knows of which pages need a browser. It is safe for concurrent use.
type classes struct {
	// rendered maps each stored page that was rendered to its number of failed requests. It does not change once the
	// workers have started.
	rendered map[uint64]int

	mu      sync.Mutex
	groups  map[uint64]*group
	useless int
	// seenLinks holds the links of the pages compared so far, so that a menu which scripts add to every page counts
	// only once.
	seenLinks map[uint64]struct{}
}

type group struct {
	// comparing serialises a group's comparisons while their result could let the next page skip its own.
	comparing sync.Mutex
	tally     Tally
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

func (c *classes) tallyOf(g *group) (tally Tally, spent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return g.tally, c.useless >= maxUselessComparisons
}

func (c *classes) count(g *group, r *source.Rendering) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g.tally.Add(r, r.Decided)
	if r.Basis == source.Undecided {
		c.useless += failureWeight
	} else if !r.Browser {
		c.useless++
	}
}

// unseenLinks returns those of the added links that no page compared before has had.
func (c *classes) unseenLinks(added []weburl.URL, rendered *extract.Document) []weburl.URL {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seenLinks == nil {
		c.seenLinks = map[uint64]struct{}{}
	}
	added = slices.DeleteFunc(added, func(link weburl.URL) bool {
		_, shown := c.seenLinks[xxh3.HashString(link.Key())]
		return shown
	})
	for _, link := range rendered.Links[:min(len(rendered.Links), maxSeenLinks-len(c.seenLinks))] {
		c.seenLinks[xxh3.HashString(link.URL.AsPage().Key())] = struct{}{}
	}
	return added
}
