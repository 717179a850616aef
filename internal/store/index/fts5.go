package index

import (
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// fts5 is SQLite's full-text search.
type fts5 struct{}

func (fts5) insert(tx *sqldb.Tx, entry *source.IndexEntry) error {
	id, err := tx.Insert(`INSERT INTO documents (item, source_id, key, page, listing) VALUES (?, ?, ?, ?, ?)`, entryValues(entry)...)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO words (rowid, title, text, source) VALUES (?, ?, ?, ?)`, id, entry.Title, entry.Text, sourceTerm(entry.Source))
}

func (fts5) remove(tx *sqldb.Tx, ref source.Ref) error {
	var id int64
	if found, err := tx.Get(`SELECT id FROM documents WHERE `+isRef, refValues(ref), &id); !found {
		return err
	}
	if err := tx.Exec(`DELETE FROM words WHERE rowid = ?`, id); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM documents WHERE id = ?`, id)
}

func (fts5) clear(tx *sqldb.Tx) error {
	if err := tx.Exec(`INSERT INTO words (words) VALUES ('delete-all')`); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM documents`)
}

func (fts5) find(search source.Search, within []source.ID, limit int) (string, []any) {
	quoted := func(p source.Phrase, between string) string {
		spelt := `"` + strings.Join(p.Words, between) + `"`
		if p.Prefix {
			spelt += "*"
		}
		return spelt
	}
	phrase := func(p source.Phrase) string { return quoted(p, " ") }
	// Ranking counts each phrase in the whole index, which for its words apart needs no positions.
	apart := func(p source.Phrase) string { return "(" + quoted(p, `" "`) + ")" }
	clauses := func(spell func(source.Phrase) string) string {
		return group(search.Clauses, "AND", func(clause []source.Phrase) string { return group(clause, "OR", spell) })
	}
	wanted := clauses(phrase)
	var filter string
	if len(within) > 0 {
		filter = " AND " + group(within, "OR", sourceTerm)
	}
	if len(search.Without) > 0 {
		filter += " NOT " + group(search.Without, "OR", phrase)
	}
	// The plus keeps SQLite from starting the search anew for each candidate.
	return `WITH latest AS MATERIALIZED (SELECT rowid AS id FROM words WHERE words MATCH ?1 ORDER BY rowid DESC LIMIT ?4),
		candidates AS MATERIALIZED (SELECT id FROM latest UNION SELECT * FROM (
			SELECT rowid FROM words WHERE words MATCH ?2 ORDER BY rowid DESC LIMIT (SELECT iif(count(*) = ?4, ?4, 0) FROM latest))),
		best AS MATERIALIZED (SELECT rowid AS id, bm25(words, 10, 1, 0) AS score FROM words
			WHERE words MATCH ?3 AND rowid >= (SELECT min(id) FROM candidates) AND +rowid IN candidates ORDER BY score, id DESC LIMIT ?5)
		SELECT source_id, item, key, page FROM best CROSS JOIN documents USING (id) ORDER BY listing, score, id DESC`,
		[]any{wanted + filter, "(title:" + wanted + ")" + filter, clauses(apart), maxRanked, limit}
}
