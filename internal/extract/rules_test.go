package extract

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/maintext"
)

func TestRules(t *testing.T) {
	const source = `<nav><a href=/a>Menu</a></nav><main><p>Costs <b>€5</b> today<p class=visits>Visitors: <a href=/b>12</a> so far
		<table><tr><td>k<td>v</table></main>`
	for _, c := range []struct {
		name, selects, ignores, ignoreText string
		main, absent                       string
		warnings                           int
	}{
		{name: "select", selects: "nav, table > tbody > tr", main: "Menu\nk | v"},
		{name: "select inside a block", selects: "b", main: "€5"},
		{name: "select cells", selects: "td", main: "k\nv"},
		{name: "select nothing", selects: "#none", ignores: "p", main: "k | v", warnings: 1},
		{name: "ignore", ignores: ".visits, b", main: "Costs today\nk | v", absent: "Visitors"},
		{name: "ignore inside select", selects: "p", ignores: ".visits", main: "Costs €5 today"},
		{name: "ignore text", ignoreText: `Visitors: \d+ so far|€\d`, main: "Costs today\nk | v", absent: "12"},
	} {
		t.Run(c.name, func(t *testing.T) {
			list := func(rule string) []string { return strings.FieldsFunc(rule, func(rune) bool { return false }) }
			in := input(t, source)
			var err error
			if in.Rules, err = NewRules(list(c.selects), list(c.ignores), list(c.ignoreText)); err != nil {
				t.Fatal(err)
			}
			page := HTML(in)
			if mainText(page) != c.main || len(page.Warnings) != c.warnings || paths(page) != "/a /b" {
				t.Errorf("got main text %q, warnings %q, links %s", mainText(page), page.Warnings, paths(page))
			}
			if c.absent != "" && strings.Contains(maintext.Render(page.Blocks), c.absent) {
				t.Errorf("%q is still in a block", c.absent)
			}
		})
	}
}

func TestBadRulesNameTheirFlag(t *testing.T) {
	bad := []string{"div[("}
	for flag, rules := range map[string][3][]string{"--select": {0: bad}, "--ignore": {1: bad}, "--ignore-text": {2: bad}} {
		if _, err := NewRules(rules[0], rules[1], rules[2]); err == nil || !strings.HasPrefix(err.Error(), flag+` "div[("`) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}
