package crawl

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/watch/rendering"
	"github.com/freshet/freshet/internal/weburl"
)

// readings are a page without its scripts and, if it was rendered, with them.
type readings struct {
	plain, rendered *extract.Page
	document        *browser.Document
	// lost are the page's failed requests to its own site.
	lost []browser.Loss
}

// readPage returns the reading of a downloaded page that counts, and makes the visit describe it. The
// visit may have failed.
func (r *run) readPage(ctx context.Context, v *visit, response *fetch.Response) (*extract.Page, error) {
	mode := r.Source.RenderOf(v.url)
	in := extract.Input{Body: v.body, ContentType: v.fetched.ContentType, URL: v.url, Rules: r.rules}
	in.Shape = mode == source.RenderAuto && r.tabs != nil
	both := readings{plain: extract.HTML(in)}
	// A bot check is never run, as that would be an attempt to get round it.
	if v.failIfStandIn(both.plain); v.outcome == failed {
		return nil, nil
	}
	if mode == source.RenderNever {
		return both.plain, nil
	}
	class, err := r.classify(ctx, v, response, mode, &both)
	if err == nil && class.Browser && both.rendered == nil {
		err = r.render(ctx, v.url, response, v.forced, &both)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if v.fetched.Rendering = class; both.rendered != nil {
		v.readings = new(both)
	}
	switch {
	case err != nil:
		r.failToRender(v, err)
	case class.Browser:
		// What an empty shell was a duplicate of says nothing of the page, which was there all along.
		v.exposed = v.exposed || v.copy.Withheld == source.Duplicate && !v.copy.Rendering.Browser
		v.takeRendered(&both)
		v.failIfStandIn(both.rendered)
		return both.rendered, nil
	}
	return both.plain, nil
}

func (v *visit) failIfStandIn(page *extract.Page) {
	if !v.forced {
		failAsStandIn(v, page)
	}
}

// render adds the rendered reading. A shell that has lost a request and stays empty has failed.
func (r *run) render(ctx context.Context, address weburl.URL, response *fetch.Response, forced bool, both *readings) error {
	if r.tabs == nil {
		return errNoBrowser
	}
	page := browser.Page{URL: address, Response: response, Timeout: time.Duration(r.Source.Timeout), MaxBytes: int64(r.Source.MaxSize)}
	if r.watchesRoute(address) {
		page.URL = r.Source.URL
	}
	if !forced {
		page.Allow = r.allowRequest
	}
	page.Blank = blankTest(both.plain, extract.Input{URL: address, Rules: r.rules})
	document, err := r.tabs.Render(ctx, page)
	if err != nil {
		return err
	}
	rendered := r.extract(address, browser.ContentType, document.HTML)
	var lost []browser.Loss
	for _, loss := range document.Lost {
		if browser.SameSite(loss.URL, address) {
			lost = append(lost, loss)
		}
	}
	if len(document.Lost) > 0 && rendering.IsShell(both.plain) && len(rendered.Items) <= len(both.plain.Items) {
		if bad := slices.IndexFunc(lost, isPassing); bad >= 0 && rendering.LooksEmpty(rendered) {
			return incomplete(lost[bad:])
		}
		if rendering.StaysBlank(both.plain, rendered) {
			return incomplete(slices.Concat(lost, document.Lost))
		}
	}
	both.rendered, both.document, both.lost = rendered, document, lost
	return nil
}

// blankTest lets the browser tell whether a shell has been filled. It is nil for a page that is no shell.
func blankTest(plain *extract.Page, in extract.Input) func([]byte) bool {
	if !rendering.IsShell(plain) {
		return nil
	}
	return func(html []byte) bool {
		in.Body, in.ContentType = html, browser.ContentType
		return rendering.StaysBlank(plain, extract.HTML(in))
	}
}

// watchesRoute reports whether the source is one page, given with a route.
func (r *run) watchesRoute(address weburl.URL) bool {
	return r.Source.Kind != source.Site && r.Source.URL.IsRoute() && address.Key() == r.Source.URL.Key()
}

func (r *run) allowRequest(ctx context.Context, address weburl.URL) error {
	why, err := r.robots.refusal(ctx, address)
	if why != "" {
		return fmt.Errorf("%s: %s", address.Key(), why)
	}
	return err
}

func isPassing(loss browser.Loss) bool { return loss.Passing }

func incomplete(lost []browser.Loss) error {
	return fmt.Errorf("its scripts did not get what they asked for: %w", lost[0].Err)
}

// takeRendered drops the shell's validators and date, which say nothing of what fills it.
func (v *visit) takeRendered(both *readings) {
	f := &v.fetched
	v.body, v.headerDate = both.document.HTML, time.Time{}
	f.Size, f.BodyHash, f.ContentType = int64(len(v.body)), sha256.Sum256(v.body), browser.ContentType
	f.ETag, f.LastModified, f.Rendering.Lost = "", "", len(both.lost)
}

func (r *run) failToRender(v *visit, err error) {
	reason := source.ServerError
	if errors.Is(err, browser.ErrTimeout) {
		reason = source.Timeout
	}
	v.fail(reason, err.Error())
	// A page is not paused, and at last given up, for want of a browser.
	v.unrendered, v.throttled = true, errors.Is(err, browser.ErrUnavailable)
	r.warnings.addFor(v.key, "it was not read, as "+err.Error())
}

// compareReadings is compare, for a page that may have been rendered, now or before.
func (r *run) compareReadings(ctx context.Context, v *visit, page *extract.Page) error {
	both, was, is := v.readings, v.copy.Rendering.Browser, v.fetched.Rendering.Browser
	if !was && !is {
		return r.compare(ctx, v, page)
	}
	_, old, err := r.extractStored(ctx, v.url)
	if err != nil {
		return err
	}
	if was != is && !r.changedBothWays(v, old) {
		// A change of class is not a change of content, and what it brings to light was there before.
		v.reextracted, v.exposed = true, true
		v.views = append(v.views, items.View{Items: page.Items, Reread: true})
		return nil
	}
	if is && len(both.document.Lost) > 0 {
		switch lacks := len(r.delta(v, old.Blocks, page.Blocks).Removed) > 0 || len(page.Items) < len(old.Items); {
		case lacks && len(both.lost) > v.copy.Rendering.Lost:
			r.failToRender(v, incomplete(both.lost))
			return nil
		case lacks && change.Collapsed(old.Blocks, page.Blocks) && rendering.LooksEmpty(page):
			r.failToRender(v, incomplete(both.document.Lost))
			return nil
		}
	}
	return r.compare(ctx, v, page)
}

// changedBothWays reports whether a stored page differs from today's, however that is read.
func (r *run) changedBothWays(v *visit, old *extract.Page) bool {
	both := v.readings
	return both != nil && !rendering.LooksEmpty(old) &&
		!r.delta(v, old.Blocks, both.plain.Blocks).Empty() && !r.delta(v, old.Blocks, both.rendered.Blocks).Empty()
}

// asStored reads a page in the way that its stored body was, so that the two can be compared. It is nil
// if that fails.
func (r *run) asStored(ctx context.Context, address weburl.URL, response *fetch.Response, plain *extract.Page) *extract.Page {
	lost, rendered := r.classes.rendered[xxh3.HashString(address.Key())]
	if !rendered || change.Recognize(plain.Title, plain.Blocks, plain.Scripts) != change.None {
		return plain
	}
	both := readings{plain: plain}
	if r.render(ctx, address, response, false, &both) != nil || len(both.lost) > lost {
		return nil
	}
	return both.rendered
}

// keepRoutes makes pages of the links that are routes, where a browser can show them.
func (r *run) keepRoutes(v *visit, page *extract.Page) {
	for i := range page.Links {
		switch link := &page.Links[i]; {
		case !link.URL.IsRoute() || !r.scope.Contains(link.URL):
		case r.tabs != nil && r.Source.RenderOf(link.URL) != source.RenderNever:
			link.URL = link.URL.AsPage()
		default:
			r.warnings.addFor(v.key, "its links to script routes (#/…) were skipped, as following them takes a browser")
			return
		}
	}
}
