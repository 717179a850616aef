-- +goose Up
-- Times are Unix seconds, and 0 where there is none.

CREATE TABLE sources (
    id            INTEGER PRIMARY KEY,
    snapshot      TEXT, -- the catalog's definition; NULL once the source is removed
    epoch         INTEGER NOT NULL DEFAULT 0,
    stopped_epoch INTEGER NOT NULL DEFAULT 0,
    memory        TEXT NOT NULL DEFAULT '{}'
) STRICT;

CREATE TABLE pages (
    id            INTEGER PRIMARY KEY,
    source_id     INTEGER NOT NULL,
    key           TEXT NOT NULL,
    address       TEXT NOT NULL, -- '' where it is the key
    revision      INTEGER NOT NULL,
    version       INTEGER NOT NULL,
    versions      INTEGER NOT NULL,
    withheld      TEXT NOT NULL,
    forgotten     INTEGER NOT NULL,
    missing       INTEGER NOT NULL,
    forced        INTEGER NOT NULL,
    nofollow      INTEGER NOT NULL,
    etag          TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    file_type     TEXT NOT NULL,
    content_type  TEXT NOT NULL,
    title         TEXT NOT NULL,
    language      TEXT NOT NULL,
    size          INTEGER NOT NULL,
    body_hash     BLOB NOT NULL, -- SHA-256
    text_hash     INTEGER NOT NULL,
    fingerprint   BLOB NOT NULL,
    rules         INTEGER NOT NULL,
    canonical     INTEGER NOT NULL,
    barren        INTEGER NOT NULL,
    changed_at    INTEGER NOT NULL,
    links         BLOB, -- S2 block of addresses, one a line
    UNIQUE (source_id, key)
) STRICT;

-- A version that its page no longer keeps is retired: it loses its page and its body, and its
-- text stays until the log has dropped every event up to pinned_through.
CREATE TABLE versions (
    id             INTEGER PRIMARY KEY,
    page_id        INTEGER,
    number         INTEGER NOT NULL,
    pinned_through INTEGER,
    seen           INTEGER NOT NULL,
    content_type   TEXT NOT NULL,
    change         TEXT, -- JSON
    text           BLOB, -- Zstandard
    body           BLOB  -- Zstandard
) STRICT;

CREATE INDEX versions_by_page ON versions (page_id, number);

CREATE TABLE events (
    sequence   INTEGER PRIMARY KEY,
    time       INTEGER NOT NULL,
    source_id  INTEGER NOT NULL,
    version_id INTEGER, -- holds the event's text
    record     TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE log (
    pruned_through INTEGER NOT NULL
) STRICT;

INSERT INTO log VALUES (0);
