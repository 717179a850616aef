package archive

import (
	"database/sql"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// Exports, mirrors and the search index follow the log. So where a record comes to differ and there is
// nothing to tell anyone, the transaction that changes it logs an event that is never delivered.

// snapshot returns the source that is being written to, as it was last saved.
func (c *committer) snapshot() (s source.Source, exists bool, err error) {
	var stored string
	if exists, err = c.tx.Get(`SELECT snapshot FROM sources WHERE id = ? AND snapshot IS NOT NULL`, []any{c.source}, &stored); exists {
		s, err = source.Decode(stored)
	}
	return s, exists && err == nil, err
}

// logRenaming is for a source whose records all get another name or organisation. The event is logged under
// the former and then the new, so that each organisation learns of it and neither of the other.
func (c *committer) logRenaming(after *source.Source, now time.Time) error {
	before, exists, err := c.snapshot()
	if !exists || before.Name == after.Name && before.Org == after.Org {
		return err
	}
	if wasRead, err := c.tx.Get(`SELECT 1 FROM pages WHERE source_id = ?1 UNION ALL SELECT 1 FROM items WHERE source_id = ?1 LIMIT 1`,
		[]any{c.source}, new(int)); !wasRead {
		return err
	}
	return c.log([]event.Event{
		before.Origin().New(event.SourceReindexed, before.URL.Key(), 0, now),
		after.Origin().New(event.SourceReindexed, after.URL.Key(), 0, now),
	}, sql.NullInt64{})
}

// logEntry is for an item on no page that is forgotten, or changes too little to be announced.
func (c *committer) logEntry(r *source.ItemRecord, now time.Time) error {
	s, exists, err := c.snapshot()
	if !exists || r.Hold != source.Announced || r.Removed {
		return err
	}
	e := s.Origin().New(event.ItemReindexed, r.Item.Attributes.First(event.ObjectURL), r.Revision, now)
	e.ItemID, e.Kind = r.ID, r.Item.Kind
	return c.log([]event.Event{e}, sql.NullInt64{})
}

// readsDifferently reports whether an item's record in an export differs.
func readsDifferently(before, after *source.Item) bool {
	return before.Kind != after.Kind || before.Text != after.Text ||
		slices.ContainsFunc([]string{event.ObjectURL, event.Title, event.Language, event.Published, "updated"}, func(name string) bool {
			return before.Attributes.First(name) != after.Attributes.First(name)
		})
}
