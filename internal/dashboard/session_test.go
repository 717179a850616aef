package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/dashboard"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
)

func TestSigningInLeadsToThePageThatWasAskedFor(t *testing.T) {
	w := newWorld(t)
	u, token := w.stranger(), w.token("admin", service.Admin, "")
	next := u.get("/events?q=bridge").at("/sign-in?next=%2Fevents%3Fq%3Dbridge").between(`name="next" value="`, `"`)
	u.post("/sign-in", "token", "fsh_wrong", "next", next).is(http.StatusUnauthorized).has("not known", next)
	u.post("/sign-in", "token", " "+token+"\n", "next", next).at("/events?q=bridge")
	for _, elsewhere := range []string{"//" + w.site.URL("/")[len("http://"):], w.site.URL("/"), `/\` + w.site.URL("/")[len("http://"):], "/\t/x"} {
		u.post("/sign-in", "token", token, "next", elsewhere).at("/")
	}
}

func TestFailedSignInsAreLimited(t *testing.T) {
	u := newWorld(t).stranger()
	for range 10 {
		u.post("/sign-in", "token", "fsh_wrong").is(http.StatusUnauthorized)
	}
	u.post("/sign-in", "token", "fsh_wrong").is(http.StatusTooManyRequests)
}

func TestASessionEnds(t *testing.T) {
	for name, end := range map[string]func(*user){
		"with its token": func(u *user) {
			_, removalErr := u.app.Accounts.RevokeToken(u.t.Context(), "admin")
			u.check(removalErr)
			u.token("admin", service.Admin, "") // another token of that name does not bring it back
		},
		"in time": func(u *user) { u.clock.Advance(accounts.SessionLife) },
		"on signing out, also for a copy of the cookie": func(u *user) {
			address, _ := url.Parse(u.server.URL)
			copied := u.client.Jar.Cookies(address)
			u.post("/sign-out").at("/sign-in")
			u.client.Jar.SetCookies(address, copied)
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newWorld(t).admin()
			end(u)
			u.get("/").at("/sign-in")
			if u.header.Set("HX-Request", "true"); u.get("/events/new").header.Get("HX-Refresh") != "true" {
				t.Error("a page that is open is not told to reload")
			}
		})
	}
}

func TestTheFirstLinkWorksOnceAndOnAnyServer(t *testing.T) {
	w := newWorld(t)
	link := func() string {
		code, err := w.app.Accounts.FirstLink(t.Context())
		w.check(err)
		return code
	}
	expired := link()
	w.clock.Advance(25 * time.Hour)
	w.stranger().get(dashboard.LinkPath(expired)).at("/sign-in").has("has expired")

	code, u := link(), w.stranger()
	w.open()
	u.send(http.MethodHead, dashboard.LinkPath(code), nil)
	u.get(dashboard.LinkPath(code)).at("/").has("What shall Freshet watch?")
	u.get(dashboard.LinkPath(code)).at("/")
	w.stranger().get(dashboard.LinkPath(code)).at("/sign-in").has("has been used")
	if link() != "" {
		t.Error("a link is offered although someone is signed in")
	}

	address, _ := url.Parse(w.server.URL)
	session := u.client.Jar.Cookies(address)[0].Value
	w.stranger().get(dashboard.LinkPath(session)).at("/sign-in")
	w.open()
	_, err := w.app.Accounts.ResumeSession(t.Context(), session)
	w.check(err)
}

func TestNoLinkOnceThereIsAToken(t *testing.T) {
	w := newWorld(t)
	w.token("reader", service.Viewer, "")
	if code, err := w.app.Accounts.FirstLink(t.Context()); code != "" || err != nil {
		t.Errorf("got %q, %v", code, err)
	}
}

func TestCookiesAndPolicy(t *testing.T) {
	w := newWorld(t)
	u := w.stranger()
	u.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	u.header.Set("X-Forwarded-Proto", "https")
	token := w.token("admin", service.Admin, "")
	header := u.post("/sign-in", "token", token).header
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	if w.check(err); !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || !strings.HasPrefix(cookie.Name, "__Host-") || cookie.Value == token {
		t.Errorf("the cookie is %s", cookie)
	}
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestAFormFromAnotherOriginIsRefused(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {w.site.URL("")}}} {
		u.header = header
		u.post("/sources/town/remove", "confirm", "town").is(http.StatusForbidden)
	}
	u.get("/sources/town").is(http.StatusOK)
}

// actions returns each thing that changes something, with fields that would make it work.
func (w *world) actions() map[string][]string {
	page := []string{"source", "town", "url", w.site.URL("/private"), "revisit", "1h"}
	return map[string][]string{
		"/sources/town/start": nil, "/sources/town/stop": nil, "/sources/town/pause": {"paused", "true"},
		"/sources/town/remove": {"confirm", "town"}, "/sources/town/settings": {"timeout", "5s"},
		"/sources/town/overrides": {"pattern", "/a", "revisit", "1h"}, "/sources/town/overrides/remove": {"pattern", "/a"},
		"/page/visit": page, "/page/force": page, "/page/revisit": page,
		"/subscriptions/all@north/edit": {"name", "all", "query", "*"}, "/subscriptions/all@north/test": nil, "/subscriptions/all@north/retry": nil,
		"/subscriptions/all@north/pause": nil, "/subscriptions/all@north/rotate": {"which", "atom"}, "/subscriptions/all@north/remove": nil,
	}
}

// screens lists what there is to see of the town, once it has a subscription "all".
func (w *world) screens() []string {
	return []string{
		"/sources/town", "/sources/town/pages", "/sources/town/settings", "/sources/town/overrides", "/subscriptions/all@north",
		w.page("/notices"), w.page("/notices") + "&tab=text", w.page("/kettle") + "&tab=items", w.page("/private"), w.page("/gone"),
	}
}

func TestAViewerOnlyLooks(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.subscribe("*")
	u := w.signedIn("reader", service.Viewer, "")
	for _, path := range append(w.screens(), "/", "/sources", "/events?baseline=on", "/subscriptions") {
		u.get(path).is(http.StatusOK).lacks("<button", "/new-s")
	}
	for path, fields := range w.actions() {
		u.post(path, fields...).is(http.StatusForbidden)
	}
	u.post("/new-source", "address", w.site.URL("/kettle"), "kind", "page").is(http.StatusForbidden)
	u.post("/new-subscription", "name", "mine", "query", "*").is(http.StatusForbidden)
	u.get("/subscriptions/all@north?secrets=1").is(http.StatusForbidden)
}

func TestAnotherOrganisationSeesNothing(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.subscribe("*", w.site.URL("/no-hook"))
	w.site.Set("/kettle", product("Kettle", "30"))
	w.crawl()
	w.deliver()
	lists := []string{"/", "/sources", "/events", "/events?baseline=on", "/events/new?after=1", "/subscriptions", "/search?q=stove", "/query/preview?query=*", "/query/attributes"}
	ours, theirs := w.signedIn("n", service.Admin, "north"), w.signedIn("s", service.Admin, "south")
	for _, path := range lists {
		if text := ours.get(path).is(http.StatusOK).main(); !strings.Contains(text, "town") && !strings.Contains(text, "north") {
			t.Errorf("%s shows its owner nothing", path)
		}
		theirs.get(path).is(http.StatusOK).lacks("town", "north", "Kettle")
	}
	for _, path := range append(w.screens(), "/sources/town/progress", "/events?source=town", "/page/raw?url="+url.QueryEscape(w.site.URL("/"))) {
		ours.get(path).is(http.StatusOK)
		theirs.get(path).is(http.StatusNotFound)
	}
	for path, fields := range w.actions() {
		theirs.post(path, fields...).is(http.StatusNotFound)
	}
}

func TestPrivateAddressesNeedTheFlag(t *testing.T) {
	w := newWorld(t)
	w.config.AllowPrivate = false
	w.open()
	w.admin().post("/new-source", "address", w.site.URL("/")).is(http.StatusForbidden).has("--allow-private")
	if requests := w.site.Requests(); len(requests) > 0 {
		t.Errorf("the site was asked: %v", requests)
	}
}
