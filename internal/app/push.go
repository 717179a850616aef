package app

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/watch/push"
	"github.com/freshet/freshet/internal/watch/websub"
)

// maxErrands bounds the requests that a worker has under way to hubs and inboxes, and likewise to feed readers.
const maxErrands = 32

// Push says whether a source's news is pushed or polled for, and why.
type Push struct {
	// InForce is "push" or "polling".
	InForce string `json:"in_force"`
	Reason  string `json:"reason"`
	// Protocol is empty if the source offers none.
	Protocol source.Protocol `json:"protocol,omitempty"`
	// Hub is the hub or the inbox that is asked, and Topic the feed or the account.
	Hub        string    `json:"hub,omitempty"`
	Topic      string    `json:"topic,omitempty"`
	LeaseUntil time.Time `json:"lease_until,omitzero"`
	LastPush   time.Time `json:"last_push,omitzero"`
}

func (a *App) pushDesk(arc *archive.Archive) push.Desk {
	return push.Desk{Store: arc, Clock: a.clock, Base: a.config.PublicURL}
}

// pushState is nil for a site, which is crawled.
func (a *App) pushState(ctx context.Context, arc *archive.Archive, s *source.Source) (*Push, error) {
	if s.Kind == source.Site {
		return nil, nil
	}
	state := &Push{InForce: "polling", Reason: "it has named no hub"}
	switch s.Kind {
	case source.Telegram:
		state.Reason = "a channel's posts are also pushed if Freshet's bot belongs to it"
	case source.Fediverse:
		state.Reason = "the account is followed once a poll has found that it may be"
	default:
	}
	p, err := arc.PushOf(ctx, s.ID)
	if p == nil {
		return state, err
	}
	now := a.clock.Now()
	state.Reason, state.Protocol, state.Topic, state.Hub = push.Explain(p, now), p.Protocol, p.Topic, p.Endpoint.Origin()+p.Endpoint.Path()
	state.LeaseUntil, state.LastPush = wholeSeconds(p.Until), wholeSeconds(p.Last)
	if !push.Wanted(s) {
		state.Reason = "pushes are passed over while the source is paused or its schedule is off"
	} else if now.Before(p.TrustedUntil()) {
		state.InForce = "push"
	}
	return state, err
}

// notePoll tells the pushes of a whole run. If that fails, the next run makes up for it.
func (a *App) notePoll(ctx context.Context, arc *archive.Archive, s *source.Source, began time.Time, result *crawl.Result) {
	desk := a.pushDesk(arc)
	poll := push.Poll{Began: began, Offer: result.Reading.Offer, New: result.Reading.New, Changed: result.ItemsChanged}
	if s.Kind == source.Site || s.Kind == source.Telegram { // which ends the pushes of a former kind
		poll.Offer = &source.Offer{}
	}
	if err := desk.Polled(ctx, s.ID, poll); err != nil {
		a.config.Log.Warn("cannot record what a run means for pushes", "source", s.Name, "error", err)
	}
	if poll.Offer != nil && poll.Offer.Protocol != "" {
		a.pushesDue.raise()
	}
}

// errands are requests that run beside the loop that starts them, so that a slow server holds up no other.
type errands struct {
	app   *App
	group errgroup.Group
}

func (a *App) newErrands() *errands {
	e := &errands{app: a}
	e.group.SetLimit(maxErrands)
	return e
}

// start does nothing if there is no room: what is due is found again.
func (e *errands) start(ctx context.Context, errand func() error) {
	e.group.TryGo(func() error {
		if err := errand(); err != nil && ctx.Err() == nil {
			e.app.config.Log.Error("a request about pushes could not be recorded, and is tried again", "error", err)
		}
		return nil
	})
}

func (e *errands) wait() { _ = e.group.Wait() } // errands log their own failures

// keepPushes makes the requests that pushes need until ctx ends. Without a public address there are none.
func (w *worker) keepPushes(ctx context.Context) error {
	a := w.app
	if a.config.PublicURL == "" {
		return nil
	}
	if err := w.archive.MovePushes(ctx, a.config.PublicURL); err != nil {
		return err
	}
	running := a.newErrands()
	defer running.wait()
	a.repeat(ctx, "asking for pushes", time.Second, a.pushesDue, func(ctx context.Context) error { return a.askForPushes(ctx, w.archive, running) })
	return nil
}

func (a *App) askForPushes(ctx context.Context, arc *archive.Archive, running *errands) error {
	due, err := arc.DuePushes(ctx, a.clock.Now(), maxErrands)
	for i := range due {
		running.start(ctx, func() error {
			if due[i].Protocol == source.ByActivityPub {
				return a.follower(arc).Tend(ctx, &due[i])
			}
			return (&websub.Subscriber{Desk: a.pushDesk(arc), Fetcher: a.fetcher}).Tend(ctx, &due[i])
		})
	}
	return err
}

// pushed wakes this process's worker after a push.
func (a *App) pushed() {
	a.eventsLogged.raise()
	a.scheduleChanged.raise()
}
