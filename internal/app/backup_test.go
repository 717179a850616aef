package app_test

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

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/transfer/backup"
	"github.com/freshet/freshet/internal/worker"
)

func (w *world) backUp() []byte {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), "backup")
	_, err := w.app.Transfer.Backup(w.t.Context(), path)
	w.check(err)
	content, err := os.ReadFile(path)
	w.check(err)
	return content
}

func (w *world) restore(content []byte) error {
	_, err := w.app.Transfer.Restore(w.t.Context(), bytes.NewReader(content))
	return err
}

// moveBy backs up, and restores into empty stores of a dialect.
func (w *world) moveBy(dialect string) {
	w.t.Helper()
	content := w.backUp()
	w.useDialect(dialect)
	w.check(w.restore(content))
}

// rowsOf spells each row of a query, with the types of its values.
func (w *world) rowsOf(db *sql.DB, query string) (spelt []string) {
	w.t.Helper()
	rows, err := db.Query(query)
	w.check(err)
	defer rows.Close()
	columns, err := rows.Columns()
	w.check(err)
	for rows.Next() {
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		w.check(rows.Scan(into...))
		if len(row) == 1 {
			spelt = append(spelt, fmt.Sprint(row[0]))
		} else {
			spelt = append(spelt, fmt.Sprintf("%#v", row))
		}
	}
	w.check(rows.Err())
	return slices.Sorted(slices.Values(spelt))
}

// eachTable visits whatever tables the SQLite stores have.
func (w *world) eachTable(visit func(db *sql.DB, file, table string)) {
	for _, file := range []string{"catalog.db", "archive.db"} {
		db := w.database(file)
		for _, table := range w.rowsOf(db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence')`) {
			visit(db, file, table)
		}
	}
}

func (w *world) allRows() map[string][]string {
	all := map[string][]string{}
	w.eachTable(func(db *sql.DB, file, table string) { all[file+" "+table] = w.rowsOf(db, `SELECT * FROM `+table) })
	return all
}

func TestABackupCarriesEveryTableThroughBothDialects(t *testing.T) {
	w := newWorld(t, town(numbered("/p%d", 450)...))
	w.useDialect("sqlite")
	w.baseline()
	w.wantFound("p7", "/p7")
	// A row in each table that the run left empty, so that one added later is tested too.
	w.eachTable(func(db *sql.DB, _, table string) {
		values := w.rowsOf(db, `SELECT group_concat(CASE type WHEN 'TEXT' THEN '''é?''' WHEN 'BLOB' THEN 'x''''' ELSE '7' END) FROM pragma_table_info('`+table+`')`)
		_, err := db.Exec(`INSERT INTO ` + table + ` SELECT ` + values[0] + ` WHERE NOT EXISTS (SELECT 1 FROM ` + table + `)`)
		w.check(err)
	})
	want := w.allRows()
	for table, rows := range want {
		if len(rows) == 0 {
			t.Errorf("%s has no row to carry", table)
		}
	}
	w.execArchive(`CREATE TABLE river_job AS SELECT 1 AS id`)

	w.moveBy("postgres")
	w.moveBy("sqlite")
	// Each restore has a mirror filled anew.
	want["archive.db mirrors"][0] = strings.Replace(want["archive.db mirrors"][0], `7, "é?"}`, `9, "{}"}`, 1)
	if diff := cmp.Diff(want, w.allRows()); diff != "" {
		t.Errorf("the stores (-before +after):\n%s", diff)
	}
	if _, err := os.Stat(filepath.Join(w.config.DataDir, "search.db")); err == nil {
		t.Error("the index was carried")
	}
	w.wantFound("p7", "/p7")
}

func TestWorkGoesOnAfterARestore(t *testing.T) {
	inBothDialects(t, town("/a", "/b"), func(w *world) {
		w.baseline(always())
		for i, dialect := range []string{"postgres", "sqlite"} {
			w.moveBy(dialect)
			w.crawl()
			w.wantEvents()
			added := fmt.Sprint("/new", i)
			w.site.Set("/a", edited("/a", "This is now kept in "+dialect+".", added))
			w.site.Set(added, article(added))
			w.crawl()
			w.wantEvents("changed /a", "created "+added)
			w.wantFound(dialect, "/a")
		}
	})
}

func TestABackupDuringARunIsOfOneMoment(t *testing.T) {
	paths := numbered("/p%d", 300)
	inBothDialects(t, town(paths...), func(w *world) {
		_, err := w.app.Sources.Add(w.t.Context(), sources.NewSource{Address: w.start, Choices: source.Choices{Name: new(name)}})
		w.check(err)
		// The last backup that was begun before the run ended.
		var content []byte
		done := make(chan error, 1)
		go func() {
			_, err := w.app.Runs.Crawl(w.t.Context(), runs.CrawlRequest{})
			done <- err
		}()
		for content == nil || len(done) == 0 {
			content = w.backUp()
		}
		w.check(<-done)
		w.useDialect("sqlite")
		w.check(w.restore(content))
		w.crawl()
		w.wantEvents(each("baseline", append(paths, "/"))...)
	})
}

func TestRestoreRefusesToOverwrite(t *testing.T) {
	inBothDialects(t, town("/a"), func(w *world) {
		w.baseline(always())
		content := w.backUp()
		w.site.Set("/a", edited("/a", "This came later."))
		w.crawl()
		if err := w.restore(content); !errors.Is(err, sqldb.ErrOccupied) {
			w.t.Errorf("restoring over data gives %v", err)
		}
		w.wantEvents("changed /a")
	})
}

func TestAServerThatOnlyStartedDoesNotStandInTheWayOfARestore(t *testing.T) {
	w, ctx := newWorld(t, town("/a")), t.Context()
	w.baseline()
	content, seen := w.backUp(), w.seen
	for _, dialect := range []string{"sqlite", "postgres"} {
		w.useDialect(dialect)
		worker, err := w.app.StartStepped(ctx, worker.Options{})
		w.check(err)
		w.check(worker.Settle(ctx, 0))
		code, err := w.app.Accounts.FirstLink(ctx)
		w.check(err)
		browser, err := w.app.Accounts.UseLink(ctx, code)
		w.check(err)
		session, err := w.app.As(browser).Accounts.OpenSession(ctx)
		w.check(err)

		_, err = w.app.Accounts.CreateToken(ctx, "mine", service.Admin, "")
		w.check(err)
		if err := w.restore(content); !errors.Is(err, sqldb.ErrOccupied) {
			t.Errorf("%s: restoring over a token that someone made gives %v", dialect, err)
		}
		_, err = w.app.Accounts.ResumeSession(ctx, session)
		w.check(err) // the refusal discarded nothing

		_, removalErr := w.app.Accounts.RevokeToken(ctx, "mine")
		w.check(removalErr)
		w.check(w.restore(content))
		if _, err := w.app.Accounts.ResumeSession(ctx, session); !errors.Is(err, accounts.ErrNoSession) {
			t.Errorf("%s: a sign-in to the empty stores gives %v on the restored ones", dialect, err)
		}
		w.site.Set("/a", edited("/a", "This came later."))
		w.clock.Advance(20 * day)
		w.seen = seen
		w.check(errors.Join(worker.Settle(ctx, 0), worker.Stop()))
		w.wantEvents("changed /a")
	}
}

func TestADamagedStoreNamesItsOwnRemedy(t *testing.T) {
	w := newWorld(t, town("/a"))
	for file, remedy := range map[string]string{"catalog.db": "delete this file", "archive.db": "freshet restore"} {
		w.useDialect("sqlite")
		w.sourceLines() // which makes empty stores
		path := filepath.Join(w.config.DataDir, file)
		w.restart(func() { w.check(os.WriteFile(path, []byte(prose("noise")), 0o600)) })
		if err := w.app.Sources.Remove(t.Context(), name); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), remedy) {
			t.Errorf("a damaged %s gives %v", file, err)
		}
	}
}

func TestRestoreRefusesWhatIsDamagedOrNewerBeforeWriting(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.useDialect("sqlite")
	w.baseline()
	good := w.backUp()

	dir := t.TempDir()
	manifest, err := backup.Unpack(t.Context(), bytes.NewReader(good), dir, "catalog.db", "archive.db")
	w.check(err)
	db, err := sql.Open("sqlite", filepath.Join(dir, "archive.db"))
	w.check(err)
	_, err = db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	w.check(errors.Join(err, db.Close()))
	var newerStore, halfOnly, newerFormat bytes.Buffer
	w.check(backup.Pack(t.Context(), &newerStore, manifest, dir, "catalog.db", "archive.db"))
	w.check(backup.Pack(t.Context(), &halfOnly, manifest, dir, "catalog.db"))
	compressor, err := zstd.NewWriter(&newerFormat)
	w.check(err)
	packer := tar.NewWriter(compressor)
	w.check(packer.WriteHeader(&tar.Header{Name: "freshet-backup.json", Size: int64(len(`{"format":2}`))}))
	_, err = packer.Write([]byte(`{"format":2}`))
	w.check(errors.Join(err, packer.Close(), compressor.Close()))

	w.useDialect("sqlite")
	refuses := func(content []byte, want error) {
		t.Helper()
		if err := w.restore(content); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if left, err := os.ReadDir(w.config.DataDir); len(left) > 0 || err != nil {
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
	w.check(w.restore(good))
}

func TestBackupReplacesOnlyABackup(t *testing.T) {
	w := newWorld(t, town())
	w.useDialect("sqlite")
	dir := t.TempDir()
	refuses := func(a *app.App, path, words string) {
		t.Helper()
		if _, err := a.Transfer.Backup(t.Context(), path); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	refuses(w.app, filepath.Join(dir, "b"), "nothing to back up")
	w.baseline()
	refuses(w.app, filepath.Join(w.config.DataDir, "archive.db"), "is not a backup")
	refuses(w.app, dir, "is not a file")
	refuses(w.app, filepath.Join(dir, "absent", "b"), "cannot write")
	refuses(w.app.As(service.Caller{Role: service.Admin, Remote: true}), filepath.Join(dir, "b"), "command line")
	for range 2 {
		info, err := w.app.Transfer.Backup(t.Context(), filepath.Join(dir, "b"))
		if left, _ := os.ReadDir(dir); err != nil || info.Sources != 1 || len(left) != 1 {
			t.Errorf("%+v, %v; the folder holds %v", info, err, left)
		}
	}

	w.useDialect("sqlite")
	w.sourceLines() // which makes empty stores
	refuses(w.app, filepath.Join(dir, "b"), "the stores have no source")
	kept, err := os.ReadFile(filepath.Join(dir, "b"))
	w.check(errors.Join(err, w.restore(kept)))
	w.wantFound("home", "Home")
}
