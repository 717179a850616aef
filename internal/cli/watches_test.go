package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func shopPage(price string) string {
	return testsite.Page("Kettle", `<p>A kettle of steel that boils a litre in three minutes.</p><p class=price>`+price+`</p><p class=stock>In stock</p>`)
}

func TestSeveralWatchesOfOneAddress(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, testsite.Pages{"/": shopPage("Price: 20 euros")})
	address := site.URL("/")
	s.ok("source", "add", address, "--name", "shop")
	s.ok("source", "add", address, "--name", "price", "--select", ".price")
	s.record(`{"source":"stock","new":1}`, "crawl", address, "--name", "stock", "--select", ".stock")
	s.fails(cli.ExitUsage, "is already the source", "source", "add", address, "--select", ".price")
	s.fails(cli.ExitUsage, "several sources: price, shop, stock", "source", "pause", address)
	if runs := s.records("crawl", address); len(runs) != 3 {
		t.Errorf("the address has the runs %v", runs)
	}

	site.Set("/", shopPage("Price: 18 euros"))
	s.record(`{"changed":1}`, "crawl", "price", "--full")
	s.record(`{"changed":0}`, "crawl", "stock", "--full")
	s.record(`{"source":"price","text":"Price: 18 euros","version":2}`, "show", "price")
	s.record(`{"source":"stock","text":"In stock","version":1}`, "show", address, "--source", "stock")
	s.record(`{"source":"shop","version":1}`, "diff", address, "--source", "shop")
	s.fails(cli.ExitUsage, "several sources", "show", address)
	s.fails(cli.ExitUsage, "several sources", "page", "forget", address)

	s.ok("source", "remove", "price", "--yes")
	s.ok("source", "set", "stock", "--name", "kettle")
	s.record(`{"source":"kettle","text":"In stock"}`, "show", address)
}

func TestImportKeepsEachWatchOfAnAddressOnce(t *testing.T) {
	s := newShell(t)
	file := filepath.Join(t.TempDir(), "watches.csv")
	if err := os.WriteFile(file, []byte("url,name,select\nhttps://example.org/k,price,.price\nhttps://example.org/k,stock,.stock\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, status := range []string{"added", "exists"} {
		entries := s.decode(s.run("import", file, "--json").out)
		for i, name := range []string{"price", "stock"} {
			s.has(entries[i], fmt.Sprintf(`{"status":%q,"name":%q}`, status, name))
		}
	}
}

func TestFilterThatNoLongerFitsFailsASinglePage(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, nil)
	serve := func(body string) {
		site.Serve("/stock", testsite.Reply{ContentType: map[bool]string{true: "text/html", false: "application/json"}[body[0] == '<'], Body: body})
	}
	serve(`{"items": [{"stock": 0}]}`)
	s.contains(s.run("crawl", site.URL("/stock"), "--name", "stock", "--jq", ".items[] | select(.stock > 0)", "--json").out, `"status":"completed"`, "for now")
	for body, cause := range map[string]string{
		`{"items": [{"qty": 3}]}`: `the field \"stock\"`, `{"data": []}`: "cannot iterate", `{"items": [`: "damaged", shopPage("Tea"): "no longer JSON",
	} {
		serve(body)
		s.contains(s.run("crawl", "stock", "--full", "--json").out, `"status":"failed"`, cause)
	}
	serve(`{"items": [{"stock": 3}]}`)
	s.record(`{"status":"completed"}`, "crawl", "stock", "--full")
	s.record(`{"text":"stock: 3","version":2}`, "show", "stock")

	site.Serve("/stock.xml", testsite.Reply{ContentType: "application/xml", Body: "<items><qty>3</qty></items>"})
	s.contains(s.run("crawl", site.URL("/stock.xml"), "--select", "stock", "--json").out, `"status":"failed"`, "matches --select")
}

func TestSelectorThatStopsMatchingFailsASinglePage(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, testsite.Pages{"/": shopPage("Price: 20 euros")})
	s.ok("crawl", site.URL("/"), "--kind", "page", "--name", "price", "--select", ".price")
	site.Set("/", strings.Replace(shopPage("Price: 20 euros"), "class=price", "class=cost", 1))
	for range 6 {
		s.contains(s.run("crawl", "price", "--full", "--json").out, `"status":"failed"`, `matches --select \".price\"`)
	}
	s.record(`{"text":"Price: 20 euros","version":1}`, "show", "price")
	s.record(`{"status":"completed"}`, "crawl", "price", "--select", ".cost")
	s.record(`{"failing":null}`, "source", "show", "price")
}
