package archive

import (
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// Exports, mirrors and the search index follow the log. When a record changes in a way that nobody is notified of, its
// transaction therefore logs a "reindexed" event, which is never delivered.

// snapshot returns the source that is being written to, as it was last saved.
func (c *committer) snapshot() (s source.Source, exists bool, err error) {
	var stored string
	if exists, err = c.tx.Get(`SELECT snapshot FROM sources WHERE id = ? AND snapshot IS NOT NULL`, []any{c.source}, &stored); exists {
		s, err = source.Decode(stored)
	}
	return s, exists && err == nil, err
}

// logRenaming logs a change of a source's name or organisation. It logs one event under the old values and one under
// the new, so neither organisation learns of the other.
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

// logEntry logs a reindexed event for a feed entry that was forgotten, or that changed too little to be announced.
func (c *committer) logEntry(r *source.ItemRecord, now time.Time) error {
	s, exists, err := c.snapshot()
	if !exists || r.Hold != source.Announced || r.Removed {
		return err
	}
	e := s.Origin().New(event.ItemReindexed, r.Item.Attributes.First(event.ObjectURL), r.Revision, now)
	e.ItemID, e.Kind = r.ID, r.Item.Kind
	return c.log([]event.Event{e}, sql.NullInt64{})
}

// exportDiffers reports whether an item's record in an export differs.
func exportDiffers(before, after *source.Item) bool {
	return before.Kind != after.Kind || before.Text != after.Text ||
		slices.ContainsFunc([]string{event.ObjectURL, event.Title, event.Language, event.Published, "updated"}, func(name string) bool {
			return before.Attributes.First(name) != after.Attributes.First(name)
		})
}

// A site has a document while its pages share text, and any of them is a document.
const selectHasPages = `SELECT 1 FROM pages WHERE source_id = ? AND ` + pageIsDocument + ` LIMIT 1`

func (c *committer) sharedText() (string, error) {
	var (
		stored []byte
		memory struct {
			SharedText string `json:"shared_text"`
		}
	)
	_, err := c.tx.Get(`SELECT memory FROM sources WHERE id = ?`, []any{c.source}, &stored)
	if err == nil {
		err = json.Unmarshal(stored, &memory)
	}
	return memory.SharedText, err
}

// beginSite checks whether the commit changes the site's document. If the shared text changes, the next site or
// baseline event is flagged. Otherwise it returns whether the site had pages, for endSite to compare.
func (c *committer) beginSite(commit *source.Commit) (hadPages *bool, err error) {
	if commit.Memory != nil {
		text, err := c.sharedText()
		if c.siteChanged = text != commit.Memory.SharedText; c.siteChanged || err != nil {
			return nil, err
		}
	}
	// A page that is withdrawn stops being a document at once, and gets its event only when the run ends.
	if !slices.ContainsFunc(commit.Writes, func(w source.Write) bool { return len(w.Events) > 0 || w.Copy.Withdrawn() }) {
		return nil, nil
	}
	had, err := c.tx.Get(selectHasPages, []any{c.source}, new(int))
	return &had, err
}

// endSite logs a reindexed event if the site's document changed and no other event was flagged for that. hadPages is
// nil if the pages need no check.
func (c *committer) endSite(hadPages *bool, now time.Time) error {
	if hadPages != nil {
		has, err := c.tx.Get(selectHasPages, []any{c.source}, new(int))
		if err != nil || has == *hadPages {
			return err
		}
		text, err := c.sharedText()
		if c.siteChanged = text != ""; err != nil {
			return err
		}
	}
	if !c.siteChanged {
		return nil
	}
	s, exists, err := c.snapshot()
	if !exists {
		return err
	}
	e := s.Origin().New(event.SiteReindexed, s.URL.Key(), 0, now)
	e.Kind = event.KindSite
	return c.log([]event.Event{e}, sql.NullInt64{})
}
