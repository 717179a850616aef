-- +goose Up

-- One row.
CREATE TABLE progress (
    bookmark TEXT NOT NULL
) STRICT;

INSERT INTO progress VALUES ('');

-- A document gets a new id each time it is indexed, so the highest are the latest.
CREATE TABLE documents (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL,
    item      INTEGER NOT NULL,
    key       TEXT NOT NULL,
    page      TEXT NOT NULL, -- an item's; '' for a page
    UNIQUE (item, source_id, key)
) STRICT;

-- The words arrive parted and folded, and the text itself stays in the archive.
CREATE VIRTUAL TABLE words USING fts5 (
    title, text, source, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#_'"
);
