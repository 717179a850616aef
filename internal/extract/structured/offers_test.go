package structured

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/weburl"
)

func TestOffers(t *testing.T) {
	const scope = `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Lamp</h1>`
	checkOnlyItem(t, []itemCase{
		{"a point in markup", `<html lang="it">` + product(`"offers":{"price":"25.000","priceCurrency":"KWD"}`), want{"offersprice": "25"}},
		{"a point in text", `<html lang="it">` + scope + `<p itemprop="offers" itemscope><b itemprop="price">25.000 €</b>`, want{"offersprice": "25000", "offerspricecurrency": "EUR"}},
		{"no-break space", scope + `<b itemprop="price">1&nbsp;499,90&nbsp;€</b>`, want{"offersprice": "1499.9"}},
		{"several", product(`"offers":[{"price":"120"},{"price":"80"},{"price":9.5}]`), want{"offersprice": "9.5|80|120"}},
		{"range", product(`"offers":{"@type":"Offer","lowPrice":"40","highPrice":"65.0"}`), want{"offersprice": "40", "offerslowprice": "40", "offershighprice": "65"}},
		{"aggregate", product(`"offers":{"@type":"AggregateOffer","lowPrice":40,"offers":[{"price":65,"sku":"b"},{"price":40,"sku":"a"}]}`), want{"offersprice": "40|65", "offerssku": "a|b"}},
		{"specification", product(`"offers":{"priceSpecification":[{"price":30,"priceType":"https://schema.org/StrikethroughPrice"},
			{"@type":"DeliveryChargeSpecification","price":3},{"price":2,"referenceQuantity":{"value":1}},{"price":20,"priceCurrency":"EUR"}]}`),
			want{"offersprice": "20", "offerspricecurrency": "EUR"}},
		{"variants", ld(`{"@type":"ProductGroup","name":"Lamp","hasVariant":[{"@type":"Product","offers":{"price":12}},{"@type":"Product","offers":{"price":11}}]}`), want{"offersprice": "11|12"}},
		{"unknown", product(`"offers":[{"price":""},{"price":"on request"},{"price":null},{"price":0,"availability":"OutOfStock"}]`), want{"offersprice": ""}},
		{"free", ld(`{"@type":"Event","name":"Fair","offers":{"price":"0.00"}}`), want{"offersprice": "0"}},
		{"stray offer", scope + `</div><p itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="7">`, want{"kind": "Product", "offersprice": "7"}},

		{"shown", scope + `<p>Free delivery over 50 €<p class="price"><del>30 €</del> 19<sup>99</sup> €</p><button>Add to cart</button>`,
			want{"offersprice": "19.99", "offerspricecurrency": "EUR", "offersavailability": "InStock"}},
		{"shown for JSON-LD", product(`"sku":"1"`) + `<p class="price">£0.50</p><h1>Lamp</h1><span class="price-old">£30</span><b>£25</b>`, want{"offersprice": "25"}},
		{"no markup at all", `<title>Lamp | Shop</title><h1>Lamp</h1><p class="price">£25</p><input type="submit" value="Add to basket">`,
			want{"kind": "Product", "format": "html", "title": "Lamp", "offersprice": "25", "offersavailability": "InStock", "objecturl": pageURL}},
		{"only other products' prices", product(`"sku":"1"`) + `<h1>Lamp</h1><p>Sold out</p><button disabled>Add to cart</button>
			<a href="/p/8"><b class="price">£5</b></a><div class="related"><b class="price">£6</b></div>
			<ul><li><h3><a href="/p/9">Bulb</a></h3><b class="price">£7</b></ul>`, want{"offersprice": "", "offersavailability": "OutOfStock"}},
	})
}

func TestOrderOfOffersAndKeysIsNoChange(t *testing.T) {
	const a, b, c = `{"price":"120","sku":"a"}`, `{"price":80,"sku":"b","availability":"InStock"}`, `{"availability":"SoldOut","sku":"c","price":"80.0"}`
	one, _ := read(t, product(`"color":"red","offers":[`+a+`,`+b+`,`+c+`]`))
	other, _ := read(t, product(`"offers":[`+c+`,`+b+`,`+a+`],"color":"red"`))
	if len(one) != 1 || !reflect.DeepEqual(one, other) {
		t.Errorf("got %v\nand %v", one, other)
	}
}

func TestWhatTheBuyerSeesWinsOverMarkupThatItContradicts(t *testing.T) {
	page := func(offers, shown string) string { return product(`"offers":`+offers) + `<h1>Lamp</h1>` + shown }
	const euros = `{"price":250,"priceCurrency":"EUR","availability":"InStock"}`
	checkOnlyItem(t, []itemCase{
		{"struck", page(euros, `<p class=price><del>€250.00</del> <ins>€200.00</ins>`), want{"offersprice": "200"}},
		{"struck afterwards", page(euros, `<p><b>€50</b> <s>€250</s>`), want{"offersprice": "50"}},
		{"called former", page(euros, `<p class=price>Was €250, now €99`), want{"offersprice": "99"}},
		{"called former, in no price tag", page(euros, `<p>Was €250, now €200`), want{"offersprice": "200"}},
		{"struck, with words after the price", page(euros, `<p><del>€250</del> €200 incl. VAT`), want{"offersprice": "200"}},
		{"one currency for both", page(euros, `<p><del>250</del> <ins>200</ins> €`), want{"offersprice": "200"}},
		{"called regular", page(euros, `<p>Regular price: €250<p>Sale price: €200`), want{"offersprice": "200"}},
		{"struck by a style sheet", page(euros, `<b class=regular-price>€250</b> <b class=sale-price>€200</b>`), want{"offersprice": "200"}},
		{"no way to buy", page(euros, `<p class=price>€250<p class=stock>Out of stock`), want{"offersavailability": "OutOfStock"}},
		{"back in stock", page(`{"price":250,"availability":"OutOfStock"}`, `<p class=stock>In stock<p><button>Add to cart</button>`), want{"offersavailability": "InStock"}},
		{"shown nowhere", page(euros, `<p class=price>€200`), want{"offersprice": "200"}},
		{"one variant of two", page(`[{"price":250},{"price":300}]`, `<p class=price><del>€250</del> €200`), want{"offersprice": "200|300"}},
		{"marked in the struck text", `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Lamp</h1>
<del itemprop=price>€250</del> <ins>€200</ins>`, want{"offersprice": "200"}},
		{"sold out", page(euros, `<p class=price>€250<p><button name=add-to-cart disabled>Sold out</button>`), want{"offersavailability": "OutOfStock"}},

		{"up to date", page(euros, `<p class=price><del>€300</del> €250`), want{"offersprice": "250"}},
		{"shown after the price without tax", page(euros, `<p class=price>€205<p class=price>€250`), want{"offersprice": "250"}},
		{"a label held ready", page(euros, `<p class=stock>Out of stock<p><button>Add to cart</button>`), want{"offersavailability": "InStock"}},
		{"raised cents", page(`{"price":250.34}`, `<p class=price>Now 250<sup>34</sup> €`), want{"offersprice": "250.34"}},
		{"raised cents in a sale", page(`{}`, `<p class=new-price>250<sup>34</sup> €`), want{"offersprice": "250.34"}},
		{"a footnote", page(`{}`, `<p class=price>$19.99<sup>1</sup>`), want{"offersprice": "19.99"}},
		{"marked in cents", page(`{"price":25000}`, `<p class=price>€250.00`), want{"offersprice": "250"}},
		{"marked with a point between thousands", page(`{"price":"1.299"}`, `<p class=price>1.299 €<p>Quantity <b>1</b>`), want{"offersprice": "1299"}},
		{"another currency", page(euros, `<p class=price>£210`), want{"offersprice": "250"}},
		{"an accessory", page(euros, `<p class=price>€9`), want{"offersprice": "250"}},
		{"a button that waits for scripts", page(euros, `<button disabled>Add to cart</button>`), want{"offersavailability": "InStock"}},
	})
}

func TestTheAddressNamesAVariant(t *testing.T) {
	offers := product(`"offers":[{"price":319,"sku":"A","url":"/printer?variant=1","availability":"InStock"},
{"price":429,"sku":"B","url":"/printer?variant=2","availability":"SoldOut"}]`) + `<h1>Lamp</h1><p class=price>€319`
	variants := ld(`{"@type":"ProductGroup","name":"Lamp","hasVariant":[
{"@type":"Product","url":"/printer-red","offers":{"price":319}},{"@type":"Product","url":"/printer","offers":{"price":429}}]}`)
	for _, c := range []struct{ path, html, want string }{
		{"/printer?variant=2", offers, "429 SoldOut"},
		{"/printer?currency=EUR&variant=2", offers, "429 SoldOut"},
		{"/printer?sku=B", offers, "429 SoldOut"},
		{"/printer?variant=3", offers, "319 429 InStock SoldOut"},
		{"/printer", offers, "319 429 InStock SoldOut"},
		{"/printer", variants, "429 InStock"},
	} {
		address, _ := weburl.Parse("https://shop.example" + c.path)
		items, _ := Items(Page{Doc: htmldoc.Parse([]byte(c.html), ""), URL: address, Base: address})
		if got := strings.Join(slices.Concat(items[0].Attributes[offersPrice], items[0].Attributes[offersAvailability]), " "); got != c.want {
			t.Errorf("%s gives %s, want %s", c.path, got, c.want)
		}
	}
}

func TestAnAmountThatItsWordsDisownIsNotThePrice(t *testing.T) {
	var cases []itemCase
	for _, other := range []string{
		`<p>Free shipping over <span class=price>€50</span></p>`, `<p class=price>Save €20</p>`, `<p>You save: <b>€20</b></p>`,
		`<p><b>€10</b> off your first order</p>`, `<p class=price>RRP €120</p>`, `<p>or <span class=price>€8</span>/month</p>`,
		`<dl><dt>Delivery<dd class=price>€4.90</dl>`, `<table><tr><td>Deposit<td>€15</table>`, `<p>Shipping:</p><p>€5</p>`,
		`<p>Kostenloser Versand ab <b>50 €</b></p>`, `<p>Risparmi <b>20 €</b></p>`, `<p class=price>Скидка 20 €</p>`,
		`<p>Lowest price in the last 30 days: <span class=price>€70</span></p>`, `<p class=price>€3.20 per kg</p>`,
		`<p class=price>or 3 payments of €30</p>`, `<p>4 interest-free instalments of <b>€22</b></p>`, `<p class=price>12 × €8</p>`,
		`<p class=prezzo>3 rate da 30 €</p>`, `<p>Add a 2-year warranty for <b class=price>€39</b></p>`, `<p>Get up to <b>€50</b> back</p>`,
		`<p>Free gift worth <b>€50</b></p>`, `<span class=price-badge>-€10</span>`,

		// These say nothing of the amount after them.
		`<p>Free shipping</p>`, `<span>Free delivery</span>`, `<span>20% off</span>`, `<span>2-year warranty</span>`,
	} {
		cases = append(cases, itemCase{other, product(`"sku":"1"`) + `<h1>Lamp</h1><div>` + other + ` <b>€89</b> + shipping</div>`, want{"offersprice": "89"}})
	}
	checkOnlyItem(t, append(cases,
		itemCase{"in one tag", product(`"sku":"1"`) + `<h1>Lamp</h1><p class=price>Save €11 Now €89`, want{"offersprice": "89"}},
		itemCase{"in Microdata", `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Lamp</h1><p itemprop=price>Was €99 Now €89`, want{"offersprice": "89"}},
		itemCase{"before tax, shown second", product(`"sku":"1"`) + `<h1>Lamp</h1><p>€89<p class=price>€73 excl. VAT`, want{"offersprice": "89"}},
		itemCase{"a rate alone", product(`"sku":"1"`) + `<h1>Lamp</h1><p class=price>€8 / month`, want{"offersprice": "8"}},
	))
}

func TestAvailabilityIsAConstant(t *testing.T) {
	var cases []itemCase
	for shown, constant := range map[string]string{
		`<button>Add to cart</button>`:                                            "InStock",
		`<button disabled>Add to cart</button>`:                                   "OutOfStock",
		`<button class="disabled:grey">Add to cart</button>`:                      "InStock",
		`<p>0 in stock</p><button>Add to cart</button>`:                           "OutOfStock",
		`<p>In stock: 0 pcs</p><button>Add to cart</button>`:                      "OutOfStock",
		`<p>10 in stock</p><button>Add to cart</button>`:                          "InStock",
		`<p>Pickup currently unavailable</p><button>Add to cart</button>`:         "InStock",
		`<button class=add-to-cart>Pre-order</button>`:                            "PreOrder",
		`<button class=add-to-cart disabled>Select a size</button>`:               "InStock",
		`<p>Availability: not in stock<button>Add to cart</button>`:               "OutOfStock",
		`<p>Tell me when it is in stock</p><button disabled>Add to cart</button>`: "OutOfStock",
		`<p>Only 3 left in stock</p><button disabled>Add to cart</button>`:        "InStock",
	} {
		cases = append(cases,
			itemCase{shown, product(`"offers":{"price":25}`) + `<h1>Lamp</h1>` + shown, want{"offersavailability": constant}},
			itemCase{"unmarked " + shown, `<title>Lamp</title><h1>Lamp</h1><p class=price>£25</p>` + shown, want{"offersavailability": constant}})
	}
	for _, shown := range []string{
		`<fieldset disabled><button>Add to cart</button></fieldset>`, `<button disabled>Buy</button>`, `<button disabled>Unavailable</button>`,
		`<button>Notify me when available</button>`, `<p class=availability>Not available`,
	} {
		cases = append(cases, itemCase{shown, product(`"offers":{"price":25}`) + `<h1>Lamp</h1>` + shown, want{"offersavailability": "OutOfStock"}})
	}
	for words, constant := range map[string]string{"Not available online": "OutOfStock", "in_stock": "InStock", "Auf Lager": "InStock", "Нет в наличии": "OutOfStock", "Ask Bob": ""} {
		cases = append(cases, itemCase{words, product(`"offers":{"availability":"` + words + `"}`), want{"offersavailability": constant}})
	}
	checkOnlyItem(t, cases)
}

func TestAProductWithoutMarkupStaysOneWhileItIsSoldOut(t *testing.T) {
	const top = `<title>Lamp | Shop</title><h1>Lamp</h1>`
	checkOnlyItem(t, []itemCase{
		{"a label", top + `<p class=price>£25<p>Sold out`, want{"offersavailability": "OutOfStock", "offersprice": "25"}},
		{"a button", top + `<p class=price>£25</p><button disabled>Esaurito</button>`, want{"offersavailability": "OutOfStock", "offersprice": "25"}},
		{"no price", top + `<p id=availability>Currently unavailable.`, want{"offersavailability": "OutOfStock", "offersprice": ""}},
	})
	for _, rest := range []string{
		`<p>Sold out`, `<p class=price>£25<p>It sold out in minutes.`, `<p class=price>£25<p hidden>Sold out`, `<table><tr><td class=price>£25<td>Sold out`,
		strings.Repeat(`<div class=card><a href=/p/1><img src=a.png></a><p class=price>£25<p>Sold out</div>`, 2),
	} {
		if items, _ := read(t, top+rest); len(items) > 0 {
			t.Errorf("%s gave %v", rest, items)
		}
	}
}
