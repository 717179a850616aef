package extract

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/jsondoc"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// Rules are a user's corrections to what counts as a page's text. They do not affect its links.
// A nil *Rules corrects nothing. Rules are safe for concurrent use.
type Rules struct {
	selects, ignores selectors
	ignoreText       []*regexp.Regexp
	jq               *jsondoc.Filter
}

// NewRules compiles the selectors of --select and --ignore and the regular expressions of
// --ignore-text. It returns nil when there are none.
func NewRules(selects, ignores, ignoreText []string) (*Rules, error) {
	var rules *Rules
	if len(selects)+len(ignores)+len(ignoreText) == 0 {
		return rules, nil
	}
	rules = new(Rules)
	var err error
	if rules.selects, err = compileSelectors("select", selects); err != nil {
		return nil, err
	}
	if rules.ignores, err = compileSelectors("ignore", ignores); err != nil {
		return nil, err
	}
	for _, text := range ignoreText {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, errPattern.With(text, err)
		}
		rules.ignoreText = append(rules.ignoreText, pattern)
	}
	return rules, nil
}

// Cut returns a text without what --ignore-text matches.
func (r *Rules) Cut(text string) string {
	if r != nil {
		for _, pattern := range r.ignoreText {
			text = pattern.ReplaceAllString(text, "")
		}
	}
	return text
}

// apply puts the rules into the options for one page. It returns what --select finds that is no node.
func (r *Rules) apply(doc *htmldoc.Doc, options *maintext.Options) (values []string) {
	if r == nil {
		return nil
	}
	options.IgnoreText = r.ignoreText
	if r.selects.empty() && r.ignores.empty() {
		return nil
	}
	dom := doc.DOM()
	selected := r.selects.find(dom)
	options.Selected, options.Ignored = selected.nodes, r.ignores.find(dom).nodes
	for n, marked := range selected.nodes {
		// A text that is selected without its element is a value, like an attribute.
		if marked && dom[n].Type == html.TextNode && !selected.nodes[doc.Parent(htmldoc.Node(n))] {
			values = append(values, dom[n].Data)
		}
	}
	return append(values, selected.values...)
}

// RulesID identifies the extractor and the settings that a stored page was read under.
func RulesID(s *source.Settings) uint64 {
	return xxh3.HashString(fmt.Sprintf("%d %q %q %q %q %t", Version, s.Select, s.Ignore, s.IgnoreText, s.JQ, s.ObeysNoIndex()))
}

// RulesOf compiles the rules among a source's settings.
func RulesOf(s *source.Settings) (*Rules, error) {
	rules, err := NewRules(s.Select, s.Ignore, s.IgnoreText)
	if err != nil || s.JQ == "" {
		return rules, err
	}
	rules = cmp.Or(rules, new(Rules))
	if rules.jq, err = jsondoc.NewFilter(s.JQ); err != nil {
		return nil, errFilter.With(s.JQ, err)
	}
	return rules, nil
}

var (
	errPattern = problem.Define(problem.Invalid, "bad_text_pattern",
		problem.Text{
			EN: "{--ignore-text} {1:q} is not a regular expression ({2})",
			IT: "{--ignore-text} {1:q} non è un'espressione regolare ({2})",
			RU: "{--ignore-text} {1:q} — не регулярное выражение ({2})",
		},
		problem.Remedy{EN: `write one such as 'Visitors: \d+'`, IT: `scrivine una come 'Visite: \d+'`, RU: `напишите, например, 'Просмотров: \d+'`})
	errSelector = problem.Define(problem.Invalid, "bad_selector",
		problem.Text{EN: "{1} {2:q} is not a CSS selector ({3})", IT: "{1} {2:q} non è un selettore CSS ({3})", RU: "{1} {2:q} — не селектор CSS ({3})"},
		problem.Remedy{
			EN: "write one such as 'main', '#content' or 'div.news'",
			IT: "scrivine uno come 'main', '#content' o 'div.news'",
			RU: "напишите, например, 'main', '#content' или 'div.news'",
		})
)
