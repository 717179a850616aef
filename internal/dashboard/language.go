package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	bcp47 "golang.org/x/text/language"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// language says things in one language. A text is its own key, in English; a term, which names a
// value such as a state, has a key of the form "group.value".
type language struct {
	code             string
	thousands, point string
	words            func() map[string]string
	// Those who may only look get templates without the controls.
	admin, viewer func() (*template.Template, error)
}

// languages loads each language when it is first asked for, which keeps the program's start quick.
type languages [3]language

func newLanguages(parse func(l *language, admin bool) (*template.Template, error)) *languages {
	all := &languages{{code: "en", thousands: ",", point: "."}, {code: "it", thousands: ".", point: ","}, {code: "ru", thousands: "\u00a0", point: ","}}
	for i := range all {
		l := &all[i]
		l.words = sync.OnceValue(func() (words map[string]string) {
			data, _ := files.ReadFile("locales/" + l.code + ".json")
			_ = json.Unmarshal(data, &words) // a test reads each file
			return words
		})
		l.admin = sync.OnceValues(func() (*template.Template, error) { return parse(l, true) })
		l.viewer = sync.OnceValues(func() (*template.Template, error) { return parse(l, false) })
	}
	return all
}

// of returns the language that the browser likes best, or else English.
func (all *languages) of(r *http.Request) *language {
	const longest = 200 // more than any browser sends, and the parser is slow on more
	header := r.Header.Get("Accept-Language")
	tags, _, _ := bcp47.ParseAcceptLanguage(header[:min(len(header), longest)])
	for _, tag := range tags {
		base, _ := tag.Base()
		for i := range all {
			if all[i].code == base.String() {
				return &all[i]
			}
		}
	}
	return &all[0]
}

// t translates a text, and puts a value in the place of each {}.
func (l *language) t(text string, values ...any) string {
	var out strings.Builder
	rest := cmp.Or(l.words()[text], text)
	for _, value := range values {
		var before string
		before, rest, _ = strings.Cut(rest, "{}")
		if n, isCount := value.(int); isCount {
			value = l.number(n)
		}
		fmt.Fprint(&out, before, value)
	}
	return out.String() + rest
}

// term names a value of a group. One that has no name shows as it is.
func (l *language) term(group string, value any) string {
	text := fmt.Sprint(value)
	return cmp.Or(l.words()[group+"."+text], text)
}

// wording words problems in this language, with fields named by their labels.
func (l *language) wording() problem.Wording {
	return problem.Wording{Language: l.code, Capital: true, Field: func(field problem.Field, value string) string {
		label := cmp.Or(l.words()["setting."+field.JSON()], l.words()["field."+field.JSON()])
		switch {
		case label == "":
			return problem.Flag(field, value)
		case value != "":
			label += ": " + l.term(field.JSON(), value)
		}
		return "“" + label + "”"
	}}
}

// runError words why a run failed or was put off; "" if it was not.
func (l *language) runError(run *source.Run) string {
	if run.Problems.Error == nil {
		return run.Error
	}
	return l.wording().Text(run.Problems.Error)
}

// runWarnings words a run's warnings. Those that were not stored as problems stay as they are.
func (l *language) runWarnings(run *source.Run) []string {
	warnings := slices.Clone(run.Warnings)
	for i, warning := range run.Problems.Warnings {
		warnings[i] = l.wording().Text(warning)
	}
	return warnings
}

// number writes an integer, or a decimal given as a float or as text.
func (l *language) number(value any) string {
	text := fmt.Sprint(value)
	if f, isFloat := value.(float64); isFloat {
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	whole, fraction, found := strings.Cut(text, ".")
	if strings.Trim(whole+fraction, "0123456789") != "" {
		return text
	}
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + l.thousands + whole[i:]
	}
	if found {
		return whole + l.point + fraction
	}
	return whole
}

// money writes a price with its cents, which are kept without trailing zeros.
func (l *language) money(amount, currency string) string {
	if _, cents, _ := strings.Cut(amount, "."); len(cents) == 1 {
		amount += "0"
	}
	if currency == "" {
		return l.number(amount)
	}
	return l.number(amount) + "\u00a0" + currency
}

func (l *language) size(bytes int64) string {
	number, unit := source.Size(bytes).Rounded()
	return l.number(number) + " " + l.term("unit", unit)
}

// span writes a length of time in one unit, whose short name needs no plural.
func (l *language) span(d time.Duration) string {
	const day = 24 * time.Hour
	in := func(unit time.Duration) int { return int(d.Round(unit) / unit) }
	switch {
	case d < time.Minute:
		return l.t("{} s", in(time.Second))
	case d < time.Hour:
		return l.t("{} min", in(time.Minute))
	case d < 2*day:
		return l.t("{} h", in(time.Hour))
	}
	return l.t("{} d", in(day))
}

func (l *language) seconds(s float64) string {
	if s < 1 {
		return l.t("{} ms", int(s*1000))
	} else if s < 10 {
		return l.t("{} s", l.number(strconv.FormatFloat(s, 'f', 1, 64)))
	}
	return l.span(time.Duration(s * float64(time.Second)))
}

// relative tells how far a time is from now, or its date if that is far.
func (l *language) relative(t, now time.Time) string {
	switch d := now.Sub(t); {
	case d.Abs() > 45*24*time.Hour:
		return t.UTC().Format(time.DateOnly)
	case d.Abs() < time.Second:
		return l.t("now")
	case d < 0:
		return l.t("in {}", l.span(-d))
	default:
		return l.t("{} ago", l.span(d))
	}
}
