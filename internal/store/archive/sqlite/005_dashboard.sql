-- +goose Up

-- A browser's sign-in, or a link that makes one. It counts only while its token exists.
CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY, -- SHA-256, in hexadecimal
    token_hash TEXT NOT NULL,
    link       INTEGER NOT NULL,
    expires    INTEGER NOT NULL
) STRICT;

-- Each price that an item was announced with. The log cannot be searched by item, and forgets sooner.
CREATE TABLE prices (
    source_id INTEGER NOT NULL,
    item_id   TEXT NOT NULL,
    number    INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    amount    TEXT NOT NULL,
    currency  TEXT NOT NULL,
    PRIMARY KEY (source_id, item_id, number)
) STRICT, WITHOUT ROWID;
