-- +goose Up

-- The backfills that are not finished, each with the last item or page that it has queued.
CREATE TABLE backfills (
    subscription_id INTEGER PRIMARY KEY,
    source_id       INTEGER NOT NULL,
    pages           INTEGER NOT NULL, -- 1 once it is past the source's items
    key             TEXT NOT NULL
) STRICT;
