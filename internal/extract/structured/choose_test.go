package structured

import (
	"strings"
	"testing"
)

func TestWhatIsAnItem(t *testing.T) {
	boilerplate := ld(`{"@graph":[{"@type":"WebSite","name":"Shop","potentialAction":{"@type":"SearchAction"}},{"@type":"WebPage","name":"Page"},
		{"@type":"BreadcrumbList","itemListElement":[{"@type":"ListItem","name":"Home","url":"/"}]},
		{"@type":"Organization","name":"Shop","url":"https://shop.example/"},{"@type":"Person","name":"Owner"},{"@type":"ImageObject","name":"Logo"}]}`)
	const a, b = `<article><h2><a href="/a">A</a></h2><p>One</article>`, `<article><a href="/b"><h2>B</h2></a></article>`
	const post = `<article><h1>Hi</h1><time datetime="2027-01-05"></time><p>Body</p></article>`
	for _, c := range []struct{ name, html, want string }{
		{"no markup", `<h1 class="h-full">Hi</h1>`, ""},
		{"boilerplate", boilerplate + og("og:type", "website", "og:title", "Shop"), ""},
		{"the publisher as a business", `<title>Menu</title>` + ld(`{"@type":"Restaurant","name":"Inn","telephone":"1"}`), ""},
		{"an article in name only", og("og:type", "article", "og:title", "Install"), ""},
		{"a manual", `<div itemscope itemtype="http://schema.org/Article"><div itemprop="articleBody"><article class="hentry"><h1>Install<a href="#i">¶</a></h1>
			<p>See <a href="/x">this</a>.<p>Last updated on <time datetime="2027-01-05">5 January</time></article></div></div>`, ""},
		{"sidebar and comments", `<aside>` + a + `</aside><ol class="comment-list"><li>` + post + `</ol>`, ""},
		{"other vocabularies", `<span typeof="mw:File" property="dc:title">x</span><p typeof="foaf:Document"><b property="name">x</b>`, ""},
		{"template", `<template>` + a + `</template>`, ""},
		{"a price and nothing to buy", `<title>Fees</title><h1>Fees</h1><p class="price">5 €</p><button>Print</button>`, ""},
		{"a listing without markup", `<title>Lamps</title><h1>Lamps</h1>` +
			strings.Repeat(`<div class="card"><a href="/p/8"><img src="a.png"></a><p class="price">5 €</p><button>Add to cart</button></div>`, 2), ""},

		{"product among boilerplate", boilerplate + product(`"sku":"1"`), "*Product Lamp /p/7"},
		{"main entity", ld(`{"@type":"ProfilePage","mainEntity":{"@type":"Person","name":"Desk"}}`), "*Person Desk /p/7"},
		{"a business's own page", `<title>Inn | Guide</title><h1>Inn</h1>` + ld(`{"@type":"Restaurant","name":"Inn","telephone":"1","url":"https://inn.example/"}`), "*Restaurant Inn /p/7"},
		{"main item first", `<h1>Lamp</h1>` + ld(`{"@type":"Product","name":"Bulb","url":"/p/8"}`) + product(`"sku":"1"`), "*Product Lamp /p/7, Product Bulb /p/8"},
		{"list", ld(`{"@type":"CollectionPage","mainEntity":{"@type":"ItemList","itemListElement":[{"@type":"ListItem","item":{"@type":"Product","name":"A","url":"/a"}},
			{"@type":"Product","name":"B"},{"@type":"ListItem","name":"C","url":"/c"}]}}`), "Product A /a, Product B, Entry C /c"},
		{"list of one", `<h1>What is on</h1>` + ld(`{"@type":"Event","name":"Fair"}`), "Event Fair"},
		{"one name on two days", ld(`[{"@type":"Event","name":"Fair","startDate":"2027-01-01","url":"/f"},{"@type":"Event","name":"Fair","startDate":"2027-01-02","url":"/f"}]`), "Event Fair, Event Fair"},
		{"one identifier for all", ld(`[{"@type":"Product","@id":"#p","name":"A"},{"@type":"Product","@id":"#p","name":"B"}]`), "Product A, Product B"},
		{"variants", `<h1>Lamp</h1>` + product(`"sku":"1","url":"/p/7"`) + product(`"sku":"2","url":"/p/7"`), "Product Lamp, Product Lamp"},
		{"repeated by a plug-in", product(`"sku":"1"`) + product(`"aggregateRating":{"ratingValue":4}`), "*Product Lamp /p/7"},
		{"recipe in a post", `<title>Soup for all</title>` + ld(`[{"@type":"Article","headline":"Soup for all"},{"@type":"Recipe","name":"Leek soup"},{"@type":"VideoObject","name":"Clip"}]`), "*Recipe Leek soup /p/7"},
		{"articles", `<article><h1>News</h1>` + a + b + `</article>`, "Entry A /a, Entry B /b"},
		{"notices", `<ul><li><article><h2>A</h2><p>One</article><li><article><h2>B</h2><p>Two</article></ul>`, "Entry A, Entry B"},
		{"post and teasers", post + a + b, "*Entry Hi /p/7"},
		{"post told four times", ld(`{"@type":"BlogPosting","headline":"Hi!"}`) + og("og:type", "article", "og:title", "Hi | Site", "article:tag", "x") +
			`<div class="h-entry"><b class="p-name">Hi</b>` + post + `</div>`, "*BlogPosting Hi! /p/7"},
		{"cards told twice", ld(`[{"@type":"Product","name":"The A","url":"/a"},{"@type":"Product","name":"B"}]`) + a + b, "Product The A /a, Product B /b"},
	} {
		items, _ := read(t, c.html)
		var got []string
		for _, item := range items {
			line := item.Kind + " " + item.Attributes.First("title") + " " + strings.TrimPrefix(item.Attributes.First("objecturl"), "https://shop.example")
			if item.Main {
				line = "*" + line
			}
			got = append(got, strings.TrimSpace(line))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheMostReliableValueWins(t *testing.T) {
	checkOnlyItem(t, []itemCase{{"three formats", og("og:type", "product", "og:title", "Lamp | Shop", "og:image", "/l.png", "product:price:amount", "3") +
		`<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Desk lamp</b><b itemprop="color">red</b><b itemprop="price">2</b></div>` +
		product(`"offers":{"price":1}`),
		want{"format": "jsonld", "title": "Lamp", "offersprice": "1", "color": "red", "imageurl": "https://shop.example/l.png"}}})
}
