package crawl

import (
	"cmp"
	"context"
	"crypto/sha256"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/fetch/robots"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxParsingBytes bounds the HTML that a run parses at once, as a tree can be 15 times its size.
	maxParsingBytes = 8 << 20
	// maxSampleBlocks keeps a huge page from waiting, in memory, for the template.
	maxSampleBlocks = 10_000
)

func headerDirectives(header http.Header) robots.Directives {
	return robots.ParseDirectives(fetch.Token, header["X-Robots-Tag"]...)
}

// examineUnmodified handles a 304.
func (r *run) examineUnmodified(ctx context.Context, v *visit, response *fetch.Response) error {
	v.status = http.StatusOK
	if v.copy.FileType == source.FeedType {
		v.outcome, v.fetched = unchanged, v.copy
		return nil
	}
	if headerDirectives(response.Header).NoIndex && !v.forced {
		v.fetched = v.copy
		v.exclude(source.NoIndex, "")
		return nil
	}
	if v.copy.Stored() && r.underOldRules(&v.copy) {
		return r.examineStored(ctx, v)
	}
	v.outcome, v.fetched = unchanged, v.copy
	return nil
}

func (r *run) underOldRules(c *source.Copy) bool {
	return (c.FileType == filetype.HTML || c.FileType == source.FeedType) && c.Rules != r.rulesID
}

// examineStored extracts the stored body under today's rules.
func (r *run) examineStored(ctx context.Context, v *visit) error {
	body, page, err := r.extractStored(ctx, v.url)
	if err != nil {
		return err
	}
	v.outcome, v.fetched, v.body = read, v.copy, body
	r.takePage(v, page)
	r.writeText(v)
	v.views = []items.View{{Items: page.Items, Reread: true}}
	v.reextracted = v.fetched.TextHash != v.copy.TextHash
	return nil
}

func (r *run) extractStored(ctx context.Context, address weburl.URL) ([]byte, *extract.Page, error) {
	version, found, err := r.Archive.Version(ctx, r.Source.ID, address.Key(), 0)
	if err != nil {
		return nil, nil, err
	}
	if !found { // it has just given way to a duplicate
		return nil, &extract.Page{}, nil
	}
	return version.Body, r.extract(address, version.ContentType, version.Body), nil
}

func (r *run) extract(address weburl.URL, contentType string, body []byte) *extract.Page {
	return extract.HTML(extract.Input{Body: body, ContentType: contentType, URL: address, Rules: r.rules})
}

// examine makes a candidate of a body that was downloaded.
func (r *run) examine(ctx context.Context, v *visit, response *fetch.Response) error {
	v.outcome, v.body = read, response.Body
	v.fetched.Size, v.fetched.BodyHash = int64(len(v.body)), sha256.Sum256(v.body)
	if r.provesFeed(v, v.body) {
		return errIsFeed
	}
	directives := headerDirectives(response.Header)
	if r.Source.Kind == source.Feed {
		v.fetched.FileType, directives = source.FeedType, robots.Directives{} // feeds are kept out of search engines, not readers
	}
	c := &v.copy
	v.fetched.NoFollow = directives.NoFollow
	sameBody := v.fetched.BodyHash == c.BodyHash && v.fetched.ContentType == c.ContentType && v.fetched.NoFollow == c.NoFollow
	if sameBody && c.Stored() && !c.Missing && c.Held == "" && c.Forced == v.forced && !directives.NoIndex && !r.underOldRules(c) && r.trustsPlainBody(v) {
		etag, lastModified := v.fetched.ETag, v.fetched.LastModified
		v.outcome, v.fetched, v.body = unchanged, *c, nil
		v.fetched.ETag, v.fetched.LastModified = etag, lastModified
		return nil
	}
	v.exposed = !c.Stored() && r.exposed(v)
	if v.fetched.FileType == source.FeedType {
		return r.examineFeed(ctx, v, response.URL)
	}
	if v.fetched.FileType != filetype.HTML {
		r.examineFile(v, response, directives)
		return nil
	}
	return r.examinePage(ctx, v, response, directives)
}

// examineFile compares bytes, and nothing else: files are not looked into.
func (r *run) examineFile(v *visit, response *fetch.Response, directives robots.Directives) {
	c := &v.copy
	v.fetched.Fingerprint = source.Fingerprint(v.fetched.BodyHash[:])
	v.fetched.Title = cmp.Or(c.Title, v.lead.Text, v.page.Title, fileName(response))
	v.setLinks = true
	r.companions.Observe(v.url, v.foundOn(), false)
	switch {
	case directives.NoIndex && !v.forced:
		v.exclude(source.NoIndex, "")
	case c.HasHistory() && v.fetched.BodyHash != c.BodyHash:
		v.change = bytesChange(c, &v.fetched)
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

func (r *run) examinePage(ctx context.Context, v *visit, response *fetch.Response, directives robots.Directives) error {
	weight := min(v.fetched.Size, maxParsingBytes)
	if err := r.parsing.Acquire(ctx, weight); err != nil {
		return err
	}
	defer r.parsing.Release(weight)
	page, err := r.readPage(ctx, v, response)
	defer func() { v.readings = nil }()
	if err != nil || v.outcome == failed {
		return err
	}
	r.takePage(v, page)
	r.noteHubs(v, v.url, page.Hubs, page.Self)
	own := robots.ParseDirectives(fetch.Token, page.Robots...)
	noIndex := (directives.NoIndex || own.NoIndex) && !v.forced
	noFollow := directives.NoFollow || own.NoFollow
	r.companions.Observe(v.url, v.foundOn(), noIndex && noFollow)
	if v.copy.Stored() || !noIndex && v.mayReturn() {
		if err := r.compareReadings(ctx, v, page); err != nil {
			return err
		}
	}
	if v.outcome == failed || !v.copy.Stored() && r.failAsSoftNotFound(ctx, v) {
		return nil
	}
	if !v.copy.HasHistory() {
		if err := r.learnFromNewPage(ctx, v, page.Blocks); err != nil {
			return err
		}
	}
	if err := r.rereadItems(ctx, v); err != nil {
		return err
	}
	v.views = append(v.views, items.View{Items: page.Items, NewlyMarked: v.newlyMarked})
	if v.fetched.Barren = v.copy.Barren; v.copy.Key == "" {
		v.fetched.Barren = r.traps.Observe(v.url, v.lead.Barren, page.Title, page.Blocks)
	}
	if noIndex {
		v.exclude(source.NoIndex, "")
	} else if !r.learning.Load() || len(v.blocks) > maxSampleBlocks {
		r.writeText(v)
	}
	v.setLinks = true
	if noFollow || r.Source.Kind != source.Site {
		return nil
	}
	return r.followLinks(ctx, v, page)
}

func failAsStandIn(v *visit, page *extract.Page) {
	switch change.Recognize(page.Title, page.Blocks, page.Scripts) {
	case change.Challenge:
		v.fail(source.Blocked, "the server answered with a bot check or waiting room; ask the site's owner to let Freshet in")
	case change.Maintenance:
		v.fail(source.ServerError, "the server answered with a maintenance or error notice")
	case change.NotFound:
		v.fail(source.NotFound, `the server answered with a "not found" page`)
	case change.None:
	}
}

// takePage notes what extraction found.
func (r *run) takePage(v *visit, page *extract.Page) {
	f := &v.fetched
	f.Title, f.Language, f.Fingerprint, f.Rules = page.Title, page.Language, page.Fingerprint, r.rulesID
	switch {
	case page.Canonical.IsZero():
		f.Canonical = 0
	case page.Canonical.Key() == v.key:
		f.Canonical = 1
	default:
		f.Canonical = -1
	}
	v.blocks = page.Blocks
	for _, warning := range page.Warnings {
		r.warnings.addFor(v.key, warning)
	}
	if page.Routes > 0 {
		r.keepRoutes(v, page)
	}
}

func (r *run) writeText(v *visit) {
	v.text = r.template.Text(v.blocks)
	v.fetched.TextHash, v.blocks = xxh3.HashString(v.text), nil
}

// followLinks queues the links that are new to the run.
func (r *run) followLinks(ctx context.Context, v *visit, page *extract.Page) error {
	keys := make([]string, len(page.Links))
	v.links = make([]string, len(page.Links))
	for i, link := range page.Links {
		keys[i], v.links[i] = link.URL.Key(), link.URL.String()
	}
	claimed, err := r.Frontier.Claim(ctx, keys)
	if err != nil {
		return err
	}
	var leads []source.Lead
	for _, i := range claimed {
		link := page.Links[i]
		if !r.reaches(link.URL) || r.partial() && !r.named(link.URL) {
			continue
		}
		lead := leadTo(link.URL, v.key, v.fetched.Barren)
		lead.Exposed, lead.Text = v.exposed, page.LinkText(link)
		leads = append(leads, lead)
	}
	return r.Frontier.Push(ctx, leads...)
}
