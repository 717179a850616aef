package worker

import (
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/feed"
	"github.com/freshet/freshet/internal/ingest/reach"
	"github.com/freshet/freshet/internal/ingest/site"
	"github.com/freshet/freshet/internal/ingest/telegram"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// readers returns the reader of each kind of source.
func (p *Process) readers(arc *archive.Archive) ingest.Readers {
	reaching := func(r ingest.Reader) ingest.Reader { return reach.Reader{Reader: r, Browser: p.Engine.Browser} }
	return ingest.Readers{
		source.Site:       reaching(site.Reader{Engine: p.Engine}),
		source.SinglePage: reaching(site.Reader{Engine: p.Engine}),
		source.Feed:       reaching(feed.Reader{}),
		source.Telegram:   telegram.Reader(),
		source.Fediverse:  ingest.Timeline{Posts: p.Follower(arc).Posts},
	}
}
