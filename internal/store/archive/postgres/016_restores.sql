-- +goose Up

-- No new event gets a sequence below this. A restore raises it.
ALTER TABLE log ADD COLUMN resume_at BIGINT NOT NULL DEFAULT 0;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION place_event() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    place BIGINT;
BEGIN
    PERFORM pg_advisory_xact_lock(TG_RELID::integer, 0);
    SELECT greatest(coalesce(max(sequence), 0) + 1, (SELECT resume_at FROM log)) INTO place FROM events WHERE sequence > 0;
    UPDATE events SET sequence = place WHERE sequence = NEW.sequence;
    UPDATE versions SET pinned_through = place WHERE id = NEW.version_id AND pinned_through IS NOT NULL;
    RETURN NULL;
END $$;
-- +goose StatementEnd
