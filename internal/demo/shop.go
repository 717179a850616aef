package demo

// product is a schema.org Product.
type product struct {
	Context string `json:"@context"`
	Type    string `json:"@type"`
	Name    string `json:"name"`
	SKU     string `json:"sku"`
	Offer   offer  `json:"offers"`
}

type offer struct {
	Type         string `json:"@type"`
	Price        string `json:"price"`
	Currency     string `json:"priceCurrency"`
	Availability string `json:"availability"`
}

// shop is the shop after n changes of price.
func shop(n int) site {
	goods := []struct {
		sku, name, text string
		prices          []string
	}{
		{"kettle", "Copper kettle", "It holds a litre and a half, whistles softly, and works on any stove.", []string{"49.90", "39.90", "34.50", "44.00", "37.90"}},
		{"lantern", "Storm lantern", "A tank of lamp oil lasts twenty hours, and the flame stays lit in a gale.", []string{"32.00", "24.99", "27.50", "21.00"}},
		{"boots", "Walking boots", "Waxed leather on a sole that can be replaced, in sizes from 36 to 47.", []string{"129.00", "99.00", "119.00", "89.00", "109.00"}},
	}
	s := site{
		Name: "Millbrook General Store", Footer: "This is a sample shop, and sells nothing. Prices include tax.",
		Menu: []link{{"/", "All goods"}, {"/basket", "Basket"}}, pages: map[string]document{},
	}
	home := document{Title: "Millbrook General Store", Paragraphs: []string{"Lasting things for the house and for the hills, delivered within the town on the same day."}}
	for i, g := range goods {
		path, price := "/goods/"+g.sku, nth(share(n, i, len(goods)), g.prices...)
		home.Links = append(home.Links, link{path, g.name})
		s.pages[path] = document{
			Title: g.name, Paragraphs: []string{g.text, "Price: €" + price},
			Product: &product{"https://schema.org", "Product", g.name, g.sku, offer{"Offer", price, "EUR", "https://schema.org/InStock"}},
		}
	}
	s.pages["/"] = home
	return s
}
