package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func phonePage(price string) string {
	return testsite.Page("iPhone 17", fmt.Sprintf(`<p>The new phone, with a better camera, costs %s euros this week.</p>
		<script type="application/ld+json">{"@type":"Product","name":"iPhone 17","offers":{"price":%[1]q,"priceCurrency":"EUR"}}</script>`, price))
}

func (s *shell) withTelegram() *telegramtest.Server {
	bot := telegramtest.New(s.T, clock.System{})
	s.variables["FRESHET_TELEGRAM_TOKEN"], s.variables["FRESHET_TELEGRAM_API"] = telegramtest.Token, bot.URL
	return bot
}

func TestAPriceDropBecomesOneMessage(t *testing.T) {
	for _, query := range []string{"offersprice < 1000", "iphone", "iphone OR dropped(offers.price)"} {
		t.Run(query, func(t *testing.T) {
			s := newShell(t)
			bot, shop := s.withTelegram(), testsite.New(t, testsite.Pages{"/": phonePage("1099")})
			if r := s.run("sub", "add", "phones", query, "--to", "telegram:7"); r.status != cli.ExitDone {
				t.Fatalf("%+v", r)
			}
			crawl := func(want int) {
				t.Helper()
				if s.ok("crawl", shop.URL("/"), "--name", "shop", "--full"); len(bot.Messages()) != want {
					t.Fatalf("want %d messages, got %+v", want, bot.Messages())
				}
			}
			crawl(0)
			shop.Set("/", phonePage("999.90"))
			crawl(1)
			crawl(1)
			s.contains(bot.Messages()[0].Text, "iPhone 17", "1099", "999.90", "shop")
			s.contains(s.ok("sub", "show", "phones"), "telegram:7: 1 delivered, 0 waiting", "iPhone 17")
		})
	}
}

func TestSubAddShowsHowTheQueryIsReadAndWhatItFinds(t *testing.T) {
	s := newShell(t)
	s.ok("crawl", testsite.New(t, testsite.Pages{"/": phonePage("899")}).URL("/"))
	s.contains(s.ok("sub", "add", "cheap", "ipad OR iphone offersprice<1000"),
		"ipad OR (iphone AND offersprice < 1000)", "Matching now: 1", "offersprice < 1000 (899)")
	s.contains(s.run("sub", "add", "typo", "offerprice < 5").err, "did you mean offersprice?")
	s.record(`{"type":"freshet.item.created"}`, "events", "offersprice < 1000")
	s.record(`{"name":"typo","query":"offersprice < 900","digest":"1d","matches_now":1}`, "sub", "set", "typo", "--query", "offersprice<900", "--digest", "24h")
	s.record(`{"name":"dear","digest":null}`, "sub", "set", "typo", "--name", "dear", "--unset", "digest")
	s.record(`{"paused":true}`, "sub", "pause", "dear")
	s.record(`{"paused":false}`, "sub", "resume", "dear")
	s.ok("sub", "remove", "dear")
	s.record(`{"name":"cheap","to":[]}`, "sub", "list")

	for words, args := range map[string][]string{
		"column 9":         {"sub", "add", "a", "iphone ("},
		"column 4":         {"events", "a <"},
		"already":          {"sub", "add", "cheap", "*"},
		"letters":          {"sub", "add", "a/b", "*"},
		"starts with":      {"sub", "add", "a", "*", "--to", "pigeon:7"},
		"whsec_":           {"sub", "add", "a", "*", "--secret", "short"},
		"enter or every":   {"sub", "add", "a", "*", "--notify", "often"},
		"no subscription":  {"sub", "show", "dear"},
		"something to":     {"sub", "set", "cheap"},
		"has no destinati": {"sub", "test", "cheap"},
		"is not linked":    {"telegram", "unlink", "7"},
	} {
		s.fails(cli.ExitUsage, words, args...)
	}
	s.record(`{"name":"cheap"}`, "sub", "list")
}

func TestOnlySubSecretShowsASecret(t *testing.T) {
	s := newShell(t)
	const secret = "whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0LXNlY3JldA=="
	bot, shop, receiver := s.withTelegram(), testsite.New(t, testsite.Pages{"/": phonePage("899")}), testsite.New(t, nil)
	bot.Block(7, true)
	receiver.Fallback(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, "no use for "+r.RequestURI+" or "+password, http.StatusBadRequest)
	})
	host := strings.TrimPrefix(receiver.URL(""), "http://")
	s.ok("crawl", shop.URL("/"))

	var shown strings.Builder
	run := func(args ...string) {
		for _, flags := range [][]string{nil, {"--json"}} {
			r := s.run(append(args, flags...)...)
			shown.WriteString(r.out + r.err)
		}
	}
	run("sub", "add", "all", "kind = Product", "--backfill", "--secret", secret, "--to", "telegram:7",
		"--to", "http://me:hush-password@"+host+"/hook/hush-path?key=hush-query", "--to", "slack://"+host+"/services/hush-slack")
	for _, line := range []string{"crawl", "sub list", "sub show all", "sub retry all", "sub pause all", "sub resume all", "telegram link"} {
		run(strings.Fields(line)...)
	}
	s.contains(shown.String(), "400 Bad Request", "the destination is gone", "Set aside")
	secrets := s.records("sub", "secret", "all")[0]
	s.has(secrets, fmt.Sprintf(`{"secret":%q}`, secret))
	r := s.run("sub", "test", "all")
	if shown.WriteString(r.out + r.err); r.status != cli.ExitFailed {
		t.Errorf("a test that no destination takes: %+v", r)
	}
	for _, hidden := range []string{"hush", secret[6:], telegramtest.Token, secrets["atom_token"].(string)} {
		if strings.Contains(shown.String(), hidden) {
			t.Errorf("%q shows in:\n%s", hidden, shown.String())
		}
	}
	if s.ok("sub", "secret", "all", "--rotate") == secret+"\n" {
		t.Error("the secret was not rotated")
	}
}

func TestAQueryThatTheShellOrTheFlagsTookIsExplained(t *testing.T) {
	s := newShell(t)
	s.fails(cli.ExitUsage, "single quotes", "sub", "add", "cases", "iphone", "case")
	s.fails(cli.ExitUsage, "write NOT", "events", "-u")
}

func TestLikelyMistakesInAQueryAreWarnedOf(t *testing.T) {
	s := newShell(t)
	s.ok("source", "add", "https://example.org", "--kind", "site", "--name", "town")
	s.contains(s.run("sub", "add", "a", "iphone or pixel").err, `write OR`)
	s.contains(s.run("sub", "add", "b", "source = twon").err, "source twon", "did you mean town?")
	s.ok("sub", "add", "c", `"this or that" OR text:or OR source = Town OR source = example.org`)
}

func TestSuggestedCommandsFindTheSameData(t *testing.T) {
	s, data := newShell(t), t.TempDir()
	s.fails(cli.ExitUsage, "`freshet --data "+data+" sub list`", "sub", "show", "nothing", "--data", data)
	s.fails(cli.ExitUsage, "`freshet sub list`", "sub", "show", "nothing")
}

func TestAQueryMayStartWithANegation(t *testing.T) {
	s := newShell(t)
	s.crawled()
	s.record(`{"query":"NOT hours AND town","notify":"every"}`, "sub", "add", "a", "-hours town", "--notify", "every")
	s.record(`{"query":"NOT (x OR y)"}`, "sub", "add", "--digest", "1h", "b", "-(x OR y)")
	s.record(`{"query":"NOT title:sale"}`, "sub", "set", "a", "--query", "-title:sale")
	s.record(`{"title":"Hours"}`, "events", "-library", "--limit", "1")
	s.record(`{"title":"Hours"}`, "search", "-library", "reading")
	s.record(`{"title":"Hours"}`, "search", "reading", "--limit", "5", "-library")
	s.fails(cli.ExitUsage, "column 8", "events", "-used  )")
	s.fails(cli.ExitUsage, "two dashes", "events", "-follow")
	s.fails(cli.ExitUsage, "--limit", "events", "--limit", "-10")
}

func TestWhatIsRemovedIsPrintedAsJSON(t *testing.T) {
	s := newShell(t)
	s.crawled()
	s.ok("override", "add", "town", "/news/", "--revisit", "1h")
	s.record(`{"source":"town","pattern":"/news/","revisit":"1h"}`, "override", "remove", "town", "/news/")
	s.ok("token", "create", "ci")
	s.record(`{"name":"ci","role":"admin","token":null}`, "token", "revoke", "ci")
}
