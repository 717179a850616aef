package pushes

import (
	"context"
	"slices"

	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/ingest/push"
	channels "github.com/freshet/freshet/internal/ingest/telegram"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

// ReceiveChannelPost gives a post that the bot has seen to the sources that watch its channel. Anyone
// can add a bot to a channel, so that alone makes no source.
func (svc Service) ReceiveChannelPost(ctx context.Context, m *telegram.Message) error {
	d, err := svc.Directory(ctx, service.Administer)
	if err != nil {
		return err
	}
	defer svc.wakeWorker()
	tracker, names, watched := svc.Pushes(d.Archive), channels.Names(m.Chat), false
	for i := range d.Sources {
		s := &d.Sources[i]
		if s.Kind != source.Telegram || !slices.Contains(names, channels.Name(s.URL)) {
			continue
		}
		if watched = true; s.Paused {
			continue
		}
		var outcome items.Outcome
		if item, ok := channels.Item(m, channels.Name(s.URL)); ok {
			if outcome, err = tracker.Commit(ctx, s, items.View{Items: []source.Item{item}}); err != nil {
				return err
			}
		}
		// The preview has the last word, and the pictures.
		arrival := push.Arrival{New: outcome.New, PollRequest: true, Urgent: m.EditDate > 0 && outcome.Changed == 0}
		if err := d.Archive.Schedules.UpdateTrack(ctx, s.ID, func(track source.ScheduleState) source.ScheduleState {
			arrival.Note(&track.Pushing, svc.Clock.Now())
			return track
		}); err != nil {
			return err
		}
	}
	if !watched {
		svc.Log.Info("the Telegram bot is in a channel that no source watches", "address", "https://t.me/"+names[0])
	}
	return nil
}
