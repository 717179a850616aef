package reach

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// sameAddress compares addresses, ignoring the scheme, www and a trailing slash.
func sameAddress(a, b weburl.URL) bool {
	return strings.TrimPrefix(a.Host(), "www.") == strings.TrimPrefix(b.Host(), "www.") &&
		strings.TrimSuffix(a.Path(), "/") == strings.TrimSuffix(b.Path(), "/") && a.Query() == b.Query()
}

// takeSteps answers a request for the source's address with the page that its steps lead to.
func (n *Navigator) takeSteps(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	script := browser.Script{Page: browser.Page{URL: request.URL}, Steps: n.steps, Cookies: n.cookies()}
	if request.URL.Key() == n.Source.URL.Key() {
		script.URL = n.Source.URL // with its fragment
	}
	if n.Source.Method == source.Post {
		response, err := n.login.get(ctx, fetch.Request{URL: request.URL, MaxBytes: request.MaxBytes})
		if err != nil || response.Status != http.StatusOK {
			return response, err
		}
		script.Response, script.Cookies = response, n.cookies()
	}
	outcome, err := n.drive(ctx, script)
	switch _, unanswered := errors.AsType[*fetch.Error](err); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case unanswered && !errors.Is(err, browser.ErrStep), ingest.Postponement(err) != nil:
		return nil, err
	case err != nil:
		return nil, n.fail(errSteps.With(err), outcome.Picture)
	case outcome.Withheld != "":
		n.Warnings.Add("", browser.ErrWithheld.With(outcome.Withheld))
	}
	n.keepStepCookies(script.Cookies, outcome.Cookies)

	response := &fetch.Response{URL: request.URL, Status: outcome.Status, Header: http.Header{"Content-Type": {browser.ContentType}}}
	// A site's scope follows its address.
	moved := fetch.Hop{From: request.URL, To: outcome.URL, Status: http.StatusMovedPermanently}
	if n.Source.Kind == source.Site && moved.To.Key() != moved.From.Key() && sameAddress(moved.To, moved.From) && request.Follow != nil && !request.Follow(moved) {
		response.Status, response.Location = moved.Status, moved.To
		return response, nil
	}
	response.Body, response.Rendered = outcome.HTML, true
	if request.Accept != nil && response.Status < http.StatusMultipleChoices && !request.Accept(response, response.Body[:min(len(response.Body), filetype.SniffBytes)]) {
		response.Body, response.Declined = nil, true
	}
	return response, nil
}

// keepStepCookies adds the cookies that the steps have set, such as a consent, to the session.
func (n *Navigator) keepStepCookies(before, after []source.Cookie) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range after {
		if !slices.ContainsFunc(before, func(old source.Cookie) bool { return old.Name == c.Name }) {
			n.stepCookies[c.Name] = true
		}
	}
	n.Session.AddCookies(after)
}

var errSteps = problem.Define(problem.Unreachable, "steps_failed", problem.Text{EN: "{--steps}: {1}", IT: "{--steps}: {1}", RU: "{--steps}: {1}"})
