-- +goose Up

CREATE TABLE schedules (
    source_id   BIGINT PRIMARY KEY,
    stale       BIGINT NOT NULL DEFAULT 1,
    lane        BIGINT NOT NULL DEFAULT 0,
    due_at      BIGINT,
    ticket      BIGINT NOT NULL DEFAULT 0,
    waiting     BIGINT NOT NULL DEFAULT 0,
    unfinished  BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0,
    order_id    TEXT COLLATE "C",
    run_order   TEXT COLLATE "C"
);

CREATE INDEX schedules_due ON schedules (lane, due_at);
CREATE INDEX schedules_stale ON schedules (source_id) WHERE stale > 0;
CREATE INDEX schedules_waiting ON schedules (lane) WHERE waiting = 1;
CREATE INDEX schedules_ordered ON schedules (order_id) WHERE order_id IS NOT NULL;

INSERT INTO schedules (source_id) SELECT id FROM sources WHERE snapshot IS NOT NULL;

CREATE TABLE tracks (
    source_id BIGINT PRIMARY KEY,
    track     BYTEA NOT NULL
);

CREATE TABLE tokens (
    name    TEXT COLLATE "C" PRIMARY KEY,
    hash    TEXT COLLATE "C" NOT NULL UNIQUE,
    role    TEXT COLLATE "C" NOT NULL,
    org     TEXT COLLATE "C" NOT NULL,
    created BIGINT NOT NULL
);
