package extract

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/maintext"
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
	if got, err := Markdown(in, func(b maintext.Block) bool { return b.Main }); err != nil || got != want {
		t.Errorf("main content: error %v, got\n%s", err, got)
	}
	if got, err := Markdown(in, nil); err != nil || !strings.Contains(got, "[Home](https://example.org/)") || !strings.HasSuffix(got, want) {
		t.Errorf("whole page: error %v, got\n%s", err, got)
	}
}

func TestMarkdownObeysRules(t *testing.T) {
	in := input(t, `<p>Open <b>secret</b> today, visit 17<p>Other`)
	var err error
	if in.Rules, err = NewRules([]string{"p:first-child"}, []string{"b"}, []string{`, visit \d+`}); err != nil {
		t.Fatal(err)
	}
	if got, err := Markdown(in, func(b maintext.Block) bool { return b.Main }); err != nil || got != "Open today" {
		t.Errorf("error %v, got %q", err, got)
	}
}

func TestMarkdownOfHugeGridsStaysSmall(t *testing.T) {
	for _, rows := range []string{
		strings.Repeat("<tr><td colspan=99 rowspan=99>x<td>y", 1000),
		"<tr><td colspan=999999999>x" + strings.Repeat("<tr><td>x", 999),
		"<tr>" + strings.Repeat("<td>y", 2000) + strings.Repeat("<tr><td>x", 1000),
	} {
		got, err := Markdown(input(t, "<table>"+rows), nil)
		if err != nil || len(got) > len(rows)*2 || strings.Count(got, "x") != 1000 {
			t.Errorf("%.40s: error %v, %d bytes, %d cells", rows, err, len(got), strings.Count(got, "x"))
		}
	}
}
