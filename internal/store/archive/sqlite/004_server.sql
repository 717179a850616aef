-- +goose Up

-- One row a source. Any process marks it stale; only a server works out due_at, in its own time zone.
CREATE TABLE schedules (
    source_id   INTEGER PRIMARY KEY,
    stale       INTEGER NOT NULL DEFAULT 1, -- counts the changes since due_at was worked out
    lane        INTEGER NOT NULL DEFAULT 0,
    due_at      INTEGER, -- NULL for never
    ticket      INTEGER NOT NULL DEFAULT 0, -- raised by each claim; only its holder may go on
    waiting     INTEGER NOT NULL DEFAULT 0, -- claimed, and its job has not started
    unfinished  INTEGER NOT NULL DEFAULT 0, -- a run was started and has not ended properly
    lease_until INTEGER NOT NULL DEFAULT 0,
    order_id    TEXT,
    run_order   TEXT -- JSON: a run that was asked for
) STRICT;

CREATE INDEX schedules_due ON schedules (lane, due_at);
CREATE INDEX schedules_stale ON schedules (source_id) WHERE stale > 0;
CREATE INDEX schedules_waiting ON schedules (lane) WHERE waiting = 1;
CREATE INDEX schedules_ordered ON schedules (order_id) WHERE order_id IS NOT NULL;

INSERT INTO schedules (source_id) SELECT id FROM sources WHERE snapshot IS NOT NULL;

CREATE TABLE tracks (
    source_id INTEGER PRIMARY KEY,
    track     BLOB NOT NULL -- JSON, Zstandard
) STRICT;

CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    hash    TEXT NOT NULL UNIQUE, -- SHA-256, in hexadecimal
    role    TEXT NOT NULL,
    org     TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;
