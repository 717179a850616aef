package pick_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/pick"
)

func TestSelector(t *testing.T) {
	for page, want := range map[string]string{
		`<div id=prices class=here></div>`:                                                            "#prices",
		`<div id=post-4711 class="css-1x2y3z gHtRxw mt-4 is-open here opening-hours"></div>`:          "div.opening-hours",
		`<span class="Price_value__a1B2c here"></span>`:                                               `span[class*="Price_value__"]`,
		`<p class="price price--sale"></p><div class=offer><p class="in-stock price here"></p></div>`: "div.offer p.price",
		`<h2>News</h2><p>a</p><h2>Opening hours</h2><p class=here>9 to 5</p>`:                         `h2:contains("Opening hours") + p`,
		`<table><tr><td>Adults<td>£4<tr><td>Children<td class=here>£2</table>`:                        `td:contains("Children") + td`,
		`<ul class=slots><li>9:00<li class=here>9:30<li>10:00</ul>`:                                   "ul.slots > li:nth-of-type(2)",
		`<div>Menu</div><div class=here><h1>Title</h1></div>`:                                         "body > div:has(h1)",
	} {
		parsed := pick.Parse([]byte(strings.NewReplacer("class=here", "title=here", " here", `" title="here" data-x="`).Replace(
			strings.Replace(page, " here opening-hours", " opening-hours here", 1))), "text/html; charset=utf-8")
		got := ""
		for number := range 100 {
			if n := parsed.Node(number); n != nil && slices.Contains(n.Attr, html.Attribute{Key: "title", Val: "here"}) {
				got = parsed.Selector(n, false)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", page, got, want)
		}
	}
}

const lively = `<base href="//far.test/"><meta http-equiv=refresh content="0;url=//far.test/"><link rel=dns-prefetch href="//far.test/">
<link rel=stylesheet href=a.css><style>@import "//far.test/b.css"; p { color: red; background: URL( "//far.test/c.png" ) }</style>
<body onload="run()" background="//far.test/d"><script>run()</script><p style="background:url(//far.test/e)">Hours &lt;b&gt;</p>
<img src="//far.test/f" srcset="//far.test/g 2x" alt="Map" onerror="run()"><a href="javascript:run()" ping="//far.test/">Go</a>
<svg><image href="//far.test/h"/></svg><iframe srcdoc="<script>run()</script>"></iframe><form action="//far.test/"><button formaction="//far.test/">Send</button></form>`

func TestInertCopyRunsAndLoadsNothing(t *testing.T) {
	inert := string(pick.Parse([]byte(lively), "text/html").Inert(map[string]string{"a.css": `h1 { color: blue } </style><b>`}))
	for _, part := range []string{"far.test", "run()", "<b>h", "</style><b>"} {
		if strings.Contains(inert, part) {
			t.Errorf("%q is in %s", part, inert)
		}
	}
	for _, part := range []string{"color: red", "color: blue", "Hours &lt;b&gt;", `alt="Map"`, "Send"} {
		if !strings.Contains(inert, part) {
			t.Errorf("%q is not in %s", part, inert)
		}
	}
}

// The copy is read again as a browser would read it.
func FuzzInert(f *testing.F) {
	f.Add(lively)
	f.Fuzz(func(t *testing.T, page string) {
		inert := pick.Parse([]byte(page), "text/html").Inert(nil)
		root, err := html.Parse(bytes.NewReader(inert))
		if err != nil {
			return // too deep for this parser
		}
		for n := range root.Descendants() {
			lively := slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
				return strings.HasPrefix(a.Key, "on") || a.Key == "src" || a.Key == "href" && a.Val != "#"
			})
			if lively || n.DataAtom == atom.Script || n.DataAtom == atom.Meta || n.DataAtom == atom.Link {
				t.Fatalf("%q became %s", page, inert)
			}
		}
	})
}
