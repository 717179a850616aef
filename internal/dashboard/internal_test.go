package dashboard

import (
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/pages"
)

func TestEachLanguageHasEveryTextAndNoOther(t *testing.T) {
	all := newLanguages(nil)
	keys := maps.Clone(all[0].words())
	templates, _ := fs.Glob(os.DirFS("."), "templates/*.html")
	code, _ := fs.Glob(os.DirFS("."), "*.go")
	for _, name := range slices.Concat(templates, code) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range regexp.MustCompile(`(?:[{(]t |\.t\()"([^"]*)"`).FindAllStringSubmatch(string(text), -1) {
			keys[found[1]] = found[1]
		}
	}
	for _, l := range all[1:] {
		if diff := cmp.Diff(slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(l.words()))); diff != "" {
			t.Errorf("%s (-needed +there):\n%s", l.code, diff)
		}
		for key, text := range l.words() {
			if text == "" || strings.Count(text, "{}") != strings.Count(keys[key], "{}") {
				t.Errorf("%s: %q does not fit %q", l.code, text, keys[key])
			}
		}
	}
}

func TestProblemsNameFieldsByTheirLabels(t *testing.T) {
	onNoScreen := []string{"--after", "--all", "--in-org", "--tagged"}
	label := newLanguages(nil)[0].wording().Field
	for _, d := range problem.Definitions() {
		for _, name := range problem.Placeholders(d.Message.EN + d.Remedy.EN) {
			if field, isField := strings.CutPrefix(name, "--"); isField && label(problem.Field(field), "") == name && !slices.Contains(onNoScreen, name) {
				t.Errorf("%s names %s, which has no label", d.Code, name)
			}
		}
	}
}

// fieldsOf fills in a form as a browser would for a rule.
func fieldsOf(r *rule, form url.Values) url.Values {
	form[r.Path+".op"], form[r.Path+".attribute"], form[r.Path+".value"] = []string{r.Op}, []string{r.Attribute}, []string{r.Value}
	if r.Negated {
		form.Set(r.Path+".not", "on")
	}
	for _, child := range r.Children {
		fieldsOf(child, form)
	}
	return form
}

func submitted(form url.Values) *visit {
	r := httptest.NewRequest(http.MethodPost, "/", nil)
	r.Form = form
	return &visit{language: &newLanguages(nil)[0], r: r, user: new(app.App)}
}

func TestAQueryComesBackFromTheBuilderUnchanged(t *testing.T) {
	for _, text := range []string{
		"*", "kettle", `"open call"`, "title:band*", "NOT kind = Product", "language != it", "* < 10", "has(imageurl) OR changed(name)",
		"dropped(offersprice) XOR rose(offersprice, 10%)", `a AND NOT (b OR (c AND name = "x \"y\""))`, "NOT (a AND b)",
	} {
		root := builderFromText(submitted(nil), text).Root
		if got := readBuilder(submitted(fieldsOf(root, url.Values{"edited": {"rules"}}))); got.Text != text || got.Problem != "" {
			t.Errorf("%s came back as %s %s", text, got.Text, got.Problem)
		}
	}
}

func TestTheBuildersButtons(t *testing.T) {
	root := builderFromText(submitted(nil), "a AND (b OR c)").Root
	for _, c := range []struct {
		button, path, text string
		rows               int
	}{
		{"remove", "rule-0", "b OR c", 3}, {"remove", "rule-1-0", "a AND c", 3}, {"remove", "rule-1", "a", 1},
		{"add", "rule-1", "a AND (b OR c)", 5}, {"group", "rule", "a AND (b OR c)", 7},
	} {
		got := readBuilder(submitted(fieldsOf(root, url.Values{"edited": {"rules"}, c.button: {c.path}})))
		if rows := strings.Count(fieldsOf(got.Root, url.Values{}).Encode(), ".op=") - 1; got.Text != c.text || rows != c.rows {
			t.Errorf("%s %s gives %s in %d rows, want %s in %d", c.button, c.path, got.Text, rows, c.text, c.rows)
		}
	}
}

func marked(pieces []piece) string {
	var out strings.Builder
	for _, p := range pieces {
		switch {
		case p.Added:
			out.WriteString("{" + p.Text + "}")
		case p.Removed:
			out.WriteString("[" + p.Text + "]")
		default:
			out.WriteString(p.Text)
		}
	}
	return out.String()
}

func TestDiffs(t *testing.T) {
	spans := pages.Diff{Change: event.Change{Diff: "@@ -1,3 +1,4 @@\n one\n-open on Monday\n+open on Friday\n two\n+a new line\n three\n@@ -9 +9 @@\n-gone\n last\n"}}.Words()
	var got []string
	for _, row := range sideBySide(spans) {
		got = append(got, strings.ReplaceAll(row.Gap+marked(row.Before)+"|"+marked(row.After), "\n", ""))
	}
	want := []string{"one|one", "open on [Monday]|open on {Friday}", "two|two", "|{a new line}", "three|three", "…|", "[gone]|", "last|last"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAGistHasALineForEachPlace(t *testing.T) {
	long := strings.Repeat("longer ", 40)
	for unified, want := range map[string][]string{
		"@@\n one\n-open on Monday\n+open on Friday\n two\n+a new line\n three\n@@\n-gone\n last\n": {"open on [Monday]{Friday}", "{a new line}", "[gone]"},
		"@@\n-a near b\n+c near d\n":                                                       {"[a]{c} near [b]{d}"},
		"@@\n-a " + long + "b\n+c " + long + "d\n":                                         {"[a]{c} " + long[:41] + "…", "…" + long[:42] + "[b]{d}"},
		"@@\n-" + strings.Repeat("1 or ", 50) + "\n+" + strings.Repeat("2 or ", 50) + "\n": {strings.Repeat("[1]{2} or ", 37) + "…"},
	} {
		var got []string
		for _, place := range gist(pages.Diff{Change: event.Change{Diff: unified}}.Words()) {
			got = append(got, strings.TrimSpace(marked(place)))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAnItemsCardShowsWhatMoved(t *testing.T) {
	long := strings.Repeat("A sturdy kettle. ", 20)
	s := newLanguages(nil)[0].story(events.Match{Event: event.Event{Type: event.ItemChanged, Data: event.Data{
		Previous:   event.Attributes{"a": {long + "In red."}, "b": {"1"}, "c": {"1"}, "d": {"1"}, "offersprice": {"5", "9.5"}, "offerspricecurrency": {"USD"}},
		Attributes: event.Attributes{"a": {long + "In blue."}, "offersprice": {"5", "8"}, "offerspricecurrency": {"EUR"}},
	}}})
	if m := s.Moves[0]; strings.ReplaceAll(m.From+" → "+m.To, "\u00a0", " ") != "5.00 USD; 9.50 USD → 5.00 EUR; 8.00 EUR" || m.Share != "" {
		t.Errorf("the first move is %+v", m)
	}
	if got := marked(s.Moves[1].Edits); !strings.Contains(got, "In [red]{blue}.") || s.More != 2 {
		t.Errorf("the long value is told as %q, and %d moves are left out", got, s.More)
	}
}
