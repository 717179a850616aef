-- +goose Up

-- What a page's record says besides its content. The catalog knows some of it too, but lags the log.
ALTER TABLE pages ADD COLUMN published TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN found_on TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN stated_at INTEGER NOT NULL DEFAULT 0;
-- The addresses that the content links to, packed as a page's links are.
ALTER TABLE versions ADD COLUMN content_links BLOB;

-- 1 if the event's transaction also changed the record of its site.
ALTER TABLE events ADD COLUMN with_site INTEGER NOT NULL DEFAULT 0;
