-- +goose Up
-- Times are Unix seconds, and 0 where there is none.

CREATE TABLE sources (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    definition TEXT NOT NULL -- JSON: address, chosen settings, overrides
) STRICT;

CREATE TABLE pages (
    source_id       INTEGER NOT NULL,
    key             TEXT NOT NULL,
    address         TEXT NOT NULL, -- '' where it is the key
    found_on        TEXT NOT NULL,
    state           TEXT NOT NULL,
    reason          TEXT NOT NULL,
    detail          TEXT NOT NULL,
    target          TEXT NOT NULL,
    status          INTEGER NOT NULL,
    file_type       TEXT NOT NULL,
    content_type    TEXT NOT NULL,
    title           TEXT NOT NULL,
    size            INTEGER NOT NULL,
    versions        INTEGER NOT NULL,
    revision        INTEGER NOT NULL,
    changed_at      INTEGER NOT NULL,
    sitemap_date    INTEGER NOT NULL,
    sitemap_latest  INTEGER NOT NULL,
    header_date     INTEGER NOT NULL,
    last_visited    INTEGER NOT NULL,
    last_downloaded INTEGER NOT NULL,
    next_visit      INTEGER NOT NULL,
    history_changes REAL NOT NULL,
    history_days    REAL NOT NULL,
    failures        INTEGER NOT NULL,
    blocks          INTEGER NOT NULL,
    PRIMARY KEY (source_id, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    number    INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    source_id INTEGER NOT NULL,
    status    TEXT NOT NULL,
    report    TEXT NOT NULL -- JSON: the run record
) STRICT;

CREATE INDEX runs_by_source ON runs (source_id, number);
