-- +goose Up

-- Subscriptions at hubs, and follows of accounts.
CREATE TABLE pushes (
    token     TEXT PRIMARY KEY,
    source_id INTEGER NOT NULL,
    topic     TEXT NOT NULL,
    leaving   INTEGER NOT NULL,
    due_at    INTEGER NOT NULL,
    base      TEXT NOT NULL,
    state     TEXT NOT NULL
) STRICT;

CREATE INDEX pushes_by_source ON pushes (source_id);
CREATE INDEX pushes_by_topic ON pushes (topic);
CREATE INDEX pushes_due ON pushes (due_at);

-- One row at most.
CREATE TABLE actor (
    id          INTEGER PRIMARY KEY,
    private_key BLOB NOT NULL
) STRICT;

-- What feed readers have asked of our hub, until it is verified.
CREATE TABLE hub_requests (
    feed     TEXT NOT NULL, -- a subscription's atom_token
    callback TEXT NOT NULL,
    secret   BLOB NOT NULL,
    lease    INTEGER NOT NULL, -- seconds; 0 to unsubscribe
    PRIMARY KEY (feed, callback)
) STRICT;

CREATE TABLE hub_readers (
    feed        TEXT NOT NULL,
    callback    TEXT NOT NULL,
    secret      BLOB NOT NULL,
    lease_until INTEGER NOT NULL,
    last_match  INTEGER NOT NULL,
    not_before  INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    PRIMARY KEY (feed, callback)
) STRICT;
