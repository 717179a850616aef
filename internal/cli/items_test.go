package cli_test

import (
	"fmt"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestItemsInExtractCrawlAndEvents(t *testing.T) {
	s, site := newShell(t), testsite.New(t, nil)
	sell := func(offer string) {
		site.Set("/k", testsite.Page("Kettle", fmt.Sprintf(
			`<p>It boils.<script type="application/ld+json">{"@type":"Product","name":"Steel kettle","offers":{%s}}</script>`, offer)))
	}
	sell(`"price":"100.00"`)
	s.contains(s.ok("extract", site.URL("/k")), "Product (jsonld)", "  offersprice         100\n")
	s.contains(s.ok("crawl", site.URL("/k"), "--kind", "page"), "ITEMS", "1 new, 0 changed")
	sell(`"price":80,"availability":"PreOrder"`)
	s.contains(s.ok("crawl"), "0 new, 1 changed")
	s.contains(s.ok("events"), "/k Steel kettle\n", "/k Steel kettle (offersavailability InStock → PreOrder, offersprice 100 → 80)\n")
}
