package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrNewer is the refusal to open a database whose format this version does not know.
var ErrNewer = errors.New("it was written by a newer version of Freshet")

// Error is a failure of a database itself, as opposed to a refusal by the store on top of it.
type Error struct {
	name, problem string
	cause         error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.name, e.problem) }

func (e *Error) Unwrap() error { return e.cause }

// Disconnected reports whether err is the loss of a connection to a server, rather than its refusal.
func Disconnected(err error) bool {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return strings.HasPrefix(refusal.Code, classShutdown) || refusal.Code == idleInTransaction
	}
	var failure *Error
	return errors.As(err, &failure) && strings.HasPrefix(failure.problem, noAnswer)
}

// primaryCode picks the general part of a code of SQLite's.
const primaryCode = 0xff

// explain turns the errors of the driver and of the file system into an *Error.
func (db *DB) explain(err error) error {
	const (
		full       = "the disk is full: free some space, or move the data folder and name it with --data"
		unwritable = "cannot be written: check the permissions of the data folder, or name another with --data"
	)
	var (
		engine  *sqlite.Error
		file    *fs.PathError
		problem string
	)
	switch {
	case err == nil, errors.As(err, new(*Error)):
		return err
	case errors.Is(err, syscall.ENOSPC):
		problem = full
	case errors.Is(err, ErrNewer):
		problem = err.Error()
	case db.server != nil:
		if problem = postgresProblem(err); problem == "" {
			return err
		}
	case errors.As(err, &file):
		problem = fmt.Sprintf("%s (%v)", unwritable, file.Err)
	case errors.As(err, &engine):
		switch engine.Code() & primaryCode {
		case sqlite3.SQLITE_FULL:
			problem = full
		case sqlite3.SQLITE_IOERR:
			problem = "cannot be read or written: check that the disk is healthy and not full"
		case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
			problem = unwritable
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
			problem = "another program keeps it locked: close that program and try again"
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			problem = "the file is damaged: " + db.ifDamaged
		default:
			problem = engine.Error()
		}
	default:
		return err
	}
	return &Error{name: db.name, problem: problem, cause: err}
}

// The codes of PostgreSQL's errors, and their classes, from appendix A of its manual.
const (
	classAuthorization = "28"
	classShutdown      = "57P"
	readOnly           = "25006"
	idleInTransaction  = "25P03"
	noSuchDatabase     = "3D000"
	noPrivilege        = "42501"
	diskFull           = "53100"
	tooManyConnections = "53300"
	lockNotAvailable   = "55P03"
)

const noAnswer = "PostgreSQL does not answer"

// postgresProblem is "" for an error that is not the server's or the connection's.
func postgresProblem(err error) string {
	const unreachable = noAnswer + " (%v): check that it is running, and that this machine can reach it"
	var (
		refusal *pgconn.PgError
		network *net.OpError
		connect *pgconn.ConnectError
	)
	switch {
	case errors.As(err, &refusal):
		return refusalProblem(refusal)
	case errors.Is(err, context.Canceled):
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf(unreachable, "timed out")
	case errors.As(err, &network):
		return fmt.Sprintf(unreachable, network.Err)
	case errors.As(err, &connect):
		return fmt.Sprintf(unreachable, connect.Unwrap())
	case errors.Is(err, driver.ErrBadConn), errors.Is(err, pgconn.ErrConnClosed), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, sql.ErrTxDone):
		return fmt.Sprintf(unreachable, "the connection was lost")
	}
	return ""
}

func refusalProblem(e *pgconn.PgError) string {
	var remedy string
	switch {
	case strings.HasPrefix(e.Code, classAuthorization):
		remedy = "check the user and password in the address, and the server's pg_hba.conf"
	case strings.HasPrefix(e.Code, classShutdown):
		remedy = "try again when the server is back"
	case e.Code == readOnly:
		remedy = "name the primary server, not a standby"
	case e.Code == idleInTransaction:
		remedy = "this process was stalled and nothing of that write was kept, so try again"
	case e.Code == noSuchDatabase:
		remedy = "create it with createdb, or name another"
	case e.Code == noPrivilege:
		remedy = "make this user the owner of the database"
	case e.Code == diskFull:
		remedy = "free some space on the server"
	case e.Code == tooManyConnections:
		remedy = "raise the server's max_connections, or run fewer nodes"
	case e.Code == lockNotAvailable:
		remedy = "another program keeps it locked, so end that program's transaction and try again"
	default:
		return e.Error()
	}
	return e.Message + ": " + remedy
}
