package visit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Content is what a page says.
type Content struct {
	// Fetched describes the body. It is to replace those fields of the archive's record.
	Fetched  source.Copy
	Body     []byte
	Document *extract.Document
	// Reread is true if the body is the stored one, under new rules.
	Reread bool
	robots.Directives

	// plain is the page without its scripts, and rendering how it fared with them.
	plain     *extract.Document
	rendering render.Reading
}

func headerDirectives(response *fetch.Response) robots.Directives {
	return robots.ParseDirectives(fetch.Token, response.Header["X-Robots-Tag"]...)
}

// UnderOldRules reports whether a page's body could read differently now.
func (v *Visitor) UnderOldRules(c *source.Copy) bool {
	return extract.Reads(c.FileType) && c.Rules != v.rulesID
}

func (v *Visitor) barredByNoIndex(t *Task, d robots.Directives) bool {
	return d.NoIndex && !t.Forced && v.job.Source.ObeysNoIndex()
}

// SaysNoIndex reports whether the markup of a site's stored page does. Its headers are not kept.
func SaysNoIndex(page *source.Version, site weburl.URL) bool {
	document := extract.HTML(extract.Input{Body: page.Body, ContentType: page.ContentType, URL: site})
	return robots.ParseDirectives(fetch.Token, document.Robots...).NoIndex
}

// read turns a response into content, unless it shows the page to be unchanged.
func (v *Visitor) read(ctx context.Context, t *Task, r *Response) (Content, error) {
	old := &t.Copy
	switch {
	case r.Downloaded:
		return v.readBody(ctx, t, r)
	case r.http != nil && v.barredByNoIndex(t, headerDirectives(r.http)):
		return Content{Fetched: *old}, Exclusion(source.NoIndex, nil)
	case !t.Offline && (!old.Stored() || !v.UnderOldRules(old)):
		return Content{Fetched: *old}, Ending{Outcome: Unchanged}
	}
	version, document, err := v.extractStored(ctx, t.URL)
	if err != nil {
		return Content{}, err
	}
	c := Content{Fetched: *old, Body: version.Body, Document: document, Reread: true, Directives: robots.Directives{NoFollow: old.NoFollow}}
	if v.describe(t, &c); !old.Rendering.Browser && v.Renderer.LacksBrowser(t.URL, document) {
		c.Fetched.Rendering = source.Rendering{Basis: source.NeedsBrowser}
	}
	return c, nil
}

func (v *Visitor) readBody(ctx context.Context, t *Task, r *Response) (c Content, err error) {
	c = Content{Fetched: r.described, Body: r.http.Body, Directives: headerDirectives(r.http)}
	f, old := &c.Fetched, &t.Copy
	f.Size, f.BodyHash, f.NoFollow = int64(len(c.Body)), sha256.Sum256(c.Body), c.NoFollow
	if t.KindOpen {
		if kind := KindOf(&v.job.Source, f.FileType, c.Body); kind != source.Site {
			return c, Ending{Outcome: OtherKind, Kind: kind}
		}
	}
	sameBody := f.BodyHash == old.BodyHash && f.ContentType == old.ContentType && f.NoFollow == old.NoFollow &&
		(old.Unread == nil || !v.job.Full && !v.job.SinglesOut(t.URL)) // it may only have run out of time
	if sameBody && old.Stored() && !old.Missing && old.Held == "" && old.Forced == t.Forced &&
		!v.barredByNoIndex(t, c.Directives) && !v.UnderOldRules(old) && v.Renderer.TrustsPlainBody(old, t.URL) {
		same := *old
		same.ETag, same.LastModified = f.ETag, f.LastModified
		return Content{Fetched: same}, Ending{Outcome: Unchanged}
	}
	in := extract.Input{Body: c.Body, ContentType: f.ContentType, FileType: f.FileType, URL: t.URL, Rules: v.rules, Shape: v.Renderer.Renders(t.URL)}
	if c.Document, err = extract.Read(ctx, in); err != nil {
		return c, err
	}
	if target := c.Document.Canonical; v.showsRedirect(t, target, c.Body) {
		err = v.redirect(ctx, t, r, target, fetch.Hop{Status: http.StatusMovedPermanently})
		return Content{Fetched: r.described}, err
	}
	if c.Document.IsFile {
		f.Title = cmp.Or(old.Title, t.Lead.Text, t.Page.Title, fileName(r.http))
	} else if err = v.render(ctx, t, r, in, &c); err != nil {
		return c, err
	}
	v.describe(t, &c)
	return c, nil
}

// showsRedirect reports whether a body is that of the page that the address redirects to. MediaWiki answers so for one that was moved.
func (v *Visitor) showsRedirect(t *Task, canonical weburl.URL, body []byte) bool {
	return !canonical.IsZero() && canonical.Key() != t.Key && !t.Home && !t.Forced && v.Bounds.Reaches(canonical) &&
		bytes.Contains(body, []byte(`"wgRedirectedFrom":`))
}

// render replaces a page's content with what its scripts make of it, if they are needed.
func (v *Visitor) render(ctx context.Context, t *Task, r *Response, in extract.Input, c *Content) (err error) {
	// A bot check is never run, as that would be an attempt to get round it.
	if err := v.botCheck(t, c.Document); err != nil {
		return err
	}
	c.plain = c.Document
	c.rendering, err = v.Renderer.Read(ctx, &render.Page{
		Input: in, Response: r.http, Plain: c.plain, Copy: &t.Copy, SameBody: c.Fetched.BodyHash == t.Copy.BodyHash, Forced: t.Forced,
		Stored: func() (*extract.Document, error) { return v.Stored(ctx, t.URL) },
	})
	f := &c.Fetched
	switch f.Rendering = c.rendering.Class; {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return v.unrendered(t, err)
	case !f.Rendering.Browser:
		return nil
	}
	// The shell's validators say nothing of what fills it.
	c.Body, c.Document = c.rendering.HTML, c.rendering.Rendered
	f.Size, f.BodyHash, f.ContentType = int64(len(c.Body)), sha256.Sum256(c.Body), browser.ContentType
	f.ETag, f.LastModified, f.Rendering.Lost = "", "", len(c.rendering.LostHere)
	return v.botCheck(t, c.Document)
}

func (v *Visitor) botCheck(t *Task, page *extract.Document) error {
	if detect.IsBotCheck(page) && !t.Forced {
		return v.SoftFailure(t.Key, detect.ErrorPage(page))
	}
	return nil
}

func (v *Visitor) unrendered(t *Task, err error) Ending {
	ending := Failure(source.ServerError, problem.From(err))
	if errors.Is(err, browser.ErrTimeout) {
		ending.Reason = source.Timeout
	}
	// A page is not paused, and at last given up, for want of a browser.
	ending.Unrendered, ending.Throttled = true, errors.Is(err, browser.ErrUnavailable)
	v.warnings.Add(t.Key, errUnrendered.With(err))
	return ending
}

// describe completes content with what extraction has found.
func (v *Visitor) describe(t *Task, c *Content) {
	f, d := &c.Fetched, c.Document
	f.Language, f.Rules, f.Canonical = d.Language, v.rulesID, 0
	if !d.Unselected || !v.Bounds.Scope.Single() { // a single page then fails, and is not read in another way
		for _, warning := range d.Warnings {
			v.warnings.Add(t.Key, warning)
		}
	}
	if err := v.rules.Misfit(f.FileType); err != nil && t.Home && (v.Bounds.Scope.Single() || len(v.job.Source.Files) == 0) {
		v.warnings.Add(t.Key, err)
	}
	if d.IsFile {
		f.Title, f.Fingerprint = cmp.Or(d.Title, f.Title), source.Fingerprint(f.BodyHash[:])
		f.Unread, f.Values = d.Unread, source.PackValues(d.Values)
		return
	}
	f.Title, f.Fingerprint, f.PageType = d.Title, d.Fingerprint, d.PageType()
	if d.Canonical.Key() == t.Key {
		f.Canonical = 1
	} else if !d.Canonical.IsZero() {
		f.Canonical = -1
	}
	own := robots.ParseDirectives(fetch.Token, d.Robots...)
	c.NoIndex, c.NoFollow = c.NoIndex || own.NoIndex, c.NoFollow || own.NoFollow
	if d.Routes > 0 {
		v.keepRoutes(t, d)
	}
}

// keepRoutes makes pages of the links that are routes, where a browser can show them.
func (v *Visitor) keepRoutes(t *Task, page *extract.Document) {
	for i := range page.Links {
		switch link := &page.Links[i]; {
		case !link.URL.IsRoute() || !v.Bounds.Scope.Contains(link.URL):
		case v.Renderer.Renders(link.URL):
			link.URL = link.URL.AsPage()
		default:
			v.warnings.Add(t.Key, errRoutesSkipped)
			return
		}
	}
}

func fileName(response *fetch.Response) string {
	if _, parameters, err := mime.ParseMediaType(response.Header.Get("Content-Disposition")); err == nil && parameters["filename"] != "" {
		return strings.ToValidUTF8(parameters["filename"], "?")
	}
	name := path.Base(response.URL.Path())
	if plain, err := url.PathUnescape(name); err == nil {
		return strings.ToValidUTF8(plain, "?")
	}
	return name
}

// KindOf returns the kind of a source by the first bytes at its address. A file is a single page, unless it
// is a sitemap or the settings say where else to go.
func KindOf(s *source.Source, fileType string, head []byte) source.Kind {
	isFeed := s.JQ == "" && feed.Is(head)
	head = head[:min(len(head), filetype.SniffBytes)]
	switch {
	case isFeed:
		return source.Feed
	case fileType == source.HTMLType, fileType == "", len(s.Include)+len(s.Sitemaps) > 0, bytes.Contains(head, []byte("sitemaps.org/schemas")), s.URL.Path() == "/robots.txt":
		return source.Site
	}
	return source.SinglePage
}
