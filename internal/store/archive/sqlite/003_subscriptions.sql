-- +goose Up

-- One row. Its counters give out numbers that commit in order and are never used twice.
CREATE TABLE matcher (
    matched_through INTEGER NOT NULL,
    subscriptions   INTEGER NOT NULL,
    last_edit       INTEGER NOT NULL,
    last_route      INTEGER NOT NULL,
    last_match      INTEGER NOT NULL
) STRICT;

INSERT INTO matcher VALUES (0, 0, 0, 0, 0);

CREATE TABLE subscriptions (
    id            INTEGER PRIMARY KEY, -- the number of the edit that made it
    edit          INTEGER NOT NULL UNIQUE,
    name          TEXT NOT NULL,
    org           TEXT NOT NULL,
    query         TEXT NOT NULL,
    notify        TEXT NOT NULL,
    digest        INTEGER NOT NULL, -- nanoseconds
    paused        INTEGER NOT NULL,
    backfill      INTEGER NOT NULL,
    since         INTEGER NOT NULL,
    created       INTEGER NOT NULL,
    chat          INTEGER NOT NULL,
    secret        TEXT NOT NULL,
    former_secret TEXT NOT NULL,
    former_until  INTEGER NOT NULL,
    atom_token    TEXT NOT NULL UNIQUE,
    UNIQUE (name, org)
) STRICT;

CREATE INDEX subscriptions_by_org ON subscriptions (org, name) WHERE org <> '';
CREATE INDEX subscriptions_by_chat ON subscriptions (chat) WHERE chat <> 0;

-- Tells running matchers what to forget.
CREATE TABLE removed_subscriptions (
    edit INTEGER PRIMARY KEY,
    id   INTEGER NOT NULL,
    time INTEGER NOT NULL
) STRICT;

CREATE TABLE routes (
    id              INTEGER PRIMARY KEY,
    subscription_id INTEGER NOT NULL,
    destination     TEXT NOT NULL,
    for_people      INTEGER NOT NULL,
    guarded         INTEGER NOT NULL,
    held            INTEGER NOT NULL DEFAULT 0, -- its subscription is paused
    backlog         INTEGER NOT NULL DEFAULT 0,
    set_aside       INTEGER NOT NULL DEFAULT 0,
    delivered       INTEGER NOT NULL DEFAULT 0,
    last_delivered  INTEGER NOT NULL DEFAULT 0,
    due_ms          INTEGER NOT NULL DEFAULT 0,
    failures        INTEGER NOT NULL DEFAULT 0,
    failing_since   INTEGER NOT NULL DEFAULT 0,
    cause           TEXT NOT NULL DEFAULT '',
    paused          INTEGER NOT NULL DEFAULT 0,
    rested          INTEGER NOT NULL DEFAULT 0,
    holder          TEXT NOT NULL DEFAULT '',
    lease_until     INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX routes_by_subscription ON routes (subscription_id);
CREATE INDEX routes_due ON routes (due_ms) WHERE due_ms > 0;

CREATE TABLE matches (
    id              INTEGER PRIMARY KEY,
    subscription_id INTEGER NOT NULL,
    event           INTEGER NOT NULL, -- a sequence, or the key of a kept event
    time            INTEGER NOT NULL,
    why             TEXT NOT NULL, -- lines
    news            INTEGER NOT NULL
) STRICT;

CREATE INDEX matches_by_subscription ON matches (subscription_id, id);
CREATE INDEX matches_by_event ON matches (event);

CREATE TABLE deliveries (
    match_id INTEGER NOT NULL,
    route_id INTEGER NOT NULL,
    state    TEXT NOT NULL,
    time     INTEGER NOT NULL,
    cause    TEXT NOT NULL,
    PRIMARY KEY (match_id, route_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX deliveries_by_route ON deliveries (route_id, state, match_id);

-- The matched events that the log does not hold: those it dropped before they were delivered, and
-- those of a backfill.
CREATE TABLE kept_events (
    id       INTEGER PRIMARY KEY,
    sequence INTEGER NOT NULL,
    record   TEXT NOT NULL,
    text     BLOB -- Zstandard
) STRICT;

CREATE TABLE stories (
    story    INTEGER NOT NULL,
    reporter INTEGER NOT NULL,
    reports  INTEGER NOT NULL,
    time     INTEGER NOT NULL,
    PRIMARY KEY (story, reporter)
) STRICT, WITHOUT ROWID;

CREATE INDEX stories_by_time ON stories (time);

CREATE TABLE published (
    fingerprint TEXT PRIMARY KEY, -- of the organisation, source and id
    time        INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX published_by_time ON published (time);

CREATE TABLE chats (
    id     INTEGER PRIMARY KEY,
    title  TEXT NOT NULL,
    org    TEXT NOT NULL,
    linked INTEGER NOT NULL
) STRICT;

CREATE TABLE link_codes (
    hash    TEXT PRIMARY KEY,
    org     TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE TABLE bot (
    holder      TEXT NOT NULL,
    lease_until INTEGER NOT NULL
) STRICT;

INSERT INTO bot VALUES ('', 0);
