package archive

import (
	"context"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// EventRange selects the events strictly between two sequences.
type EventRange struct {
	After, Before event.Sequence
	// Source, unless it is 0, leaves out the events of the others.
	Source source.ID
	// News excludes baseline events. A few published ones may slip through, as the test is a text match.
	News bool
}

// EventsIn returns up to limit events of a range, newest first. Filtered events are never decoded, so skipping a first
// crawl is fast.
func (a *Log) EventsIn(ctx context.Context, s EventRange, limit int) ([]event.Event, error) {
	condition, args := `sequence > ? AND sequence < ?`, []any{int64(s.After), int64(s.Before)}
	if s.Source != 0 {
		condition, args = condition+` AND source_id = ?`, append(args, s.Source)
	}
	if s.News {
		condition += ` AND record LIKE '%"baseline":false%'`
	}
	return sqldb.Select(ctx, a.db, a.scanEvent, `SELECT sequence, record, text FROM events LEFT JOIN versions ON versions.id = version_id
		WHERE `+condition+` ORDER BY sequence DESC LIMIT ?`, append(args, limit)...)
}
