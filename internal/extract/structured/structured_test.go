package structured

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const pageURL = "https://shop.example/p/7"

func read(t testing.TB, html string) ([]source.Item, []*problem.Problem) {
	t.Helper()
	url, err := weburl.Parse(pageURL)
	if err != nil {
		t.Fatal(err)
	}
	doc := htmldoc.Parse([]byte(html), "text/html")
	defer doc.Release()
	page := Page{Doc: doc, URL: url, Base: url, Language: doc.Attr(htmldoc.Root, "lang")}
	for n := range doc.Len() {
		if doc.Tag(n) == atom.Title {
			page.Title = doc.Text(n)
		}
	}
	return Items(page)
}

func ld(json string) string { return `<script type="application/ld+json">` + json + `</script>` }

func product(properties string) string {
	return ld(`{"@type":"Product","name":"Lamp",` + properties + `}`)
}

func og(pairs ...string) (html string) {
	for pair := range slices.Chunk(pairs, 2) {
		html += `<meta property="` + pair[0] + `" content="` + pair[1] + `">`
	}
	return html
}

// want holds the values of some attributes, joined by "|". An empty one must be absent.
type want map[string]string

type itemCase struct {
	name, html string
	want       want
}

// checkOnlyItem expects one item from each page.
func checkOnlyItem(t *testing.T, cases []itemCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			items, _ := read(t, c.html)
			if len(items) != 1 {
				t.Fatalf("got %d items, want one: %v", len(items), items)
			}
			got := maps.Clone(items[0].Attributes)
			got["kind"], got["format"] = []string{items[0].Kind}, []string{string(items[0].Format)}
			got["ID"], got["Text"] = []string{items[0].ID}, []string{items[0].Text}
			for name, values := range c.want {
				if strings.Join(got[name], "|") != values {
					t.Errorf("%s is %q, want %q", name, got[name], values)
				}
			}
		})
	}
}

const (
	kettleJSONLD = `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","@id":"#kettle",
		"name":"Kettle &amp; lid","image":"/k.jpg","description":"<p>Boils</p><p>fast.</p>","sku":"K7","brand":{"@type":"Brand","name":"Acme"},
		"offers":[{"@type":"Offer","price":24.50,"priceCurrency":"EUR","availability":"https://schema.org/OutOfStock"},
		{"@type":"Offer","price":"19.99","priceCurrency":"EUR","availability":"InStock","validFrom":"2027-01-05T10:00:00+01:00"}]}</script>`
	kettleMicrodata = `<div itemscope itemtype="http://schema.org/Product" itemid="#kettle" itemref="maker">
		<h1 itemprop="name">Kettle &amp; <b>lid</b></h1><img itemprop="image" src="../k.jpg"><meta itemprop="sku" content="K7">
		<div itemprop="description"><p>Boils<p>fast.</div>
		<div itemprop="offers" itemscope itemtype="http://schema.org/Offer"><span itemprop="price">19,99 €</span>
			<link itemprop="availability" href="http://schema.org/InStock"><time itemprop="validFrom" datetime="2027-01-05T09:00Z">now</time></div>
		<div itemprop="offers" itemscope itemtype="http://schema.org/Offer"><span itemprop="price" content="24.5">24,50</span>
			<meta itemprop="priceCurrency" content="EUR"><link itemprop="availability" href="http://schema.org/OutOfStock"></div></div>
		<p id="maker" itemprop="brand" itemscope itemtype="http://schema.org/Brand"><span itemprop="name">Acme</span></p>`
	kettleRDFa = `<div vocab="https://schema.org/" prefix="s: http://schema.org/" typeof="s:Product" resource="#kettle">
		<h1 property="name">Kettle &amp; lid</h1><img property="image" src="/k.jpg"><span property="s:sku">K7</span>
		<p property="description">Boils<br>fast.</p><link property="brand" resource="#acme">
		<div property="offers" typeof="Offer"><span property="price">24.50</span><meta property="priceCurrency" content="eur">
			<link property="availability" href="https://schema.org/OutOfStock"></div>
		<div rel="offers"><div typeof="Offer"><meta property="price" content="19.990"><meta property="priceCurrency" content="EUR">
			<link property="availability" href="https://schema.org/InStock"><meta property="validFrom" content="2027-01-05T09:00:00Z"></div></div></div>
		<p vocab="https://schema.org/" typeof="Brand" resource="#acme"><span property="name">Acme</span></p>`
)

func TestOneProductInThreeSyntaxes(t *testing.T) {
	attributes := event.Attributes{
		"title": {"Kettle & lid"}, "name": {"Kettle & lid"}, "summary": {"Boils fast."}, "description": {"Boils fast."},
		"objecturl": {pageURL}, "image": {"https://shop.example/k.jpg"}, "imageurl": {"https://shop.example/k.jpg"},
		"sku": {"K7"}, "brandname": {"Acme"}, "offersprice": {"19.99", "24.5"}, "offerspricecurrency": {"EUR"},
		"offersavailability": {"InStock", "OutOfStock"}, "offersvalidfrom": {"2027-01-05T09:00:00Z"},
	}
	for html, format := range map[string]source.Format{
		kettleJSONLD: source.JSONLD, kettleMicrodata: source.Microdata, kettleRDFa: source.RDFa,
		kettleRDFa + kettleMicrodata + kettleJSONLD: source.JSONLD,
	} {
		got, warnings := read(t, html)
		want := []source.Item{{Kind: "Product", Format: format, ID: pageURL + "#kettle", Attributes: attributes, Text: "Boils fast.", Main: true}}
		if !reflect.DeepEqual(got, want) || warnings != nil {
			t.Errorf("got  %v, %q\nwant %v", got, warnings, want)
		}
	}
}

func TestFlattening(t *testing.T) {
	checkOnlyItem(t, []itemCase{
		{"reference", ld(`{"@graph":[{"@type":"Article","headline":"Hi","author":{"@id":"#d"}},{"@id":"#d","@type":"Organization","name":"Desk"}]}`),
			want{"kind": "Article", "title": "Hi", "authorname": "Desk", "author": "Desk"}},
		{"reference to another block", ld(`{"@type":"Offer","@id":"_:o","price":5}`) + product(`"offers":{"@id":"_:o"}`), want{"kind": "Product", "offersprice": "5"}},
		{"cycle", ld(`[{"@id":"#a","@type":"Event","name":"A","subEvent":{"@id":"#b"}},{"@id":"#b","@type":"Event","name":"B","superEvent":{"@id":"#a"}}]`),
			want{"name": "A", "subeventname": "B", "subeventsupereventname": "A", "ID": pageURL + "#a"}},
		{"itemref cycle", `<div itemscope itemtype="https://schema.org/Book" itemref="a"><b itemprop="name">B</b></div>
			<p id="a" itemprop="author" itemscope itemref="b"><b itemprop="name">A</b></p><p id="b" itemprop="knows" itemscope itemref="a"><b itemprop="name">K</b></p>`,
			want{"authorname": "A", "authorknowsname": "K"}},
		{"nested scope", `<div itemscope itemtype="https://schema.org/Product"><p itemprop="brand" itemscope><b itemprop="name">Acme</b></p><b itemprop="name">Lamp</b></div>`,
			want{"name": "Lamp", "brandname": "Acme"}},
		{"name on a link", `<div itemscope itemtype="https://schema.org/Book"><a itemprop="name url" href="/b">Dune</a></div>`,
			want{"name": "Dune", "objecturl": "https://shop.example/b"}},
		{"reserved names", product(`"source":"mine","kind":"desk","data":{"schema":"x"}`), want{"propsource": "mine", "propkind": "desk", "propdataschema": "x", "source": ""}},
		{"wrapped values", product(`"color":{"@value":"red","@language":"en"},"size":{"@list":["S","M"]},"isFamilyFriendly":true,"weight":null`),
			want{"color": "red", "size": "S|M", "isfamilyfriendly": "true", "weight": ""}},
		{"text that only looks like markup", product(`"model":"Vector<T> R&D","sameAs":"/a?b=1&copy=2"`), want{"model": "Vector<T> R&D", "sameas": "https://shop.example/a?b=1&copy=2"}},
		{"dates and places", `<html lang="de">` + ld(`{"@type":["Thing","Event"],"name":"Fair","startDate":"2027-03-01","endDate":"2027-03-02T18:00:00+01:00",
			"doorTime":"soon","dateCreated":"2026","keywords":"art, food","location":{"name":"Hall","geo":{"latitude":52.50,"longitude":"13,4"}}}`),
			want{"kind": "Event", "startdate": "2027-03-01", "enddate": "2027-03-02T17:00:00Z", "doortime": "soon", "datecreated": "2026", "published": "",
				"categories": "art|food", "latitude": "52.5", "longitude": "13.4", "language": "de"}},
		{"body", ld(`{"@type":"NewsArticle","headline":"Hi","articleBody":"Long","description":"Short","datePublished":"Tue, 14 Jul 2026 09:30:00 EDT","image":{"url":"/i.png"}}`),
			want{"Text": "Long", "summary": "Short", "articlebody": "", "published": "2026-07-14T13:30:00Z", "imageurl": "https://shop.example/i.png"}},
	})
}

func TestBrokenJSONLD(t *testing.T) {
	const fair = `{"@type":"Event","name":"Fair"}`
	cases := []itemCase{
		{"raw line feed", ld("{\"@type\":\"Product\",\"name\":\"Oak\ntable\"}"), want{"name": "Oak table"}},
		{"semicolon", ld(fair + ";"), want{"name": "Fair"}},
		{"CDATA", ld("//<![CDATA[\n" + fair + "\n//]]>"), want{"name": "Fair"}},
		{"in a comment", ld("<!--" + fair + "-->"), want{"name": "Fair"}},
		{"escaped", ld(strings.ReplaceAll(fair, `"`, "&quot;")), want{"name": "Fair"}},
		{"commas and comments", ld("{'@type':'Event', // kind\n\"name\":\"Fair\",}"), want{"name": "Fair"}},
		{"inner quotes", ld(`{"@type":"Product","name":"The "Big" lamp","sku":"1"}`), want{"name": `The "Big" lamp`, "sku": "1"}},
		{"missing value", product(`"offers":{"price":,"priceCurrency":"EUR"}`), want{"name": "Lamp", "offersprice": ""}},
		{"missing brace", ld(`{"@type":"Product","name":"Lamp","offers":{"price":"12"}`), want{"offersprice": "12"}},
		{"cut off in a price", ld(`{"@type":"Product","name":"Lamp","offers":{"price":12`) + ld(fair), want{"name": "Fair"}},
		{"cut off after a part", ld(`{"@type":"Product","brand":{"name":"A"},"name":"Lamp","offers":{"price":12`) + ld(fair), want{"name": "Fair"}},
		{"decimal comma", product(`"offers":{"price": 19,99,"sku":"1"}`), want{"offersprice": "19.99", "offerssku": "1"}},
		{"thousands", product(`"offers":{"price":1,299.50}`), want{"offersprice": "1299.5"}},
		{"not JSON", ld(`<?php echo $json ?>`) + ld(fair), want{"name": "Fair"}},
	}
	checkOnlyItem(t, cases)
	for _, c := range cases {
		if _, warnings := read(t, c.html); len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "JSON-LD block 1") {
			t.Errorf("%s: warnings are %q", c.name, warnings)
		}
	}
}

func TestOtherFormats(t *testing.T) {
	checkOnlyItem(t, []itemCase{
		{"h-entry", `<div class="h-feed"><div class="h-entry p-4"><a class="p-name u-url" href="/a">Hi</a><a class="p-author h-card" href="/me">Desk</a>
			<time class="dt-published" datetime="2027-01-05 10:00+01:00"></time><div class="e-content">Body</div><i class="p-category">go</i></div></div>`,
			want{"kind": "Entry", "format": "microformats", "title": "Hi", "objecturl": "https://shop.example/a", "author": "Desk",
				"published": "2027-01-05T09:00:00Z", "Text": "Body", "categories": "go"}},
		{"hentry", `<div class="post hentry"><h2 class="entry-title"><a href="/a" rel="bookmark">Hi</a></h2><abbr class="published" title="2027-01-05">today</abbr></div>`,
			want{"title": "Hi", "objecturl": "https://shop.example/a", "published": "2027-01-05"}},
		{"h-product", `<div class="h-product"><b class="p-name">Lamp</b><b class="p-price">£1,200.50</b><b class="p-brand">Acme</b></div>`,
			want{"kind": "Product", "offersprice": "1200.5", "offerspricecurrency": "GBP", "brandname": "Acme"}},
		{"h-event", `<div class="h-event"><b class="p-name">Fair</b><p class="dt-start"><i class="value">2027-03-01</i> at <i class="value">19:00</i></p></div>`,
			want{"kind": "Event", "startdate": "2027-03-01T19:00:00Z"}},
		{"OpenGraph product", og("og:type", "product", "og:title", "Lamp", "product:price:amount", "30.00", "product:sale_price:amount", "25",
			"product:price:currency", "EUR", "product:availability", "in stock"),
			want{"kind": "Product", "format": "opengraph", "offersprice": "25", "offersavailability": "InStock", "objecturl": pageURL}},
		{"OpenGraph article", og("og:type", "article", "og:title", "Hi", "article:published_time", "2027-01-05", "article:tag", "go"),
			want{"kind": "Article", "published": "2027-01-05", "categories": "go"}},
		{"article", `<article><h1>Hi</h1><time datetime="2027-01-05">today</time><img src="/i.png"><p>Body</p></article>`,
			want{"kind": "Entry", "format": "article", "title": "Hi", "summary": "Body", "imageurl": "https://shop.example/i.png", "objecturl": pageURL}},
	})
}
