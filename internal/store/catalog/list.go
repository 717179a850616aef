package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// sourceList is the sources as they were last read, which spares a server decoding thousands for
// each request.
type sourceList struct {
	mu              sync.Mutex
	edits, removals int64
	sources         []source.Source // nil until they have been read
}

// Sources returns all sources, by name. The list is shared, and must not be changed.
func (c *Catalog) Sources(ctx context.Context) ([]source.Source, error) {
	var edits, removals int64
	if _, err := c.db.Get(ctx, `SELECT edits, removals FROM edition`, nil, &edits, &removals); err != nil {
		return nil, err
	}
	l := &c.list
	l.mu.Lock()
	defer l.mu.Unlock()
	known, since := l.sources, l.edits
	if known == nil || removals != l.removals || edits < l.edits {
		known, since = nil, -1
	} else if edits == l.edits {
		return known, nil
	}
	edited, err := sqldb.Select(ctx, c.db, sqldb.Text(source.Decode), `SELECT definition FROM sources WHERE edition > ?`, since)
	if err != nil {
		return nil, err
	}
	l.edits, l.removals, l.sources = edits, removals, mergedByName(known, edited)
	return l.sources, nil
}

func mergedByName(known, edited []source.Source) []source.Source {
	slices.SortFunc(edited, func(a, b source.Source) int { return cmp.Compare(a.Name, b.Name) })
	replaced := make(map[source.ID]bool, len(edited))
	for i := range edited {
		replaced[edited[i].ID] = true
	}
	merged := make([]source.Source, 0, len(known)+len(edited))
	for i := range known {
		for len(edited) > 0 && edited[0].Name <= known[i].Name {
			merged, edited = append(merged, edited[0]), edited[1:]
		}
		if !replaced[known[i].ID] {
			merged = append(merged, known[i])
		}
	}
	return slices.Clip(append(merged, edited...))
}
