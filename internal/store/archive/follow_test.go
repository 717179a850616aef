package archive_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/weburl"
)

func testFollower(f *fixture) {
	const writers, each = 4, 25
	var group sync.WaitGroup
	for id := range source.ID(writers) {
		run := f.another(id + 2)
		group.Go(func() {
			for n := range each {
				if err := run.write(fmt.Sprint(n), source.AddVersion, "", day(1)); err != nil {
					f.Error(err)
				}
			}
		})
	}
	defer group.Wait()
	for last := event.Sequence(0); last < writers*each && !f.Failed(); {
		events, err := f.archive.Log.EventsAfter(f.Context(), last, 10)
		f.ok(err)
		for _, e := range events {
			if last++; e.Sequence != last {
				f.Fatalf("event %d came in place of %d", e.Sequence, last)
			}
		}
	}
}

func testLongestKey(f *fixture) {
	var key string // at random, as PostgreSQL would compress a pattern
	for len(key) < weburl.MaxLength {
		key += rand.Text()
	}
	f.ok(f.write(key[:weburl.MaxLength], source.AddVersion, "long", day(1)))
	f.same("the log", f.log(0), []string{"1:long"})
}

func TestAWriterThatFreezesNeitherStallsTheLogNorIsSkipped(t *testing.T) {
	address := testserver.Database(t)
	f := &fixture{T: t, id: 1, pages: map[string]source.Copy{}, open: func() (*archive.Archive, error) { return archive.OpenPostgres(t.Context(), address) }}
	f.begin()
	f.ok(f.write("/", source.AddVersion, "first", day(1)))

	db, err := sql.Open("pgx", address+"&search_path=freshet_archive")
	f.ok(err)
	defer db.Close()
	frozen, err := db.BeginTx(t.Context(), nil)
	f.ok(err)
	_, err = frozen.ExecContext(t.Context(), `INSERT INTO events (time, source_id, version_id, record) SELECT time, 2, version_id, record FROM events`)
	f.ok(err)

	f.ok(f.write("/", source.AddVersion, "meanwhile", day(1)))
	f.same("the log meanwhile", f.log(1), []string{"2:meanwhile"})
	f.ok(frozen.Commit())
	f.same("the log after the thaw", f.log(2), []string{"3:first"})
}
