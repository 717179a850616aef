package structured

import (
	"reflect"
	"testing"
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
		{"markup before what is shown", product(`"offers":{"price":20}`) + `<h1>Lamp</h1><p class="price">£25`, want{"offersprice": "20"}},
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
