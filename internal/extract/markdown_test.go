package extract

import (
	stdhtml "html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func TestMarkdown(t *testing.T) {
	in := input(t, `<base href="/docs/"><nav><img src=logo.png><a href=/>Home</a></nav><main><h1>Fees</h1>
		<p>See <a href="p.html#rates">the <em>rates</em></a> or write to
		<a href="/cdn-cgi/l/email-protection" data-cfemail="2140614459404c514d440f4e5346">[email protected]</a>.<script>x</script>
		<p><img src=map.png alt=Map><ul><li>one<li><a href="javascript:go()">two</a></ul>
		<table><tr><th>Item<th>Old<th>New<tr><td>Pool<td><td>5</table></main>`)
	const want = `# Fees

See [the *rates*](https://example.org/docs/p.html#rates) or write to a@example.org.

![Map](https://example.org/docs/map.png)

- one
- two

| Item | Old | New |
|---|---|---|
| Pool |  | 5 |`
	if got, err := MarkdownOf(in, maintext.RenderMain(HTML(in).Blocks)); err != nil || got != want {
		t.Errorf("main content: error %v, got\n%s", err, got)
	}
	if got, err := Markdown(in); err != nil || !strings.Contains(got, "[Home](https://example.org/)") || !strings.HasSuffix(got, want) {
		t.Errorf("whole page: error %v, got\n%s", err, got)
	}
}

func TestMarkdownObeysRules(t *testing.T) {
	in := input(t, `<p>Open <b>secret</b> today, visit 17<p>Other`)
	var err error
	if in.Rules, err = NewRules([]string{"p:first-child"}, []string{"b"}, []string{`, visit \d+`}); err != nil {
		t.Fatal(err)
	}
	if got, err := MarkdownOf(in, maintext.RenderMain(HTML(in).Blocks)); err != nil || got != "Open today" {
		t.Errorf("error %v, got %q", err, got)
	}
}

func TestMarkdownOfHugeGridsStaysSmall(t *testing.T) {
	for _, rows := range []string{
		strings.Repeat("<tr><td colspan=99 rowspan=99>x<td>y", 1000),
		"<tr><td colspan=999999999>x" + strings.Repeat("<tr><td>x", 999),
		"<tr>" + strings.Repeat("<td>y", 2000) + strings.Repeat("<tr><td>x", 1000),
	} {
		got, err := Markdown(input(t, "<table>"+rows))
		if err != nil || len(got) > len(rows)*2 || strings.Count(got, "x") != 1000 {
			t.Errorf("%.40s: error %v, %d bytes, %d cells", rows, err, len(got), strings.Count(got, "x"))
		}
	}
}

// A headline in a box that the site shares is left out of the stored text, and the same one in the listing is not.
func TestMarkdownHasWhatTheStoredTextHas(t *testing.T) {
	in := input(t, `<main><h1>News</h1><ul><li><a href=/a>The pool opens</a><li><a href=/b>The road closes</a></ul><p>The pool opens<p>Call us</main>`)
	for text, want := range map[string]string{
		"News\n- The pool opens":                    "# News\n\n- [The pool opens](https://example.org/a)",
		"News\n- The pool shuts\n- The road closes": "# News\n\n- [The pool opens](https://example.org/a)\n- [The road closes](https://example.org/b)",
		"Stored under\nother rules":                 "Stored under\n\nother rules",
	} {
		if got, err := MarkdownOf(in, text); err != nil || got != want {
			t.Errorf("error %v, got %q, want %q", err, got, want)
		}
	}
}

func TestMarkdownOfRealPagesHasTheirText(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(corpus.Dir(t, "text-wcxb"), "html", "*"))
	markup := regexp.MustCompile(`(?:!\[(?:\\.|[^\]])*)?\]\([^ )]*(?: +(?:"(?:\\.|[^"])*"|'[^']*'))?\)|<br ?/?>|<!--THE END-->|(?m:^[ >]*` + "```" + `+\S+$)`)
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return r
			}
			return -1
		}, stdhtml.UnescapeString(markup.ReplaceAllString(text, "")))
	}
	for n, file := range files {
		if n%9 != 0 {
			continue
		}
		body, err := corpus.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		in := input(t, string(body))
		text := maintext.RenderMain(HTML(in).Blocks)
		converted, err := MarkdownOf(in, text)
		if got, want := letters(converted), letters(text); err != nil || got != want {
			at := 0
			for at < min(len(got), len(want)) && got[at] == want[at] {
				at++
			}
			t.Errorf("%s: %v: after %q it has %.40q, want %.40q", filepath.Base(file), err, want[max(at-20, 0):at], got[at:], want[at:])
		}
	}
}
