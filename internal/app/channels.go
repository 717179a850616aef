package app

import (
	"context"
	"slices"

	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/watch/push"
	"github.com/freshet/freshet/internal/watch/tgchannel"
)

// takeChannelPost gives a post that the bot has seen to the sources that watch its channel. Anyone
// can add a bot to a channel, so that alone makes no source.
func (a *App) takeChannelPost(ctx context.Context, m *telegram.Message) error {
	d, err := a.wholeDirectory(ctx)
	if err != nil {
		return err
	}
	defer a.pushed()
	desk, names, watched := a.pushDesk(d.archive), tgchannel.Names(m.Chat), false
	for i := range d.sources {
		s := &d.sources[i]
		if s.Kind != source.Telegram || !slices.Contains(names, tgchannel.Name(s.URL)) {
			continue
		}
		if watched = true; s.Paused {
			continue
		}
		var outcome items.Outcome
		if item, ok := tgchannel.Item(m, tgchannel.Name(s.URL)); ok {
			if outcome, err = desk.Commit(ctx, s, items.View{Items: []source.Item{item}}); err != nil {
				return err
			}
		}
		// The preview has the last word, and the pictures.
		arrival := push.Arrival{New: outcome.New, Cue: true, Urgent: m.EditDate > 0 && outcome.Changed == 0}
		if err := d.archive.UpdateTrack(ctx, s.ID, func(track source.Track) source.Track {
			arrival.Note(&track.Pushing, a.clock.Now())
			return track
		}); err != nil {
			return err
		}
	}
	if !watched {
		a.config.Log.Info("the Telegram bot is in a channel that no source watches", "address", "https://t.me/"+names[0])
	}
	return nil
}
