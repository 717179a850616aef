package transfer_test

import (
	"archive/tar"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/transfer/backup"
	"github.com/freshet/freshet/internal/worker"
)

func backUp(w *testapp.World) []byte {
	w.T.Helper()
	path := filepath.Join(w.T.TempDir(), "backup")
	_, err := w.App.Transfer.Backup(w.T.Context(), path)
	w.Check(err)
	content, err := os.ReadFile(path)
	w.Check(err)
	return content
}

func restore(w *testapp.World, content []byte) error {
	_, err := w.App.Transfer.Restore(w.T.Context(), bytes.NewReader(content))
	return err
}

// moveBy backs up, and restores into empty stores of a dialect.
func moveBy(w *testapp.World, dialect string) {
	w.T.Helper()
	content := backUp(w)
	w.UseDialect(dialect)
	w.Check(restore(w, content))
}

// rowsOf spells each row of a query, with the types of its values.
func rowsOf(w *testapp.World, db *sql.DB, query string) (spelt []string) {
	w.T.Helper()
	rows, err := db.Query(query)
	w.Check(err)
	defer rows.Close()
	columns, err := rows.Columns()
	w.Check(err)
	for rows.Next() {
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		w.Check(rows.Scan(into...))
		if len(row) == 1 {
			spelt = append(spelt, fmt.Sprint(row[0]))
		} else {
			spelt = append(spelt, fmt.Sprintf("%#v", row))
		}
	}
	w.Check(rows.Err())
	return slices.Sorted(slices.Values(spelt))
}

// eachTable visits whatever tables the SQLite stores have.
func eachTable(w *testapp.World, visit func(db *sql.DB, file, table string)) {
	for _, file := range []string{"catalog.db", "archive.db"} {
		db := w.Database(file)
		for _, table := range rowsOf(w, db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence')`) {
			visit(db, file, table)
		}
	}
}

func allRows(w *testapp.World) map[string][]string {
	all := map[string][]string{}
	eachTable(w, func(db *sql.DB, file, table string) { all[file+" "+table] = rowsOf(w, db, `SELECT * FROM `+table) })
	return all
}

func TestABackupCarriesEveryTableThroughBothDialects(t *testing.T) {
	w := testapp.New(t, testapp.Town(testapp.Numbered("/p%d", 450)...))
	w.UseDialect("sqlite")
	w.Baseline()
	w.WantFound("p7", "/p7")
	// A row in each table that the run left empty, so that one added later is tested too.
	eachTable(w, func(db *sql.DB, _, table string) {
		values := rowsOf(w, db, `SELECT group_concat(CASE type WHEN 'TEXT' THEN '''é?''' WHEN 'BLOB' THEN 'x''''' ELSE '7' END) FROM pragma_table_info('`+table+`')`)
		_, err := db.Exec(`INSERT INTO ` + table + ` SELECT ` + values[0] + ` WHERE NOT EXISTS (SELECT 1 FROM ` + table + `)`)
		w.Check(err)
	})
	want := allRows(w)
	for table, rows := range want {
		if len(rows) == 0 {
			t.Errorf("%s has no row to carry", table)
		}
	}
	w.ExecArchive(`CREATE TABLE river_job AS SELECT 1 AS id`)

	moveBy(w, "postgres")
	moveBy(w, "sqlite")
	// Each restore skips sequences, and has a mirror filled anew.
	want["archive.db log"][0] = strings.Replace(want["archive.db log"][0], `, 0}`, fmt.Sprintf(`, %d}`, w.Clock.Now().UnixMicro()), 1)
	want["archive.db mirrors"][0] = strings.Replace(want["archive.db mirrors"][0], `7, "é?"}`, `9, "{}"}`, 1)
	if diff := cmp.Diff(want, allRows(w)); diff != "" {
		t.Errorf("the stores (-before +after):\n%s", diff)
	}
	if _, err := os.Stat(filepath.Join(w.Config.DataDir, "search.db")); err == nil {
		t.Error("the index was carried")
	}
	w.WantFound("p7", "/p7")
}

func TestWorkGoesOnAfterARestore(t *testing.T) {
	testapp.InBothDialects(t, testapp.Town("/a", "/b"), func(w *testapp.World) {
		w.Baseline(testapp.Always())
		for i, dialect := range []string{"postgres", "sqlite"} {
			moveBy(w, dialect)
			w.Crawl()
			w.WantEvents()
			added := fmt.Sprint("/new", i)
			w.Site.Set("/a", testapp.Edited("/a", "This is now kept in "+dialect+".", added))
			w.Site.Set(added, testapp.Article(added))
			w.Crawl()
			w.WantEvents("changed /a", "created "+added)
			w.WantFound(dialect, "/a")
		}
	})
}

func TestARestoreGivesNoSequenceTwice(t *testing.T) {
	testapp.InBothDialects(t, testapp.Town("/a"), func(w *testapp.World) {
		ctx := w.T.Context()
		edit := func(text string) event.Sequence {
			w.Site.Set("/a", testapp.Edited("/a", text))
			w.Crawl()
			last, err := w.App.Events.LastSequence(ctx)
			w.Check(err)
			return last
		}
		w.Baseline(testapp.Always())
		saved, content := edit("The fee is 100."), backUp(w)
		lost := []event.Sequence{edit("The fee is 110."), edit("The fee is 120.")}
		for _, dialect := range []string{"postgres", "sqlite"} {
			w.UseDialect(dialect)
			w.Clock.Advance(time.Second)
			w.Check(restore(w, content))
			news := []event.Sequence{edit("The fee is 30."), edit("The fee is 20."), edit("The fee is 10.")}
			if news[0] <= slices.Max(lost) {
				w.T.Fatalf("on %s the log goes on with %d, after it had given %d", dialect, news, lost)
			}
			for _, cursor := range lost {
				_, err := w.App.Events.List(ctx, "", cursor, 10)
				_, exportErr := w.App.Transfer.Export(ctx, transfer.ExportRequest{After: cursor})
				if !strings.Contains(fmt.Sprint(err), fmt.Sprint("go on from ", int64(saved))) || exportErr == nil {
					w.T.Errorf("on %s the lost event %d gives %v, and for an export %v", dialect, cursor, err, exportErr)
				}
			}
			list, err := w.App.Events.List(ctx, "", saved, 10)
			if err != nil || len(list.Items) != len(news) || list.Items[0].Sequence != news[0] {
				w.T.Errorf("on %s a reader at the backup's last event gets %d events (%v)", dialect, len(list.Items), err)
			}
			var read []event.Sequence
			recent, err := w.App.Events.Recent(ctx, events.RecentRequest{Limit: 10})
			w.Check(err)
			for _, match := range recent.Events {
				read = append(read, match.Event.Sequence)
			}
			if want := []event.Sequence{news[2], news[1], news[0], saved}; !slices.Equal(read, want) {
				w.T.Errorf("on %s the log reads backwards as %d, want %d", dialect, read, want)
			}
			lost = append(lost, news...)
		}
	})
}

func TestABackupDuringARunIsOfOneMoment(t *testing.T) {
	paths := testapp.Numbered("/p%d", 300)
	testapp.InBothDialects(t, testapp.Town(paths...), func(w *testapp.World) {
		_, err := w.App.Sources.Add(w.T.Context(), sources.NewSource{Address: w.Start, Choices: source.Choices{Name: new(testapp.Name)}})
		w.Check(err)
		// The last backup that was begun before the run ended.
		var content []byte
		done := make(chan error, 1)
		go func() {
			_, err := w.App.Runs.Crawl(w.T.Context(), runs.CrawlRequest{})
			done <- err
		}()
		for content == nil || len(done) == 0 {
			content = backUp(w)
		}
		w.Check(<-done)
		w.UseDialect("sqlite")
		w.Check(restore(w, content))
		w.Crawl()
		w.WantEvents(testapp.Each("baseline", append(paths, "/"))...)
	})
}

func TestRestoreRefusesToOverwrite(t *testing.T) {
	testapp.InBothDialects(t, testapp.Town("/a"), func(w *testapp.World) {
		w.Baseline(testapp.Always())
		content := backUp(w)
		w.Site.Set("/a", testapp.Edited("/a", "This came later."))
		w.Crawl()
		if err := restore(w, content); !errors.Is(err, sqldb.ErrNotEmpty) {
			w.T.Errorf("restoring over data gives %v", err)
		}
		w.WantEvents("changed /a")
	})
}

func TestAServerThatOnlyStartedDoesNotStandInTheWayOfARestore(t *testing.T) {
	w, ctx := testapp.New(t, testapp.Town("/a")), t.Context()
	w.Baseline()
	content, seen := backUp(w), w.Seen
	for _, dialect := range []string{"sqlite", "postgres"} {
		w.UseDialect(dialect)
		worker, err := testapp.StartStepped(ctx, w.App, worker.Options{})
		w.Check(err)
		w.Check(worker.Settle(ctx, 0))
		code, err := w.App.Accounts.FirstLink(ctx)
		w.Check(err)
		browser, err := w.App.Accounts.UseLink(ctx, code)
		w.Check(err)
		session, err := w.App.As(browser).Accounts.OpenSession(ctx)
		w.Check(err)

		_, err = w.App.Accounts.CreateToken(ctx, "mine", service.Admin, "")
		w.Check(err)
		if err := restore(w, content); !errors.Is(err, sqldb.ErrNotEmpty) {
			t.Errorf("%s: restoring over a token that someone made gives %v", dialect, err)
		}
		_, err = w.App.Accounts.ResumeSession(ctx, session)
		w.Check(err) // the refusal discarded nothing

		_, removalErr := w.App.Accounts.RevokeToken(ctx, "mine")
		w.Check(removalErr)
		w.Check(restore(w, content))
		if _, err := w.App.Accounts.ResumeSession(ctx, session); !errors.Is(err, accounts.ErrNoSession) {
			t.Errorf("%s: a sign-in to the empty stores gives %v on the restored ones", dialect, err)
		}
		w.Site.Set("/a", testapp.Edited("/a", "This came later."))
		w.Clock.Advance(20 * testapp.Day)
		w.Seen = seen
		w.Check(errors.Join(worker.Settle(ctx, 0), worker.Stop()))
		w.WantEvents("changed /a")
	}
}

func TestADamagedStoreNamesItsOwnRemedy(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	for file, remedy := range map[string]string{"catalog.db": "delete this file", "archive.db": "freshet restore"} {
		w.UseDialect("sqlite")
		sourceLines(w) // which makes empty stores
		path := filepath.Join(w.Config.DataDir, file)
		w.Restart(func() { w.Check(os.WriteFile(path, []byte(testapp.Prose("noise")), 0o600)) })
		if err := w.App.Sources.Remove(t.Context(), testapp.Name); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), remedy) {
			t.Errorf("a damaged %s gives %v", file, err)
		}
	}
}

func TestRestoreRefusesWhatIsDamagedOrNewerBeforeWriting(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.UseDialect("sqlite")
	w.Baseline()
	good := backUp(w)

	dir := t.TempDir()
	manifest, err := backup.Unpack(t.Context(), bytes.NewReader(good), dir, "catalog.db", "archive.db")
	w.Check(err)
	db, err := sql.Open("sqlite", filepath.Join(dir, "archive.db"))
	w.Check(err)
	_, err = db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	w.Check(errors.Join(err, db.Close()))
	var newerStore, halfOnly, newerFormat bytes.Buffer
	w.Check(backup.Pack(t.Context(), &newerStore, manifest, dir, "catalog.db", "archive.db"))
	w.Check(backup.Pack(t.Context(), &halfOnly, manifest, dir, "catalog.db"))
	compressor, err := zstd.NewWriter(&newerFormat)
	w.Check(err)
	packer := tar.NewWriter(compressor)
	w.Check(packer.WriteHeader(&tar.Header{Name: "freshet-backup.json", Size: int64(len(`{"format":2}`))}))
	_, err = packer.Write([]byte(`{"format":2}`))
	w.Check(errors.Join(err, packer.Close(), compressor.Close()))

	w.UseDialect("sqlite")
	refuses := func(content []byte, want error) {
		t.Helper()
		if err := restore(w, content); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if left, err := os.ReadDir(w.Config.DataDir); len(left) > 0 || err != nil {
			t.Fatalf("it left %v, %v", left, err)
		}
	}
	refuses(nil, backup.ErrForeign)
	refuses([]byte("a list of errands"), backup.ErrForeign)
	refuses(newerStore.Bytes(), backup.ErrNewer)
	refuses(newerFormat.Bytes(), backup.ErrNewer)
	refuses(halfOnly.Bytes(), backup.ErrDamaged)
	for _, at := range []int{len(good) / 3, len(good) / 2, len(good) - 5, len(good) - 1} {
		refuses(good[:at], backup.ErrDamaged)
		flipped := slices.Clone(good)
		flipped[at] ^= 0x55
		refuses(flipped, backup.ErrDamaged)
	}
	w.Check(restore(w, good))
}

func TestBackupReplacesOnlyABackup(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	w.UseDialect("sqlite")
	dir := t.TempDir()
	refuses := func(a *app.App, path, words string) {
		t.Helper()
		if _, err := a.Transfer.Backup(t.Context(), path); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	refuses(w.App, filepath.Join(dir, "b"), "nothing to back up")
	w.Baseline()
	refuses(w.App, filepath.Join(w.Config.DataDir, "archive.db"), "is not a backup")
	refuses(w.App, dir, "is not a file")
	refuses(w.App, filepath.Join(dir, "absent", "b"), "cannot write")
	refuses(w.App.As(service.Caller{Role: service.Admin, Remote: true}), filepath.Join(dir, "b"), "command line")
	for range 2 {
		info, err := w.App.Transfer.Backup(t.Context(), filepath.Join(dir, "b"))
		if left, _ := os.ReadDir(dir); err != nil || info.Sources != 1 || len(left) != 1 {
			t.Errorf("%+v, %v; the folder holds %v", info, err, left)
		}
	}

	w.UseDialect("sqlite")
	sourceLines(w) // which makes empty stores
	refuses(w.App, filepath.Join(dir, "b"), "the stores have no source")
	kept, err := os.ReadFile(filepath.Join(dir, "b"))
	w.Check(errors.Join(err, restore(w, kept)))
	w.WantFound("home", "Home")
}
