-- +goose Up

CREATE TABLE mirrors (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    org        TEXT NOT NULL,
    source_id  INTEGER NOT NULL, -- 0 for all
    source_url TEXT NOT NULL,
    address    TEXT NOT NULL,
    guarded    INTEGER NOT NULL,
    created    INTEGER NOT NULL,
    stamp      INTEGER NOT NULL DEFAULT 0,
    state      TEXT NOT NULL DEFAULT '{}' -- JSON
) STRICT;
