package extract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract"
)

func TestXPath(t *testing.T) {
	const page = `<h1>Kettle</h1><div id=offer>Now <b>£20</b> only<p class=stock>In stock</p><p>Free delivery</p><a href="/buy?id=7">Buy</a></div>`
	for _, c := range []struct{ selects, ignores, want string }{
		{`xpath://p[@class="stock"]`, "", "In stock"},
		{`//div[@id="offer"]/p[last()]`, "", "Free delivery"},
		{`XPath:(//p)[1] | //h1`, "", "Kettle|In stock"},
		{`xpath://div/text()`, "", "Now|only"},
		{`xpath://a/@href`, "", "/buy?id=7"},
		{`xpath:count(//p)`, "", "2"},
		{`xpath:substring-after(//b, "£")`, "", "20"},
		{`#offer`, `xpath://p[contains(., "stock")] | //a | //div/text()`, "£20|Free delivery"},
	} {
		rules, err := extract.NewRules([]string{c.selects}, slices.DeleteFunc([]string{c.ignores}, func(s string) bool { return s == "" }), nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, block := range extract.HTML(extract.Input{Body: []byte(page), ContentType: "text/html; charset=utf-8", Rules: rules}).Blocks {
			if block.Main {
				got = append(got, block.Text)
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s without %q gave %q, want %q", c.selects, c.ignores, got, c.want)
		}
	}
}
