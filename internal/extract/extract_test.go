package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

func input(t testing.TB, source string) Input {
	t.Helper()
	address, err := weburl.Parse("https://example.org/x/y.html")
	if err != nil {
		t.Fatal(err)
	}
	return Input{Body: []byte(source), ContentType: "text/html", URL: address}
}

func mainText(page *Document) string { return maintext.Render(maintext.MainOnly(page.Blocks)) }

func paths(page *Document) string {
	var all []string
	for _, link := range page.Links {
		all = append(all, strings.TrimPrefix(linkKey(link.URL), "https://example.org"))
	}
	return strings.Join(all, " ")
}

func TestLinks(t *testing.T) {
	for source, want := range map[string]string{
		`<a href=a></a><map><area href=/b></map><iframe src=c></iframe><img src=d><link href=e>`: "/x/a /b /x/c",
		`<frameset><frame src=a><noframes><a href=b>b</a></noframes></frameset>`:                 "/x/a /x/b",
		`<a href=p.html></a><base href="/docs/"><base href="/other/"><a href="#top"></a>`:        "/docs/p.html /docs/",
		`<a href="/fees#rates"></a><a href="/fees#dates"></a><a href="../fees"></a>`:             "/fees",
		`<a href=""></a><a href="#top"></a><a href="y.html#a"></a><a name=b></a>`:                "",
		`<a href="mailto:a@example.org"></a><a href="javascript:go()"></a><a href="http://[">`:   "",
		"<a href=\" /uffici/\ncittà \"></a><a href='?a=1&amp;b=&#50;&copy=3'>":                   "/uffici/citt%C3%A0 /x/y.html?a=1&b=2&copy=3",
		`<a rel=nofollow href=a></a><a href="/cdn-cgi/l/email-protection#2140"></a>`:             "/x/a",
		`<!-- <a href=a> --><script>"<a href=b>"</script><noscript><a href=c></a></noscript>`:    "/x/c",
		`<meta http-equiv=Refresh content="0; URL='/new'">`:                                      "/new",
		`<a href="#/news"></a><a href="#/events"></a><a href="#/news"></a>`:                      "/x/y.html#/news /x/y.html#/events",
	} {
		if got := paths(HTML(input(t, source))); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestWithoutAnAddressOnlyAbsoluteLinksAreRead(t *testing.T) {
	if got := paths(HTML(Input{Body: []byte(`<a href=a></a><a href="https://example.org/b"></a>`)})); got != "/b" {
		t.Errorf("got %q", got)
	}
}

func TestLinkDetails(t *testing.T) {
	in := input(t, `<a href=a rel="x NoFollow"> Annual <b>report</b>&nbsp;2026 </a><a href=b rel=nofollow><img alt=Map></a>
		<a href=b>again</a><a href=c></a><a href=c>Later</a>`)
	page := HTML(in)
	clear(in.Body)
	HTML(input(t, `<a href=z>another page reuses the buffers</a>`))
	var got []string
	for _, link := range page.Links {
		got = append(got, fmt.Sprint(page.LinkText(link), " ", link.NoFollow))
	}
	if want := []string{"Annual report 2026 true", "Map false", "Later false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMetadata(t *testing.T) {
	page := HTML(input(t, `<html lang="ru"><meta charset="windows-1251"><title> `+"\xd6\xe5\xed\xe0"+` &amp;
		more</title><link rel="Canonical" href="/c"><meta name=ROBOTS content="noindex"><meta name=freshet content=nofollow>
		<meta name=googlebot content=none><meta http-equiv=refresh content="5;url=next"><script></script><script src=a></script>
		<svg><title>icon</title></svg><a href="#/news">news</a>`))
	got := fmt.Sprintln(page.Title, page.Language, page.Canonical, page.Refresh, page.Robots, page.Routes, page.Scripts)
	if want := "Цена & more ru https://example.org/c https://example.org/x/next [noindex nofollow] 1 2\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestRefreshTarget(t *testing.T) {
	for content, want := range map[string]string{
		"30": "", "soon; url=a": "", "5x;a": "", "0;url=a?b=c": "a?b=c", `0.5 , URL = "a b" x`: "a b", "1; /a?b=c": "/a?b=c",
	} {
		if got := refreshTarget(content); got != want {
			t.Errorf("%q leads to %q, want %q", content, got, want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	const ld = `<script type="application/ld+json">`
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{`<nav><a href=a>A</a></nav><p>Office open`, `<nav><a href=b>B</a></nav><div>Office  open<script nonce=1></script>`, true},
		{`<p>Office open`, `<p>Office closed`, false},
		{`<title>A</title><p>Office open`, `<title>B</title><p>Office open`, false},
		{ld + `{"price":1}</script><p>Lamp`, ld + `{"price":2}</script><p>Lamp`, false},
		{`<title>Photo</title><img src=a>`, `<title>Photo</title><img src=b>`, false},
	} {
		if equal := HTML(input(t, c.a)).Fingerprint == HTML(input(t, c.b)).Fingerprint; equal != c.equal {
			t.Errorf("%s and %s: equal is %v", c.a, c.b, equal)
		}
	}
}

func TestBlockLinksAreAbsolute(t *testing.T) {
	page := HTML(input(t, `<p><a href="/f/call-v1.pdf#page=2">Call</a> <a href="#top">top</a> <a href="mailto:a@example.org?subject=1">mail</a>`))
	if got, want := page.Blocks[0].Links, []string{"https://example.org/f/call-v1.pdf", "mailto:a@example.org"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	if page := HTML(input(t, strings.Repeat("<div><a href=a>", 100_000)+"deep")); mainText(page) != "deep" {
		t.Errorf("deep nesting gives %.40q", mainText(page))
	}
	if page := HTML(input(t, "<title>"+strings.Repeat("é", maxTitle))); len(page.Title) > maxTitle || !utf8.ValidString(page.Title) {
		t.Errorf("an endless title gives %d bytes", len(page.Title))
	}
	var links strings.Builder
	for i := range MaxLinks + 1 {
		fmt.Fprintf(&links, `<a href="%d"></a>`, i)
	}
	for limit, source := range map[int]string{MaxLinks: links.String(), htmldoc.MaxNodes: strings.Repeat("<br>", htmldoc.MaxNodes+1)} {
		page := HTML(input(t, source))
		if len(page.Links) > MaxLinks || len(page.Warnings) != 1 || !strings.Contains(page.Warnings[0].Error(), fmt.Sprint(limit)) {
			t.Errorf("past the limit of %d: %d links, warnings %q", limit, len(page.Links), page.Warnings)
		}
	}
}

// checkBlocks reads a page in every way, and checks what the users of its blocks rely on.
func checkBlocks(t rapid.TB, in Input) {
	rules, err := NewRules([]string{"li, b"}, []string{"i"}, []string{`\d`})
	if err != nil {
		t.Fatal(err)
	}
	for _, in.Rules = range []*Rules{nil, rules} {
		for _, block := range HTML(in).Blocks {
			if block.Text == "" || !utf8.ValidString(block.Text) || block.First > block.Last {
				t.Errorf("ill-formed block %+v", block)
			}
		}
		if _, err := MarkdownOf(in, maintext.RenderMain(HTML(in).Blocks)); err != nil {
			t.Error(err)
		}
	}
}

func TestTagSoupLosesNoText(t *testing.T) {
	parts := strings.Split(`word word word 1 <p> </p> <div> </div> <br> <li> <ul> </ul> <table> </table> <tr> <td> <h1> </h1> <h2> `+
		`<pre> </pre> <b> </b> <i> <nav> </nav> <main> <button> <form> </form> <aside> <img> </a> <summary>`, " ")
	parts = append(parts, " ", "<a href=a>", "<a href=b rel=next>", "<div class=comments>", strings.Repeat("long text ", 50))
	in := input(t, "")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 20, 80).Draw(t, "parts"), "")
		in.Body = []byte(source)
		checkBlocks(t, in)
		if got, want := strings.Count(maintext.Render(HTML(in).Blocks), "word"), strings.Count(source, "word"); got != want {
			t.Fatalf("%d of %d words are in the blocks", got, want)
		}
	})
}

func FuzzHTML(f *testing.F) {
	f.Add(`<title>a</title><nav class=menu><a href=a><img></a></nav><main><h1>a</h1><p>€1<table><td>b<td><a rel=next href=#/c>c</table>`)
	f.Add(`<ul><li>1<pre> x<br></pre><li><b data-cfemail="2140">d</b></ul><details><summary>e</summary><i hidden>f<div>g`)
	f.Fuzz(func(t *testing.T, source string) { checkBlocks(t, input(t, source)) })
}

func TestAQueryIsSentInThePagesEncoding(t *testing.T) {
	address, _ := weburl.Parse("https://town.example/")
	for _, c := range []struct{ charset, href, want string }{
		{"iso-8859-15", "/liste?ville=Orl\xe9ans&prix=5\xa4#\xe9", "/liste?ville=Orl%E9ans&prix=5%A4"},
		{"iso-8859-15", "/\xe9t\xe9?q=%C3%A9", "/%C3%A9t%C3%A9?q=%C3%A9"},
		{"iso-8859-15", "/?q=&eacute;&#1078;", "/?q=%E9%26%231078%3B"},
		{"shift_jis", "/?q=\x93\x8c\x8b\x9e", "/?q=%93%8C%8B%9E"},
		{"utf-8", "/?q=é", "/?q=%C3%A9"},
		{"iso-8859-1", "/?q=é", "/?q=%C3%A9"}, // a wrong label
		{"", "/?q=&eacute;", "/?q=%C3%A9"},
	} {
		page := HTML(Input{Body: []byte(`<a href="` + c.href + `">x</a>`), ContentType: "text/html; charset=" + c.charset, URL: address})
		if got := page.Links[0].URL.RequestURI(); got != c.want {
			t.Errorf("%q in %s leads to %s, want %s", c.href, c.charset, got, c.want)
		}
	}
}

func TestPagesJoinedOnlyInTheHeadAreLinked(t *testing.T) {
	address, _ := weburl.Parse("https://town.example/news/2")
	page := HTML(Input{Body: []byte(`<link rel=prev href=1><link rel="Next" href=3><link rel=stylesheet href=s.css><p>News`), URL: address})
	if len(page.Links) != 2 || page.Links[0].URL.Path() != "/news/1" || page.Links[1].URL.Path() != "/news/3" || page.Links[1].NoFollow {
		t.Errorf("the links are %v", page.Links)
	}
}
