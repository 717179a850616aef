package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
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
)

// load is one page's time in a tab, with the requests that it makes.
type load struct {
	tab  *tab
	page Page
	ctx  context.Context
	end  context.CancelCauseFunc

	relays sync.WaitGroup

	mu              sync.Mutex
	opened          bool
	movedTo         string
	open            map[*request]struct{}
	expected        map[network.RequestID]struct{}
	active          time.Time
	requests, bytes int
	lost            []Loss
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
	return Loss{r.url, errors.New(r.url.Key() + " did not answer in time"), true}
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
		switch {
		case string(e.FrameID) != string(l.tab.target.TargetID): // a frame is a page of its own
		case !l.opened:
			l.opened = true
			return answer(documentReply(l.page.Response))
		case e.Request.Method == http.MethodGet && address.Key() != l.page.URL.Key():
			l.movedTo, l.active = e.Request.URL+e.Request.URLFragment, time.Now()
		}
		return false
	case network.ResourceTypeStylesheet: // looks do not matter, but some loaders give up if a sheet fails
		return answer(emptyStylesheet())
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
			l.lost = append(l.lost, Loss{URL: l.page.URL, Err: fmt.Errorf("the page passed the limit of %d requests", maxRequests)})
		}
		return false
	}
	r := &request{url: address, longPoll: l.tab.session.polls.has(address)}
	l.open[r] = struct{}{}
	l.relays.Go(func() { l.serve(r, e) })
	return true
}

func (l *load) serve(r *request, e *intercept.EventRequestPaused) {
	answer, err := l.relay(r, e)
	l.mu.Lock()
	if err == nil {
		if l.bytes += len(answer.body); l.bytes > maxBytes {
			err = fmt.Errorf("the page passed the limit of %d MiB of scripts and data", maxBytes>>20)
		}
	}
	switch {
	case errors.Is(err, context.Canceled):
		l.lost = append(l.lost, r.unanswered())
	case err != nil:
		failure, failed := errors.AsType[*fetch.Error](err)
		l.lost = append(l.lost, Loss{r.url, err, failed && failure.Kind != fetch.Guarded && failure.Kind != fetch.TooLarge})
	case answer.status >= http.StatusBadRequest:
		refusal := fmt.Errorf("%s answered %d %s", r.url.Key(), answer.status, http.StatusText(answer.status))
		l.lost = append(l.lost, Loss{r.url, refusal, answer.status >= http.StatusInternalServerError || answer.status == http.StatusTooManyRequests})
	}
	l.mu.Unlock()
	if err != nil {
		l.tab.refuse(e.RequestID, network.ErrorReasonFailed)
	} else {
		l.tab.fulfil(l.ctx, e.RequestID, answer)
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
	quiet   time.Duration
	movedTo string
}

func (l *load) traffic() traffic {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := traffic{quiet: time.Since(l.active), movedTo: l.movedTo}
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
