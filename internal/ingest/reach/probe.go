package reach

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

var (
	passwordField = regexp.MustCompile(`type\s*=\s*["']?password`)
	signOutWords  = []string{"logout", "log-out", "log_out", "log out", "logoff", "signout", "sign-out", "sign_out", "sign out"}
)

// summarize reduces a response to the features that show whether it was signed in.
func summarize(response *fetch.Response) source.SessionResponse {
	answer := source.SessionResponse{Status: response.Status}
	if to := response.Location; !to.IsZero() {
		// The query, and a parameter of the path, often differ each time.
		path, _, _ := strings.Cut(to.Path(), ";")
		answer.Target = to.Host() + path
		return answer
	}
	if !strings.Contains(response.Header.Get("Content-Type"), "html") {
		return answer
	}
	body := bytes.ToLower(response.Body)
	answer.AsksPassword = passwordField.Match(body)
	answer.OffersSignOut = slices.ContainsFunc(signOutWords, func(mark string) bool { return bytes.Contains(body, []byte(mark)) })
	return answer
}

// probeSignedIn and probeSignedOut follow no redirects.
func probeSignedIn(ctx context.Context, session *fetch.Session, address weburl.URL) (source.SessionResponse, error) {
	return relay(ctx, session, &fetch.Relayed{URL: address, Method: http.MethodGet})
}

func probeSignedOut(ctx context.Context, session *fetch.Session, address weburl.URL) (source.SessionResponse, error) {
	return relay(ctx, session, &fetch.Relayed{URL: address, Method: http.MethodGet, OwnCookies: true})
}

func relay(ctx context.Context, session *fetch.Session, request *fetch.Relayed) (source.SessionResponse, error) {
	response, err := session.Relay(ctx, request)
	if err != nil {
		return source.SessionResponse{}, err
	}
	return summarize(response), nil
}

// probeCandidates lists the source's address, where the sign-in ended, and where it began. One that
// holds a secret is left out, as asking for it could be a sign-in itself.
func probeCandidates(home, landing weburl.URL, steps source.Steps) []weburl.URL {
	candidates := []weburl.URL{home}
	for _, address := range append([]weburl.URL{landing}, steps.Addresses(home)[1:]...) {
		query, _ := url.QueryUnescape(address.Query())
		holdsValue := slices.ContainsFunc(steps, func(s source.Step) bool { return s.Verb == source.Fill && strings.Contains(query, s.Value) })
		known := slices.ContainsFunc(candidates, func(other weburl.URL) bool { return other.Key() == address.Key() })
		if !known && !holdsValue && !address.Acts(false) && address.Credentials() == nil && browser.SameSite(home, address) {
			candidates = append(candidates, address)
		}
	}
	return candidates
}

// requiresSignIn reports whether an answer is one that sends a visitor to sign in.
func requiresSignIn(answer source.SessionResponse, signInPages []weburl.URL) bool {
	leadsThere := slices.ContainsFunc(signInPages, func(page weburl.URL) bool { return page.Path() != "/" && answer.Target == page.Host()+page.Path() })
	return answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden || leadsThere || weburl.NamesSignIn(answer.Target)
}

// maybeSignedOut reports whether a response suggests that the session has ended. That includes a 404, which many sites
// send to visitors who are not signed in.
func maybeSignedOut(response *fetch.Response, probe *source.SessionProbe) bool {
	switch {
	case probe == nil, response.Status == http.StatusNotModified, isOutage(response.Status):
		return false
	case response.Status != http.StatusOK, len(response.Hops) > 0:
		return true
	case !strings.Contains(response.Header.Get("Content-Type"), "html"):
		return false
	case response.Body == nil: // declined, or too large to be in memory
		return true
	}
	answer := summarize(response)
	return answer.AsksPassword || probe.Member.OffersSignOut && !answer.OffersSignOut
}
