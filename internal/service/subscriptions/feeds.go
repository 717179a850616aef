package subscriptions

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"github.com/freshet/freshet/internal/notify/atom"
	"github.com/freshet/freshet/internal/notify/hub"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/worker"
)

// AtomContentType is that of what Atom returns.
const AtomContentType = atom.ContentType

const atomEntries = 50

// Atom returns the feed of the subscription that has this token. origin is where the request for it
// arrived, which names the feed unless there is a public address.
func (svc Service) Atom(ctx context.Context, token, origin string) ([]byte, error) {
	s, matches, err := svc.AtomMatches(ctx, token, atomEntries)
	if err != nil {
		return nil, err
	}
	return svc.writeAtom(s, matches, cmp.Or(svc.PublicURL, origin)+AtomPath+token)
}

func (svc Service) writeAtom(s Subscription, matches []events.Match, self string) ([]byte, error) {
	feed := atom.Feed{Name: s.Name, Query: s.Query, Created: s.Created, Self: self, Hub: svc.hubAddress()}
	for i := range matches {
		feed.Events = append(feed.Events, matches[i].Event)
	}
	return atom.Write(feed)
}

// HubPath is that of the hub of the Atom feeds. Knowing a feed's address stands in for a caller.
const HubPath = hub.Path

func (svc Service) hub(arc *archive.Archive) *hub.Hub {
	return &hub.Hub{
		Store: arc.Outbox, Fetcher: svc.Fetcher, Clock: svc.Clock, Log: svc.Log, AllowPrivate: svc.AllowPrivate,
		Address: svc.hubAddress(), Feeds: svc.PublicURL + AtomPath,
		News: func(ctx context.Context, feed string, after int64) ([]byte, int64, error) {
			return svc.feedSince(ctx, arc, feed, after)
		},
	}
}

// hubAddress is "" without a public address.
func (svc Service) hubAddress() string {
	if svc.PublicURL == "" {
		return ""
	}
	return svc.PublicURL + HubPath
}

// AtomLinks returns the Link header of a subscription's feed; "" if it has no hub.
func (svc Service) AtomLinks(token string) string {
	if svc.hubAddress() == "" {
		return ""
	}
	return hub.Links(svc.hubAddress(), svc.PublicURL+AtomPath+token)
}

// AskHub takes a feed reader's request to subscribe or unsubscribe, which a worker then verifies.
func (svc Service) AskHub(ctx context.Context, form url.Values) error {
	arc, err := svc.PublicArchive(ctx)
	if err != nil {
		return err
	}
	request, err := svc.hub(arc).Read(form)
	if err != nil {
		return err
	}
	if _, _, err := svc.AtomMatches(ctx, request.Feed, 1); err != nil {
		return err
	}
	if !svc.AllowPrivate && svc.Fetcher.IsPrivate(ctx, request.Callback) {
		return problem.Errorf(problem.Forbidden, "hub.callback is a private address, which needs the server to be started with --allow-private")
	}
	added, err := arc.Outbox.AddHubRequest(ctx, &request, hub.MaxReaders, svc.Clock.Now())
	if err == nil && !added {
		err = problem.Errorf(problem.Forbidden, "the feed is at its limit of %d readers: poll it instead", hub.MaxReaders)
	}
	return err
}

func (svc Service) feedSince(ctx context.Context, arc *archive.Archive, token string, after int64) (feed []byte, last int64, err error) {
	var (
		found []subscription.Subscription
		ids   []int64
	)
	if found, err = arc.Outbox.Subscriptions(ctx, archive.SubscriptionFilter{AtomToken: token}, 1); len(found) > 0 {
		ids, err = arc.Outbox.NewsAfter(ctx, found[0].ID, after, atomEntries)
	}
	if len(ids) == 0 {
		return nil, after, err
	}
	s, last := &found[0], ids[len(ids)-1]
	list, err := (Service{svc.As(service.Caller{Org: s.Org})}).listMatches(ctx, arc, s, true, strconv.FormatInt(last+1, 10), len(ids))
	if err != nil || len(list.Items) == 0 {
		return nil, last, err
	}
	feed, err = svc.writeAtom(svc.record(s), list.Items, svc.PublicURL+AtomPath+token)
	return feed, last, err
}

// HubTask returns the step of a server's task that verifies feed readers, and pushes to them.
func (svc Service) HubTask(running *worker.Requests) func(context.Context) error {
	return func(ctx context.Context) error { return svc.serveReaders(ctx, running) }
}

func (svc Service) serveReaders(ctx context.Context, running *worker.Requests) error {
	arc, err := svc.Archive(ctx, service.Administer)
	if err != nil {
		return err
	}
	h := svc.hub(arc)
	readers, err := arc.Outbox.DueReaders(ctx, svc.Clock.Now(), worker.MaxRequests)
	if err != nil {
		return err
	}
	for i := range readers {
		running.Start(ctx, func() error { return h.Deliver(ctx, &readers[i]) })
	}
	requests, err := arc.Outbox.HubRequests(ctx, worker.MaxRequests)
	for i := range requests {
		running.Start(ctx, func() error { return h.Verify(ctx, &requests[i]) })
	}
	return err
}
