package catalog

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	pageColumns = `address, found_on, state, reason, detail, target, status, file_type, content_type, title, size,
		versions, revision, changed_at, sitemap_date, sitemap_latest, header_date, last_visited, last_downloaded,
		next_visit, history_changes, history_days, failures, blocks, rendered`
	selectPages = `SELECT key, ` + pageColumns + ` FROM pages WHERE source_id = ? AND `
)

func scanPage(row sqldb.Scanner) (p source.Page, err error) {
	err = row.Scan(&p.Key, &p.Address, &p.FoundOn, (*string)(&p.State), (*string)(&p.Reason), sqldb.Problem(&p.Detail), &p.Target,
		&p.Status, &p.FileType, &p.ContentType, &p.Title, &p.Size, &p.Versions, &p.Revision, sqldb.Time(&p.ChangedAt),
		sqldb.Time(&p.SitemapDate), sqldb.Time(&p.SitemapLatest), sqldb.Time(&p.HeaderDate), sqldb.Time(&p.LastVisited),
		sqldb.Time(&p.LastDownloaded), sqldb.Time(&p.NextVisit), &p.History.Changes, &p.History.Days, &p.Failures, &p.Blocks, &p.Rendered)
	p.Address = cmp.Or(p.Address, p.Key)
	return p, err
}

func pageValues(id source.ID, p *source.Page) []any {
	return []any{
		int64(id), p.Key, sqldb.OmitIfEqual(p.Address, p.Key), p.FoundOn, string(p.State), string(p.Reason), sqldb.ProblemText(p.Detail), p.Target,
		p.Status, p.FileType, p.ContentType, p.Title, p.Size, p.Versions, p.Revision, sqldb.Seconds(p.ChangedAt),
		sqldb.Seconds(p.SitemapDate), sqldb.Seconds(p.SitemapLatest), sqldb.Seconds(p.HeaderDate), sqldb.Seconds(p.LastVisited),
		sqldb.Seconds(p.LastDownloaded), sqldb.Seconds(p.NextVisit), p.History.Changes, p.History.Days, p.Failures, p.Blocks, p.Rendered,
		shardOf(weburl.ID(p.Key)),
	}
}

// PagesAfter returns up to limit pages of a source that follow the key after, in the order of
// their keys. A state, if given, leaves out the pages in any other.
func (c *Catalog) PagesAfter(ctx context.Context, id source.ID, state source.State, after string, limit int) ([]source.Page, error) {
	if state != "" {
		return c.FindPages(ctx, id, PageSearch{State: state, AfterKey: after}, limit)
	}
	return sqldb.Select(ctx, c.db, scanPage, selectPages+`key > ? ORDER BY key LIMIT ?`, id, after, limit)
}

// PageKey names a page.
type PageKey struct {
	Source source.ID
	Key    string
}

// PagesWithID returns the pages that have an id: one for each source that knows its address.
func (c *Catalog) PagesWithID(ctx context.Context, id string) ([]PageKey, error) {
	var found []PageKey
	_, err := sqldb.Select(ctx, c.db, func(row sqldb.Scanner) (none struct{}, err error) {
		var p PageKey
		if err = row.Scan(&p.Source, &p.Key); err == nil && weburl.ID(p.Key) == id {
			found = append(found, p)
		}
		return none, err
	}, `SELECT source_id, key FROM pages WHERE shard IN (?, -1)`, shardOf(id))
	return found, err
}

// shards is fixed by the rows that are stored.
const shards = 64

func shardOf(id string) int64 {
	first, _ := strconv.ParseUint(id[:min(len(id), 2)], 16, 8)
	return int64(first / (256 / shards))
}

// Pages returns those of the named pages that the catalog knows.
func (c *Catalog) Pages(ctx context.Context, id source.ID, keys []string) ([]source.Page, error) {
	return sqldb.Select(ctx, c.db, scanPage, selectPages+`key IN (`+sqldb.Placeholders(len(keys))+`)`, sqldb.Args(id, keys)...)
}

// CountPages returns how many of a source's pages are in each state.
func (c *Catalog) CountPages(ctx context.Context, id source.ID) (map[source.State]int, error) {
	// Both counts come from indexes, which are far smaller than the rows. On SQLite the key's index is the table itself.
	ofSource := `source_id = ?`
	if c.db.Dialect() != sqldb.Postgres {
		ofSource += ` AND shard IN (WITH RECURSIVE shards (n) AS (SELECT -1 UNION ALL SELECT n + 1 FROM shards WHERE n < ` +
			strconv.Itoa(shards-1) + `) SELECT n FROM shards)`
	}
	counts := map[source.State]int{}
	_, err := sqldb.Select(ctx, c.db, func(row sqldb.Scanner) (state source.State, err error) {
		var n int
		if err = row.Scan(&state, &n); n > 0 {
			counts[state] = n
		}
		return state, err
	}, `WITH others AS (SELECT state, count(*) AS n FROM pages WHERE source_id = ? AND state <> 'indexed' GROUP BY state)
		SELECT state, n FROM others UNION ALL
		SELECT 'indexed', count(*) - (SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM others) FROM pages WHERE `+ofSource, id, id)
	return counts, err
}

// UpdatePages applies an update in one transaction.
func (c *Catalog) UpdatePages(ctx context.Context, id source.ID, update source.PageUpdate) error {
	// The shard never changes, and setting it again would rewrite its index.
	save := strings.TrimSuffix(sqldb.Upsert("pages", "source_id, key", pageColumns+", shard"), ", shard = excluded.shard")
	return c.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		for i := range update.Save {
			if err := tx.Exec(save, pageValues(id, &update.Save[i])...); err != nil {
				return err
			}
		}
		for _, key := range update.Delete {
			if err := tx.Exec(`DELETE FROM pages WHERE source_id = ? AND key = ?`, id, key); err != nil {
				return err
			}
		}
		for _, listing := range update.SitemapDates {
			date := sqldb.Seconds(listing.Date)
			if err := tx.Exec(`UPDATE pages SET sitemap_latest = ?,
					sitemap_date = CASE WHEN sitemap_date = 0 THEN ? ELSE sitemap_date END,
					next_visit = CASE WHEN ? = 1 THEN 0 ELSE next_visit END
				WHERE source_id = ? AND key = ?`, date, date, listing.Due, id, listing.Key); err != nil {
				return err
			}
		}
		return nil
	})
}
