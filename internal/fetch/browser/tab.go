package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

const (
	// A tall window shows much of what a page loads only as it comes into view.
	windowWidth, windowHeight = 1280, 2400

	resetTimeout = 3 * time.Second
)

//go:embed probe.js
var probeScript string

// tab has a browser context to itself, and so a process: a page that hangs it holds up no other.
type tab struct {
	process *process
	session *Session

	// ctx ends when the tab is closed or lost.
	ctx    context.Context
	cancel context.CancelFunc
	target *chromedp.Target
	// load is the page being rendered, or nil.
	load atomic.Pointer[load]
}

func (t *tab) open(ctx context.Context) error {
	isolated := func(p *target.CreateBrowserContextParams) {
		p.ProxyServer, p.ProxyBypassList, p.DisposeOnDetach = nowhere, noBypass, new(true)
	}
	parent, abort := context.WithCancel(t.process.ctx)
	tabCtx, closeTab := chromedp.NewContext(parent, chromedp.WithNewBrowserContext(isolated), chromedp.WithRuntimeDisabled(),
		chromedp.WithListener(t.follow))
	t.ctx, t.cancel = tabCtx, func() { closeTab(); abort() }
	defer time.AfterFunc(startTimeout, abort).Stop()
	defer context.AfterFunc(ctx, abort)()
	if err := chromedp.Do(t.ctx); err != nil {
		return err
	}
	c := chromedp.FromContext(t.ctx)
	t.target = c.Target
	t.listen()
	var err error
	call := func(s cdp.Session, method string, params any) {
		if err == nil {
			err = s.Call(t.ctx, method, params, nil)
		}
	}
	// chromedp has turned these on, and they would report every node.
	for _, domain := range []string{"CSS", "DOM", "Log"} {
		call(t.target, domain+".disable", cdp.Empty{})
	}
	call(c.Browser, cdpbrowser.SetDownloadBehavior.Method,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: c.BrowserContextID})
	call(t.target, network.SetBypassServiceWorker.Method, network.SetBypassServiceWorkerParams{Bypass: true})
	err = cmp.Or(err, t.resize(t.ctx, windowHeight))
	call(t.target, page.AddScriptToEvaluateOnNewDocument.Method, page.AddScriptToEvaluateOnNewDocumentParams{Source: probeScript})
	call(t.target, intercept.Enable.Method, intercept.EnableParams{})
	return err
}

// follow notes the requests that the page itself counts as open. On a busy machine a request is intercepted
// long after it is made, while these events always precede the answer to a later question.
func (t *tab) follow(event any) {
	l := t.load.Load()
	if l == nil {
		return
	}
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		l.expect(e.RequestID, true)
	case *network.EventLoadingFinished:
		l.expect(e.RequestID, false)
	case *network.EventLoadingFailed:
		l.expect(e.RequestID, false)
	}
}

func (t *tab) listen() {
	on(t, intercept.RequestPaused, func(e intercept.EventRequestPaused) {
		if l := t.load.Load(); l == nil || !l.take(&e) {
			t.refuse(e.RequestID, network.ErrorReasonAborted)
		}
	})
	on(t, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) {
		_, _ = cdp.Call(t.ctx, t.target, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: e.Type == "beforeunload"})
	})
	on(t, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		if l := t.load.Load(); l != nil {
			l.end(ErrCrashed)
		}
	})
}

// on handles the events of one kind, in order, for as long as the tab lives.
func on[E any](t *tab, kind cdp.Event[E], handle func(E)) {
	events := cdp.Events(t.ctx, t.target, kind)
	go func() {
		for event, err := range events {
			if err == nil {
				handle(event)
			}
		}
	}()
}

func (t *tab) close() {
	if t.cancel != nil {
		t.cancel()
	}
}

// reset stops the page's scripts, and reports whether the tab can take another.
func (t *tab) reset() bool {
	ctx, cancel := context.WithTimeout(t.ctx, resetTimeout)
	defer cancel()
	// The next page must not depend on this one. A sandboxed page has no storage, and throws.
	_ = t.evaluate(ctx, 0, `localStorage.clear(), sessionStorage.clear(), true`, new(bool))
	_, err := cdp.Call(ctx, t.target, page.Navigate, page.NavigateParams{URL: "about:blank"})
	var blank bool
	return err == nil && t.evaluate(ctx, 0, `location.href == "about:blank"`, &blank) == nil && blank
}

// refuse and fulfil ignore errors: those mean that the page no longer wants the answer.
func (t *tab) refuse(id intercept.RequestID, reason network.ErrorReason) {
	_, _ = cdp.Call(t.ctx, t.target, intercept.FailRequest, intercept.FailRequestParams{RequestID: id, ErrorReason: reason})
}

func (t *tab) fulfil(ctx context.Context, id intercept.RequestID, r *reply) {
	_, _ = cdp.Call(ctx, t.target, intercept.FulfillRequest, intercept.FulfillRequestParams{
		RequestID: id, ResponseCode: int64(r.status), ResponsePhrase: "-", ResponseHeaders: r.header, Body: r.body,
	})
}

// evaluate runs a script in a world of the page: its own for 0.
func (t *tab) evaluate(ctx context.Context, world runtime.ExecutionContextID, script string, result any) error {
	answer, err := cdp.Call(ctx, t.target, runtime.Evaluate, runtime.EvaluateParams{Expression: script, ContextID: world, ReturnByValue: new(true)})
	switch {
	case err != nil:
		return err
	case answer.ExceptionDetails != nil:
		return errUnreadable.With(answer.ExceptionDetails.Text)
	case answer.Result == nil:
		return errSilent
	}
	return json.Unmarshal(answer.Result.Value, result)
}

func (t *tab) resize(ctx context.Context, height int64) error {
	size := emulation.SetDeviceMetricsOverrideParams{Width: windowWidth, Height: height, DeviceScaleFactor: 1}
	return t.target.Call(ctx, emulation.SetDeviceMetricsOverride.Method, size, nil)
}

// run calls a function in a world of its own, which the page's scripts cannot have altered.
func (t *tab) run(ctx context.Context, frame cdp.FrameID, function string, arguments []any, result any) error {
	world, err := cdp.Call(ctx, t.target, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: "freshet"})
	if err != nil {
		return err
	}
	list, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	return t.evaluate(ctx, world.ExecutionContextID, fmt.Sprintf("(%s)(...%s)", function, list), result)
}
