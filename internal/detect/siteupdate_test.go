package detect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
)

func TestWhatAReleaseDoesToEveryPageIsNotItsOwn(t *testing.T) {
	// In the markup, @ stands for the page's name.
	const sentence = "<p>Those who live in @ Street need no {easement|<a href=/glossary/easement>easement</a>} to park there.</p>"
	// The whole site gained this line some time ago.
	told := map[uint64]bool{read("<p>Open again today</p>").Blocks[0].Hash &^ 1: true}
	for _, c := range []struct {
		own, others string
		want        source.Verdict
	}{
		{own: `<img src="/@.jpg?v={a1|b2}" alt="@">`, want: source.Restyled},
		{own: `<img src="/@.{1700000001|1700009999}.jpg" alt="@">`, want: source.Restyled},
		{`<img src="/@.jpg?v={a1|b2}" alt="@">`, `<img src="/@.jpg?v=b2" alt="@">`, source.Restyled},
		{`<img src="/@.jpg?v={a1|b2}" alt="@">`, `<img src="/@.jpg?v=a1" alt="@">`, source.Own},
		{own: `<img src="/@.jpg?v=@{1|2}" alt="@">`, want: source.Own},
		{own: `<iframe src="/watch?v={a1|b2}"></iframe>`, want: source.Own},
		{own: sentence, want: source.Restyled},
		{sentence, "<hr>", source.Own},
		{own: `<p>{Book a seat|<a href="/book/@">Book a seat</a>}</p>`, want: source.Own},
		{own: `<p>A view of @</p><div>{|<a href="/@/large.jpg">}<img src="/@.jpg" alt="@">{|</a>}</div><p>Seen from @ Hill</p>`, want: source.Restyled},
		{own: `<p>By @ <i{| title="Author"}></i></p>`, want: source.SiteWide},
		{own: `<form action="/{join|subscribe}"></form>`, want: source.SiteWide},
		{`<form action="/{join|subscribe}"></form>`, `<form action="/subscribe"></form>`, source.Own},
		{`<p>@ <i title="{Closed|Open}"></i></p>`, `<p>@ <i title="Open"></i></p>`, source.Own},
		{`<aside><p>{Closed|Open} today</p></aside>`, `<aside><p>Open today</p></aside>`, source.Own},
		{`<aside><p>{Flooded|Open again} today</p></aside>`, `<aside><p>Open again today</p></aside>`, source.Own},
		{own: `<aside><p>{Closed|Open} today</p></aside>`, want: source.SiteWide},
	} {
		page := func(key string, side int) *extract.Document {
			markup := c.others
			if key == "Ash" || markup == "" {
				markup = c.own
			}
			place := content
			if strings.HasPrefix(markup, "<aside>") {
				place = around
			}
			return read(both(place(strings.ReplaceAll(markup, "@", key)))[side])
		}
		evidence := detect.Evidence{
			Subject: detect.Subject{Key: "Ash", Home: "https://town.example/"},
			Site:    detect.Site{Told: told},
			Sample:  []string{"Birch", "Cedar", "Elm"}, Answers: map[detect.Request]*extract.Document{},
		}
		d := detect.Decide(page("Ash", 0), page("Ash", 1), evidence, detect.Rules{})
		for ; len(d.Needs) > 0; d = detect.Decide(page("Ash", 0), page("Ash", 1), evidence, detect.Rules{}) {
			for _, request := range d.Needs {
				switch evidence.Answers[request] = nil; {
				case request.Key == "" || request.Key == evidence.Home:
				case request.Kind == detect.Stored:
					evidence.Answers[request] = page(request.Key, 0)
				default:
					evidence.Answers[request] = page(request.Key, 1)
				}
			}
		}
		if len(d.Differences) != 1 || d.Differences[0].Verdict != c.want || (len(d.Shared) > 0) != (c.want == source.SiteWide) {
			t.Errorf("%s beside %s: want %s, got %s", c.own, c.others, c.want, fmt.Sprint(d.Differences, d.Shared))
		}
	}
}
