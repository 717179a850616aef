package visit

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxForcedSize bounds a page that --force-index has freed from --max-size.
	maxForcedSize = 900 * source.MB
	// MaxRedirects bounds a chain of pages that have moved.
	MaxRedirects = 10
)

// Response is what the server said.
type Response struct {
	At time.Time
	// Status is 0 if no answer came, or none was asked for. It is 200 for a 304.
	Status int
	// Downloaded is true if the visit did not rely on validators.
	Downloaded bool
	HeaderDate time.Time
	// Header is set for the source's own address.
	Header http.Header

	// described has the type and the validators of the body.
	described source.Copy
	// http is nil for an offline visit.
	http *fetch.Response
	// postponed is set if the site's own host has asked to end the run.
	postponed *ingest.PostponedError
}

// fetch requests a page, and sorts the answer by its status.
func (v *Visitor) fetch(ctx context.Context, t *Task) (Response, error) {
	if t.Offline {
		return Response{At: v.job.Clock.Now()}, nil
	}
	var r Response
	var why *problem.Problem
	var err error
	if !t.Forced {
		why, err = v.robots.Refusal(ctx, t.URL)
	}
	if err == nil && why == nil {
		request := v.request(ctx, t, &r)
		r.Downloaded = request.ETag == "" && request.LastModified == ""
		r.http, err = v.session.Get(ctx, request)
	}
	switch r.At = v.job.Clock.Now(); {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case why != nil:
		return r, Exclusion(source.Robots, why)
	case err != nil:
		err = v.failedRequest(t, &r, err)
	default:
		err = v.classifyResponse(ctx, t, &r)
	}
	return r, err
}

// request builds the request for a page. As the first bytes arrive, it notes in r what they are.
func (v *Visitor) request(ctx context.Context, t *Task, r *Response) fetch.Request {
	request := fetch.Request{
		URL: t.URL, MaxBytes: int64(v.job.Source.MaxSize), Spool: true,
		Follow: func(hop fetch.Hop) bool { return v.follows(ctx, t, hop) },
		Accept: func(response *fetch.Response, head []byte) bool {
			contentType, fileType := response.Header.Get("Content-Type"), filetype.Of(response.Header, head, response.URL.Path())
			r.described.FileType, r.described.ContentType, r.Status = fileType, contentType, response.Status
			return v.accepts(t, response.URL, fileType)
		},
	}
	if t.Forced {
		request.MaxBytes = int64(maxForcedSize)
	}
	if v.trustsValidators(t) {
		request.ETag, request.LastModified = t.Copy.ETag, t.Copy.LastModified
	}
	return request
}

// trustsValidators reports whether a 304 would tell the run all that it needs to know.
func (v *Visitor) trustsValidators(t *Task) bool {
	switch c := &t.Copy; {
	case v.job.Full, v.job.SinglesOut(t.URL), t.Lead.Download, c.Missing, c.Forced != t.Forced:
		return false
	case revisit.NeedsDownload(&t.Page, v.started), !v.Renderer.TrustsPlainBody(c, t.URL):
		return false
	case c.Stored():
		return t.Forced || c.Size <= int64(v.job.Source.MaxSize)
	default:
		return c.Withheld == source.Duplicate && !t.Home && !v.UnderOldRules(c)
	}
}

// accepts decides whether to download a body that was found at an address.
func (v *Visitor) accepts(t *Task, found weburl.URL, fileType string) bool {
	if fileType == source.HTMLType {
		return found.Key() == t.Key && (t.Forced || v.Bounds.Scope.Contains(t.URL))
	}
	// A file stays under the address that was linked: what that redirects to is often signed, and differs each time.
	return t.Forced || v.job.Source.Wants(fileType) || t.Home || v.Bounds.Scope.IsEntrance(t.Key)
}

// follows reports whether to follow a redirect within this visit, as for one that sets a cookie. A page that has moved
// gets a visit of its own, so that it is fetched once however many addresses lead there.
func (v *Visitor) follows(ctx context.Context, t *Task, hop fetch.Hop) bool {
	switch reached := v.Bounds.Reaches(hop.To); {
	case hop.To.Key() == t.Key:
		return true
	case !reached && v.Bounds.leadsToFile(t.URL, hop.To):
	case !reached && !t.Home:
		return false
	case hop.Permanent() && hop.From.Key() == t.Key && t.Page.Detail.Error() != ingest.ErrEndlessRedirects.Error():
		return false // a known loop is followed to its end here, so that it adds no records
	}
	return v.robots.Permit(ctx, hop.To) == nil
}

func (v *Visitor) failedRequest(t *Task, r *Response, err error) error {
	failure := ingest.RequestFailure(err)
	fetched, _ := errors.AsType[*fetch.Error](err)
	if failure.Reason == source.TooLarge {
		r.described.Size = max(fetched.Size, int64(v.job.Source.MaxSize)+1)
		return Exclusion(source.TooLarge, nil)
	}
	if fetched != nil && v.Bounds.Scope.OnHost(t.URL) {
		r.postponed = ingest.Postponement(fetched)
	}
	return Ending{Outcome: Failed, Failure: failure}
}

func (v *Visitor) classifyResponse(ctx context.Context, t *Task, r *Response) error {
	response := r.http
	if r.Status = response.Status; t.Home {
		r.Header = response.Header
	}
	switch isPage := r.described.FileType == source.HTMLType; {
	case !response.Location.IsZero():
		return v.redirect(ctx, t, r, response.Location, append(response.Hops, fetch.Hop{Status: r.Status})[0])
	case response.Declined && isPage && response.URL.Key() != t.Key:
		return v.redirect(ctx, t, r, response.URL, response.Hops[0])
	case response.Declined && isPage:
		return Failure(source.NotFound, errPageForFile)
	case response.Declined:
		return Exclusion(source.FormatDisabled, nil)
	case r.Status == http.StatusNotModified && !r.Downloaded:
		r.Status = http.StatusOK
	case r.Status == http.StatusOK || r.Status == http.StatusNonAuthoritativeInfo:
		if target, forwards := v.forwarded(t, r); forwards {
			return v.redirect(ctx, t, r, target, fetch.Hop{Status: http.StatusFound})
		}
		r.Downloaded = true
		r.described.ETag, r.described.LastModified, r.HeaderDate = ingest.Validators(response.Header, r.At)
	default:
		response.Discard()
		return Ending{Outcome: Failed, Failure: ingest.ResponseFailure(response)}
	}
	return nil
}

// forwarded returns where the source's own address leads by a refresh, if its stub is all that would be watched otherwise.
// Within a site, the refresh is followed like any link.
func (v *Visitor) forwarded(t *Task, r *Response) (weburl.URL, bool) {
	if !t.Home || r.described.FileType != source.HTMLType {
		return weburl.URL{}, false
	}
	target, forwards := r.http.Forwards()
	b := v.Bounds
	return target, forwards && (b.Scope.Single() || b.Scope.IsEntrance(target.Key()) || b.Baseline == nil && !b.Reaches(target))
}

// redirect distinguishes a page that has moved from a catch-all redirect, such as to a sign-in or an error page.
func (v *Visitor) redirect(ctx context.Context, t *Task, r *Response, target weburl.URL, first fetch.Hop) error {
	b := v.Bounds
	detour := !first.Permanent() && t.Copy.Stored()
	switch {
	case t.Lead.Hops >= MaxRedirects:
		return Failure(source.ServerError, ingest.ErrEndlessRedirects)
	case t.Home:
	case detour && (weburl.NamesSignIn(target.Path()) || target.ReturnsTo(t.URL)) && (v.job.Source.SendsSession() || v.Diverted(ctx, target) >= SampledPages):
		return Failure(source.Blocked, detect.ErrAsksSignIn)
	case detour && v.Diverted(ctx, target) >= SampledPages:
		// Like a 404 on many pages, that is an outage unless the site speaks against it.
		return Failure(source.NotFound, errAllRedirect.With(target.Key()))
	case !t.Forced && !b.Scope.IsEntrance(target.Key()) && b.Reaches(target) && v.askUnknown(ctx).target == target.Key():
		// A redirect to the home page is left for what it is, as that page is stored anyway.
		return Failure(source.NotFound, errRedirectsAsUnknown.With(target.Key()))
	}
	r.Status, r.described = first.Status, source.Copy{Barren: t.Lead.Barren}
	ending := Ending{Outcome: Redirected, Target: target, Permanent: first.Permanent()}
	if !t.Home && !b.Reaches(target) {
		ending.Detail = errNotFollowed
	}
	return ending
}
