package catalog

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// PageSearch picks some of a source's pages and orders them. Each filter that is empty lets all through.
type PageSearch struct {
	// Words must all occur, each in the address or the title.
	Words      []string
	State      source.State
	Reason     source.Reason
	Order      source.PageOrder
	Descending bool
	// AfterKey and AfterRank are those of the last page of the part before.
	AfterKey  string
	AfterRank int64
}

// rankColumn is source.PageOrder.Rank in SQL; "" for the order of the keys.
func rankColumn(order source.PageOrder) string {
	switch order {
	case source.ByVisit:
		return `last_visited`
	case source.ByModification:
		return `CASE WHEN changed_at <> 0 THEN changed_at WHEN sitemap_date <> 0 THEN sitemap_date ELSE header_date END`
	case source.BySize:
		return `size`
	}
	return ""
}

// FindPages returns up to limit pages. It makes one pass over the source at most: an index for each order
// would have to be rewritten at every visit.
func (c *Catalog) FindPages(ctx context.Context, id source.ID, search PageSearch, limit int) ([]source.Page, error) {
	condition, args := `source_id = ?`, []any{id}
	narrow := func(more string, values ...any) { condition, args = condition+" AND "+more, append(args, values...) }
	if search.State != "" {
		narrow(`state = ?`, string(search.State))
	}
	if search.Reason != "" {
		narrow(`reason = ?`, string(search.Reason))
	}
	if search.Reason != "" || search.State != "" && search.State != source.Indexed {
		narrow(`state <> 'indexed'`) // spelled as in the index
	}
	like := ` LIKE ? ESCAPE '!'`
	if c.db.Dialect() == sqldb.Postgres {
		like = ` ILIKE ? ESCAPE '!'`
	}
	for _, word := range search.Words {
		var places []string
		var patterns []any
		for _, spelling := range caseVariants(word) {
			inAddress := spelling
			if !isASCII(spelling) {
				inAddress = (&url.URL{Path: spelling}).EscapedPath()
			}
			places, patterns = append(places, `key`+like, `title`+like), append(patterns, containing(inAddress), containing(spelling))
		}
		narrow(`(`+strings.Join(places, ` OR `)+`)`, patterns...)
	}
	direction, beyond := ` ASC`, ` > `
	if search.Descending {
		direction, beyond = ` DESC`, ` < `
	}
	rank, order := rankColumn(search.Order), `key`+direction
	if rank != "" {
		order = rank + direction + `, ` + order
	}
	if search.AfterKey != "" && rank == "" {
		narrow(`key`+beyond+`?`, search.AfterKey)
	} else if search.AfterKey != "" {
		narrow(`(`+rank+`, key)`+beyond+`(?, ?)`, search.AfterRank, search.AfterKey)
	}
	// Sorting the keys alone spares copying every row into the sorter.
	return sqldb.Select(ctx, c.db, scanPage,
		selectPages+`key IN (SELECT key FROM pages WHERE `+condition+` ORDER BY `+order+` LIMIT ?) ORDER BY `+order,
		append(sqldb.Args(id, args), limit)...)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// caseVariants makes up for both databases ignoring the case of ASCII letters only.
func caseVariants(word string) []string {
	if isASCII(word) {
		return []string{word}
	}
	lower := strings.ToLower(word)
	first, size := utf8.DecodeRuneInString(lower)
	all := []string{word, lower, strings.ToUpper(word), string(unicode.ToTitle(first)) + lower[size:]}
	slices.Sort(all)
	return slices.Compact(all)
}

func containing(text string) string {
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(text) + "%"
}

// LatestRuns returns the latest run of each source and, for one that is running, the run before it too.
func (c *Catalog) LatestRuns(ctx context.Context) ([]source.Run, error) {
	return sqldb.Select(ctx, c.db, scanRun, selectRuns+`number IN (
		SELECT (SELECT max(number) FROM runs WHERE source_id = sources.id) FROM sources UNION
		SELECT (SELECT number FROM runs WHERE source_id = sources.id AND status <> ? ORDER BY number DESC LIMIT 1) FROM sources
	) ORDER BY number`, source.Running)
}
