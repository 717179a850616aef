package htmldoc

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func reference(t testing.TB, source []byte) *html.Node {
	t.Helper()
	root, err := html.ParseWithOptions(bytes.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// outline writes a tree without its comments, in a form that ignores how text is split into nodes.
func outline(n *html.Node) string {
	var inside strings.Builder
	for child := range n.ChildNodes() {
		inside.WriteString(outline(child))
	}
	switch n.Type {
	case html.TextNode:
		return n.Data
	case html.ElementNode:
		var attrs []string
		for _, attr := range n.Attr {
			attrs = append(attrs, " "+attr.Key+"="+attr.Val)
		}
		slices.Sort(attrs)
		return "[" + n.Data + strings.Join(attrs, "") + ":" + inside.String() + "]"
	default:
		return inside.String()
	}
}

func TestTreeIsTheStandardOne(t *testing.T) {
	for _, source := range []string{
		"",
		"just text",
		"<title>a &amp; <b></title><meta name=x><p>b",
		`<!doctype html><html lang=it><head><link rel=a></head><body class="b">c</body></html>d`,
		"<p>a<p>b<div>c</div></p>",
		"<ul><li>a<ul><li>b<li>c</ul><li><p>d<li>e</ul>",
		"<dl><dt>a<dd>b<dt>c<dd><dl><dt>d</dl></dl>",
		"<table><caption>t<tr><td>a<td><table><td>b</table>c<tr><th>d<tfoot><tr><td>e</table>f",
		"<div><table><tr><td>a</div>b</table>c</div>",
		"<td>a</td><tr>b",
		"<select><optgroup><option>a<option>b<optgroup><option>c</select>",
		"<h1>a<h2>b</h1>c",
		"<a href=1>a<a href=2>b",
		"<span><div>a</span>b</div>c",
		"<my-card><x-y>a</my-card>b</x-y>",
		"<DIV CLASS=A Id = 'b' hidden data-x=\"\">a</DIV >b<BR/>c</br>",
		`<a href="/p?a=1&copy=2&region=3&amp;b&lt;&notit;&#x41;&eacute">&copy &notit; &#65 & &;</a>`,
		"a < b <3 </> c",
		"a<!-->b<!--->c<!-- <p> -->d<![CDATA[e]]>f<?x?>g",
		"<script>if (a<b) x('</div>')</script><style>a>b{}</style><textarea><p>&lt;</textarea>",
		"<script><!--<script></script>--></script>a",
		"<script></script><iframe src=a></iframe><p>b",
		"<div/>a",
		"<p><svg/>a<svg><title/><path/></svg>b<math><mi>x</mi></math>",
		"<svg><path><p>a",
		"<xml><o:p>a</o:p>",
		"<noscript><link rel=a></noscript><p>a<noscript><a href=b>c</a></noscript>",
		"<ruby>a<rt>b<rt>c</ruby>",
		"<p>a<a href=\"unfinished",
	} {
		got, want := outline(Parse([]byte(source), "").DOM()[Root]), outline(reference(t, []byte(source)))
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestNothingInANoscriptTakesInTheRestOfThePage(t *testing.T) {
	for _, inside := range []string{`<iframe src="a" />`, `<IFRAME src=a>no frames`, `<style>p{}`, `<iframe></iframe>`, `<div><img src=a>`} {
		doc := Parse([]byte(`<body><noscript>`+inside+`</NOSCRIPT><p>Fees</p>`), "")
		if last := doc.Len() - 1; doc.Text(Root) != "Fees" || doc.Tag(doc.Parent(doc.Parent(last))) != atom.Body {
			t.Errorf("%s: got %s", inside, outline(doc.DOM()[Root]))
		}
	}
}

func TestStreamedPartsAreNotHidden(t *testing.T) {
	doc := Parse([]byte(`<div hidden id="S:1a">a</div><div hidden id="menu">b</div>`), "")
	if got, want := outline(doc.DOM()[Root]), "[html:[head:][body:[div:a][div hidden= id=menu:b]]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestXHTMLHasEmptyElements(t *testing.T) {
	doc := Parse([]byte(`<script src="a"/><title/><p>text</p>`), "application/xhtml+xml")
	if got := doc.Text(Root); got != "text" {
		t.Errorf("got %q, want the text after the empty script", got)
	}
}

// content returns a tree's links, and how often each character is in its text. The standard moves
// stray text out of tables, so the order may differ.
func content(root *html.Node) (links map[string]bool, characters map[rune]int) {
	links, characters = map[string]bool{}, map[rune]int{}
	for n := range root.Descendants() {
		if n.Type == html.TextNode && traitsOf(n.Parent.DataAtom)&rawText == 0 {
			for _, r := range n.Data {
				if r > ' ' {
					characters[r]++
				}
			}
		}
		isHref := func(attr html.Attribute) bool { return attr.Key == "href" && attr.Namespace == "" }
		if i := slices.IndexFunc(n.Attr, isHref); n.DataAtom == atom.A && i >= 0 {
			links[strings.Join(strings.Fields(n.Attr[i].Val), " ")] = true
		}
	}
	return links, characters
}

func TestRealPagesHaveTheStandardLinksAndText(t *testing.T) {
	for _, name := range []string{"text-articles", "text-snippets", "text-wcxb"} {
		files, err := filepath.Glob(filepath.Join(corpus.Dir(t, name), "html", "*"))
		if err != nil || len(files) == 0 {
			t.Fatalf("%s has no pages: %v", name, err)
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, file := range files {
				body, err := corpus.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				doc := Parse(body, "")
				links, text := content(doc.DOM()[Root])
				doc.Release()
				wantLinks, wantText := content(reference(t, charset.Decode(body, "")))
				if !maps.Equal(links, wantLinks) {
					t.Errorf("%s: %d links differ from the standard's %d", filepath.Base(file), len(links), len(wantLinks))
				}
				if !maps.Equal(text, wantText) {
					t.Errorf("%s: the text differs from the standard's", filepath.Base(file))
				}
			}
		})
	}
}

func TestDeepNestingKeepsItsText(t *testing.T) {
	for _, tag := range []string{"<div>", "<b>", "<x-y>", "<ul><li>", "<table><td>", "<a><div>", "<span></i>"} {
		source := []byte(strings.Repeat(tag, 100_000) + "<script>hidden</script>kept")
		doc := Parse(source, "")
		checkTree(t, doc)
		if got := doc.Text(Root); got != "kept" || doc.Truncated {
			t.Errorf("%s: text is %.40q, truncated %v", tag, got, doc.Truncated)
		}
	}
}

func TestNodesAreBounded(t *testing.T) {
	doc := Parse(bytes.Repeat([]byte("<br>"), MaxNodes+100), "")
	if !doc.Truncated || doc.Len() > MaxNodes {
		t.Errorf("got %d nodes, truncated %v", doc.Len(), doc.Truncated)
	}
}

func TestReadingElements(t *testing.T) {
	doc := Parse([]byte(`<div itemscope title="a&amp;b"><script>x &amp; y</script> one <b>two</b></div>`), "")
	div := Root + 3
	if _, found := doc.RawAttr(div, "itemscope"); !found || doc.Attr(div, "title") != "a&b" || doc.Text(div) != "one two" {
		t.Errorf("itemscope %v, title %q, text %q", found, doc.Attr(div, "title"), doc.Text(div))
	}
	children := slices.Collect(doc.Children(div))
	if len(children) != 3 || string(doc.RawText(children[0])) != "x &amp; y" || doc.Name(children[2]) != "b" {
		t.Errorf("children are %v", children)
	}
}

// checkTree checks what every walk relies on: subtrees are nested ranges of bounded depth.
func checkTree(t *testing.T, doc *Doc) {
	t.Helper()
	depths := make([]int, doc.Len())
	for n := Root + 1; n < doc.Len(); n++ {
		parent := doc.Parent(n)
		if parent < Root || parent >= n || doc.End(n) <= n || doc.End(n) > doc.End(parent) || doc.IsText(parent) {
			t.Fatalf("node %d ends at %d, in parent %d", n, doc.End(n), parent)
		}
		if depths[n] = depths[parent] + 1; depths[n] > MaxDepth+1 {
			t.Fatalf("node %d is %d deep", n, depths[n])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`<p class="a" id = b>c &amp; d<table><td><a href='x'>e</table>`, "<svg><title/><p>", "<a b=\"", "<a b= ",
		"<script>", "\xff\xfe<\x00", "<meta charset=gbk>\x81", "<template><td></table></x-y>", "<!", "</a",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		original := slices.Clone(body)
		doc := Parse(body, "")
		defer doc.Release()
		checkTree(t, doc)
		if !utf8.ValidString(outline(doc.DOM()[Root])) {
			t.Error("the tree is not valid UTF-8")
		}
		if !bytes.Equal(body, original) {
			t.Error("the body was changed")
		}
	})
}
