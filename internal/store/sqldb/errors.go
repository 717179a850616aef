package sqldb

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrNewer is the refusal to open a database whose format this version does not know.
var ErrNewer = errors.New("it was written by a newer version of Freshet")

// Error is a failure of a database itself, as opposed to a refusal by the store on top of it.
type Error struct {
	path, problem string
	cause         error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.path, e.problem) }

func (e *Error) Unwrap() error { return e.cause }

// explain turns the errors of the driver and of the file system into an *Error.
func (db *DB) explain(err error) error {
	const (
		full       = "the disk is full: free some space, or move the data folder and name it with --data"
		unwritable = "cannot be written: check the permissions of the data folder, or name another with --data"
	)
	var (
		driver  *sqlite.Error
		file    *fs.PathError
		problem string
	)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC):
		problem = full
	case errors.Is(err, ErrNewer):
		problem = err.Error()
	case errors.As(err, &file):
		problem = fmt.Sprintf("%s (%v)", unwritable, file.Err)
	case errors.As(err, &driver):
		const primaryCode = 0xff
		switch driver.Code() & primaryCode {
		case sqlite3.SQLITE_FULL:
			problem = full
		case sqlite3.SQLITE_IOERR:
			problem = "cannot be read or written: check that the disk is healthy and not full"
		case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
			problem = unwritable
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
			problem = "another program keeps it locked: close that program and try again"
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			problem = "the file is damaged: put back a good copy, or move it away to start an empty one"
		default:
			problem = driver.Error()
		}
	default:
		return err
	}
	return &Error{path: db.path, problem: problem, cause: err}
}
