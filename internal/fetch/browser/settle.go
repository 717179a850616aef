package browser

import (
	"context"
	_ "embed"
	"errors"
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

func (t *tab) render(ctx context.Context, p Page) (document *Document, err error) {
	err = t.with(ctx, p, nil, func(l *load) error {
		document, err = l.run()
		return err
	})
	return document, err
}

// with serves a page's requests while work is done on it. w is nil unless that is steps.
func (t *tab) with(caller context.Context, p Page, w *walk, work func(*load) error) error {
	ctx, end := context.WithCancelCause(caller)
	defer context.AfterFunc(t.ctx, func() { end(errGone) })()
	l := &load{tab: t, page: p, walk: w, ctx: ctx, end: end, open: map[*request]struct{}{}, expected: map[network.RequestID]struct{}{}}
	t.load.Store(l)
	defer func() {
		t.load.Store(nil)
		l.finish()
	}()
	err := work(l)
	switch {
	case err == nil:
		return nil
	case caller.Err() != nil:
		return caller.Err()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return ErrTimeout
	case errors.Is(err, context.Canceled): // chromedp's word for a lost connection
		return errGone
	}
	return err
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
		return nil, errNotOpened.With(opened.ErrorText)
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
	wasQuiet, documents := false, l.traffic().documents
	for began, last := time.Now(), time.Now(); ; {
		select {
		case <-time.After(pollInterval):
		case <-l.ctx.Done():
			return false, l.ctx.Err()
		}
		var quietMillis float64
		ctx, cancel := context.WithTimeout(l.ctx, max(l.page.Timeout-spent, answerTimeout))
		err := l.tab.evaluate(ctx, 0, "window.__freshetQuiet", &quietMillis)
		now, traffic, timedOut := time.Now(), l.traffic(), ctx.Err() != nil
		if cancel(); err != nil && (timedOut || traffic.documents == documents) {
			return false, err
		} else if err != nil || traffic.documents != documents {
			// The page has given way to another.
			documents, unhindered, wasQuiet, quietMillis = traffic.documents, 0, false, -1
		}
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

// snapshot reads the document, less what was filled in.
func (l *load) snapshot(frame cdp.FrameID) (*Document, error) {
	ctx, cancel := context.WithTimeout(l.ctx, l.page.Timeout)
	defer cancel()
	document, secrets := &Document{Lost: l.losses()}, []string{}
	if l.walk != nil {
		secrets = append(secrets, l.walk.secrets()...)
	}
	var html string
	if err := l.tab.run(ctx, frame, snapshotScript, []any{l.address(), l.traffic().movedTo, l.page.MaxBytes, secrets}, &html); err != nil {
		return nil, err
	}
	if html == "" || int64(len(html)) > l.page.MaxBytes {
		return nil, ErrTooLarge
	}
	document.HTML = []byte(html)
	return document, nil
}
