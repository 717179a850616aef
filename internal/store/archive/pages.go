package archive

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	copyColumns = `address, revision, version, versions, withheld, forgotten, missing, forced, nofollow, etag, last_modified, file_type,
		content_type, title, language, size, body_hash, text_hash, fingerprint, rules, canonical, barren, changed_at, rendering, left_at, held,
		page_type, restless, published, found_on, stated_at, unread, json_values`
	selectCopies = `SELECT key, ` + copyColumns + ` FROM pages WHERE source_id = ? AND `
)

func scanCopy(row sqldb.Scanner) (c source.Copy, err error) {
	var (
		bodyHash, fingerprint []byte
		textHash, rules       int64
		rendering             string
	)
	err = row.Scan(&c.Key, &c.Address, &c.Revision, &c.Version, &c.Versions, (*string)(&c.Withheld), &c.Forgotten,
		&c.Missing, &c.Forced, &c.NoFollow, &c.ETag, &c.LastModified, &c.FileType, &c.ContentType, &c.Title, &c.Language, &c.Size, &bodyHash,
		&textHash, &fingerprint, &rules, &c.Canonical, &c.Barren, sqldb.Time(&c.ChangedAt), &rendering,
		sqldb.Time(&c.LeftAt), (*string)(&c.Held), (*string)(&c.PageType), &c.Restless, &c.Published, &c.FoundOn, sqldb.Time(&c.StatedAt), sqldb.Problem(&c.Unread), (*string)(&c.Values))
	if err == nil {
		c.Rendering, err = unpackRendering(rendering)
	}
	c.Address = cmp.Or(c.Address, c.Key)
	c.TextHash, c.Rules = uint64(textHash), uint64(rules)
	copy(c.BodyHash[:], bodyHash)
	copy(c.Fingerprint[:], fingerprint)
	return c, err
}

func copyValues(id source.ID, c *source.Copy) []any {
	return []any{
		int64(id), c.Key, sqldb.OmitIfEqual(c.Address, c.Key), c.Revision, c.Version, c.Versions, string(c.Withheld), c.Forgotten,
		c.Missing, c.Forced, c.NoFollow, c.ETag, c.LastModified, c.FileType, c.ContentType, c.Title, c.Language, c.Size, c.BodyHash[:],
		int64(c.TextHash), c.Fingerprint[:], int64(c.Rules), c.Canonical, c.Barren, sqldb.Seconds(c.ChangedAt), packRendering(c.Rendering),
		sqldb.Seconds(c.LeftAt), string(c.Held), string(c.PageType), c.Restless, c.Published, c.FoundOn, sqldb.Seconds(c.StatedAt), sqldb.ProblemText(c.Unread), string(c.Values),
	}
}

// CopiesAfter returns up to limit records of a source that follow the key after, in the order of
// their keys.
func (a *Content) CopiesAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.Copy, error) {
	return sqldb.Select(ctx, a.db, scanCopy, selectCopies+`key > ? ORDER BY key LIMIT ?`, id, after, limit)
}

// Copies returns the records of those of the named pages that the archive knows.
func (a *Content) Copies(ctx context.Context, id source.ID, keys []string) ([]source.Copy, error) {
	return sqldb.Select(ctx, a.db, scanCopy, selectCopies+`key IN (`+sqldb.Placeholders(len(keys))+`)`, sqldb.Args(id, keys)...)
}

// LinksAfter returns the links of up to limit pages that follow the key after, in the order of
// their keys.
func (a *Content) LinksAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.Outlinks, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (page source.Outlinks, err error) {
		var packed []byte
		if err := row.Scan(&page.Key, &page.Barren, &packed); err != nil {
			return page, err
		}
		page.Links, err = unpackLinks(packed)
		return page, err
	}, `SELECT key, barren, links FROM pages WHERE source_id = ? AND key > ? AND length(links) > 0 ORDER BY key LIMIT ?`,
		id, after, limit)
}

// Version returns a page's version with this number, or its latest for 0. It is false if
// the archive does not keep that version.
func (a *Content) Version(ctx context.Context, id source.ID, key string, number int) (source.Version, bool, error) {
	var (
		v                            source.Version
		change, observed, text, body []byte
	)
	found, err := a.db.Get(ctx, `SELECT number, seen, versions.content_type, file_type, change, observed, text, body
		FROM pages JOIN versions ON page_id = pages.id
		WHERE source_id = ? AND key = ? AND number = coalesce(nullif(?, 0), version)`,
		[]any{id, key, number}, &v.Number, sqldb.Time(&v.Seen), &v.ContentType, &v.FileType, &change, &observed, &text, &body)
	if !found {
		return v, false, err
	}
	if err := decodeNotes(&v, change, observed); err != nil {
		return v, false, err
	}
	if text, err = a.codec.unpack(text); err != nil {
		return v, false, err
	}
	v.Text = string(text)
	v.Body, err = a.codec.unpack(body)
	return v, err == nil, err
}

// Versions returns the numbers and times of a page's versions, and their changes, the latest first.
func (a *Content) Versions(ctx context.Context, id source.ID, key string) ([]source.Version, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (v source.Version, err error) {
		var change, observed []byte
		if err = row.Scan(&v.Number, sqldb.Time(&v.Seen), &v.ContentType, &change, &observed); err == nil {
			err = decodeNotes(&v, change, observed)
		}
		return v, err
	}, `SELECT number, seen, versions.content_type, change, observed FROM pages JOIN versions ON page_id = pages.id
		WHERE source_id = ? AND key = ? ORDER BY number DESC`, id, key)
}

// CurrentText returns the text of a page's current version, without reading its body.
func (a *Content) CurrentText(ctx context.Context, id source.ID, key string) (string, error) {
	var text []byte
	_, err := a.db.Get(ctx, `SELECT text FROM pages JOIN versions ON page_id = pages.id AND number = version
		WHERE source_id = ? AND key = ?`, []any{id, key}, &text)
	if err == nil {
		text, err = a.codec.unpack(text)
	}
	return string(text), err
}

// decodeNotes reads what a version keeps beside its content. Either may be absent.
func decodeNotes(v *source.Version, change, observed []byte) (err error) {
	if len(change) > 0 {
		err = json.Unmarshal(change, &v.Change)
	}
	if err == nil && len(observed) > 0 {
		err = json.Unmarshal(observed, &v.Observed)
	}
	return err
}

// PageDifference is a difference with the version that it was found in.
type PageDifference struct {
	Key     string
	Version int
	source.Difference
}

// DifferencesAt returns the differences in one place, from up to limit of a source's versions, the latest first.
func (a *Content) DifferencesAt(ctx context.Context, id source.ID, place string, limit int) (found []PageDifference, err error) {
	_, err = sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (key string, err error) {
		var (
			v        source.Version
			observed []byte
		)
		if err = row.Scan(&key, &v.Number, &observed); err == nil {
			err = decodeNotes(&v, nil, observed)
		}
		for _, d := range v.Observed.Differences {
			if d.ID == place {
				found = append(found, PageDifference{key, v.Number, d})
			}
		}
		return key, err
	}, `SELECT key, number, observed FROM pages JOIN versions ON page_id = pages.id
		WHERE source_id = ? AND observed LIKE ? ORDER BY seen DESC, key LIMIT ?`, id, `%"id":"`+place+`"%`, limit)
	return found, err
}
