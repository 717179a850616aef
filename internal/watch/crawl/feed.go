package crawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/weburl"
)

// errIsFeed ends the entrance of a source that was taken for a site.
var errIsFeed = errors.New("the address is a feed's")

// provesFeed reports whether a source whose kind was left open has turned out to be a feed.
func (r *run) provesFeed(v *visit, body []byte) bool {
	return v.home && r.Source.Chosen.Kind == nil && r.Source.Kind != source.Feed &&
		(v.copy.FileType == source.FeedType || r.stored == 0 && feed.Is(body))
}

// becomeFeed goes on with the run as a feed's.
func (r *run) becomeFeed() (err error) {
	r.detected = source.Feed
	r.Source, err = r.Source.With(r.Source.Chosen.Merge(source.Choices{Kind: &r.detected}))
	r.setLandings(nil)
	r.learning.Store(false)
	r.items.WillRead = nil
	return err
}

// enterFeed reads a feed: the one at the address given, or the one that the page there advertises.
// That page is asked again only when the feed is gone.
func (r *run) enterFeed(ctx context.Context) error {
	address := r.scope.Home()
	if r.Full {
		address = r.Source.URL
	}
	v, err := r.visitHome(ctx, source.Lead{Address: address.String()})
	if err == nil && v.gone() && address != r.Source.URL {
		var page *visit
		if page, err = r.visitHome(ctx, source.Lead{Address: r.Source.URL.String()}); err == nil && page.outcome == redirected {
			v = page
		}
	}
	if err == nil && v.outcome == redirected {
		advertised := v.target
		if v, err = r.visitHome(ctx, source.Lead{Address: advertised.String(), From: v.key, Hops: 1}); err == nil && v.outcome != failed {
			r.setLandings([]weburl.URL{advertised})
		}
	}
	if err != nil {
		return err
	}
	return r.arrive(ctx, []*visit{v})
}

// examineFeed reads the entries of a body that was found at base.
func (r *run) examineFeed(ctx context.Context, v *visit, base weburl.URL) error {
	parsed, err := feed.Parse(v.body, v.fetched.ContentType, base)
	if err != nil {
		r.examineNonFeed(v, base, err)
		return nil
	}
	if v.copy.Stored() && r.underOldRules(&v.copy) {
		stored, _, err := r.Archive.Version(ctx, r.Source.ID, v.key, 0)
		if err != nil {
			return err
		}
		if old, err := feed.Parse(stored.Body, stored.ContentType, base); err == nil {
			v.views = append(v.views, items.View{Items: old.Items, Reread: true, Partial: true})
		}
	}
	r.reading.Contents = contentsOf(parsed)
	r.noteHubs(v, base, parsed.Hubs, parsed.Self)
	f := &v.fetched
	f.Title, f.Language, f.Rules, f.Fingerprint = parsed.Title, parsed.Language, r.rulesID, source.Fingerprint(f.BodyHash[:])
	v.views = append(v.views, items.View{Items: parsed.Items, Deleted: parsed.Deleted, Partial: parsed.Truncated})
	for _, warning := range parsed.Warnings {
		r.warnings.addFor(v.key, warning)
	}
	return nil
}

// examineNonFeed follows a page to its feed. A page that stands where a feed has been is a failure,
// whatever it advertises.
func (r *run) examineNonFeed(v *visit, base weburl.URL, cause error) {
	if !errors.Is(cause, feed.ErrNotFeed) {
		v.fail(source.ServerError, fmt.Sprintf("the feed cannot be read: %v", cause))
		return
	}
	page := extract.HTML(extract.Input{Body: v.body, ContentType: v.fetched.ContentType, URL: base})
	wasFeed := v.copy.Stored() && v.copy.FileType == source.FeedType
	if len(page.Feeds) > 0 && !wasFeed && v.lead.Hops == 0 {
		if target, err := weburl.Parse(page.Feeds[0]); err == nil {
			v.outcome, v.target, v.body = redirected, target, nil
			return
		}
	}
	switch {
	case change.Recognize(page.Title, page.Blocks, page.Scripts) != change.None:
		failAsStandIn(v, page)
	case len(bytes.TrimSpace(v.body)) == 0:
		v.fail(source.ServerError, "the server answered with nothing in place of the feed")
	case wasFeed || v.lead.Hops > 0:
		v.fail(source.ServerError, "the server answered with something else in place of the feed")
	default:
		v.fail(source.NotFound, "it is not a feed and advertises none (to watch the page itself, give --kind page)")
	}
}

// storeFeed keeps the latest document alone. Its entries have events; it has none.
func (s *settlement) storeFeed() {
	v, w := s.v, &s.write
	if v.copy.FileType != source.FeedType && v.copy.Stored() { // it was a page, under another kind
		announce(&s.Source, w, event.PageRemoved, v.at).Data.Reason = string(source.OutOfScope)
	}
	s.takeFetched()
	w.Content, w.Action = source.Version{Seen: v.at, Body: v.body}, source.ReplaceBody
	if !v.copy.Stored() {
		w.Action, w.Copy.Version, w.Copy.Versions, w.Copy.LeftAt = source.AddVersion, w.Copy.Version+1, 1, time.Time{}
		s.stored++
	}
	s.showItems(s.baseline == nil || v.copy.Stored() && v.copy.FileType != source.FeedType)
	s.countUnchanged()
	s.visited(source.Indexed, false)
}
