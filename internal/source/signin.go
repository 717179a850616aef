package source

import (
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Cookie is a cookie as it passes between the fetcher, the browser and the archive.
type Cookie struct {
	// Domain starts with a dot if the cookie also goes to the hosts below it.
	Domain   string `json:"domain"`
	Path     string `json:"path"`
	Name     string `json:"name"`
	Value    string `json:"value"`
	Secure   bool   `json:"secure,omitempty"`
	HTTPOnly bool   `json:"http_only,omitempty"`
	// Expires is zero for a cookie that a browser would keep until it is closed.
	Expires time.Time `json:"expires,omitzero"`
}

// SignInState is what came of a source's sign-in steps. It is as secret as they are.
type SignInState struct {
	// Steps identifies the steps. Under others, the rest no longer counts.
	Steps   uint64   `json:"steps"`
	Cookies []Cookie `json:"cookies,omitempty"`
	// Probe tells whether the session still lasts. It is nil if no address does.
	Probe *SessionProbe `json:"probe,omitempty"`
	// Refusal is set if the site did not take what was filled in, which is then not sent again.
	Refusal *problem.Problem `json:"refusal,omitempty"`
}

// SessionProbe is an address whose response shows whether the session is still valid.
type SessionProbe struct {
	URL    weburl.URL      `json:"url"`
	Member SessionResponse `json:"member"`
}

// SessionResponse holds the parts of a response that show whether the request was signed in.
type SessionResponse struct {
	Status int `json:"status"`
	// Target is the host and path that it redirects to.
	Target        string `json:"target,omitempty"`
	AsksPassword  bool   `json:"asks_password,omitempty"`
	OffersSignOut bool   `json:"offers_sign_out,omitempty"`
}
