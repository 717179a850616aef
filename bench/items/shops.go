package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/price"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

// scorePrices gives the parser the string alone, without the corpus's hints.
func scorePrices(dir string, out *report) error {
	cases, err := corpus.ReadLines[struct {
		String, Amount string
		UpstreamFails  bool `json:"upstream_fails"`
	}](filepath.Join(dir, "cases.jsonl"))
	if err != nil {
		return err
	}
	var amounts, upstream tally
	for _, c := range cases {
		got, _ := price.Text(c.String, price.Locale{})
		out.check(&amounts, sameDecimal(got.Amount, c.Amount), "%q gives %q, want %q", c.String, got.Amount, c.Amount)
		upstream.count(!c.UpstreamFails)
	}
	out.row("exact amount", amounts)
	out.row("price-parser, amount and currency", upstream)
	return nil
}

func sameDecimal(a, b string) bool {
	x, okX := new(big.Rat).SetString(strings.TrimSpace(a))
	y, okY := new(big.Rat).SetString(strings.TrimSpace(b))
	return a == b || okX && okY && x.Cmp(y) == 0
}

// confusion counts as the product extraction benchmark does: a wrong value is both false and missed.
type confusion struct{ right, wrong, missed int }

func (c *confusion) add(got string, accepted []string, same func(a, b string) bool) bool {
	if got != "" && slices.ContainsFunc(accepted, func(want string) bool { return same(got, want) }) {
		c.right++
		return true
	}
	if got != "" {
		c.wrong++
	}
	if len(accepted) > 0 {
		c.missed++
	}
	return got == "" && len(accepted) == 0
}

func (c *confusion) f1() float64 { return 2 * float64(c.right) / float64(2*c.right+c.wrong+c.missed) }

func scoreProducts(dir string, out *report) error {
	var truth map[string]struct {
		URL                      string
		Price, Availability, SKU []string
	}
	var baselines struct{ F1 map[string]map[string]float64 }
	if err := cmp.Or(readJSON(filepath.Join(dir, "ground-truth.json"), &truth), readJSON(filepath.Join(dir, "baselines.json"), &baselines)); err != nil {
		return err
	}
	var prices, stock, skus confusion
	equal := func(a, b string) bool { return a == b }
	for _, id := range slices.Sorted(maps.Keys(truth)) {
		body, err := corpus.ReadFile(filepath.Join(dir, "html", id+".html.gz"))
		if err != nil {
			return err
		}
		want := truth[id]
		got := firstProduct(read(body, want.URL).Items)
		rightPrice := prices.add(got.First("offersprice"), want.Price, sameDecimal)
		rightStock := stock.add(inOrOut(got.First("offersavailability")), want.Availability, equal)
		skus.add(cmp.Or(got.First("sku"), got.First("offerssku")), want.SKU, equal)
		if !rightPrice || !rightStock {
			out.misses = append(out.misses, fmt.Sprintf("%.8s %.30q gives %v %v, want %v %v",
				id, got.First(event.Title), got["offersprice"], got["offersavailability"], want.Price, want.Availability))
		}
	}
	for _, m := range []struct {
		name   string
		counts confusion
	}{{"price", prices}, {"availability", stock}, {"sku", skus}} {
		out.row(m.name+" F1", fmt.Sprintf("%.3f (extruct %.3f, Diffbot %.3f, Zyte %.3f)",
			m.counts.f1(),
			baselines.F1["extruct"][m.name], baselines.F1["Diffbot"][m.name], baselines.F1["Zyte"][m.name]))
	}
	return nil
}

// firstProduct returns the page's first item that is a product or has a price.
func firstProduct(items []source.Item) event.Attributes {
	for _, item := range items {
		if strings.Contains(item.Kind, "Product") || item.Attributes.First("offersprice") != "" {
			return item.Attributes
		}
	}
	return nil
}

// inOrOut maps schema.org's constants to the corpus's two labels.
func inOrOut(availability string) string {
	switch availability {
	case "InStock", "LimitedAvailability", "InStoreOnly", "OnlineOnly", "PreOrder", "PreSale", "BackOrder", "MadeToOrder":
		return "InStock"
	case "OutOfStock", "SoldOut", "Discontinued":
		return "OutOfStock"
	}
	return availability
}

func scoreRecipes(dir string, out *report) error {
	pages, err := corpus.ReadLines[struct {
		File     string
		Expected struct {
			Title string
			URL   string `json:"canonical_url"`
		}
	}](filepath.Join(dir, "expected.jsonl"))
	if err != nil {
		return err
	}
	var found, single, titles tally
	for _, page := range pages {
		body, err := corpus.ReadFile(filepath.Join(dir, page.File))
		if err != nil {
			return err
		}
		items := read(body, page.Expected.URL).Items
		var kinds []string
		for _, item := range items {
			kinds = append(kinds, item.Kind+"/"+string(item.Format))
		}
		recipes := slices.DeleteFunc(items, func(item source.Item) bool { return item.Kind != "Recipe" })
		if out.check(&found, len(recipes) > 0, "%s has no recipe", page.File); len(recipes) == 0 {
			recipes = []source.Item{{}}
		}
		out.check(&single, recipes[0].Main && len(kinds) == 1, "%s has %v, main %v", page.File, kinds, recipes[0].Main)
		title := recipes[0].Attributes.First(event.Title)
		out.check(&titles, strings.EqualFold(title, page.Expected.Title), "title %q, want %q", title, page.Expected.Title)
	}
	out.row("pages with a Recipe", found)
	out.row("the Recipe is the main and only item", single)
	out.row("its title is the expected one", titles)
	return nil
}

func readJSON(path string, into any) error {
	data, err := corpus.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
