package archive

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// What makes a row a document: for a page, source.Copy.Searchable. A feed's entries remain documents after they have left it.
const (
	pageIsDocument = `version > 0 AND left_at = 0 AND missing = 0 AND held NOT IN ('robots', 'noindex') AND file_type <> '` + source.FeedType + `'`
	itemIsDocument = `hold = 0 AND removed = 0`
)

// Document returns the current state of a page or an item. It is false for one that is missing or has gone.
func (a *Content) Document(ctx context.Context, ref source.Ref) (source.Document, bool, error) {
	d := source.Document{Ref: ref}
	if ref.Item {
		records, err := sqldb.Select(ctx, a.db, a.scanItem, selectItems+`items.id = ? AND `+itemIsDocument, ref.Source, ref.Key)
		if len(records) == 0 {
			return d, false, err
		}
		r := &records[0]
		d.Kind, d.Text, d.Attributes, d.Owner = r.Item.Kind, r.Item.Text, r.Item.Attributes, r.Owner
		d.URL, d.Title = cmp.Or(d.Attributes.First(event.ObjectURL), r.Owner), d.Attributes.First(event.Title)
		d.Language, d.Published = d.Attributes.First(event.Language), d.Attributes.First(event.Published)
		if d.Withdrawn = r.Owner != "" && !r.LeftAt.IsZero(); r.Item.Main {
			d.Page = r.Owner
		}
		return d, true, err
	}
	if ref.Key == source.SiteKey {
		return a.siteDocument(ctx, ref)
	}
	var hash, text, links, observed []byte
	found, err := a.db.Get(ctx, `SELECT address, title, file_type, pages.content_type, body_hash, seen, changed_at, text,
		language, published, page_type, found_on, stated_at, content_links, observed
		FROM pages JOIN versions ON page_id = pages.id AND number = version WHERE source_id = ? AND key = ? AND `+pageIsDocument,
		[]any{ref.Source, ref.Key}, &d.Address, &d.Title, &d.FileType, &d.ContentType, &hash, sqldb.Time(&d.Seen), sqldb.Time(&d.ChangedAt), &text,
		&d.Language, &d.Published, (*string)(&d.PageType), &d.FoundOn, sqldb.Time(&d.StatedAt), &links, &observed)
	if !found {
		return d, false, err
	}
	d.Kind, d.URL, d.Page, d.Address = event.KindPage, ref.Key, ref.Key, cmp.Or(d.Address, ref.Key)
	if d.FileType != "html" {
		d.Kind = event.KindFile
	}
	copy(d.BodyHash[:], hash)
	if len(observed) > 0 {
		var o source.Observations
		if err := json.Unmarshal(observed, &o); err != nil {
			return d, false, err
		}
		d.BodyHash = cmp.Or(o.Recorded, d.BodyHash)
	}
	text, err = a.codec.unpack(text)
	if d.Text = string(text); err == nil && len(links) > 0 {
		d.Links, err = unpackLinks(links)
	}
	return d, err == nil, err
}

func (a *Content) siteDocument(ctx context.Context, ref source.Ref) (source.Document, bool, error) {
	d := source.Document{Ref: ref, Kind: event.KindSite}
	memory, err := a.Memory(ctx, ref.Source)
	if d.Text = memory.SharedText; d.Text == "" {
		return d, false, err
	}
	if hasPages, err := a.db.Get(ctx, selectHasPages, []any{ref.Source}, new(int)); !hasPages {
		return d, false, err
	}
	s, exists, err := a.Snapshot(ctx, ref.Source)
	if exists {
		d.URL, d.Title = s.URL.Key(), s.URL.Host()
	}
	return d, exists, err
}

// RefsAfter returns up to limit documents that follow after, among the pages or the items of its source.
// The site's own follows its pages.
func (a *Content) RefsAfter(ctx context.Context, after source.Ref, limit int) ([]source.Ref, error) {
	query := `SELECT key FROM pages WHERE source_id = ? AND key > ? AND ` + pageIsDocument + ` ORDER BY key LIMIT ?`
	if after.Item {
		query = `SELECT id FROM items WHERE source_id = ? AND id > ? AND ` + itemIsDocument + ` ORDER BY id LIMIT ?`
	}
	refs, err := a.selectRefs(ctx, query, after, limit)
	if err != nil || len(refs) == limit || after.Item || after.Key == source.SiteKey {
		return refs, err
	}
	site, exists, err := a.siteDocument(ctx, source.Ref{Source: after.Source, Key: source.SiteKey})
	if exists {
		refs = append(refs, site.Ref)
	}
	return refs, err
}

func (a *Content) selectRefs(ctx context.Context, query string, after source.Ref, limit int) ([]source.Ref, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (source.Ref, error) {
		ref := after
		err := row.Scan(&ref.Key)
		return ref, err
	}, query, after.Source, after.Key, limit)
}

// RecordsAfter returns up to limit of the documents that a source exports: its pages, then its items that
// are on no page. A page stands for the items on it.
func (a *Content) RecordsAfter(ctx context.Context, after source.Ref, limit int) (refs []source.Ref, err error) {
	if !after.Item {
		if refs, err = a.RefsAfter(ctx, after, limit); err != nil || len(refs) == limit {
			return refs, err
		}
		after = source.Ref{Source: after.Source, Item: true}
	}
	entries, err := a.selectRefs(ctx, `SELECT id FROM items WHERE source_id = ? AND id > ? AND owner = '' AND `+itemIsDocument+` ORDER BY id LIMIT ?`, after, limit-len(refs))
	return append(refs, entries...), err
}

// EntriesAfter returns up to limit of a source's documents that are items on no page, in the order of their ids.
func (a *Content) EntriesAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.ItemRecord, error) {
	return sqldb.Select(ctx, a.db, a.scanItem, selectItems+`items.id > ? AND owner = '' AND `+itemIsDocument+` ORDER BY items.id LIMIT ?`, id, after, limit)
}

// HasItem reports whether an item is still a document.
func (a *Content) HasItem(ctx context.Context, ref source.Ref) (bool, error) {
	return a.db.Get(ctx, `SELECT 1 FROM items WHERE source_id = ? AND id = ? AND `+itemIsDocument, []any{ref.Source, ref.Key}, new(int))
}

// SourceAfter returns the next source in the order of their ids, and 0 after the last.
func (a *Content) SourceAfter(ctx context.Context, id source.ID) (next source.ID, err error) {
	_, err = a.db.Get(ctx, `SELECT id FROM sources WHERE id > ? ORDER BY id LIMIT 1`, []any{id}, &next)
	return next, err
}

// Removals returns a number that moves when a source is removed, which takes the items on its pages without an event.
func (a *Content) Removals(ctx context.Context) (n int64, err error) {
	_, err = a.db.Get(ctx, `SELECT CAST(coalesce(sum(epoch), 0) AS BIGINT) FROM sources WHERE snapshot IS NULL`, nil, &n)
	return n, err
}
