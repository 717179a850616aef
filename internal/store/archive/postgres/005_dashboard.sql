-- +goose Up

CREATE TABLE sessions (
    hash       TEXT COLLATE "C" PRIMARY KEY,
    token_hash TEXT COLLATE "C" NOT NULL,
    link       BIGINT NOT NULL,
    expires    BIGINT NOT NULL
);

CREATE TABLE prices (
    source_id BIGINT NOT NULL,
    item_id   TEXT COLLATE "C" NOT NULL,
    number    BIGINT NOT NULL,
    time      BIGINT NOT NULL,
    amount    TEXT COLLATE "C" NOT NULL,
    currency  TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (source_id, item_id, number)
);
