package feed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	syndication "github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/websub"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// fetched is the result of fetching one address. At most one of failure, advertised and feed is set. None is if the
// feed is unchanged.
type fetched struct {
	ingest.Record
	// address is the one asked for, and base the one that answered.
	address, base weburl.URL
	status        int
	headerDate    time.Time

	failure    *ingest.Failure
	advertised weburl.URL
	feed       *syndication.Feed
	body       []byte
	described  source.Copy
	// release gives back the memory budget that the body holds.
	release func()
}

func (a *fetched) wasFeed() bool { return a.Copy.Stored() && a.Copy.FileType == source.FeedType }

func (a *fetched) fail(reason source.Reason, detail *problem.Problem) {
	a.failure = &ingest.Failure{Reason: reason, Detail: detail}
}

// fetchFeed fetches and parses an address. advertised is true if a page has named it as its feed.
func fetchFeed(ctx context.Context, run *ingest.Run, address weburl.URL, advertised bool) (*fetched, error) {
	a := &fetched{address: address, release: func() {}}
	if err := run.Load(ctx, map[string]*ingest.Record{address.Key(): &a.Record}); err != nil {
		return a, err
	}
	if why := run.Robots.OwnRefusal(address); why != nil {
		a.fail(source.Robots, why)
		return a, nil
	}
	request := fetch.Request{URL: address, MaxBytes: int64(run.Source.MaxSize), Spool: true}
	if a.wasFeed() && !run.Full && !run.Partial() && !revisit.NeedsDownload(&a.Page, run.Started) && a.Copy.Size <= request.MaxBytes {
		request.ETag, request.LastModified = a.Copy.ETag, a.Copy.LastModified
	}
	response, err := run.Session.Get(ctx, request)
	if ctx.Err() != nil || ingest.Postponement(err) != nil {
		return a, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		a.failure = new(ingest.RequestFailure(err))
		return a, nil
	}
	release, err := run.Budget.Load(ctx, response)
	if a.release = sync.OnceFunc(release); err != nil {
		return a, err
	}
	a.base, a.status, run.Reading.MaxAge = response.URL, response.Status, ingest.FreshFor(response.Header)
	switch {
	case a.status == http.StatusNotModified && request.ETag+request.LastModified != "":
		a.described = a.Copy
	case a.status == http.StatusOK || a.status == http.StatusNonAuthoritativeInfo:
		a.parse(run, response, advertised)
	default:
		a.failure = new(ingest.ResponseFailure(response))
	}
	return a, nil
}

func (a *fetched) parse(run *ingest.Run, response *fetch.Response, advertised bool) {
	f := &a.described
	f.FileType, f.ContentType, f.Rules = source.FeedType, response.Header.Get("Content-Type"), extract.RulesID(&run.Source.Settings)
	f.Size, f.BodyHash = int64(len(response.Body)), sha256.Sum256(response.Body)
	f.ETag, f.LastModified, a.headerDate = ingest.Validators(response.Header, run.Clock.Now())
	if a.wasFeed() && f.BodyHash == a.Copy.BodyHash && f.ContentType == a.Copy.ContentType && f.Rules == a.Copy.Rules {
		return
	}
	parsed, err := syndication.Parse(response.Body, f.ContentType, a.base)
	if errors.Is(err, syndication.ErrNotFeed) {
		a.readPage(response, a.wasFeed() || advertised)
		return
	} else if err != nil {
		a.fail(source.ServerError, errUnreadable.With(err))
		return
	}
	if parsed.Truncated && len(parsed.Items)+len(parsed.Deleted) == 0 {
		a.fail(source.ServerError, errNoWholeEntry)
		return
	}
	a.feed, a.body = parsed, response.Body
	f.Title, f.Language, f.Fingerprint = parsed.Title, parsed.Language, source.Fingerprint(f.BodyHash[:])
	run.Reading.Contents = &source.FeedStats{Entries: len(parsed.Items), Dates: source.DatesOf(parsed.Items), TTL: parsed.TTL}
	run.Reading.Offer = websub.Discover(websub.Document{Address: a.base, Links: response.Header["Link"], Hubs: parsed.Hubs, Self: parsed.Self})
	for _, warning := range parsed.Warnings {
		run.Warnings.Add(a.address.Key(), warning)
	}
}

// readPage finds the feed that a page advertises. A page that stands where a feed should is a failure,
// whatever it advertises.
func (a *fetched) readPage(response *fetch.Response, inPlaceOfFeed bool) {
	page := extract.HTML(extract.Input{Body: response.Body, ContentType: a.described.ContentType, URL: a.base})
	if len(page.Feeds) > 0 && !inPlaceOfFeed {
		if target, err := weburl.Parse(page.Feeds[0]); err == nil {
			a.advertised = target
			return
		}
	}
	switch soft := detect.ErrorPage(page); {
	case soft != nil:
		a.fail(soft.Reason, soft.Detail)
	case page.AsksSignIn:
		a.fail(source.Blocked, detect.ErrAsksSignIn)
	case len(bytes.TrimSpace(response.Body)) == 0:
		a.fail(source.ServerError, errEmptyAnswer)
	case inPlaceOfFeed:
		a.fail(source.ServerError, errOtherAnswer)
	default:
		a.fail(source.NotFound, errNoFeed)
	}
}

var (
	errUnreadable = problem.Phrase("feed_unreadable", problem.Text{
		EN: "the feed cannot be read: {1}",
		IT: "il feed non si può leggere: {1}",
		RU: "ленту не удаётся прочитать: {1}",
	})
	errNoWholeEntry = problem.Phrase("feed_no_whole_entry", problem.Text{
		EN: "the feed breaks off before its first entry",
		IT: "il feed si interrompe prima della prima voce",
		RU: "лента обрывается до первой записи",
	})
	errEmptyAnswer = problem.Phrase("feed_empty_answer", problem.Text{
		EN: "the server answered with nothing in place of the feed",
		IT: "il server ha dato una risposta vuota al posto del feed",
		RU: "сервер вернул пустой ответ вместо ленты",
	})
	errOtherAnswer = problem.Phrase("feed_other_answer", problem.Text{
		EN: "the server answered with something else in place of the feed",
		IT: "il server ha risposto con qualcos’altro al posto del feed",
		RU: "сервер вернул вместо ленты что-то другое",
	})
	errNoFeed = problem.Phrase("no_feed", problem.Text{
		EN: "it is not a feed and advertises none (to watch the page itself, make the source's kind page)",
		IT: "non è un feed e non ne indica alcuno (per seguire la pagina stessa, cambia il tipo della fonte in pagina singola)",
		RU: "это не лента, и ссылки на ленту здесь нет (чтобы следить за самой страницей, смените вид источника на отдельную страницу)",
	})
)
