-- +goose Up

-- What a page's record says besides its content. The catalog knows some of it too, but lags the log.
ALTER TABLE pages ADD COLUMN published TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN found_on TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN stated_at BIGINT NOT NULL DEFAULT 0;
-- The addresses that the content links to, packed as a page's links are.
ALTER TABLE versions ADD COLUMN content_links BYTEA;

-- 1 if the event's transaction also changed the record of its site.
ALTER TABLE events ADD COLUMN with_site BIGINT NOT NULL DEFAULT 0;
