-- +goose Up

-- The highest revision of an item that was forgotten: new items start above it.
ALTER TABLE sources ADD COLUMN item_floor INTEGER NOT NULL DEFAULT 0;

CREATE TABLE items (
    source_id  INTEGER NOT NULL,
    id         TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    owner      TEXT NOT NULL,
    left_at    INTEGER NOT NULL,
    hold       INTEGER NOT NULL,
    removed    INTEGER NOT NULL,
    version_id INTEGER, -- holds the item's text; it has no page, and is pinned once it is replaced
    state      BLOB NOT NULL, -- JSON, Zstandard
    PRIMARY KEY (source_id, id)
) STRICT;

CREATE INDEX items_listed ON items (source_id, owner) WHERE left_at = 0;
CREATE INDEX items_left ON items (left_at) WHERE left_at > 0;
CREATE INDEX items_held ON items (source_id) WHERE hold > 0;

CREATE TABLE item_aliases (
    source_id INTEGER NOT NULL,
    alias     INTEGER NOT NULL,
    item_id   TEXT NOT NULL,
    PRIMARY KEY (source_id, alias)
) STRICT, WITHOUT ROWID;

CREATE INDEX versions_retired ON versions (pinned_through) WHERE pinned_through IS NOT NULL;
