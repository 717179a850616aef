package worker

import (
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/feed"
	"github.com/freshet/freshet/internal/ingest/site"
	"github.com/freshet/freshet/internal/ingest/telegram"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// readers returns the reader of each kind of source.
func (p *Process) readers(arc *archive.Archive) ingest.Readers {
	return ingest.Readers{
		source.Site:       site.Reader{Engine: p.Engine},
		source.SinglePage: site.Reader{Engine: p.Engine},
		source.Feed:       feed.Reader{},
		source.Telegram:   telegram.Reader(),
		source.Fediverse:  ingest.Timeline{Posts: p.Follower(arc).Posts},
	}
}
