-- +goose Up

CREATE TABLE edition (
    edits    BIGINT NOT NULL,
    removals BIGINT NOT NULL
);

INSERT INTO edition VALUES (0, 0);

ALTER TABLE sources ADD COLUMN edition BIGINT NOT NULL DEFAULT 0;
CREATE INDEX sources_by_edition ON sources (edition);

ALTER TABLE pages ADD COLUMN shard BIGINT NOT NULL DEFAULT -1;
CREATE INDEX pages_by_shard ON pages (shard);

CREATE INDEX pages_not_indexed ON pages (source_id, state, key) WHERE state <> 'indexed';
