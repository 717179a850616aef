-- +goose Up

CREATE TABLE backfills (
    subscription_id BIGINT PRIMARY KEY,
    source_id       BIGINT NOT NULL,
    pages           BIGINT NOT NULL,
    key             TEXT COLLATE "C" NOT NULL
);
