package template_test

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/notify/template"
	"github.com/freshet/freshet/internal/problem"
)

func write(text, title string) (string, template.Format, error) {
	parsed, err := template.Parse(text)
	if err != nil {
		return "", "", err
	}
	e := message.Sample(time.Unix(0, 0))
	e.Data.Text, e.Data.Attributes[event.Title], e.Data.Attributes["colour"] = title, []string{title}, []string{"red", "blue"}
	body, err := parsed.Body("deals", &e)
	return string(body), parsed.Format(), err
}

func TestValuesLandAsTheirPlaceNeeds(t *testing.T) {
	for _, test := range []struct {
		text, want string
		format     template.Format
	}{
		{`[{{.sourcename}}] {{.title}}`, `[sample] 5" <b> & co`, template.Text},
		{`{{.absent}}{{.data.absent.deeper}}{{index .data.previous.absent 0}}{{or .absent "none"}}`, "none", template.Text},
		{`{{first .data.previous.offersprice}} > {{.offersprice}} for {{.subscription}}`, "29 > 19.99 for deals", template.Text},
		{`{{.data.attributes.colour}}; {{join "/" .data.attributes.colour}}; {{.title | truncate 3}}`, `red, blue; red/blue; 5"…`, template.Text},
		{`{{if and (eq .revision 2) (ne .absent "x")}}yes{{end}} {{printf "%s|%s" .kind .absent}}`, "yes Product|", template.Text},
		{`{{lt .offersprice 100}} {{gt (first .data.previous.offersprice) .offersprice}} {{eq .offersprice 19.990}} {{lt .absent 30}} {{eq "07" "7"}}`, "true true true false false", template.Text},
		{`{{printf "%.1f|%d|%6s" .offersprice .offersprice .offersprice}}`, "20.0|20| 19.99", template.Text},
		{`{"a": "\"{{.title}}", "b": {{.title}}, "c": {{.absent}}}`, `{"a": "\"5\" <b> & co", "b": "5\" <b> & co", "c": null}`, template.JSON},
		{`{"a": {{json .title}}, "b": "{{json .kind}}", "c": {{urlquery .title}}}`, `{"a": "5\" <b> & co", "b": "\"Product\"", "c": "5%22+%3Cb%3E+%26+co"}`, template.JSON},
		{`[{{range $i, $c := .data.attributes.colour}}{{if $i}},{{end}}{{$c}}{{end}}]`, `["red","blue"]`, template.JSON},
		{`{{json .data.previous}}`, `{"offersprice":["29"]}`, template.JSON},
		{`<t a="{{.title}}">{{html .title}}</t>`, `<t a="5&#34; &lt;b&gt; &amp; co">5&#34; &lt;b&gt; &amp; co</t>`, template.XML},
		{"a={{.title}}&b={{urlquery .title}}\n", `a=5%22+%3Cb%3E+%26+co&b=5%22+%3Cb%3E+%26+co`, template.Form},
	} {
		if got, format, err := write(test.text, `5" <b> & co`); got != test.want || format != test.format || err != nil {
			t.Errorf("%s gave %s as %s, %v", test.text, got, format, err)
		}
	}
}

func TestAnyTextComesBackWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("a\"\\'<>&={}\n\t %+я😀"))).Draw(t, "text")
		var got struct{ A, B string }
		body, _, _ := write(`{"A": "{{.data.text}}", "B": {{or .data.text ""}}}`, text)
		if err := json.Unmarshal([]byte(body), &got); err != nil || got.A != text || got.B != text {
			t.Fatalf("%s: %v", body, err)
		}
		body, _, _ = write(`<e><A>{{.data.text}}</A></e>`, text)
		if err := xml.Unmarshal([]byte(body), &got); err != nil || got.A != text {
			t.Fatalf("%s: %v", body, err)
		}
		body, _, _ = write(`a={{.data.text}}&b=1`, text)
		if form, err := url.ParseQuery(body); err != nil || len(form) != 2 || form.Get("a") != text {
			t.Fatalf("%s: %v", body, err)
		}
	})
}

func TestBadTemplatesAreRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"a\n{{.title":              "line 2: two closing braces",
		"{{.title}":                "two closing braces",
		"{{if .title}}a":           "lacks its end",
		"{{end}}":                  "{{end}} belongs to no",
		"{{“a”}}":                  "“ cannot stand",
		"{{truncate .title 5}}":    "wrong arguments",
		"{{$x}}":                   "undefined variable",
		"{{watch_url}}":            "starts with a dot",
		`{"a": "{{.title}}",}`:     "starts as JSON",
		"{{.title.x}}":             "line 1",
		"\xff":                     "UTF-8",
		strings.Repeat("x", 1<<15): "over the limit",
		`{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`: "not available",
		`{{template ""}}`: "not available",
		`{{range 1000000000}}{{range 1000000000}}{{end}}{{end}}`:  "turns",
		`{{range 10000}}{{$}}{{end}}`:                             "what it writes is over",
		`{{$x := "ab"}}{{range 99}}{{$x = print $x $x}}{{end}}`:   "works on",
		`{{$x := "a"}}{{range 99}}{{$x = printf "%q" $x}}{{end}}`: "works on",
		`{{$x := "a"}}{{range 99}}{{$x = js (json $x)}}{{end}}`:   "works on",
		`{{printf "%999999d" 1}}`:                                 "width",
	} {
		if _, _, err := write(text, "a"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.60q: %v; want %q", text, err, cause)
		} else if problem.From(err).Code() == "" {
			t.Errorf("%.60q: %v has no translation", text, err)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{"a": "{{.title}}", "b": [{{range .data.attributes.colour}}{{json .}},{{else}}{{1i}}{{end}} 0]}`, `"`)
	f.Add(`{{/* nothing */}}`, "")
	f.Add("", "")
	f.Fuzz(func(t *testing.T, text, title string) {
		if body, format, err := write(text, title); err == nil && (len(body) > template.MaxOutputBytes || format == template.JSON && !json.Valid([]byte(body))) {
			t.Errorf("%q wrote %q", text, body)
		}
	})
}
