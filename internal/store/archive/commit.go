package archive

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"runtime"
	"sync"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// packedWrite is a write with its content compressed, which is done before the archive is locked.
type packedWrite struct {
	*source.Write
	body, text, links, contentLinks []byte
}

// packWrites uses several cores on a large batch, as its run waits meanwhile.
func (a *Content) packWrites(writes []source.Write) []packedWrite {
	const writesEach = 32
	packed := make([]packedWrite, len(writes))
	cores := min(1+len(writes)/writesEach, runtime.GOMAXPROCS(0))
	var packing sync.WaitGroup
	for first := range cores {
		packing.Go(func() {
			for i := first; i < len(writes); i += cores {
				w := &writes[i]
				packed[i] = packedWrite{w, a.codec.pack(w.Content.Body), a.codec.packText(w.Content.Text), a.codec.packLinks(w.Links), a.codec.packLinks(w.Content.Links)}
			}
		})
	}
	packing.Wait()
	return packed
}

// Commit stores a run's pages and logs their events in one transaction.
func (a *Content) Commit(ctx context.Context, commit source.Commit) error {
	writes := a.packWrites(commit.Writes)
	items, err := a.packItems(commit.Items)
	if err != nil {
		return err
	}
	return a.db.InTxOf(ctx, int64(commit.Source), func(tx *sqldb.Tx) error {
		var (
			epoch  int64
			exists bool
		)
		if _, err := tx.Get(`SELECT epoch, snapshot IS NOT NULL FROM sources WHERE id = ?`, []any{commit.Source}, &epoch, &exists); err != nil {
			return err
		}
		if (epoch == 0 || epoch != commit.Epoch) && (commit.Epoch != source.AnyEpoch || !exists) {
			return source.ErrSuperseded
		}
		c := committer{
			tx:            tx,
			source:        commit.Source,
			saveCopy:      sqldb.Upsert("pages", "source_id, key", copyColumns),
			saveWithLinks: sqldb.Upsert("pages", "source_id, key", copyColumns+", links"),
			saveItem:      sqldb.Upsert("items", "source_id, id", "revision, owner, left_at, hold, removed, version_id, state"),
			saveAlias:     sqldb.Upsert("item_aliases", "source_id, alias", "item_id"),
		}
		hadPages, err := c.beginSite(&commit)
		if err != nil {
			return err
		}
		for _, w := range writes {
			if err := c.write(w); err != nil {
				return err
			}
		}
		for _, w := range items {
			if err := c.writeItem(w, a.clock.Now()); err != nil {
				return err
			}
		}
		if err := c.log(commit.Events, sql.NullInt64{}); err != nil {
			return err
		}
		if err := c.endSite(hadPages, a.clock.Now()); err != nil || commit.Memory == nil {
			return err
		}
		memory, err := json.Marshal(commit.Memory)
		if err != nil {
			return err
		}
		return tx.Exec(`UPDATE sources SET memory = ? WHERE id = ?`, string(memory), commit.Source)
	})
}

type committer struct {
	tx                      *sqldb.Tx
	source                  source.ID
	saveCopy, saveWithLinks string
	saveItem, saveAlias     string
	// name is the source's, once an event has needed it.
	name string
	// siteChanged is true while a change to the site's document still needs an event.
	siteChanged bool
}

func (c *committer) write(w packedWrite) error {
	save, values := c.saveCopy, copyValues(c.source, &w.Copy)
	if w.SetLinks {
		save, values = c.saveWithLinks, append(values, w.links)
	}
	page, err := c.tx.Save(save, values, `SELECT id FROM pages WHERE source_id = ? AND key = ?`, int64(c.source), w.Copy.Key)
	if err != nil {
		return err
	}
	version, err := c.writeContent(page, w)
	if err != nil {
		return err
	}
	if w.Copy.Forgotten && w.Copy.Revision == 0 { // it never had an event, so there is nothing to remember
		return c.tx.Exec(`DELETE FROM pages WHERE id = ?`, page)
	}
	return c.log(w.Events, version)
}

// writeContent carries out the write's action, and returns the version that its events refer to.
func (c *committer) writeContent(page int64, w packedWrite) (version sql.NullInt64, err error) {
	const insert = `INSERT INTO versions (page_id, number, seen, content_type, change, text, body, content_links, observed) `
	current := w.Copy.Version
	var observed sql.NullString
	if observed.Valid = !w.Content.Observed.Read.IsZero(); observed.Valid {
		encoded, err := json.Marshal(w.Content.Observed)
		if err != nil {
			return version, err
		}
		observed.String = string(encoded)
	}
	switch w.Action {
	case source.KeepContent:
		if len(w.Events) > 0 && w.Copy.Stored() && !w.Copy.Withdrawn() {
			_, err = c.tx.Get(`SELECT id FROM versions WHERE page_id = ? AND number = ?`, []any{page, current}, &version)
		}
	case source.AddVersion:
		var change sql.NullString
		if w.Content.Change != (event.Change{}) {
			encoded, err := json.Marshal(w.Content.Change)
			if err != nil {
				return version, err
			}
			change = sql.NullString{String: string(encoded), Valid: true}
		}
		version.Valid = true
		version.Int64, err = c.tx.Insert(insert+`VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			page, current, sqldb.Seconds(w.Content.Seen), w.Copy.ContentType, change, w.text, w.body, w.contentLinks, observed)
		if err == nil && current > w.Copy.Versions {
			err = c.detachVersions(page, `number <= ?`, int64(current-w.Copy.Versions))
		}
	case source.Observe:
		err = c.tx.Exec(`UPDATE versions SET observed = ? WHERE page_id = ? AND number = ?`, observed, page, current)
	case source.ReplaceBody:
		_, err = c.tx.Get(`UPDATE versions SET content_type = ?, body = ?, observed = coalesce(?, observed)
			WHERE page_id = ? AND number = ? RETURNING id`,
			[]any{w.Copy.ContentType, w.body, observed, page, current}, &version)
	case source.ReplaceContent:
		// Logged events keep the old text, so the new one gets a row of its own.
		var old int64
		if found, err := c.tx.Get(`SELECT id FROM versions WHERE page_id = ? AND number = ?`, []any{page, current}, &old); err != nil {
			return version, err
		} else if !found { // the page is back just as its history expired
			w.Action = source.AddVersion
			return c.writeContent(page, w)
		}
		_, err = c.tx.Get(insert+`SELECT page_id, number, seen, ?, change, ?, ?, ?, coalesce(?, observed) FROM versions WHERE id = ? RETURNING id`,
			[]any{w.Copy.ContentType, w.text, w.body, w.contentLinks, observed, old}, &version)
		if err == nil {
			err = c.detachVersions(page, `id = ?`, old)
		}
	case source.DropContent:
		err = c.detachVersions(page, `number <= ?`, math.MaxInt32)
	}
	return version, err
}

// detachVersions deletes versions from a page's history. Their text stays until the events logged so far are pruned.
func (c *committer) detachVersions(page int64, condition string, value int64) error {
	return c.tx.Exec(`UPDATE versions SET page_id = NULL, body = NULL, change = NULL, observed = NULL, content_links = NULL,
		pinned_through = `+newestSequence+` WHERE page_id = ? AND `+condition, page, value)
}

func (c *committer) log(events []event.Event, version sql.NullInt64) error {
	for _, e := range events {
		if version.Valid {
			e.Data.Text = ""
		}
		// A run keeps the name that its source had when it began, and subscriptions know only the present one.
		if e.Type != event.SourceReindexed {
			if c.name == "" {
				s, _, err := c.snapshot()
				if c.name = s.Name; err != nil {
					return err
				}
			}
			e.SourceName = cmp.Or(c.name, e.SourceName)
		}
		record, err := json.Marshal(event.Record(e))
		if err != nil {
			return err
		}
		withSite := c.siteChanged && (e.Baseline || e.Kind == event.KindSite)
		if err := c.tx.Exec(`INSERT INTO events (sequence, time, source_id, version_id, record, with_site) VALUES (`+nextSequence(c.tx)+`, ?, ?, ?, ?, ?)`,
			sqldb.Seconds(e.Time), int64(c.source), version, string(record), withSite); err != nil {
			return err
		}
		c.siteChanged = c.siteChanged && !withSite
	}
	return nil
}
