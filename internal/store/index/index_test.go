package index_test

import (
	"errors"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/index"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

func inBothDialects(t *testing.T, test func(*testing.T, *index.Index)) {
	for dialect, open := range map[string]func(*testing.T) (*index.Index, error){
		"sqlite": func(t *testing.T) (*index.Index, error) {
			return index.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "search.db"))
		},
		"postgres": func(t *testing.T) (*index.Index, error) {
			return index.OpenPostgres(t.Context(), testserver.Database(t))
		},
	} {
		t.Run(dialect, func(t *testing.T) {
			x, err := open(t)
			if err != nil {
				t.Fatal(err)
			}
			defer x.Close()
			test(t, x)
		})
	}
}

func page(id source.ID, key, title, text string) source.IndexEntry {
	return source.IndexEntry{Ref: source.Ref{Source: id, Key: key}, Title: title, Text: text}
}

func first(t *testing.T, x *index.Index, word string, within ...source.ID) string {
	t.Helper()
	found, err := x.Find(t.Context(), source.Search{Clauses: [][]source.Phrase{{{Words: []string{word}}}}}, within, 1)
	if err != nil {
		t.Fatal(err)
	}
	return append(found, source.Found{})[0].Key
}

func TestACommonWordHidesNeitherATitleNorASmallSource(t *testing.T) {
	inBothDialects(t, func(t *testing.T, x *index.Index) {
		entries := []source.IndexEntry{page(1, "titled", "council", "it meets today"), page(2, "small", "news", "the council met")}
		for i := range 2500 {
			entries = append(entries, page(1, strconv.Itoa(i), "news", "the council met"))
		}
		if err := x.Update(t.Context(), source.IndexUpdate{Put: entries}); err != nil {
			t.Fatal(err)
		}
		if all, small := first(t, x, "council"), first(t, x, "council", 2); all != "titled" || small != "small" {
			t.Errorf("found %q, and in the small source %q", all, small)
		}
	})
}

func TestOfManyMatchesTheLatestAreRanked(t *testing.T) {
	inBothDialects(t, func(t *testing.T, x *index.Index) {
		var entries []source.IndexEntry
		for i := range 2500 {
			entries = append(entries, page(1, strconv.Itoa(i), "news", "the council met"))
		}
		entries[0].Text, entries[2400].Text = "council council council", "council council met"
		if err := x.Update(t.Context(), source.IndexUpdate{Put: entries}); err != nil {
			t.Fatal(err)
		}
		if best := first(t, x, "council"); best != "2400" {
			t.Errorf("found %q first", best)
		}
	})
}

func TestAnUpdateThatWasOvertakenIsDropped(t *testing.T) {
	inBothDialects(t, func(t *testing.T, x *index.Index) {
		if err := errors.Join(
			x.Update(t.Context(), source.IndexUpdate{To: "2", Put: []source.IndexEntry{page(1, "a", "", "new")}}),
			x.Update(t.Context(), source.IndexUpdate{To: "1", Put: []source.IndexEntry{page(1, "a", "", "old")}}),
		); err != nil {
			t.Fatal(err)
		}
		if first(t, x, "new") != "a" || first(t, x, "old") != "" {
			t.Error("the older text replaced the newer")
		}
	})
}

func TestAPageWithMoreWordsThanATsvectorHolds(t *testing.T) {
	inBothDialects(t, func(t *testing.T, x *index.Index) {
		var text []byte
		for i := range 100_000 {
			text = strconv.AppendInt(append(text, " word"...), int64(i), 10)
		}
		if err := x.Update(t.Context(), source.IndexUpdate{Put: []source.IndexEntry{page(1, "a", "", string(text))}}); err != nil {
			t.Fatal(err)
		}
		if first(t, x, "word60000") != "a" {
			t.Error("it is not found")
		}
	})
}

func TestAPhraseIsLookedForOnlyWhereItsPairsAre(t *testing.T) {
	address := testserver.Database(t)
	x, err := index.OpenPostgres(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer x.Close()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	err = x.Update(t.Context(), source.IndexUpdate{Put: []source.IndexEntry{page(1, "in a row", "", "to be or not"), page(1, "apart", "", "not or be to")}})
	// From here on, any text that is read has the phrase.
	_, changeErr := conn.Exec(t.Context(), `UPDATE freshet_search.documents SET text = ' to be or not '`)
	found, findErr := x.Find(t.Context(), source.Search{Clauses: [][]source.Phrase{{{Words: []string{"to", "be", "or"}}}}}, nil, 10)
	if err := errors.Join(err, changeErr, findErr); err != nil || len(found) != 1 || found[0].Key != "in a row" {
		t.Errorf("found %v, %v", found, err)
	}
}
