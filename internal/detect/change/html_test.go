package change_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/weburl"
)

func extracted(t *testing.T, html string) *extract.Document {
	t.Helper()
	address, err := weburl.Parse("https://example.org/page")
	if err != nil {
		t.Fatal(err)
	}
	return extract.HTML(extract.Input{Body: []byte(html), ContentType: "text/html", URL: address})
}

const (
	menu  = `<nav><a href="/">Home</a> <a href="/news">News</a> <a href="/contact">Contact</a></nav>`
	intro = `<h1>Town hall</h1><p>The registry office issues certificates, records births and marriages, and answers questions.</p>`
)

func site(content string) string {
	return `<title>Town hall</title>` + menu + `<main>` + intro + content + `</main>`
}

// each fills a template from each of the items, whose fields are parted by colons.
func each(template, items string) string {
	var html strings.Builder
	for item := range strings.FieldsSeq(items) {
		name, value, _ := strings.Cut(item, ":")
		html.WriteString(strings.NewReplacer("NAME", name, "VALUE", value).Replace(template))
	}
	return html.String()
}

func TestPages(t *testing.T) {
	const (
		protected = `<p>Write to <a href="/cdn-cgi/l/email-protection#%[1]s"><span class="__cf_email__" data-cfemail="%[1]s">[email&#160;protected]</span></a> today.</p>`
		tokens    = `<script nonce="%[1]s">start("%[1]s")</script><form><input type="hidden" name="token" value="%[1]s"></form>`
		card      = `<div class="card"><h3>NAME</h3></div>`
	)
	for _, c := range []struct {
		name, before, after string
		lines               string // the changed lines of the diff
	}{
		{"nonce and token", site(fmt.Sprintf(tokens, "a1")), site(fmt.Sprintf(tokens, "b2")), ""},
		{"session in a link", site(`<p><a href="/a?sid=0123456789abcdef01234567">More</a></p>`), site(`<p><a href="/a?sid=fedcba9876543210fedcba98">More</a></p>`), ""},
		{"cards reordered", site(each(card, "A B C")), site(each(card, "C A B")), ""},
		{"cards reordered, one new", site(each(card, "A B C")), site(each(card, "C A D B")), "+D\n"},
		{"obfuscated address", site(fmt.Sprintf(protected, "2140614459404c514d440f4e5346")), site(fmt.Sprintf(protected, "5c3d1c39243d312c303972332e3b")), ""},
		{"numbered entries swapped", site("<ol><li>Pay<li>Sign</ol>"), site("<ol><li>Sign<li>Pay</ol>"), "+Sign\n-Sign\n"},
		{"struck out", site("<p>Open on Monday</p>"), site("<p>Open <s>on Monday</s></p>"), "-Open on Monday\n+Open ~~on Monday~~\n"},
		{"new menu", site(""), strings.Replace(site(""), "News", "Events", 1), ""},
		{"redesign", site(`<table><tr><td>Mon<td>9<tr><td>Tue<td>10</table>`), `<article>` + intro + `<dl><dt>Mon<dd>9<dt>Tue<dd>10</dl></article>` + menu, ""},
		{
			"link target", site(`<a href="/f/call-v1.pdf">Call</a>`), site(`<a href="/f/call-v2.pdf">Call</a>`),
			"-Call <https://example.org/f/call-v1.pdf>\n+Call <https://example.org/f/call-v2.pdf>\n",
		},
		{"contact offered", site(`<p>Apply here</p>`), site(`<p>Apply <a href="mailto:a@example.org">here</a></p>`), "-Apply here\n+Apply here <mailto:a@example.org>\n"},
		{"page inside a form", `<body><form><p>Office open</p></form>`, `<body><form><p>Office closed</p></form>`, "-Office open\n+Office closed\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got strings.Builder
			for line := range strings.Lines(strings.TrimPrefix(compareHTML(t, c.before, c.after).Summary().Diff, "--- before\n+++ after\n")) {
				if line[0] == '+' || line[0] == '-' {
					got.WriteString(line)
				}
			}
			if got.String() != c.lines {
				t.Errorf("got\n%swant\n%s", got.String(), c.lines)
			}
		})
	}
}

func compareHTML(t *testing.T, before, after string) change.Delta {
	t.Helper()
	return change.Compare(extracted(t, before).Blocks, extracted(t, after).Blocks)
}

func TestListingsOfEveryShape(t *testing.T) {
	shapes := map[string][2]string{
		"cards":       {`<div>%s</div>`, `<div class="card"><h3>NAME</h3><p>VALUE</p></div>`},
		"plain cards": {`<div>%s</div>`, `<div class="card"><div class="name">NAME</div><div class="price">VALUE</div></div>`},
		"split cards": {`<div>%s</div>`, `<div><div><h3>NAME</h3><p>In stock</p></div><div><p>VALUE</p><p>With tax</p></div></div>`},
		"list":        {`<ul>%s</ul>`, `<li>NAME costs VALUE</li>`},
		"rich list":   {`<ul>%s</ul>`, `<li><p>NAME</p><p>VALUE</p></li>`},
		"table":       {`<table>%s</table>`, `<tr><td>NAME<td>VALUE`},
		"headings":    {`%s`, `<h3>NAME</h3><p>VALUE</p>`},
		"terms":       {`<dl>%s</dl>`, `<dt>NAME<dd>VALUE`},
	}
	layouts := map[string]string{
		"flat":     `<h2>Open</h2>%s<h2>Closed</h2>%s`,
		"sections": `<section><h2>Open</h2>%s</section><section><h2>Closed</h2>%s</section>`,
		"wrapped":  `<section><h2>Open</h2><p>Apply now.</p>%s<p>Ask us.</p></section><section><h2>Closed</h2><p>Too late.</p>%s<p>Ask us.</p></section>`,
	}
	for shapeName, shape := range shapes {
		for layoutName, layout := range layouts {
			t.Run(shapeName+"/"+layoutName, func(t *testing.T) {
				listing := func(open, closed string) string {
					return site(fmt.Sprintf(layout, fmt.Sprintf(shape[0], each(shape[1], open)), fmt.Sprintf(shape[0], each(shape[1], closed))))
				}
				before := listing("Oak:€1 Ash:€2 Elm:€3", "Fir:€4 Yew:€5")
				// Where nothing marks the end of an item, a doubt counts as a change.
				marked := shapeName != "terms" && (shapeName != "headings" || layoutName != "wrapped")
				if delta := compareHTML(t, before, listing("Elm:€3 Oak:€1 Ash:€2", "Yew:€5 Fir:€4")); marked && !delta.Empty() {
					t.Errorf("reordering changed the page:\n%s", delta.Summary().Diff)
				}
				if compareHTML(t, before, listing("Oak:€2 Ash:€1 Elm:€3", "Fir:€4 Yew:€5")).Empty() {
					t.Error("swapped prices were missed")
				}
				if compareHTML(t, before, listing("Oak:€1 Ash:€2 Fir:€4", "Elm:€3 Yew:€5")).Empty() {
					t.Error("a move between sections was missed")
				}
			})
		}
	}
}
