package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/detect/change"
)

func diffOf(before, after string) string {
	return change.Compare(page(before), page(after)).Summary().Diff
}

func TestDiffShowsOnlyRealDifferences(t *testing.T) {
	got := diffOf(
		"# Fees; Adults 10; Children 5; Free; - A; - B; # Forms; Call -> /v1.pdf -> /help; `a\nb\nc\nd\ne",
		"# Fees; Adults 12; Children 5; Free; - B; - A; # Forms; Call -> /v2.pdf -> /help; `a\nb\nc\nd\nf")
	const want = `--- before
+++ after
@@ -1,3 +1,3 @@
 Fees
-Adults 10
+Adults 12
 Children 5
@@ -7,3 +7,3 @@
 Forms
-Call <https://example.org/v1.pdf>
+Call <https://example.org/v2.pdf>
 a
@@ -12,2 +12,2 @@
 d
-e
+f
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDiffShowsAnEditAtTheEndOfAnOverlongLine(t *testing.T) {
	start := strings.Repeat("é word ", 50_000)
	if got := diffOf(start+"open", start+"closed"); !strings.Contains(got, "word closed") || len(got) > 1000 {
		t.Errorf("a diff of %d bytes, starting %.100q", len(got), got)
	}
}

func TestWordDiff(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"Same", "Same", ""},
		{"Fees; It costs 10.50 euro.", "Fees; It costs 10.80 euro.", "Fees\nIt costs [-10.50-]{+10.80+} euro.\n"},
		{"We are open all day now", "We are closed until noon now", "We are [-open all day-]{+closed until noon+} now\n"},
		{"图书馆周一开放", "图书馆周二开放", "图书馆周[-一-]{+二+}开放\n"},
		{"-- a", "++ a", "[----]{++++} a\n"},
		{"Call -> /v1", "Call -> /v2", "Call [-<https://example.org/v1>-]{+<https://example.org/v2>+}\n"},
		{"1; a; b; c", "a; b; c; 2", "[-1\n-]a\n(…\n)c\n{+2\n+}"},
	} {
		var got strings.Builder
		for _, span := range change.WordDiff(diffOf(c.before, c.after)) {
			marks := map[change.Op][2]string{change.Added: {"{+", "+}"}, change.Removed: {"[-", "-]"}, change.Gap: {"(", ")"}}[span.Op]
			got.WriteString(marks[0] + span.Text + marks[1])
		}
		if got.String() != c.want {
			t.Errorf("%s: got %q, want %q", c.after, got.String(), c.want)
		}
	}
}

func checkWordDiffKeepsBothTexts(t interface{ Errorf(string, ...any) }, before, after string) {
	var was, is strings.Builder
	for _, span := range change.WordDiff("@@\n-" + before + "\n+" + after) {
		if span.Op != change.Added {
			was.WriteString(span.Text)
		}
		if span.Op != change.Removed {
			is.WriteString(span.Text)
		}
	}
	if was.String() != before+"\n" || is.String() != after+"\n" {
		t.Errorf("%q and %q came back as %q and %q", before, after, was.String(), is.String())
	}
}

func TestWordDiffKeepsBothTexts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[abc12 .日]{0,400}`)
		checkWordDiffKeepsBothTexts(t, text.Draw(t, "before"), text.Draw(t, "after"))
	})
}

func FuzzWordDiff(f *testing.F) {
	f.Add("a 1.5 <http://a> 日本", "<http 1, b")
	f.Fuzz(func(t *testing.T, before, after string) {
		change.WordDiff(before)
		checkWordDiffKeepsBothTexts(t, strings.ReplaceAll(before, "\n", ""), strings.ReplaceAll(after, "\n", ""))
	})
}

func TestTheCutOfAnOverlongLineIsNoEdit(t *testing.T) {
	var long strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&long, "word%d ", i)
	}
	before := "Fee 10. " + long.String() + "Open."
	var edits []string
	for _, span := range change.WordDiff(diffOf(before, "The fee is now 18. "+long.String()+"Shut.")) {
		if span.Op == change.Added || span.Op == change.Removed {
			edits = append(edits, span.Text)
		}
	}
	if want := []string{"Fee 10", "The fee is now 18", "Open", "Shut"}; !slices.Equal(edits, want) {
		t.Errorf("edits = %.200q, want %q", edits, want)
	}
}
