package app

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/notify/hub"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// HubPath is that of the hub of the Atom feeds. Knowing a feed's address stands in for a caller.
const HubPath = hub.Path

func (a *App) hub(arc *archive.Archive) *hub.Hub {
	return &hub.Hub{
		Store: arc, Fetcher: a.fetcher, Clock: a.clock, Log: a.config.Log, AllowPrivate: a.config.AllowPrivate,
		Address: a.hubAddress(), Feeds: a.config.PublicURL + AtomPath,
		News: func(ctx context.Context, feed string, after int64) ([]byte, int64, error) {
			return a.newsOf(ctx, arc, feed, after)
		},
	}
}

// hubAddress is "" without a public address.
func (a *App) hubAddress() string {
	if a.config.PublicURL == "" {
		return ""
	}
	return a.config.PublicURL + HubPath
}

// AtomLinks returns the Link header of a subscription's feed; "" if it has no hub.
func (a *App) AtomLinks(token string) string {
	if a.hubAddress() == "" {
		return ""
	}
	return hub.Links(a.hubAddress(), a.config.PublicURL+AtomPath+token)
}

// AskHub takes a feed reader's request to subscribe or unsubscribe, which a worker then verifies.
func (a *App) AskHub(ctx context.Context, form url.Values) error {
	arc, err := a.publicArchive(ctx)
	if err != nil {
		return err
	}
	request, err := a.hub(arc).Read(form)
	if err != nil {
		return err
	}
	if _, _, err := a.AtomMatches(ctx, request.Feed, 1); err != nil {
		return err
	}
	if !a.config.AllowPrivate && a.fetcher.IsPrivate(ctx, request.Callback) {
		return forbiddenf("hub.callback is a private address, which needs the server to be started with --allow-private")
	}
	added, err := arc.AddHubRequest(ctx, &request, hub.MaxReaders, a.clock.Now())
	if err == nil && !added {
		err = forbiddenf("the feed is at its limit of %d readers: poll it instead", hub.MaxReaders)
	}
	return err
}

func (a *App) newsOf(ctx context.Context, arc *archive.Archive, token string, after int64) (feed []byte, last int64, err error) {
	var (
		found []subscription.Subscription
		ids   []int64
	)
	if found, err = arc.Subscriptions(ctx, archive.SubscriptionFilter{AtomToken: token}, 1); len(found) > 0 {
		ids, err = arc.NewsAfter(ctx, found[0].ID, after, atomEntries)
	}
	if len(ids) == 0 {
		return nil, after, err
	}
	s, last := &found[0], ids[len(ids)-1]
	list, err := a.As(Caller{Org: s.Org}).listMatches(ctx, arc, s, true, strconv.FormatInt(last+1, 10), len(ids))
	if err != nil || len(list.Items) == 0 {
		return nil, last, err
	}
	feed, err = a.writeAtom(a.subscriptionRecord(s), list.Items, a.config.PublicURL+AtomPath+token)
	return feed, last, err
}

// keepHub verifies feed readers and pushes to them until ctx ends.
func (w *worker) keepHub(ctx context.Context) error {
	a := w.app
	if a.hubAddress() == "" {
		return nil
	}
	running := a.newErrands()
	defer running.wait()
	a.repeat(ctx, "the hub", 250*time.Millisecond, nil, func(ctx context.Context) error { return a.serveReaders(ctx, w.archive, running) })
	return nil
}

func (a *App) serveReaders(ctx context.Context, arc *archive.Archive, running *errands) error {
	h := a.hub(arc)
	readers, err := arc.DueReaders(ctx, a.clock.Now(), maxErrands)
	if err != nil {
		return err
	}
	for i := range readers {
		running.start(ctx, func() error { return h.Deliver(ctx, &readers[i]) })
	}
	requests, err := arc.HubRequests(ctx, maxErrands)
	for i := range requests {
		running.start(ctx, func() error { return h.Verify(ctx, &requests[i]) })
	}
	return err
}
