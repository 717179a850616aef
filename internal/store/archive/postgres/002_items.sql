-- +goose Up

ALTER TABLE sources ADD COLUMN item_floor BIGINT NOT NULL DEFAULT 0;

CREATE TABLE items (
    source_id  BIGINT NOT NULL,
    id         TEXT COLLATE "C" NOT NULL,
    revision   BIGINT NOT NULL,
    owner      TEXT COLLATE "C" NOT NULL,
    left_at    BIGINT NOT NULL,
    hold       BIGINT NOT NULL,
    removed    BIGINT NOT NULL,
    version_id BIGINT,
    state      BYTEA NOT NULL,
    PRIMARY KEY (source_id, id)
);

CREATE INDEX items_listed ON items (source_id, owner) WHERE left_at = 0;
CREATE INDEX items_left ON items (left_at) WHERE left_at > 0;
CREATE INDEX items_held ON items (source_id) WHERE hold > 0;

CREATE TABLE item_aliases (
    source_id BIGINT NOT NULL,
    alias     BIGINT NOT NULL,
    item_id   TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (source_id, alias)
);

CREATE INDEX versions_retired ON versions (pinned_through) WHERE pinned_through IS NOT NULL;
