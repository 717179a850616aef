-- +goose Up

CREATE TABLE pushes (
    token     TEXT COLLATE "C" PRIMARY KEY,
    source_id BIGINT NOT NULL,
    topic     TEXT COLLATE "C" NOT NULL,
    leaving   BIGINT NOT NULL,
    due_at    BIGINT NOT NULL,
    base      TEXT COLLATE "C" NOT NULL,
    state     TEXT COLLATE "C" NOT NULL
);

CREATE INDEX pushes_by_source ON pushes (source_id);
CREATE INDEX pushes_by_topic ON pushes (topic);
CREATE INDEX pushes_due ON pushes (due_at);

CREATE TABLE actor (
    id          BIGINT PRIMARY KEY,
    private_key BYTEA NOT NULL
);

CREATE TABLE hub_requests (
    feed     TEXT COLLATE "C" NOT NULL,
    callback TEXT COLLATE "C" NOT NULL,
    secret   BYTEA NOT NULL,
    lease    BIGINT NOT NULL,
    PRIMARY KEY (feed, callback)
);

CREATE TABLE hub_readers (
    feed        TEXT COLLATE "C" NOT NULL,
    callback    TEXT COLLATE "C" NOT NULL,
    secret      BYTEA NOT NULL,
    lease_until BIGINT NOT NULL,
    last_match  BIGINT NOT NULL,
    not_before  BIGINT NOT NULL,
    failures    BIGINT NOT NULL,
    PRIMARY KEY (feed, callback)
);
