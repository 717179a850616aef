package maintext

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

func extract(source string) []Block {
	doc := htmldoc.Parse([]byte(source), "")
	defer doc.Release()
	return Extract(doc, Options{Target: func(anchor htmldoc.Node) string { return doc.Attr(anchor, "href") }}).Blocks
}

func find(t *testing.T, blocks []Block, text string) Block {
	t.Helper()
	i := slices.IndexFunc(blocks, func(b Block) bool { return strings.Contains(b.Text, text) })
	if i < 0 {
		t.Fatalf("no block has %q in:\n%s", text, Render(blocks))
	}
	return blocks[i]
}

func TestText(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"<p> a \n <b>b</b>c&nbsp;d&shy;e\x08 </p>f<br>g", "a bc de\nf\ng"},
		{"<h2>a<br>b<a href=#x>¶</a></h2>", "a b"},
		{"<ul><li><p>a<p>b<ol><li>c</ol><li></ul>d", "- a\nb\n  - c\nd"},
		{"<table><tr><th>a<th>b<th>c<tr><td><p>1<td><td>3<br>4<tr><td><td></table>", "a | b | c\n1 | | 3 4"},
		{"<table><tr><td><h1>a</h1><p>b<td>c</table>", "a\nb\nc"},
		{"<pre>\n  a\r\n\n <b>b</b>\n</pre>", "  a\n\n b"},
		{"<a href=a>one</a><a href=b>two</a>", "one two"},
		{`a<script>b</script><style>c</style><input type=hidden value=d><template>e</template><svg><text>f</text></svg>`, "a"},
		{`<p>a<span hidden>b</span><i style="display: none">c</i></p><div hidden>d</div>`, "a"},
		{`<a href="/cdn-cgi/l/email-protection#00"><span data-cfemail="2140614459404c514d440f4e5346">[email protected]</span></a>`, "a@example.org"},
		{`<a href="/cdn-cgi/l/email-protection#5c3d1c39243d312c303972332e3b">[email&#160;protected]</a>`, "a@example.org"},
		{`<a href="/cdn-cgi/l/email-protection#5c3d1c39243d312c303972332e3b">Write</a> <b data-cfemail="zz">us</b>`, "Write us"},
	} {
		if got := Render(extract(c.source)); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.source, got, c.want)
		}
	}
}

func TestEditButtonsAreNoPartOfAHeading(t *testing.T) {
	for source, want := range map[string]string{
		`<h2>History<span class=wiki-editsection>[<a href="?section=1">edit</a>]</span></h2>`: "History",
		`<div><h2>History</h2><a class=edit-link href="?section=1">Edit</a></div><p>Long ago`: "History\nLong ago",
		`<h2>Photos <span class=credit-line>by Ann</span></h2>`:                               "Photos by Ann",
		`<h2><span class=inline-edit>History</span></h2><p>Press <b class=edit>Edit</b>`:      "History\nPress Edit",
		`<h2>Shop</h2><h3><span class=inline-edit>Hours</span></h3>`:                          "Shop\nHours",
		`<h2>Hours</h2><p><span class=inline-edit>Closed today</span>`:                        "Hours\nClosed today",
	} {
		if got := Render(extract(source)); got != want {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestKinds(t *testing.T) {
	blocks := extract("<h3>a</h3><p>b<ul><li>c<ul><li>d</ul></ul><pre>e</pre><table><td>f<td>g</table>")
	want := []Block{{Kind: Heading, Level: 3}, {}, {Kind: ListItem, Level: 1}, {Kind: ListItem, Level: 2}, {Kind: Preformatted}, {Kind: TableRow}}
	if !slices.EqualFunc(blocks, want, func(a, b Block) bool { return a.Kind == b.Kind && a.Level == b.Level }) {
		t.Errorf("got %+v", blocks)
	}
}

func TestHashIsStable(t *testing.T) {
	if got := extract("<p>Office  open</p>")[0].Hash; got != 0x98ffbb11fae9ef25 {
		t.Errorf("got %#x: stored hashes would no longer match", got)
	}
}

func TestLinksOfBlocks(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`<p>text <a href=a>1</a> <a href=b>2</a> <a href=a>3</a><p><a href=c>4</a>`, "a b"},
		{`<p>text <a href=a><img></a>`, "a"},
		{`<div><p>text</p><p><a href=a><img></a></p></div><p>after`, "a"},
		{`<div><p><a href=a><img></a></p><p>text</p></div>`, "a"},
		{`<a href=a><h3>title</h3><p>text</p></a>`, "a"},
		{`<a href=a><h3>title</h3></a><p>text</p>`, ""},
		{`<div class=logo><a href=a><img></a></div><p>text</p><div class=share><a href=b><img></a></div>`, ""},
		{`<p>text <a href="/cdn-cgi/l/email-protection#2140">mail</a>`, ""},
	} {
		if got := strings.Join(find(t, extract(c.source), "text").Links, " "); got != c.want {
			t.Errorf("%s: got links %q, want %q", c.source, got, c.want)
		}
	}
}

func TestUnitsTieAPriceToItsCard(t *testing.T) {
	for _, card := range []string{
		`<li><h3>NAME</h3><p>PRICE</p></li>`,
		`<div class="card NAME"><h3>NAME</h3><ul><li>new<li>PRICE</ul></div>`,
		`<div class="card"><div class="row">NAME</div><div class="row">PRICE</div></div>`,
		`<div><h3>NAME</h3><p>PRICE</p></div>`,
		`<article><h3>NAME</h3>PRICE</article>`,
	} {
		fill := func(name, price string) string {
			return strings.NewReplacer("NAME", name, "PRICE", price).Replace(card)
		}
		blocks := extract("<h1>Shop</h1><ul>" + fill("Lamp", "€10") + fill("Desk", "€90") + "</ul>")
		unit := func(text string) int32 { return find(t, blocks, text).Unit }
		if unit("Shop") != 0 || unit("Lamp") == 0 || unit("Lamp") != unit("€10") || unit("Desk") != unit("€90") || unit("Lamp") == unit("Desk") {
			t.Errorf("%s: got %+v", card, blocks)
		}
	}
}

func TestCollapsingAgreesWithFields(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("abcdefg!~    \n\t\r\u00a0\u2003\u3000é日😀")), 0, 60, -1).Draw(t, "text")
		got := strings.TrimSuffix(string(appendCollapsed(nil, []byte(text), true)), " ")
		if want := strings.Join(strings.Fields(text), " "); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
