-- +goose Up

-- A process keeps the list of sources in memory, and reads only those edited since.
CREATE TABLE edition (
    edits    INTEGER NOT NULL,
    removals INTEGER NOT NULL
) STRICT;

INSERT INTO edition VALUES (0, 0);

ALTER TABLE sources ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sources_by_edition ON sources (edition);

-- The first bits of a page's id; -1 in older rows. An index on the whole id would cost a random
-- write for each page crawled, and this one narrows a search enough.
ALTER TABLE pages ADD COLUMN shard INTEGER NOT NULL DEFAULT -1;
CREATE INDEX pages_by_shard ON pages (shard);

CREATE INDEX pages_not_indexed ON pages (source_id, state, key) WHERE state <> 'indexed';
