package dashboard

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func (d *dashboard) parse(l *language, admin bool) (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"t": l.t, "term": l.term, "number": l.number, "money": l.money, "size": l.size, "seconds": l.seconds,
		"span":  func(d source.Duration) string { return l.span(time.Duration(d)) },
		"when":  func(t time.Time) template.HTML { return l.timeElement(t, d.Clock.Now()) },
		"admin": func() bool { return admin },
		"prose": prose, "runError": l.runError, "runWarnings": l.runWarnings, "itemURL": itemURL,
		"problem":  func(err error) template.HTML { return prose(sentence(l.wording().Text(err))) },
		"declared": problem.Declared,
		"asset":    d.assets.path,
		"icon":     icon, "live": live, "shorten": shorten, "opening": opening, "percent": percent,
		"list":    func(values ...string) []string { return values },
		"join":    strings.Join,
		"sum":     func(a, b int) int { return a + b },
		"filters": filters, "priceIn": source.PriceIn, "lasts": lasts, "iconOf": iconOf,

		"pageURL": pageURL, "sourceURL": sourceURL, "subscriptionURL": subscriptionURL,
		"webLink": webLink, "pathOf": pathOf, "bare": bare,
		"story": l.story, "attributeLabel": l.attributeLabel, "attributes": attributeRows,
	}).ParseFS(files, "templates/*.html")
}

// timeElement carries its age by the server's clock, from which the script counts on.
func (l *language) timeElement(t, now time.Time) template.HTML {
	if t.IsZero() {
		return `<span class="faint">–</span>`
	}
	return template.HTML(fmt.Sprintf(`<time datetime="%s" data-age="%d">%s</time>`,
		t.UTC().Format(time.RFC3339), now.Sub(t).Milliseconds(), template.HTMLEscapeString(l.relative(t, now))))
}

// icon draws a symbol of templates/icons.html.
func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) + `"/></svg>`)
}

// live makes an element take its own place from a fresh copy of the page, whenever a trigger fires.
func live(id, trigger string) template.HTMLAttr {
	return template.HTMLAttr(fmt.Sprintf(`id="%s" data-live hx-get="" hx-trigger="%s, again" hx-select="#%[1]s" hx-select-oob="#banner" hx-swap="outerHTML"`,
		template.HTMLEscapeString(id), template.HTMLEscapeString(trigger)))
}

// filters makes a form redraw the page's results as it is typed in.
func filters(path string) template.HTMLAttr {
	return template.HTMLAttr(fmt.Sprintf(`action="%s" hx-get="%[1]s" hx-trigger="input delay:300ms, submit" `+
		`hx-select="#results" hx-target="#results" hx-swap="outerHTML" hx-replace-url="true"`, template.HTMLEscapeString(path)))
}

// lasts is false for a run that may be over in a moment, whose progress would only make the page jump.
func lasts(run *source.Run) bool {
	return run.Status == source.Queued || run.Seconds >= 2 || run.Queued > 20
}

// prose shows the `commands` in a message as code.
func prose(text string) template.HTML {
	var out strings.Builder
	parts := strings.Split(text, "`")
	for i, part := range parts {
		if part = template.HTMLEscapeString(part); i%2 == 1 && i < len(parts)-1 {
			part = "<code>" + part + "</code>"
		}
		out.WriteString(part)
	}
	return template.HTML(out.String())
}

// sentence gives an error a capital, unless it starts with a name or an address.
func sentence(text string) string {
	switch first, _, _ := strings.Cut(text, " "); first {
	case "a", "an", "the", "no", "this", "there", "nothing", "query,", "several", "cannot":
		r, size := utf8.DecodeRuneInString(text)
		return string(unicode.ToUpper(r)) + text[size:]
	}
	return text
}

// longestWord is how many bytes a cut may give up so as to fall between two words.
const longestWord = 24

func shorten(runes int, text string) string {
	for i := range text {
		if runes--; runes < 0 {
			if space := strings.LastIndexAny(text[:i+1], " \n"); space > 0 && i-space < longestWord {
				i = space
			}
			return strings.TrimRight(text[:i], " \n") + "…"
		}
	}
	return text
}

// opening is the first lines of a text.
func opening(text string) string {
	const most = 10
	if lines := strings.SplitN(text, "\n", most+1); len(lines) > most {
		text = strings.Join(lines[:most], "\n") + "\n…"
	}
	return shorten(600, text)
}

// percent is a length in a chart.
func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// pageURL links to the screen of one source's copy of a page. A masked address may fit several pages, so its id is used if given.
func pageURL(sourceName, address string, id ...string) string {
	whose := "&source=" + url.QueryEscape(sourceName)
	if len(id) > 0 && strings.Contains(address, weburl.Mask) {
		return "/page?id=" + id[0] + whose
	}
	return "/page?url=" + url.QueryEscape(address) + whose
}

func sourceURL(name string) string      { return "/sources/" + url.PathEscape(name) }
func subscriptionURL(ref string) string { return "/subscriptions/" + url.PathEscape(ref) }

// webLink returns "" for an address that is not one of the web.
func webLink(address string) string {
	if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		return address
	}
	return ""
}

// bare is an address as people read it: with no scheme, and letters in place of their escapes.
func bare(address string) string {
	if plain, err := url.PathUnescape(address); err == nil && utf8.ValidString(plain) &&
		!strings.ContainsFunc(plain, func(r rune) bool { return !unicode.IsPrint(r) }) {
		address = plain
	}
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
}

// pathOf is bare without the host, where that is the one of home.
func pathOf(home, address string) string {
	host, _, _ := strings.Cut(bare(home), "/")
	if path, found := strings.CutPrefix(bare(address)+"/", host+"/"); found {
		if !strings.HasSuffix(address, "/") {
			path = strings.TrimSuffix(path, "/")
		}
		return "/" + path
	}
	return bare(address)
}
