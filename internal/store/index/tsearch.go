package index

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	// maxVectorBytes stays under the 1 MB that a tsvector can hold.
	maxVectorBytes = 1_000_000
	// maxCount is how many occurrences of a word count towards a document's rank.
	maxCount = 8
	// inTitle marks a second copy of the title's words. A search by weight would read every match.
	inTitle = "^"
)

// tsearch is PostgreSQL's full-text search. Its parsers are bypassed, so that words are the same in both dialects.
type tsearch struct{}

// withPlannerHints keeps the planner, which does not count the cost of reading large values, to the index.
func withPlannerHints(address string) string {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return address + separator + "enable_seqscan=off&jit=off&plan_cache_mode=force_custom_plan"
}

func (tsearch) insert(tx *sqldb.Tx, entry *source.IndexEntry) error {
	return tx.Exec(`INSERT INTO documents (item, source_id, key, page, words, text) VALUES (?, ?, ?, ?, CAST(CAST(? AS TEXT) AS TSVECTOR), ?)`,
		append(entryValues(entry), vector(entry), " "+entry.Title+" | "+entry.Text+" ")...)
}

// vector spells a tsvector whose positions only count each word's occurrences.
func vector(entry *source.IndexEntry) string {
	var (
		spelt  strings.Builder
		counts = map[string]int{}
		size   int
	)
	add := func(word, weight string) {
		const entryBytes, positionBytes = 3, 2
		count := counts[word]
		// Repeats stop at half the room, which leaves the rest to new words.
		if count == maxCount || size > maxVectorBytes || count > 0 && size > maxVectorBytes/2 {
			return
		}
		if size += positionBytes; count == 0 {
			size += len(word) + entryBytes
		}
		counts[word]++
		spelt.WriteString("'" + word + "':" + strconv.Itoa(count+1) + weight + " ")
	}
	add(sourceTerm(entry.Source), "")
	for word := range strings.FieldsSeq(entry.Title) {
		add(word, "A")
		add(inTitle+word, "")
	}
	for word := range strings.FieldsSeq(entry.Text) {
		add(word, "")
	}
	return spelt.String()
}

func (tsearch) remove(tx *sqldb.Tx, ref source.Ref) error {
	return tx.Exec(`DELETE FROM documents WHERE `+isRef, refValues(ref)...)
}

func (tsearch) clear(tx *sqldb.Tx) error { return tx.Exec(`TRUNCATE documents`) }

// lexemes spells a phrase's words as a tsquery, each after a mark.
func lexemes(p source.Phrase, mark, operator string) string {
	spelt := group(p.Words, operator, func(word string) string { return "'" + mark + word + "'" })
	if p.Prefix {
		return strings.TrimSuffix(spelt, ")") + ":*)"
	}
	return spelt
}

func (tsearch) find(search source.Search, within []source.ID, limit int) (string, []any) {
	var args []any
	bind := func(value string) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args))
	}
	tsquery := func(spelt string) string { return "CAST(CAST(" + bind(spelt) + " AS TEXT) AS TSQUERY)" }
	occurs := func(p source.Phrase) string {
		spelt := " " + strings.Join(p.Words, " ")
		if !p.Prefix {
			spelt += " "
		}
		return "strpos(text, " + bind(spelt) + ") > 0"
	}
	// The index finds the documents that have the words, and checks leave those that have them in a row.
	filter, checks := "", "true"
	if len(within) > 0 {
		filter = " & " + group(within, "|", func(id source.ID) string { return "'" + sourceTerm(id) + "'" })
	}
	isLong := func(p source.Phrase) bool { return len(p.Words) > 1 }
	for _, clause := range search.Clauses {
		if slices.ContainsFunc(clause, isLong) {
			checks += " AND " + group(clause, "OR", occurs)
		}
	}
	for _, p := range search.Without {
		if isLong(p) {
			checks += " AND NOT " + occurs(p)
		} else {
			filter += " & !" + lexemes(p, "", "&")
		}
	}
	latest := func(mark string) string {
		wanted := group(search.Clauses, "&", func(clause []source.Phrase) string {
			return group(clause, "|", func(p source.Phrase) string { return lexemes(p, mark, "&") })
		})
		// OFFSET 0 has the checks made in order, and only until there are enough.
		return fmt.Sprintf(`(SELECT * FROM (SELECT * FROM documents WHERE words @@ %s ORDER BY id + 0 DESC OFFSET 0) sorted WHERE %s LIMIT %d)`,
			tsquery(wanted+filter), checks, maxRanked)
	}
	anyWord := group(slices.Concat(search.Clauses...), "|", func(p source.Phrase) string { return lexemes(p, "", "|") })
	query := fmt.Sprintf(`SELECT source_id, item, key, page FROM (SELECT DISTINCT ON (id) * FROM (%s UNION ALL %s) matches) candidates
		ORDER BY ts_rank(words, %s, 1) DESC, id DESC LIMIT %d`, latest(""), latest(inTitle), tsquery(anyWord), limit)
	return query, args
}
