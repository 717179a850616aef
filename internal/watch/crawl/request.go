package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/revisit"
)

// maxForcedSize bounds a page that --force-index has freed from --max-size.
const maxForcedSize = 900 * source.MB

// work does all of a visit that needs no other page: it runs in a worker.
func (r *run) work(ctx context.Context, v *visit) {
	defer r.containFault(v)
	if v.offline {
		v.at = r.Clock.Now()
		v.err = r.examineStored(ctx, v)
		return
	}
	response, err := r.request(ctx, v)
	v.at = r.Clock.Now()
	switch {
	case ctx.Err() != nil:
		v.err = ctx.Err()
	case err != nil:
		r.failWith(v, err)
	case response != nil:
		v.err = r.answered(ctx, v, response)
	}
}

// containFault keeps a panic to its visit. The page would be due again after a restart, so
// otherwise one odd page could keep a whole server down.
func (r *run) containFault(v *visit) {
	if fault := recover(); fault != nil {
		why := fmt.Sprintf("Freshet could not read it, by a fault of its own (%v); please report this with the page's address", fault)
		v.fail(source.ServerError, why)
		v.faulted = true
		r.warnings.addFor(v.key, why)
	}
}

// request fetches the page. The response is nil if robots.txt forbids that.
func (r *run) request(ctx context.Context, v *visit) (*fetch.Response, error) {
	if !v.forced {
		why, err := r.robots.refusal(ctx, v.url)
		if err != nil {
			return nil, err
		}
		if why != "" {
			v.exclude(source.Robots, why)
			return nil, nil
		}
	}
	request := fetch.Request{
		URL:      v.url,
		MaxBytes: int64(r.Source.MaxSize),
		Follow:   func(hop fetch.Hop) bool { return r.follows(ctx, v, hop) },
		Accept:   func(response *fetch.Response, head []byte) bool { return r.accepts(v, response, head) },
	}
	if v.forced {
		request.MaxBytes = int64(maxForcedSize)
	}
	if r.trustsValidators(v) {
		request.ETag, request.LastModified = v.copy.ETag, v.copy.LastModified
	}
	v.downloaded = request.ETag == "" && request.LastModified == ""
	return r.session.Get(ctx, request)
}

// trustsValidators reports whether a 304 would tell the run all that it needs to know.
func (r *run) trustsValidators(v *visit) bool {
	c := &v.copy
	if r.Full || r.partial() || v.lead.Download || c.Missing || c.Forced != v.forced || revisit.NeedsDownload(&v.page, r.started) || !r.trustsPlainBody(v) {
		return false
	}
	if c.Stored() {
		return v.forced || c.Size <= int64(r.Source.MaxSize)
	}
	return c.Withheld == source.Duplicate && !v.home && (c.FileType != filetype.HTML || c.Rules == r.rulesID)
}

// accepts decides from the headers and first bytes whether to download the rest.
func (r *run) accepts(v *visit, response *fetch.Response, head []byte) bool {
	contentType, path := response.Header.Get("Content-Type"), response.URL.Path()
	fileType := filetype.ByHeader(contentType, response.Header.Get("Content-Disposition"), path)
	if fileType == "" {
		fileType = filetype.Sniff(head, contentType, path)
	}
	v.fetched.FileType, v.fetched.ContentType, v.status = fileType, contentType, response.Status
	if fileType == filetype.HTML && r.Source.Kind != source.Feed {
		// A file stays under the address that was linked: what that redirects to is often signed, and
		// differs each time.
		return response.URL.Key() == v.key && (v.forced || r.scope.Contains(v.url))
	}
	return v.forced || r.wants(fileType) || v.home || r.scope.IsEntrance(v.key)
}

func (r *run) failWith(v *visit, err error) {
	var failure *fetch.Error
	switch postponed := postponement(err); {
	case postponed != nil, errors.As(err, new(*PostponedError)):
		v.fail(source.ServerError, err.Error())
		if v.throttled = true; postponed != nil && r.scope.OnHost(v.url) {
			v.err = postponed
		}
	case !errors.As(err, &failure):
		v.fail(source.Network, err.Error())
	case failure.Kind == fetch.TooLarge:
		v.exclude(source.TooLarge, "")
		v.fetched.Size = max(failure.Size, int64(r.Source.MaxSize)+1)
	case failure.Kind == fetch.Timeout:
		v.fail(source.Timeout, err.Error())
	case failure.Kind == fetch.Guarded:
		v.fail(source.Blocked, err.Error())
	case failure.Kind == fetch.Redirects:
		v.fail(source.ServerError, endlessRedirects)
	default:
		v.fail(source.Network, err.Error())
	}
}

// answered sorts a response by its status.
func (r *run) answered(ctx context.Context, v *visit, response *fetch.Response) error {
	if v.status = response.Status; v.home { // which the coordinator visits itself
		r.reading.MaxAge, r.linkHeaders = freshFor(response.Header), response.Header["Link"]
	}
	elsewhere := response.URL.Key() != v.key
	switch status := response.Status; {
	case !response.Location.IsZero():
		return r.redirect(ctx, v, response.Location, append(response.Hops, fetch.Hop{Status: status})[0])
	case response.Declined && v.fetched.FileType == filetype.HTML && elsewhere:
		return r.redirect(ctx, v, response.URL, response.Hops[0])
	case response.Declined && v.fetched.FileType == filetype.HTML:
		v.fail(source.NotFound, "the address of a file answered with a web page")
	case response.Declined:
		v.exclude(source.FormatDisabled, "")
	case status == http.StatusNotModified && !v.downloaded:
		return r.examineUnmodified(ctx, v, response)
	case status == http.StatusOK || status == http.StatusNonAuthoritativeInfo:
		v.downloaded = true
		v.takeValidators(response.Header)
		return r.examine(ctx, v, response)
	default:
		v.fail(reasonFor(status), "the server answered "+statusText(status))
		v.throttled = status == http.StatusTooManyRequests ||
			status == http.StatusServiceUnavailable && response.Header.Get("Retry-After") != ""
	}
	return nil
}

func reasonFor(status int) source.Reason {
	switch status {
	case http.StatusNotFound, http.StatusGone:
		return source.NotFound
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons:
		return source.Blocked
	}
	return source.ServerError
}

func (v *visit) takeValidators(header http.Header) {
	v.fetched.ETag = header.Get("Etag")
	stamp := header.Get("Last-Modified")
	modified, err := http.ParseTime(stamp)
	const clockSkew = time.Hour
	if err != nil || modified.After(v.at.Add(clockSkew)) || modified.Unix() <= 0 {
		return // a server would answer 304 to a future date whatever changed
	}
	// A date of this very second is a clock's, or may hide a second edit (RFC 9110 §8.8.2.2).
	if v.headerDate = modified.UTC(); stamp != header.Get("Date") {
		v.fetched.LastModified = stamp
	}
}
