package browser

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/weburl"
)

// What one page may ask for.
const (
	maxRequests = 500
	maxBytes    = 100 << 20
	// maxReloads is how often an empty page may load itself again.
	maxReloads = 2
)

// load is one page's time in a tab, with the requests that it makes.
type load struct {
	tab  *tab
	page Page
	ctx  context.Context
	end  context.CancelCauseFunc

	relays sync.WaitGroup
	// walk is nil unless steps are taken, which may lead from page to page.
	walk *walk

	mu              sync.Mutex
	opened          bool
	movedTo         string
	open            map[*request]struct{}
	expected        map[network.RequestID]struct{}
	active          time.Time
	requests, bytes int
	// documents goes up whenever a further page is asked for, and again when it is answered.
	documents int
	lost      []Loss
	// slow are the requests that have been open for half of the page's time.
	slow []weburl.URL
}

// request is one that the page is waiting for.
type request struct {
	url weburl.URL
	// sent is zero while it waits for its turn.
	sent time.Time
	// longPoll is true if the page is thought not to need the answer.
	longPoll, slow bool
}

func (r *request) unanswered() Loss {
	return Loss{r.url, errUnanswered.With(r.url.Key()), true}
}

// take answers a request now or in the background. It is false for one that is to be dropped.
func (l *load) take(e *intercept.EventRequestPaused) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	address, err := weburl.Parse(e.Request.URL)
	if err != nil || l.ctx.Err() != nil {
		return false
	}
	answer := func(r *reply) bool {
		l.relays.Go(func() { l.tab.fulfil(l.ctx, e.RequestID, r) })
		return true
	}
	switch e.ResourceType {
	case network.ResourceTypeDocument:
		if string(e.FrameID) != string(l.tab.target.TargetID) {
			return false // a frame is a page of its own
		}
		if first := !l.opened; first && l.page.Response != nil {
			l.opened = true
			return answer(documentReply(l.page.Response))
		}
		if !l.follows(e.Request, address) {
			return false
		}
	case network.ResourceTypeStylesheet:
		if l.walk == nil { // looks matter only to steps, but some loaders give up if a sheet fails
			return answer(emptyStylesheet())
		}
	case network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight:
		// Streams and prefetches are reported as these too.
		if h := e.Request.Headers; h["Accept"] == "text/event-stream" || h["Sec-Purpose"] != nil || h["Purpose"] != nil {
			return false
		}
	case network.ResourceTypeOther: // a worker's script, or the icon
		if !isScriptPath(address.Path()) {
			return false
		}
	default:
		return false
	}
	if l.requests++; l.requests > maxRequests {
		if l.requests == maxRequests+1 {
			l.lost = append(l.lost, Loss{URL: l.page.URL, Err: errManyRequests.With(maxRequests)})
		}
		return false
	}
	r := &request{url: address, longPoll: l.tab.session.polls.has(address)}
	l.open[r] = struct{}{}
	l.relays.Go(func() { l.serve(r, e) })
	return true
}

// follows reports whether the page may give way to another. It is called with the mutex held.
func (l *load) follows(r *network.Request, address weburl.URL) bool {
	isGet, isSame := r.Method == http.MethodGet, address.Key() == l.page.URL.Key()
	// An empty page that has set a cookie is loaded again for the sake of that.
	reloads := isGet && isSame && l.page.Blank != nil && r.Headers["Cookie"] != nil && l.documents < 2*maxReloads
	if l.walk == nil && !reloads {
		if isGet && !isSame {
			l.movedTo, l.active = r.URL+r.URLFragment, time.Now()
		}
		return false
	}
	l.documents++
	return true
}

func (l *load) serve(r *request, e *intercept.EventRequestPaused) {
	answer, err := l.relay(r, e)
	isPage := e.ResourceType == network.ResourceTypeDocument
	if l.walk != nil {
		l.walk.answered(r.url, e.ResourceType, answer, err)
	}
	l.mu.Lock()
	if isPage {
		l.documents++
	}
	if err == nil {
		if l.bytes += len(answer.body); l.bytes > maxBytes {
			err = errManyBytes.With(maxBytes >> 20)
		}
	}
	switch {
	case e.ResourceType == network.ResourceTypeStylesheet, isPage && l.walk != nil:
	case errors.Is(err, context.Canceled):
		l.lost = append(l.lost, r.unanswered())
	case err != nil:
		failure, failed := errors.AsType[*fetch.Error](err)
		l.lost = append(l.lost, Loss{r.url, err, failed && failure.Kind != fetch.Guarded && failure.Kind != fetch.TooLarge})
	case answer.status >= http.StatusBadRequest:
		refusal := errAnswered.With(r.url.Key(), answer.status, http.StatusText(answer.status))
		l.lost = append(l.lost, Loss{r.url, refusal, answer.status >= http.StatusInternalServerError || answer.status == http.StatusTooManyRequests})
	}
	l.mu.Unlock()
	switch {
	case err == nil:
		l.tab.fulfil(l.ctx, e.RequestID, answer)
	case isPage: // so that the page stays, and no error page takes its place
		l.tab.refuse(e.RequestID, network.ErrorReasonAborted)
	default:
		l.tab.refuse(e.RequestID, network.ErrorReasonFailed)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, r)
	l.active = time.Now()
}

func (l *load) expect(id network.RequestID, open bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.active = time.Now(); !open {
		delete(l.expected, id)
	} else if len(l.expected) < maxRequests {
		l.expected[id] = struct{}{}
	}
}

// finish ends the requests that are still open.
func (l *load) finish() {
	l.mu.Lock()
	l.end(nil)
	l.mu.Unlock()
	l.relays.Wait()
}

// traffic is the state of a page's requests.
type traffic struct {
	// awaited is true if an answer is worth waiting for, and queued if a request has not had its turn.
	awaited, queued bool
	// quiet is the time since the page took in its last answer; 0 while it expects one.
	quiet     time.Duration
	movedTo   string
	documents int
}

func (l *load) traffic() traffic {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := traffic{quiet: time.Since(l.active), movedTo: l.movedTo, documents: l.documents}
	if len(l.expected) > 0 {
		t.quiet = 0
	}
	for r := range l.open {
		t.queued = t.queued || r.sent.IsZero()
		t.awaited = t.awaited || t.queued || !r.longPoll && (time.Since(r.sent) < l.page.Patience || SameSite(r.url, l.page.URL))
		if !r.slow && !r.sent.IsZero() && time.Since(r.sent) > l.page.Timeout/2 {
			r.slow, l.slow = true, append(l.slow, r.url)
		}
	}
	return t
}

// failures returns the requests that have failed.
func (l *load) failures() []Loss {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lost)
}

// losses counts the requests that are still open too.
func (l *load) losses() []Loss {
	l.mu.Lock()
	defer l.mu.Unlock()
	lost := append([]Loss(nil), l.lost...)
	for r := range l.open {
		lost = append(lost, r.unanswered())
	}
	return lost
}
