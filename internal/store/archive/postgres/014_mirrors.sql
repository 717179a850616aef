-- +goose Up

CREATE TABLE mirrors (
    id         BIGINT PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL UNIQUE,
    org        TEXT COLLATE "C" NOT NULL,
    source_id  BIGINT NOT NULL, -- 0 for all
    source_url TEXT COLLATE "C" NOT NULL,
    address    TEXT COLLATE "C" NOT NULL,
    guarded    BIGINT NOT NULL,
    created    BIGINT NOT NULL,
    stamp      BIGINT NOT NULL DEFAULT 0,
    state      TEXT COLLATE "C" NOT NULL DEFAULT '{}' -- JSON
);
