package extract

import (
	"strings"
	"testing"
)

func TestOutlinesDifferWhereMarkdownDoes(t *testing.T) {
	const page = `<header><a href=/><img src=/logo.png alt=Town></a></header><main class=a><h1>Fees</h1><h2>Permits</h2>
		<p>A permit <em>costs</em> forty euros, as <a href="/rules#one">the rules</a> say.<p>Write to the clerk.
		<ol><li>Apply</li><li>Pay</li></ol><pre><code class=language-go>pay()</code></pre>
		<table><tr><th>Item<th>Fee<tr><td>Pool<td></table><p class=ad>Buy tea</main><footer>Town hall<script>1</script></footer>`
	read := func(page string) (markdown string, parts map[uint64]Part) {
		in := input(t, page)
		markdown, err := Markdown(in)
		if err == nil {
			in.Rules, err = NewRules(nil, []string{".ad"}, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		return markdown, Outline(in.Body, in.ContentType, HTML(in))
	}
	markdown, parts := read(page)
	for _, edit := range [][]string{
		{"h2>", "h3>"}, {"em>", "strong>"}, {"<em>costs</em> forty", "costs <em>forty</em>"}, {"#one", "#two"}, {`#one"`, `#one" title=Rules`},
		{"<p>Write", "<hr><p>Write"}, {"<p>Write to the clerk.", "<blockquote><p>Write to the clerk.</blockquote>"}, {"<ol>", "<ol start=3>"},
		{"</li><li>", "</li></ol><ol><li>"}, {"language-go", "language-c"}, {"<th>Fee", "<th align=right>Fee"}, {"logo.png", "arms.png"},
		{"alt=Town", "alt=City"}, {"Buy tea", "Buy jam"}, {"Town hall", "<b>Town hall</b>"},
		// Markdown shows none of these.
		{"class=a>", "class=b data-nonce=1>"}, {"<script>1", "<script>2"}, {"Write to", "Write <!-- 1 -->\n <span>to</span>"}, {"<h1>Fees</h1>", "<div><h1 id=f>Fees</h1></div>"},
	} {
		edited, editedParts := read(strings.ReplaceAll(page, edit[0], edit[1]))
		differs := false
		for key, is := range editedParts {
			was, shared := parts[key]
			differs = differs || shared && was != is
		}
		if differs != (edited != markdown) {
			t.Errorf("%q: the outline differs: %t; Markdown:\n%s", edit, differs, edited)
		}
	}
}
