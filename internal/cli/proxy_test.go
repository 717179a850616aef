package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func proxies(t *testing.T, test func(*shell, testserver.Proxy)) {
	t.Parallel()
	t.Run("tinyproxy", func(t *testing.T) { test(newShell(t), testserver.Tinyproxy(t)) })
	t.Run("socks", func(t *testing.T) { test(newShell(t), testserver.SOCKS(t)) })
}

func hostOf(site *testsite.Site) string { return strings.TrimPrefix(site.URL(""), "http://") }

func TestSourceHasAProxyOfItsOwn(t *testing.T) {
	proxies(t, func(s *shell, proxy testserver.Proxy) {
		behind := testsite.New(s.T, testsite.Pages{"/": testsite.Page("Town", "<p>Welcome to the town.</p>", "/hours?day=1"), "/hours?day=1": hoursPage("Monday")})
		other := testsite.New(s.T, testsite.Pages{"/": hoursPage("Friday")})
		s.ok("source", "add", behind.URL("/"), "--name", "town", "--proxy", proxy.URL)
		s.ok("source", "add", other.URL("/"))
		s.record(`{"status":"completed","new":2}`, "crawl", "town")
		s.ok("crawl")
		if log := proxy.Log(); !strings.Contains(log, hostOf(behind)) || strings.Contains(log, hostOf(other)) {
			s.Errorf("the proxy should have served %s alone:\n%s", hostOf(behind), log)
		}

		masked := strings.Replace(proxy.URL, "s3cret-pass_word", "***", 1)
		s.record(fmt.Sprintf(`{"proxy":%q}`, masked), "source", "show", "town")
		s.ok("source", "set", "town", "--proxy", masked)
		s.record(`{"status":"completed"}`, "crawl", "town", "--full")
		s.fails(cli.ExitUsage, "***", "source", "set", "town", "--proxy", masked+"0")

		wrong := s.run("crawl", "town", "--proxy", strings.Replace(proxy.URL, "s3cret", "guessed", 1))
		if text := wrong.out + wrong.err; wrong.status == cli.ExitDone || !strings.Contains(text, "cannot get through the proxy") || strings.Contains(text, "guessed") {
			s.Errorf("a wrong password gave %+v", wrong)
		}
	})
}

func TestGlobalProxyCarriesCrawlsScriptsAndDeliveries(t *testing.T) {
	proxies(t, func(s *shell, proxy testserver.Proxy) {
		data := testsite.New(s.T, nil)
		data.Serve("/text.js", testsite.Reply{ContentType: "text/javascript", Body: `document.body.innerHTML = "<p>The hall is open on Sunday.</p>"`})
		site := testsite.New(s.T, testsite.Pages{"/": `<title>Hall</title><body><script src="` + data.URL("/text.js") + `"></script>`})
		hook, direct := testsite.New(s.T, testsite.Pages{"/hook": "ok"}), testsite.New(s.T, testsite.Pages{"/": hoursPage("Monday")})
		s.variables["FRESHET_BROWSER"] = testserver.Chromium(s.T)

		s.ok("--proxy", proxy.URL, "crawl", site.URL("/"), "--name", "hall", "--render", "always")
		s.contains(s.ok("show", site.URL("/")), "open on Sunday")
		s.record(`{"proxy":null}`, "source", "show", "hall")
		s.variables["FRESHET_PROXY"] = proxy.URL
		s.ok("sub", "add", "all", "hall", "--to", hook.URL("/hook"))
		s.ok("sub", "test", "all")
		s.ok("crawl", direct.URL("/"), "--proxy", "off")
		if s.contains(proxy.Log(), hostOf(site), hostOf(data), hostOf(hook)); strings.Contains(proxy.Log(), hostOf(direct)) {
			s.Error("--proxy off went through the proxy")
		}
	})
}

func TestGlobalProxyCarriesMailAndMQTT(t *testing.T) {
	proxies(t, func(s *shell, proxy testserver.Proxy) {
		smtp, web := channeltest.FreeAddress(s.T), channeltest.FreeAddress(s.T)
		channeltest.Start(s.T, []string{smtp, web}, "mailpit", "-s", smtp, "-l", web, "-d", "mail.db", "--disable-version-check", "--smtp-disable-rdns")
		broker := channeltest.FreeAddress(s.T)
		channeltest.Start(s.T, []string{broker}, "mosquitto", "-p", strings.TrimPrefix(broker, "127.0.0.1:"))
		s.variables["FRESHET_SMTP"], s.variables["FRESHET_PROXY"] = "smtp://"+smtp, proxy.URL
		s.ok("sub", "add", "all", "hall", "--to", "mailto:me@example.org", "--to", "mqtt://"+broker+"/hall")
		s.ok("sub", "test", "all")
		s.contains(proxy.Log(), smtp, broker)

		s.variables["FRESHET_PROXY"] = strings.Replace(proxy.URL, "s3cret", "guessed", 1)
		wrong := s.run("sub", "test", "all")
		if text := wrong.out + wrong.err; strings.Count(text, "NO_PROXY") < 2 || strings.Contains(text, "guessed") {
			s.Errorf("a wrong password gave %+v", wrong)
		}
		s.variables["NO_PROXY"] = "localhost"
		s.ok("sub", "test", "all")
	})
}

// Only the proxy knows the name, as is usual behind a company's.
func TestProxyVariables(t *testing.T) {
	s := newShell(t)
	var asked atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.RequestURI)
		_, _ = io.WriteString(w, hoursPage("Monday"))
	}))
	defer proxy.Close()
	site := testsite.New(t, testsite.Pages{"/": hoursPage("Friday")})
	s.variables["http_proxy"], s.variables["NO_PROXY"] = strings.TrimPrefix(proxy.URL, "http://"), ".near.test"
	s.variables["FRESHET_RESOLVE"] = "far.test=127.0.0.1 www.near.test=127.0.0.1"
	s.contains(s.ok("extract", "http://far.test/a%7Cb|c?x=1"), "Monday")
	if got := asked.Load(); got != "http://far.test/a%7Cb|c?x=1" && got != "http://far.test/a%7Cb%7Cc?x=1" {
		t.Errorf("the proxy was asked for %v", got)
	}
	s.contains(s.ok("extract", strings.Replace(site.URL("/"), "127.0.0.1", "www.near.test", 1)), "Friday")

	s.variables["HTTPS_PROXY"] = "socks4://user:hidden@proxy.test:1080"
	s.fails(cli.ExitUsage, `HTTPS_PROXY: a proxy cannot be of the kind "socks4"`, "source", "list")
	s.ok("source", "list", "--proxy", "off")
}

func TestExtractTakesTheSettingsOfARequest(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, nil)
	site.Handle("/slots", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<p>Menu</p><div id=slots><p>%s for %s in %s</p><a href="/book/7">Book</a></div>`, r.Method, r.Header.Get("X-Desk"), r.PostFormValue("office"))
	})
	s.record(`{"text":"POST for 4 in North\n/book/7"}`, "extract", site.URL("/slots"), "--header", "X-Desk: 4", "--body", "office=North",
		"--select", `xpath://div[@id="slots"]/p`, "--select", "xpath://a/@href")
	s.fails(cli.ExitUsage, "is not XPath", "extract", site.URL("/slots"), "--select", "xpath://div[")
}
