package index

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	// maxVectorBytes stays under the 1 MB that a tsvector can hold.
	maxVectorBytes = 1_000_000
	// maxCount is how many occurrences of a word count towards a document's rank.
	maxCount = 8
	// maxRankedVectors stands for maxRanked, as each document that is ranked must be read from the table.
	maxRankedVectors = maxRanked / 2
	// inTitle marks a second copy of the title's words. A search by weight would read every match.
	inTitle = "^"
)

// tsearch is PostgreSQL's full-text search. Its parsers are bypassed, so that words are the same in both dialects.
type tsearch struct{}

// withPlannerHints keeps the planner, which does not count the cost of reading large values, to the index.
// It also spares a search the start of parallel workers, and a sort on disk.
func withPlannerHints(address string) string {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return address + separator + "enable_seqscan=off&jit=off&plan_cache_mode=force_custom_plan&max_parallel_workers_per_gather=0&work_mem=32MB"
}

func (tsearch) insert(tx *sqldb.Tx, entry *source.IndexEntry) error {
	text := " " + entry.Title + " | " + entry.Text + " "
	return tx.Exec(`INSERT INTO documents (item, source_id, key, page, listing, words, pairs, text)
		VALUES (?, ?, ?, ?, ?, CAST(CAST(? AS TEXT) AS TSVECTOR), CAST(CAST(? AS TEXT) AS SMALLINT[]), ?)`,
		append(entryValues(entry), vector(entry), pairs(strings.Fields(text)), text)...)
}

// pairs spells an array with a hash of each two words in a row. The hashes are stored, so they must never change.
func pairs(words []string) string {
	var hashes []int16
	for i := 1; i < len(words); i++ {
		hashes = append(hashes, int16(xxh3.HashStringSeed(words[i], xxh3.HashString(words[i-1]))))
	}
	slices.Sort(hashes)
	var spelt []byte
	for _, hash := range slices.Compact(hashes) {
		spelt = strconv.AppendInt(append(spelt, ','), int64(hash), 10)
	}
	return "{" + strings.TrimPrefix(string(spelt), ",") + "}"
}

// wholeWords leaves out a last word of which only the start is known.
func wholeWords(p source.Phrase) []string {
	if p.Prefix {
		return p.Words[:len(p.Words)-1]
	}
	return p.Words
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
	hasPairs := func(p source.Phrase) string {
		return "pairs @> CAST(CAST(" + bind(pairs(wholeWords(p))) + " AS TEXT) AS SMALLINT[])"
	}
	// The index finds the documents that have the words and their pairs, and checks leave those that have them in a row.
	filter, paired, checks := "", "", "true"
	if len(within) > 0 {
		filter = " & " + group(within, "|", func(id source.ID) string { return "'" + sourceTerm(id) + "'" })
	}
	isLong := func(p source.Phrase) bool { return len(p.Words) > 1 }
	for _, clause := range search.Clauses {
		if slices.ContainsFunc(clause, isLong) {
			checks += " AND " + group(clause, "OR", occurs)
		}
		if !slices.ContainsFunc(clause, func(p source.Phrase) bool { return len(wholeWords(p)) < 2 }) {
			paired += " AND " + group(clause, "OR", hasPairs)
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
		// The ids arrive almost in order, so to sort them all and walk back costs less than to pick the highest.
		// OFFSET 0 has the rows read and checked in that order, and only until there are enough.
		return fmt.Sprintf(`(SELECT found.* FROM (SELECT ids[generate_subscripts(ids, 1, true)] AS next
				FROM (SELECT ARRAY(SELECT id + 0 FROM documents WHERE words @@ %s%s ORDER BY 1) AS ids OFFSET 0) indexed) backwards,
			LATERAL (SELECT * FROM documents WHERE id = next AND %s OFFSET 0) found LIMIT %d)`,
			tsquery(wanted+filter), paired, checks, maxRankedVectors)
	}
	anyWord := group(slices.Concat(search.Clauses...), "|", func(p source.Phrase) string { return lexemes(p, "", "|") })
	query := fmt.Sprintf(`SELECT source_id, item, key, page FROM (SELECT DISTINCT ON (id) * FROM (%s UNION ALL %s) matches) candidates
		ORDER BY listing, ts_rank(words, %s, 1) DESC, id DESC LIMIT %d`, latest(""), latest(inTitle), tsquery(anyWord), limit)
	return query, args
}
