package cli_test

import (
	"testing"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestTagsAndNamesInAnyScript(t *testing.T) {
	s, site := newShell(t), testsite.New(t, testsite.Pages{"/a": hoursPage("Monday"), "/b": hoursPage("Friday")})
	s.ok("source", "add", "“"+site.URL("/a")+"”", "--kind", "page", "--name", "Чайник: 2 л", "--tag", "Open calls", "--tag", "дом")
	s.ok("source", "add", site.URL("/b"), "--kind", "page", "--name", "b", "--tag", "дом")
	s.ok("crawl")
	s.record(`{"sourcename": "Чайник: 2 л", "tags": "Open calls,дом"}`, "events", `tags = "open calls"`)
	s.record(`{"sourcename": "b"}`, "events", `tags = Дом source != "чайник: 2 л"`)
	s.record(`{"name": "Чайник: 2 л"}`, "source", "list", "--tag", "open calls")
	s.contains(s.ok("sub", "add", "Мои цены", "tags = дом"), "Matching now: 2")

	s.ok("source", "set", "--tagged", "ДОМ", "--add-tag", "home", "--remove-tag", "дом")
	s.contains(s.ok("source", "list"), "Open calls, home")
	s.record(`{"name": "Чайник: 2 л", "paused": true}`, "source", "pause", "--tagged", "open calls")
	s.fails(2, "дом", "source", "pause", "--tagged", "дом")
	s.ok("export", "--format", "markdown", "--out", t.TempDir())

	opml := s.fileOf(s.ok("export", "--format", "opml"))
	s.ok("source", "remove", "Чайник: 2 л", "--yes")
	s.ok("import", opml)
	s.record(`{"name": "Чайник: 2 л"}`, "source", "list", "--tag", "open calls")
	s.contains(s.ok("source", "list"), "Open calls, home")
}

func TestSubscriptionsFollowASourceThatIsRenamed(t *testing.T) {
	s, site := newShell(t), testsite.New(t, testsite.Pages{"/a": hoursPage("Monday")})
	s.ok("source", "add", site.URL("/a"), "--kind", "page", "--name", "pool", "--org", "north")
	s.ok("sub", "add", "named", "pool source = Pool OR sourcename != pool")
	s.run("sub", "add", "foreign", "source = pool", "--org", "south")

	s.ok("source", "set", "pool", "--name", "Town pool")
	s.contains(s.ok("sub", "list"), `(pool AND source = "Town pool") OR sourcename != "Town pool"`)
	s.ok("crawl", "Town pool", "--name", "lido")
	s.contains(s.ok("sub", "list"), "(pool AND source = lido) OR sourcename != lido", "source = pool")
}
