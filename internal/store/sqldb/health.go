package sqldb

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/freshet/freshet/internal/store/datadir"
)

const (
	// failureMemory is how long a database counts as down after its storage refused a write. The
	// next write may succeed only because it is smaller, so that does not end it.
	failureMemory = 30 * time.Second
	// probeBytes is the room that a disk must have. It is tested at most once in probeEvery.
	probeBytes = 256 << 10
	probeEvery = time.Second
)

// writeHealth is what is known of a database's ability to store more.
type writeHealth struct {
	mu                 sync.Mutex
	failure, probe     error
	failedAt, probedAt time.Time
}

// Writable returns why the database cannot take writes, or nil. Reads go on working on a full disk,
// so they prove nothing.
func (db *DB) Writable() error {
	h := &db.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.failedAt) < failureMemory {
		return h.failure
	}
	if db.server == nil && time.Since(h.probedAt) >= probeEvery {
		h.probe, h.probedAt = db.probeDisk(), time.Now()
	}
	return h.probe
}

func (db *DB) probeDisk() error {
	if _, err := os.Stat(db.name); errors.Is(err, fs.ErrNotExist) {
		return &Error{name: db.name, problem: "the file has been deleted or moved: " + db.ifDamaged, cause: err}
	}
	path := db.name + ".probe"
	defer os.Remove(path)
	err := datadir.Touch(path)
	if err == nil {
		err = os.WriteFile(path, make([]byte, probeBytes), 0o600)
	}
	return db.explain(err)
}

// noteWrite remembers a write that the storage refused, and returns its error.
func (db *DB) noteWrite(err error) error {
	var refused bool
	if engine, ok := errors.AsType[*sqlite.Error](err); ok {
		code := engine.Code() & primaryCode
		refused = code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR || code == sqlite3.SQLITE_READONLY
	} else if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		refused = server.Code == diskFull || server.Code == readOnly
	}
	if refused {
		db.health.mu.Lock()
		defer db.health.mu.Unlock()
		db.health.failure, db.health.failedAt = err, time.Now()
	}
	return err
}
