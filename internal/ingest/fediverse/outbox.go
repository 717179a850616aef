package fediverse

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxPages bounds how far a poll pages back, at about 20 activities a page.
	maxPages = 100
	// maxDelay is how long a post may take to reach a group from its author's server, and maxListed how far down it may then stand.
	maxDelay  = 3 * 24 * time.Hour
	maxListed = 100
)

// Posts polls the outbox of the account at an address: its own, or host/@user for a handle.
func (f *Follower) Posts(ctx context.Context, address weburl.URL, get ingest.Get, since *source.Bookmark) (ingest.Posts, error) {
	r, err := f.remote(ctx, get)
	if err != nil {
		return ingest.Posts{}, err
	}
	account, err := r.account(ctx, address, since)
	if err != nil {
		return ingest.Posts{}, err
	}
	if objection := account.Objection(); objection != "" {
		return ingest.Posts{Offer: &source.PushOffer{}, Withdrawn: true},
			errObjects.With(account.Handle(), objection)
	}
	o := outbox{remote: r, account: account, since: since, now: f.Clock.Now().UTC(), Posts: ingest.Posts{Offer: offerOf(account)}}
	if since != nil {
		o.Bookmark = *since
	}
	o.Bookmark.Account = account.ID
	switch err = o.read(ctx); {
	case !errors.As(err, new(activity.SkipError)):
		return o.Posts, err
	case o.started:
		o.Warnings = append(o.Warnings, errOlderUnread.With(err))
	default:
		o.Warnings = append(o.Warnings, errNoOutbox.With(err))
		if since == nil {
			o.Bookmark.Time = o.now
		}
	}
	return o.Posts, nil
}

func (r *remote) account(ctx context.Context, address weburl.URL, since *source.Bookmark) (*activity.Object, error) {
	id := address.String()
	if user, isHandle := strings.CutPrefix(address.Path(), "/@"); since != nil && since.Account != "" {
		id = since.Account
	} else if isHandle && !strings.Contains(user, "/") {
		user, _ = url.PathUnescape(user)
		handle := user + "@" + address.Host()
		answer, err := r.download(ctx, address.Origin()+"/.well-known/webfinger?resource="+url.QueryEscape("acct:"+handle), "application/jrd+json, application/json")
		if errors.As(err, new(activity.SkipError)) {
			return nil, errUnknownHandle.With(address.Host(), handle, err)
		} else if err != nil {
			return nil, err
		}
		if id = activity.Account(answer.Body); id == "" {
			return nil, errNoAccount.With("@" + handle)
		}
	}
	account, err := r.document(ctx, id)
	if err == nil && !account.IsActor() {
		err = errNoAccount.With(address.Key())
	}
	return account, err
}

// outbox is one poll.
type outbox struct {
	*remote
	ingest.Posts
	account *activity.Object
	since   *source.Bookmark
	now     time.Time
	// started is true from the first entry on, and reached from the first that the bookmark covers.
	started, reached bool
	// late holds the entries that have arrived since the last poll, whatever their dates.
	late map[*activity.Object]bool
}

func (o *outbox) read(ctx context.Context) (err error) {
	if len(o.account.Outbox) == 0 {
		return activity.SkipError("the account has none")
	}
	visited := map[string]bool{}
	for next := o.account.Outbox; len(next) > 0 && !visited[next.One().ID]; {
		if len(visited) > maxPages {
			o.Warnings = append(o.Warnings, errFarBack.With(maxPages))
			return nil
		}
		page := next.One()
		if visited[page.ID] = true; len(page.Items)+len(page.First) == 0 && page.ID != "" {
			if page, err = o.document(ctx, page.ID); err != nil {
				return err
			}
		}
		if len(page.Items) == 0 && len(page.First) > 0 {
			next = page.First
			continue
		}
		if !o.started {
			o.findLate(page.Items)
		}
		for i := range page.Items {
			if err := o.addEntry(ctx, &page.Items[i]); err != nil {
				return err
			}
		}
		if next = page.Next; o.since == nil || o.reached {
			return nil
		}
	}
	return nil
}

// identify returns the id and the date by which an entry is known. A group may wrap its members' posts in
// undated activities that it makes up for each request, and then only the post itself has either.
func identify(entry *activity.Object) (id string, at time.Time) {
	inner := entry.Object.One()
	switch {
	case !entry.Published.IsZero():
		return entry.ID, entry.Published
	case entry.Type == "Announce" && inner.Type == "Create":
		return inner.Object.One().ID, cmp.Or(inner.Published, inner.Object.One().Published)
	case entry.Type == "Announce": // the date of a shared post is not that of its sharing
		return inner.ID, time.Time{}
	case entry.Type == "Create":
		return entry.ID, inner.Published
	}
	return entry.ID, time.Time{}
}

// findLate finds the entries that arrived late: those that the last poll did not list, but that stand above one that
// it did.
func (o *outbox) findLate(entries []activity.Object) {
	o.Bookmark.Listed, o.late = nil, map[*activity.Object]bool{}
	aboveKnown := false
	for i := min(len(entries), maxListed) - 1; i >= 0; i-- {
		id, at := identify(&entries[i])
		hash := uint32(xxh3.HashString(id))
		if o.Bookmark.Listed = append(o.Bookmark.Listed, hash); o.since != nil {
			known := slices.Contains(o.since.Listed, hash)
			o.late[&entries[i]], aboveKnown = aboveKnown && !known && o.since.Time.Sub(at) < maxDelay, aboveKnown || known
		}
	}
}

// advanceBookmark moves the bookmark, and reports whether an entry was there at the last poll. Dates decide
// where they can, as the bookmarked post may have been deleted, or pinned above newer ones.
func (o *outbox) advanceBookmark(entry *activity.Object) (old bool) {
	id, at := identify(entry)
	if !o.started {
		o.started, o.Bookmark.ID = true, id
	}
	if at.After(o.Bookmark.Time) && !at.After(o.now) {
		o.Bookmark.Time = at
	}
	switch {
	case o.since == nil, o.late[entry]:
	case at.IsZero() || at.Equal(o.since.Time):
		old = o.reached || id != "" && (id == o.since.ID || entry.ID == o.since.ID)
	default:
		old = at.Before(o.since.Time)
	}
	o.reached = o.reached || old
	return old
}

func (o *outbox) addEntry(ctx context.Context, act *activity.Object) error {
	old := o.advanceBookmark(act)
	// Entries that need further requests, such as boosts, are read only if they are new.
	if (old || o.since == nil) && (act.Type != "Create" || act.Object.One().IsReference()) && !act.IsPost() {
		return nil
	}
	item, err := o.itemOf(ctx, act)
	switch {
	case err == nil && old:
		o.Older = append(o.Older, item)
	case err == nil:
		o.Fresh = append(o.Fresh, item)
	case isPermanent(err):
	case act.Type == "Announce" && ctx.Err() == nil: // another server's trouble is not this account's
		o.Warnings = append(o.Warnings, errSharedUnread.With(err))
	default:
		return err
	}
	return nil
}

// itemOf returns the post of an outbox's entry, which is an activity, the address of one, or the post itself.
func (o *outbox) itemOf(ctx context.Context, entry *activity.Object) (item source.Item, err error) {
	if entry.IsReference() {
		if entry, err = o.document(ctx, entry.ID); err != nil {
			return item, err
		}
	}
	if entry.IsPost() {
		entry = &activity.Object{Type: "Create", Object: activity.List{*entry}}
	}
	return o.item(ctx, entry, o.account)
}
