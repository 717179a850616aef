package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
)

const (
	pollInterval = 40 * time.Millisecond
	// A page has settled after quietPeriod with no request, timer or change to its text.
	quietPeriod = 200 * time.Millisecond
	// answerTimeout is how long a page that has used up its time has for showing that it still answers.
	answerTimeout = 2 * time.Second
	// maxWallTime ends a render however long its requests have had to wait for their turn.
	maxWallTime = 10 * time.Minute
)

//go:embed snapshot.js
var snapshotScript string

func (t *tab) render(caller context.Context, p Page) (*Document, error) {
	ctx, end := context.WithCancelCause(caller)
	defer context.AfterFunc(t.ctx, func() { end(fmt.Errorf("%w (it went away); try again", ErrUnavailable)) })()
	l := &load{tab: t, page: p, ctx: ctx, end: end, open: map[*request]struct{}{}, expected: map[network.RequestID]struct{}{}}
	t.load.Store(l)
	defer func() {
		t.load.Store(nil)
		l.finish()
	}()
	document, err := l.run()
	switch {
	case err == nil:
		return document, nil
	case caller.Err() != nil:
		return nil, caller.Err()
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrTimeout
	case errors.Is(err, context.Canceled): // chromedp's word for a lost connection
		return nil, fmt.Errorf("%w (it went away); try again", ErrUnavailable)
	}
	return nil, err
}

// address is the page's, without a password and without its fragment.
func (l *load) address() string { return l.page.URL.Origin() + l.page.URL.RequestURI() }

func (l *load) run() (*Document, error) {
	ctx, cancel := context.WithTimeout(l.ctx, l.page.Timeout)
	defer cancel()
	opened, err := cdp.Call(ctx, l.tab.target, page.Navigate, page.NavigateParams{URL: strings.TrimSuffix(l.address()+"#"+l.page.URL.Fragment(), "#")})
	if err != nil {
		return nil, err
	}
	if opened.ErrorText != "" {
		return nil, fmt.Errorf("the browser would not open it (%s)", opened.ErrorText)
	}
	rested, err := l.settle(opened.FrameID)
	if err != nil {
		return nil, err
	}
	document, err := l.snapshot(opened.FrameID)
	if err == nil && !rested && !l.isBlank(document) {
		l.tab.session.polls.add(l.slow)
	}
	return document, err
}

func (l *load) isBlank(d *Document) bool { return l.page.Blank != nil && l.page.Blank(d.HTML) }

// mayYetFill reports whether a page that is at rest is blank, and has a timer that could change that.
func (l *load) mayYetFill(frame cdp.FrameID) bool {
	ctx, cancel := context.WithTimeout(l.ctx, answerTimeout)
	defer cancel()
	var dormant bool
	if l.page.Blank == nil || l.tab.evaluate(ctx, 0, "window.__freshetDormant", &dormant) != nil || !dormant {
		return false
	}
	document, err := l.snapshot(frame)
	return err == nil && l.isBlank(document)
}

// settle waits until the page is at rest, or has had its time and still answers.
func (l *load) settle(frame cdp.FrameID) (rested bool, err error) {
	var spent, unhindered time.Duration
	// The page is asked twice, as one that was starved of CPU looks quiet with its work still queued.
	wasQuiet := false
	for began, last := time.Now(), time.Now(); ; {
		select {
		case <-time.After(pollInterval):
		case <-l.ctx.Done():
			return false, l.ctx.Err()
		}
		var quietMillis float64
		ctx, cancel := context.WithTimeout(l.ctx, max(l.page.Timeout-spent, answerTimeout))
		err := l.tab.evaluate(ctx, 0, "window.__freshetQuiet", &quietMillis)
		if cancel(); err != nil {
			return false, err
		}
		now, traffic := time.Now(), l.traffic()
		if !traffic.queued {
			spent += now.Sub(last)
		}
		if !traffic.awaited {
			// A page that is slow to answer is at work, as when a large script starts up.
			unhindered += min(now.Sub(last), quietPeriod)
		}
		last = now
		// A page that sets out for another address stops loading, and never says that it has.
		loaded := quietMillis >= 0 || traffic.movedTo != ""
		quiet := traffic.quiet >= quietPeriod && (quietMillis >= float64(quietPeriod.Milliseconds()) || traffic.movedTo != "")
		switch {
		case loaded && !traffic.awaited && (quiet && wasQuiet || unhindered >= l.page.Patience):
			return true, nil
		case spent >= l.page.Timeout, now.Sub(began) >= maxWallTime:
			return false, nil // what is still open is reported as lost
		}
		wasQuiet = quiet && (traffic.movedTo != "" || !l.mayYetFill(frame))
	}
}

// snapshot reads the document from a world of its own, which the page's scripts cannot have altered.
func (l *load) snapshot(frame cdp.FrameID) (*Document, error) {
	ctx, cancel := context.WithTimeout(l.ctx, l.page.Timeout)
	defer cancel()
	world, err := cdp.Call(ctx, l.tab.target, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame})
	if err != nil {
		return nil, err
	}
	document := &Document{Lost: l.losses()}
	arguments, err := json.Marshal([]any{l.address(), l.traffic().movedTo, l.page.MaxBytes})
	if err != nil {
		return nil, err
	}
	var html string
	if err := l.tab.evaluate(ctx, world.ExecutionContextID, fmt.Sprintf("(%s)(...%s)", snapshotScript, arguments), &html); err != nil {
		return nil, err
	}
	if html == "" || int64(len(html)) > l.page.MaxBytes {
		return nil, ErrTooLarge
	}
	document.HTML = []byte(html)
	return document, nil
}
