//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// stock makes each page sell one product, and list those of the pages that it links.
func (s tree) stock(price int) {
	s.editing.Lock()
	defer s.editing.Unlock()
	for path, page := range s.pages {
		page, _, _ = strings.Cut(page, "<script")
		product := func(path string) string {
			return fmt.Sprintf(`{"@type":"Product","name":"Desk %s","url":%[1]q,"offers":{"price":%d}}`, path, price)
		}
		var listed []string
		for other := range s.pages {
			if strings.Contains(page, `href="`+other+`"`) {
				listed = append(listed, product(other))
			}
		}
		slices.Sort(listed)
		s.pages[path] = page + `<script type="application/ld+json">[` + product(path) +
			`,{"@type":"ItemList","itemListElement":[` + strings.Join(listed, ",") + `]}]</script>`
	}
}

func TestAKilledCrawlTellsOfEachItemOnce(t *testing.T) {
	site, calm, killed := newTree(t), t.TempDir(), t.TempDir()
	itemEvents := func(data string) []string {
		fields(t, data, "", "crawl", site.URL("/"), "--full")
		return slices.DeleteFunc(fields(t, data, "type itemid revision subject offersprice baseline", "events"),
			func(line string) bool { return !strings.HasPrefix(line, "freshet.item.") })
	}
	for round, price := range []int{100, 80, 80} {
		site.stock(price)
		want := itemEvents(calm)
		if len(want) != min(round+1, 2)*treePages {
			t.Fatalf("undisturbed, there are %d item events after round %d", len(want), round)
		}
		for _, nth := range []int{5, treePages / 2, treePages} {
			crawl, wait := site.crawlUntil(t, killed, nth)
			if err := crawl.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			wait()
		}
		if odd := difference(itemEvents(killed), want); len(odd) > 0 {
			t.Fatalf("in round %d, these are surplus (1) or lacking (-1): %v", round, odd)
		}
	}
}
