package render_test

import (
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	story = `<h1>Harbour works</h1><p>The council has agreed to repair the northern quay before the winter storms, after a survey found that
		its timber piles have rotted below the waterline. Boats will moor at the ferry pier in the meantime.</p>`
	notices = `<p>Applications for allotments open on Monday at nine, and close once forty households have signed up.</p>
		<p>Residents may bring garden waste to the depot every Saturday during March, free of charge, upon showing a permit.</p>`
	consent = `<div><p>We use cookies to personalise content and adverts, to provide social features and to analyse our traffic. We also share
		information about your use of our site with our partners, who may combine it with other details that you gave them.
		<a href=/cookies>Learn more</a></p><p><button>Accept all</button></p></div>`
	chat = `<div><p>Hello there! How can we help you today? Our friendly team usually replies within a few minutes.</p></div>`
)

func read(t *testing.T, path, body string) (weburl.URL, *extract.Document) {
	address, err := weburl.Parse("https://town.example" + path)
	if err != nil {
		t.Fatal(err)
	}
	return address, extract.HTML(extract.Input{Body: []byte("<title>Town</title><main>" + body + "</main>"), URL: address, Shape: true})
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		name, plain, rendered string
		browser, settled      bool
	}{
		{"nothing added", story, story, false, true},
		{"shell", `<div id=app></div>`, story, true, true},
		{"shell with a banner", `<div id=app></div>`, "<div>" + story + "</div>" + consent, true, true},
		{"list under a long text", story + story, story + story + notices, true, false},
		{"cookie banner", story, story + consent, false, true},
		{"cookie banner on a bare page", "<h1>Map</h1>", "<h1>Map</h1>" + consent, false, true},
		{"chat widget", story, story + chat, false, true},
		{"as many characters", "<p>Loading…</p>", "<p>Sold out</p>", true, false},
		{"placeholder beside text", story + "<p>Loading…</p>", story + "<p>Sold out</p>", true, false},
		{"Chinese", "<p>加载中…</p>", "<p>图书馆周一闭馆</p>", true, false},
		{"placeholder that scripts put up", story, story + "<p>Loading…</p>", false, true},
		{"a control", story, story + "<p>Copy link</p>", false, false},
		{"the same words in other markup", story, strings.Replace(story, "Boats", "</p><p>Boats", 1), false, true},
		{"link", story, story + `<a href=/next><img></a>`, true, true},
		{"link to another site", story, story + `<a href=//social.example/share><img></a>`, false, true},
		{"JSON-LD", story, story + `<script type="application/ld+json">{"@type":"Product","name":"Kettle"}</script>`, true, true},
	} {
		address, plain := read(t, "/", c.plain)
		_, rendered := read(t, "/", c.rendered)
		comparison := render.Compare(address, plain, rendered)
		verdict, settled := comparison.Settled()
		if !settled {
			verdict = comparison.ByWords()
		}
		if verdict.Browser != c.browser || settled != c.settled {
			t.Errorf("%s: %+v, settled %t", c.name, verdict, settled)
		}
	}
}

func TestGroup(t *testing.T) {
	const scripts = `<script src="/app.js?v=1"></script><script>track("a")</script>`
	group := render.Group(read(t, "/news/1", story+scripts))
	for _, c := range []struct {
		path, body string
		same       bool
	}{
		{"/news/quay", notices + `<script>track("b")</script><script src="../app.js?v=2"></script>`, true},
		{"/news/2", story + scripts + `<script type="application/ld+json">{}</script>`, true},
		{"/shop/1", story + scripts, false},
		{"/news/1/photos", story + scripts, false},
		{"/news/2", story + scripts + `<script>fetch("/x")</script>`, false},
		{"/news/2", story + scripts + `<ul id=results> </ul>`, false},
		{"/news/2", story + scripts + `<p>Loading…</p>`, false},
		{"/news/2", scripts, false},
	} {
		if same := render.Group(read(t, c.path, c.body)) == group; same != c.same {
			t.Errorf("%s %.200q: in the group: %t", c.path, strings.TrimPrefix(c.body, story), same)
		}
	}
	if _, page := read(t, "/", `<script type="application/ld+json">{}</script>`); page.Shape != 0 {
		t.Error("data was taken for a script")
	}
}

func TestInheritance(t *testing.T) {
	now := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	// s and b are comparisons that found a page static or not; x has expired, and i was inherited.
	records := map[rune]source.Rendering{
		's': {Basis: source.ByComparison, Decided: now},
		'b': {Basis: source.ByComparison, Decided: now, Browser: true},
		'x': {Basis: source.ByComparison, Decided: now.Add(-render.Lifetime)},
		'i': {Basis: source.ByInheritance, Decided: now},
	}
	for _, c := range []struct {
		history                    string
		empty, inherits, asBrowser bool
	}{
		{"ss", false, false, false}, {"sss", false, true, false}, {"ssxi", false, false, false}, {"sssssb", false, false, false},
		{"bbb", true, true, true}, {"bbbx", false, true, true}, {"sss", true, false, false}, {"ssssssssss", true, true, false},
	} {
		var tally render.Tally
		for _, letter := range c.history {
			tally.Add(new(records[letter]), now)
		}
		if verdict, inherits := tally.Inherit(c.empty); inherits != c.inherits || verdict.Browser != c.asBrowser {
			t.Errorf("%+v: %+v, %t", c, verdict, inherits)
		}
	}
}
