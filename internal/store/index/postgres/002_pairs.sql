-- +goose Up

-- An index with no bookmark is made again.
TRUNCATE documents;
UPDATE progress SET bookmark = '';

-- A hash of each two words in a row, so that few texts are read for a rare phrase of common words.
ALTER TABLE documents ADD COLUMN pairs SMALLINT[] NOT NULL;
ALTER TABLE documents ALTER pairs SET STORAGE EXTERNAL;

-- To decompress a text takes as long as all the rest of checking it for a phrase.
ALTER TABLE documents ALTER text SET STORAGE EXTERNAL;

-- Pairs are many, so they are merged into the index in larger batches than usual (the limit is in KB).
DROP INDEX documents_by_word;
CREATE INDEX documents_by_word ON documents USING gin (words, pairs) WITH (gin_pending_list_limit = 16384);
