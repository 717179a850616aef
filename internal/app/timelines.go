package app

import (
	"context"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/watch/tgchannel"
	"github.com/freshet/freshet/internal/weburl"
)

// timeline is nil for a source that has pages.
func (a *App) timeline(arc *archive.Archive, s *source.Source) crawl.Timeline {
	switch s.Kind {
	case source.Telegram:
		return tgchannel.Timeline(s.URL)
	case source.Fediverse:
		return a.follower(arc).Timeline(s.URL)
	default:
		return nil
	}
}

// withSocialKind chooses the kind of a handle, and of a link to Telegram.
func (a *App) withSocialKind(typed string, address weburl.URL, choices source.Choices) (source.Choices, error) {
	switch _, isHandle := source.ProfileOf(typed); {
	case choices.Kind != nil:
	case isHandle:
		choices.Kind = new(source.Fediverse)
	case source.OnTelegram(address):
		choices.Kind = new(source.Telegram)
	}
	if tgchannel.Private(address) { // the bot that reads it is every organisation's
		return choices, a.caller.mayAdminister()
	}
	return choices, nil
}

// locate tries the address of a source that is about to be added.
func (a *App) locate(ctx context.Context, arc *archive.Archive, s *source.Source) (landings []weburl.URL, isFeed bool, err error) {
	timeline := a.timeline(arc, s)
	if timeline == nil {
		return crawl.Locate(ctx, a.fetcher, s)
	}
	return nil, false, crawl.TryTimeline(ctx, a.fetcher, s, timeline)
}
